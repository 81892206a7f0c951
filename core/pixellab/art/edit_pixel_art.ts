import { z } from "zod";
import { briefly } from "../../../common/listing.ts";
import { FREE } from "../../jobs/item.ts";
import type { Planning } from "../../jobs/operation.ts";
import { titleOf } from "../../library/summary.ts";
import { dropUnused } from "../operations/arguments.ts";
import { oneAsset, palette, pixels, words } from "./arguments.ts";
import { editSettings, FREE_EDITS, region } from "./edit_routes.ts";
import { computeEdit, designFreeEdit } from "./free_edits.ts";
import { defineArt } from "./operation.ts";
import { collectEdit, designPaidEdit, requestEdit } from "./paid_edits.ts";

const args = z.object({
  image: z.string().trim().min(1),
  operation: editSettings.shape.operation,
  description: briefly(words(2000).describe("The change, or the motion."), "The change or motion."),
  region: briefly(
    region.optional().describe("Pixels to inpaint or crop to."),
    "To inpaint or crop. Default crop: trim.",
  ),
  mask: z.string().optional().describe("Image, white where to inpaint."),
  width: pixels(1, 4096),
  height: pixels(1, 4096),
  factor: z.number().min(0.01).max(32).optional(),
  frames: z.number().int().min(4).max(40).multipleOf(2).optional(),
  palette,
  name: words(200),
});

const OPTIONS = ["description", "region", "mask", "width", "height", "factor", "frames", "palette"] as const;

const TAKES: Record<z.output<typeof args>["operation"], (typeof OPTIONS[number])[]> = {
  edit: ["description", "palette"],
  inpaint: ["description", "region", "mask", "palette"],
  pixelate: ["width", "height", "palette"],
  remove_background: ["description", "palette"],
  rotate: ["description", "palette"],
  animate: ["description", "frames", "palette"],
  recolor: ["palette"],
  mirror: [],
  crop: ["region"],
  scale: ["width", "height", "factor"],
};

/** An edit with no name is still found by the words of what it was made from. */
async function describe(
  { operation, description }: z.output<typeof args>,
  parent: string | undefined,
  planning: Planning,
): Promise<string> {
  const change = description ?? operation.replace("_", " ");
  return parent ? `${titleOf(await planning.asset(parent))}, ${change}` : change;
}

export const editPixelArt = defineArt({
  name: "pixellab_edit",
  args,
  settings: editSettings,
  async design(given, images, planning) {
    const { operation, name } = given;
    const notes = dropUnused(
      given,
      OPTIONS.filter((option) => !TAKES[operation].includes(option)),
      operation,
    );
    const settings = editSettings.parse(given);
    if (!FREE_EDITS.some((free) => free === operation)) {
      const { route, price, size } = await designPaidEdit(settings, given, images, planning);
      if (operation === "pixelate") {
        notes.push("The result is opaque. remove_background cuts its subject out.");
      }
      const description = await describe(given, images.images.image?.parent, planning);
      return {
        ...oneAsset(price, { kind: "pixel_image", name, description, ...size }),
        route,
        settings,
        notes,
      };
    }
    const { source, version, size, details } = await designFreeEdit(settings, given.image, images, planning);
    const kind = source?.kind === "tileset" || source?.kind === "portrait" ? source.kind : "pixel_image";
    const description = await describe(given, source?.id ?? images.images.image?.parent, planning);
    if (source?.files.some(({ path }) => path === "portrait")) {
      notes.push(`Its portrait is left out. Edit that as ${source.id}:portrait.`);
    }
    return {
      ...oneAsset(FREE, { kind, name, description, ...size, details }),
      route: "local",
      settings: { ...settings, version },
      sources: source && [source.id],
      computed: { after: source?.openJobs ?? [] },
      notes,
    };
  },
  request: requestEdit,
  collect: collectEdit,
  compute: computeEdit,
});
