/** An asset as the library's tools show it. */
import { z } from "zod";
import { isoTime } from "../../common/clock.ts";
import { sizeText } from "../../common/geometry.ts";
import { unlessEmpty } from "../../common/lists.ts";
import type { Asset } from "./asset.ts";

const NAME_SHOWN = 80;

export const assetSummary = z.object({
  id: z.string(),
  kind: z.string(),
  name: z.string().describe("Its name, or else the start of its prompt."),
  status: z.string().optional().describe("Absent once it is completed."),
  size: z.string().optional(),
  tags: z.array(z.string()).optional(),
  parents: z.array(z.string()).optional().describe("What it was made from."),
  created_at: z.string(),
});

export function titleOf({ name, description, kind }: Asset): string {
  const title = name || description || kind;
  return title.length > NAME_SHOWN && !name ? `${title.slice(0, NAME_SHOWN).toWellFormed()}…` : title;
}

export function summaryOf(asset: Asset): z.infer<typeof assetSummary> {
  const { id, kind, status, width, height, tags, parents, createdAt } = asset;
  return {
    id,
    kind,
    name: titleOf(asset),
    status: status === "completed" ? undefined : status,
    size: width && height ? sizeText({ width, height }) : undefined,
    tags: unlessEmpty(tags),
    parents: unlessEmpty(parents),
    created_at: isoTime(createdAt).replace(/\.\d+/, ""),
  };
}
