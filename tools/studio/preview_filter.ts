import { z } from "zod";
import { FilterPreview, previewFilter } from "../../clients/studio/filters.ts";
import { Failure } from "../../common/errors.ts";
import { defineTool } from "../_tool.ts";
import { adjustments } from "./_arguments.ts";
import { READS } from "./_hints.ts";
import { attachPictures } from "../../core/studio/pictures.ts";
import { readAccess } from "../../core/studio/session.ts";

function explainMissingRoute(error: unknown): never {
  if (!(error instanceof Failure) || error.status !== 404) throw error;
  const message = "Studio has not deployed filter previews yet. create_filter still works without one.";
  throw new Failure("not_deployed", message, { status: 404 });
}

export default defineTool({
  name: "preview_filter",
  title: "Preview a photo filter",
  description: "Call to show a filter on a sample photo before create_filter. Free, and saves nothing.",
  input: z.object({ adjustments }),
  output: z.object({
    kind: z.enum(["filter-preview"]),
    ...FilterPreview.shape,
    adjustments: z.looseObject({}),
    note: z.string(),
  }),
  hints: READS,
  access: readAccess,
  card: { name: "generation", invoking: "Rendering the preview…", invoked: "Filter preview" },
  async run({ adjustments }, context, { account }) {
    const preview = await previewFilter(account, adjustments).catch(explainMissingRoute);
    await attachPictures(context, { preview: preview.previewUrl });
    const unseen = preview.notPreviewed?.length
      ? ` The booth also applies ${preview.notPreviewed.join(", ")}, which the preview cannot show.`
      : "";
    return { kind: "filter-preview" as const, ...preview, adjustments, note: `Not created yet.${unseen}` };
  },
});
