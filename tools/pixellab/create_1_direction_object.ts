import { z } from "zod";
import { PRO_COST } from "../../clients/pixellab/costs.ts";
import { directionsOf } from "../../clients/pixellab/vocabulary.ts";
import { assetName, description, integer, palette, text } from "./_fields.ts";
import { paidTool } from "./_paid.ts";

export default paidTool({
  name: "create_1_direction_object",
  title: "Create an object seen from one side",
  description:
    "Call this for items and props that need a single view. One call draws many candidates (64 up to " +
    "42 px, 16 up to 85, 4 up to 170): see them with get_object after 2-3 minutes, and keep some with " +
    "select_object_frames. Costs 10-25 generations.",
  kind: "object",
  action: "create",
  input: z.object({
    description,
    name: assetName,
    size: integer(
      16,
      256,
      "Side in pixels, 64 unless set. Not together with style_images, which set the size.",
    ),
    view: z.enum(["top-down", "sidescroller"]).optional().describe("top-down unless set."),
    style_images: z.array(z.object({
      base64: z.string().describe("A PNG up to 256x256."),
      type: text("Always base64."),
      format: text("png unless set."),
    })).max(8).optional().describe("Sprites whose style to match."),
    item_descriptions: z.array(z.string()).optional().describe("A different item for each candidate."),
    ...palette,
  }),
  plan: () => ({ price: PRO_COST, directions: directionsOf(1) }),
});
