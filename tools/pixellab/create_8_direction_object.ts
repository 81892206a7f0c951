import { z } from "zod";
import { PRO_COST } from "../../clients/pixellab/costs.ts";
import { directionsOf } from "../../clients/pixellab/vocabulary.ts";
import { assetName, description, integer, palette, styleId, text, view } from "./_fields.ts";
import { paidTool } from "./_paid.ts";

export default paidTool({
  name: "create_8_direction_object",
  title: "Create an object seen from 8 sides",
  description: "Call this for a prop that turns, such as a cart or a cannon; for people and animals use " +
    "create_character. It takes 2-4 minutes: follow it with get_object. Costs 10-25 generations.",
  kind: "object",
  action: "create",
  input: z.object({
    description,
    name: assetName,
    size: integer(24, 168, "Side in pixels, 64 unless set. Not together with an image, which sets the size."),
    view: view.optional().describe("Camera angle, low top-down unless set."),
    reference_image_base64: text("A PNG of this very object, to rotate."),
    style_image_base64: text("A PNG whose style to match. Not together with a reference image."),
    style_object_id: styleId.describe("A finished 8-direction object whose style to match."),
    ...palette,
  }),
  plan: () => ({ price: PRO_COST, directions: directionsOf(8) }),
});
