import { z } from "zod";
import { isoTime, utcDay } from "../../common/clock.ts";
import { type ImageRecord, listImages } from "../../core/seedream/images.ts";
import { workspaceAccess } from "../_access.ts";
import { defineTool } from "../_tool.ts";
import { imageOutput, viewImage } from "../../core/seedream/output.ts";

const PROMPT_CHARACTERS = 500;

/** Without case or accents. Words match anywhere, since Chinese has no spaces between them. */
function folded(text: string): string {
  return text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
}

function matcher(query: string): (image: ImageRecord) => boolean {
  const words = folded(query).split(/[\s,、"“”]+/).filter(Boolean);
  return ({ id, jobId, settings, createdAt }) => {
    const text = folded(`${settings.prompt} ${settings.model} ${utcDay(createdAt)}`);
    return words.every((word) => text.includes(word) || word === id || word === jobId);
  };
}

export default defineTool({
  name: "list_images",
  title: "List generated images",
  description:
    "Call to find earlier Seedream images, to show them again or to get an id to edit. Newest first. Free.",
  input: z.object({
    query: z.string().max(200).optional().describe(
      "Words that must all be in the prompt, model or date (2027-01-31).",
    ),
    limit: z.int().min(1).max(50).default(12),
    cursor: z.string().trim().optional().describe("next_cursor of the page before."),
  }),
  output: z.object({
    kind: z.string(),
    images: z.array(
      imageOutput.partial({ url: true }).extend({
        prompt: z.string(),
        model: z.string(),
        created_at: z.string(),
        jobId: z.string(),
      }),
    ),
    count: z.number(),
    next_cursor: z.string().optional(),
  }),
  hints: { readOnly: true, destructive: false, idempotent: true, openWorld: false },
  access: workspaceAccess,
  card: { name: "gallery", invoking: "Looking…", invoked: "Your images" },
  async run({ query, limit, cursor }, context, workspace) {
    const page = await listImages(context.app.db, workspace, {
      limit,
      cursor,
      matches: query ? matcher(query) : undefined,
    });
    const images = page.items.map((image) => {
      const { jobId, createdAt, settings: { prompt, model } } = image;
      const shown = viewImage(context, image);
      return {
        ...shown,
        url: shown.expired ? undefined : shown.url,
        prompt: prompt.length > PROMPT_CHARACTERS
          ? `${prompt.slice(0, PROMPT_CHARACTERS).toWellFormed()}…`
          : prompt,
        model,
        created_at: isoTime(createdAt),
        jobId,
      };
    });
    return { kind: "image_history", images, count: images.length, next_cursor: page.cursor };
  },
});
