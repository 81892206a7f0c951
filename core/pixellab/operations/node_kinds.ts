/** The sprite operations as kinds of node in a pack. */
import { z } from "zod";
import { invalidArgument } from "../../../common/errors.ts";
import { defineNodeKind, type NodeKind, styleOf, withPrompt } from "../../packs/node_kind.ts";
import { detailsOf, directionsOfSprite } from "../sprite.ts";
import { animateCharacter } from "./animate_character.ts";
import { animateObject } from "./animate_object.ts";
import * as a from "./arguments.ts";
import { createCharacter } from "./create_character.ts";
import { createMapObject } from "./create_map_object.ts";
import { create1DirectionObject, create8DirectionObject } from "./create_object.ts";
import { createCharacterState, createObjectState } from "./create_state.ts";
import { selectFrames } from "./select_frames.ts";

const input = (meaning: string): z.ZodOptional<z.ZodString> =>
  z.string().trim().min(1).optional().describe(meaning);

const motion = animateCharacter.args.shape;

/** The pack adds `of`, the `directions` that are missing, and the `group` that they join. */
export const spriteAnimation = defineNodeKind({
  name: "animation",
  toolset: "pixellab",
  operations: [animateCharacter, animateObject],
  fields: z.looseObject({
    template: motion.template_animation_id.describe("A ready-made motion, such as walking. Characters only."),
    description: motion.action_description,
    frames: motion.frame_count,
    mode: z.enum(["template", "skeleton-v3", "v3", "pixminimax", "pro"]).optional(),
    start_frame: input("The first frame. One direction only."),
    end_frame: input("The last frame. One direction only."),
    ...animateCharacter.args.pick({
      ai_freedom: true,
      keep_first_frame: true,
      subject_description: true,
      initial_pose: true,
      poses: true,
      scale: true,
    }).shape,
    ...a.palette,
  }),
  inputs: ["of", "start_frame", "end_frame"],
  seconds: 45,
  renamed: {
    template_animation_id: "template",
    action_description: "description",
    animation_description: "description",
    frame_count: "frames",
    custom_start_frame_base64: "start_frame",
    end_frame_base64: "end_frame",
  },
  call({ of, name, group, directions, description, ...fields }, assetOf) {
    const sprite = assetOf(String(of));
    const shared = { ...fields, animation_group_id: group };
    if (sprite?.kind !== "object") {
      // A pack may hold two takes of one template.
      const args = { character_id: of, animation_name: name, action_description: description, repeat: true };
      return { operation: animateCharacter, args: { ...shared, ...args, directions } };
    }
    const args = { object_id: of, display_name: name, animation_description: description };
    const facing = directionsOfSprite(sprite).length > 1 ? directions : undefined;
    return { operation: animateObject, args: { ...shared, ...args, directions: facing } };
  },
});

const character = defineNodeKind({
  name: "character",
  toolset: "pixellab",
  operations: [createCharacter],
  fields: createCharacter.args.omit({
    name: true,
    n_directions: true,
    reference_image_base64: true,
    reference_image_url: true,
    concept_image_base64: true,
    concept_image_url: true,
    style_character_id: true,
  }).extend({
    directions: z.literal([4, 8]).optional(),
    reference: input("A front-facing sprite to rotate."),
    concept: input("Artwork to base it on."),
    style_of: input("Another character, with 8 directions, whose style to match."),
  }),
  inputs: ["reference", "concept", "style_of", "direction_images"],
  animation: spriteAnimation,
  renamed: {
    n_directions: "directions",
    reference_image_url: "reference",
    concept_image_url: "concept",
    style_character_id: "style_of",
  },
  complete(fields, style) {
    const mode = fields.mode ?? (fields.style_of || fields.concept ? "pro" : "v3");
    return {
      directions: fields.view === "oblique" ? 4 as const : 8 as const,
      size: fields.reference ? undefined : style.size ?? 48,
      view: style.view ?? "low top-down",
      palette: mode === "pro" && !fields.palette_name ? style.palette : undefined,
      ...fields,
      mode,
      description: withPrompt(fields.description, style),
    };
  },
});

const state = defineNodeKind({
  name: "state",
  toolset: "pixellab",
  operations: [createCharacterState, createObjectState],
  fields: createCharacterState.args.omit({
    character_id: true,
    name: true,
    edit_description: true,
    state_name: true,
  })
    .extend({
      of: z.string().trim().min(1).describe("The character or object that it is another look of."),
      description: createCharacterState.args.shape.edit_description,
    }),
  inputs: ["of"],
  animation: spriteAnimation,
  renamed: { edit_description: "description" },
  call: ({ of, ...fields }, assetOf) =>
    assetOf(of)?.kind === "object"
      ? { operation: createObjectState, args: { ...fields, object_id: of } }
      : { operation: createCharacterState, args: { ...fields, character_id: of } },
});

const OBJECT_VIEWS = {
  "low top-down": "top-down",
  "high top-down": "top-down",
  side: "sidescroller",
} as const;

const object = defineNodeKind({
  name: "object",
  toolset: "pixellab",
  operations: [create1DirectionObject, create8DirectionObject, selectFrames],
  fields: create1DirectionObject.args.omit({ name: true, style_images: true, item_descriptions: true })
    .extend({
      directions: z.literal([1, 8]).optional(),
      view: a.view.optional(),
      reference: input("With 8 directions: a sprite of this very object, to rotate."),
      style_of: styleOf,
    }),
  inputs: ["reference", "style_of"],
  animation: spriteAnimation,
  renamed: { reference_image_base64: "reference" },
  complete(fields, style) {
    // A picture sets the size, so the pack's gives way to the node's own.
    const style_of = fields.style_of ?? (fields.size || fields.reference ? undefined : style.image);
    return {
      directions: fields.reference ? 8 as const : 1 as const,
      size: style_of || fields.reference ? undefined : style.size ?? 64,
      view: style.view ?? "low top-down",
      palette: fields.palette_name ? undefined : style.palette,
      ...fields,
      style_of,
      description: withPrompt(fields.description, style),
    };
  },
  call({ directions, style_of, view, ...fields }) {
    if (directions === 8) {
      return { operation: create8DirectionObject, args: { ...fields, view, style_image_base64: style_of } };
    }
    const style_images = style_of && [{ base64: style_of }];
    return {
      operation: create1DirectionObject,
      args: { ...fields, view: view && OBJECT_VIEWS[view], style_images },
    };
  },
  choice(review, index) {
    const candidate = detailsOf(review).candidates.find(({ id }) => id === String(index));
    if (!candidate) {
      throw invalidArgument(`There is no candidate ${index}. See them with view_asset ${review.id}.`);
    }
    return { operation: selectFrames, args: { object_id: review.id, indices: [Number(candidate.id)] } };
  },
});

const mapObject = defineNodeKind({
  name: "map_object",
  toolset: "pixellab",
  operations: [createMapObject],
  fields: createMapObject.args.omit({ name: true, background_image: true }).extend({
    background: input("The piece of map to match, up to 192x192."),
  }),
  inputs: ["background"],
  animation: spriteAnimation,
  renamed: { background_image: "background" },
  complete(fields, style) {
    const side = fields.background ? undefined : Math.max(32, style.size ?? 64);
    return {
      width: side,
      height: side,
      view: style.view ?? "high top-down",
      ...fields,
      description: withPrompt(fields.description, style),
    };
  },
});

export const SPRITE_NODE_KINDS: NodeKind[] = [character, state, object, mapObject];
