import type { JobKind } from "../../jobs/kind.ts";
import { createPixelArt } from "./create_pixel_art.ts";
import { createTileset } from "./create_tileset.ts";
import { editPixelArt } from "./edit_pixel_art.ts";

/** Every operation that makes a tileset, a pixel image or an edit. */
export const ART_OPERATIONS: JobKind[] = [createTileset, createPixelArt, editPixelArt];
