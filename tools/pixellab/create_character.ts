import { z } from "zod";
import { characterCost } from "../../clients/pixellab/costs.ts";
import { directionsOf } from "../../clients/pixellab/vocabulary.ts";
import { assetName, description, detail, integer, palette, shading, styleId, text, view } from "./_fields.ts";
import { paidTool } from "./_paid.ts";

export default paidTool({
  name: "create_character",
  title: "Create a pixel-art character",
  description:
    "Call this to draw a new pixel-art person or animal, facing 4 or 8 directions. It returns an id at " +
    "once and takes 2-5 minutes: follow it with get_character, or go straight on to animate_character. " +
    "Costs 1 generation in standard mode, 2-9 in v3 and 10-25 in pro.",
  kind: "character",
  action: "create",
  input: z.object({
    description,
    name: assetName,
    mode: z.enum(["standard", "pro", "v3"]).optional().describe(
      "standard is cheapest and pro is finest. v3 unless set.",
    ),
    body_type: z.enum(["humanoid", "quadruped"]).optional()
      .describe("A quadruped needs a template, and in v3 a reference image too."),
    template: text("For a quadruped: bear, cat, dog, horse or lion."),
    n_directions: integer(4, 8, "4 or 8. Pro always draws 8, as does v3 without a reference image."),
    size: integer(16, 256, "Side in pixels, 48 unless set. Only v3 goes above 128."),
    view: z.enum([...view.options, "oblique"]).optional().describe("Camera angle, low top-down unless set."),
    outline: z.enum(["single color black outline", "single color outline", "selective outline", "lineless"])
      .optional(),
    shading: shading.optional().describe("Standard mode only."),
    detail: detail.optional(),
    text_guidance_scale: z.number().min(1).max(20).optional().describe(
      "Standard mode: how closely to follow the words.",
    ),
    proportions: text(
      'Standard humanoids, as JSON text: {"type":"preset","name":"chibi"}. Other presets are default, cartoon, ' +
        "stylized, realistic_male, realistic_female and heroic.",
    ),
    reference_image_base64: text("v3: a front-facing sprite to rotate, as PNG up to 256x256."),
    reference_image_url: text("v3: the same sprite by URL."),
    direction_images: z.record(z.string(), z.string()).optional()
      .describe("v3 with a reference: ready-made views by direction (not south), each a URL or base64."),
    concept_image_url: text("Pro: artwork of any style to base the character on."),
    concept_image_base64: text("Pro: the same artwork as PNG or JPEG."),
    style_character_id: styleId.describe("Pro: a finished 8-direction character whose style to match."),
    ...palette,
  }),
  plan({ mode = "v3", size, view, n_directions, reference_image_base64, reference_image_url }) {
    const hasReference = Boolean(reference_image_base64 || reference_image_url);
    const choosable = mode === "standard" || (mode === "v3" && hasReference);
    const count = view === "oblique" || (choosable && n_directions === 4) ? 4 : 8;
    return { price: characterCost({ mode, size, hasReference }), directions: directionsOf(count) };
  },
});
