import { z } from "zod";
import { MAP_OBJECT_COST } from "../../clients/pixellab/costs.ts";
import { directionsOf } from "../../clients/pixellab/vocabulary.ts";
import { description, detail, integer, shading, text, view } from "./_fields.ts";
import { paidTool } from "./_paid.ts";

export default paidTool({
  name: "create_map_object",
  title: "Create a map object",
  description:
    "Call this for one cheap piece of scenery on a transparent background, such as a tree or a barrel, " +
    "optionally painted to match a piece of your map. It takes 30-90 seconds: follow it with get_map_object. " +
    "Costs about 1 generation.",
  kind: "object",
  action: "create",
  input: z.object({
    description,
    width: integer(32, 400, "In pixels. Needed unless there is a background_image."),
    height: integer(32, 400, "In pixels. Needed unless there is a background_image."),
    view: view.optional().describe("Camera angle, high top-down unless set."),
    outline: z.enum(["single color outline", "selective outline", "lineless"]).optional(),
    shading: shading.optional(),
    detail: detail.optional(),
    background_image: text(
      'The map to match, up to 192x192, as JSON text: {"type":"base64","base64":"..."}.',
    ),
    inpainting: text(
      'Where on the background to draw, as JSON text: {"type":"oval","fraction":0.6}, the same with "rectangle", ' +
        'or {"type":"mask","mask_image":"<base64, white where to draw>"}.',
    ),
  }),
  plan: () => ({ price: MAP_OBJECT_COST, directions: directionsOf(1) }),
});
