import type { JobKind } from "../../jobs/kind.ts";
import { carriedCall } from "../../migration/carried_call.ts";
import { animateCharacter } from "./animate_character.ts";
import { animateObject } from "./animate_object.ts";
import { createCharacter } from "./create_character.ts";
import { createMapObject } from "./create_map_object.ts";
import { create1DirectionObject, create8DirectionObject } from "./create_object.ts";
import { createCharacterState, createObjectState } from "./create_state.ts";
import { selectFrames } from "./select_frames.ts";

/** Every operation that makes a sprite or adds to one. */
export const SPRITE_OPERATIONS: JobKind[] = [
  createCharacter,
  createCharacterState,
  animateCharacter,
  create1DirectionObject,
  create8DirectionObject,
  createMapObject,
  createObjectState,
  animateObject,
  selectFrames,
  carriedCall,
];
