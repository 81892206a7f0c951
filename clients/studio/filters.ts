import { z } from "zod";
import { SECOND } from "../../common/clock.ts";
import { Failure } from "../../common/errors.ts";
import type { StudioAccount } from "./client.ts";
import { figure, flag, lenient, renamed, text, texts } from "./lenient.ts";
import { ROUTES } from "./routes.ts";

export type Adjustments = Record<string, number | undefined>;

export const FilterPreview = z.object({
  previewUrl: z.string(),
  previewed: texts,
  notPreviewed: texts,
  sample: text,
});
const PreviewReply = FilterPreview.extend({ previewUrl: text });

export async function previewFilter(
  account: StudioAccount,
  adjustments: Adjustments,
  timeoutMs = ROUTES.filterPreview.seconds * SECOND,
): Promise<z.infer<typeof FilterPreview>> {
  const route = { ...ROUTES.filterPreview, seconds: timeoutMs / SECOND };
  const reply = await account.call(route, PreviewReply, {
    query: { adjustments: JSON.stringify(adjustments) },
  });
  const previewUrl = account.urls.viewable(reply.previewUrl);
  if (!previewUrl) {
    throw new Failure("upstream_error", "Studio sent no preview image. Try again shortly.", {
      retryable: true,
    });
  }
  return { ...reply, previewUrl };
}

const FilterReply = renamed(
  z.object({ id: text, name: text, isPublic: flag, adjustments: lenient(z.record(z.string(), figure)) }),
  { id: "_id" },
);

export function createFilter(
  account: StudioAccount,
  { name, adjustments, isPublic }: { name: string; adjustments: Adjustments; isPublic: boolean },
): Promise<z.infer<typeof FilterReply>> {
  return account.call(ROUTES.createFilter, FilterReply, { body: { name, adjustments, isPublic } });
}
