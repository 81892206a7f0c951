/** A state is another look of a character or object, and a sprite of its own. */
import { z } from "zod";
import { defaultStateName } from "../../../clients/pixellab/vocabulary.ts";
import { briefly } from "../../../common/listing.ts";
import { PRICES } from "../../../clients/pixellab/prices.ts";
import { newCharacterState, newObjectState } from "../../../clients/pixellab/requests.ts";
import type { Asset } from "../../library/asset.ts";
import { detailsOf, directionsOfSprite, longerSide } from "../sprite.ts";
import * as a from "./arguments.ts";
import { refuseIf } from "./arguments.ts";
import { defineCreation, type Design } from "./creation.ts";
import { sourceSprite } from "./sources.ts";

const edit = z.object({
  edit_description: z.string().trim().min(1).max(1000),
  state_name: briefly(a.text(100, "A short name for the variant.")),
  seed: z.number().int().min(0).optional(),
  ...a.palette,
});

const characterEdit = edit.extend({
  use_color_palette_from_reference: briefly(
    a.flag("Keep to the original's colours. Not together with palette."),
    "Not with palette.",
  ),
  override_width: briefly(
    a.integer(32, 256, "A wider canvas, in a multiple of 4. Needs override_height."),
    "Canvas, by 4s. Give both.",
  ),
  override_height: briefly(
    a.integer(32, 256, "A taller canvas, in a multiple of 4. Needs override_width."),
    "Canvas, by 4s.",
  ),
});

function designState(
  given: z.output<typeof edit>,
  source: Asset,
  side = longerSide(source),
): Design<unknown> {
  const { edit_description } = given;
  // Named here rather than by PixelLab, so that it can be found by its name if the reply is lost.
  const state_name = given.state_name ?? defaultStateName(edit_description);
  const { body, mode } = detailsOf(source);
  return {
    request: { ...given, state_name },
    price: PRICES.pro,
    prompt: edit_description,
    details: {
      direction_count: directionsOfSprite(source).length,
      state_name,
      body,
      mode,
      expectedSide: side,
    },
    source,
  };
}

export const createCharacterState = defineCreation({
  name: "pixellab_character_state",
  kind: "character",
  args: z.object({ character_id: a.characterId, name: a.assetName, ...characterEdit.shape }),
  request: characterEdit,
  async design(given, _images, planning) {
    const source = await sourceSprite(planning, given.character_id, "character");
    const { override_width: width, override_height: height } = given;
    refuseIf(
      given.use_color_palette_from_reference && given.palette,
      "Give use_color_palette_from_reference or palette, not both.",
    );
    refuseIf(!width !== !height, "Give override_width and override_height together.");
    if (!width || !height) return designState(given, source);
    refuseIf(width % 4 || height % 4, "override_width and override_height must be multiples of 4.");
    refuseIf(
      width < (source.width ?? 0) || height < (source.height ?? 0),
      `The canvas cannot be smaller than the original's ${source.width}x${source.height}.`,
    );
    return designState(given, source, Math.max(width, height));
  },
  submission: (request, _pictures, sourceId = "") => newCharacterState(sourceId, request),
});

export const createObjectState = defineCreation({
  name: "pixellab_object_state",
  kind: "object",
  args: z.object({ object_id: a.objectId, name: a.assetName, ...edit.shape }),
  request: edit,
  design: async (given, _images, planning) =>
    designState(given, await sourceSprite(planning, given.object_id, "object")),
  submission: (request, _pictures, sourceId = "") => newObjectState(sourceId, request),
});
