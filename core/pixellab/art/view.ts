/** A job that makes a tileset, a pixel image or an edit, as its tool and `check_generation` show it. */
import { z } from "zod";
import { unlessEmpty } from "../../../common/lists.ts";
import { showTiles } from "../../cards/tiles.ts";
import type { ToolContext } from "../../context.ts";
import { assetIdsOf } from "../../jobs/item.ts";
import type { Job } from "../../jobs/kind.ts";
import { type Asset, size } from "../../library/asset.ts";
import { attachSheet } from "../../library/contact_sheet.ts";
import { getAsset } from "../../library/records.ts";
import { summaryOf } from "../../library/summary.ts";
import { costOf, receiptOutput, statusOf } from "../receipt.ts";

export interface ArtInput<Settings = unknown> {
  kind: string;
  /** As planned. The size of an image that was still being drawn can change it. */
  route: string;
  settings: Settings;
}

/** What is noted of a request as it is sent. */
export const sentNote = z.object({
  route: z.string(),
  padding: z.object({ size, canvas: size }).optional(),
  /** Where to look if the reply is lost, and a digest of the words to look for. */
  listed: z.object({ list: z.string(), words: z.string() }).optional(),
});

/** What a made asset's `details` say is wrong with it. */
const flaws = z.object({ warning: z.string().optional() });

export const artOutput = receiptOutput.pick({
  name: true,
  generations: true,
  estimated_cost: true,
  next: true,
})
  .extend({
    kind: z.string(),
    status: z.string(),
    id: z.string().optional(),
    size: z.string().optional(),
    assets: z.array(z.object({ id: z.string(), name: z.string(), status: z.string().optional() })).optional(),
    route: z.string(),
    notes: z.array(z.string()).optional(),
  });

export const IF_LOST =
  "It may have been billed. check_generation looks for it, and asking again with repeat:true pays again.";
const NEXT_STEPS: Record<string, string> = {
  completed: "Get its files with export_asset.",
  partial: "Not all was made. Ask again for only the items that were not.",
  failed: "Nothing was made.",
  unknown: IF_LOST,
};
const UNDER_WAY = "Call check_generation with this jobId. Do not ask again. Its ids can be used at once.";

function shown(assets: Asset[], isSet: boolean): Partial<z.input<typeof artOutput>> {
  const [first] = assets;
  const size = first && summaryOf(first).size;
  if (!isSet) return { id: first?.id, name: first?.name, size };
  const listed = assets.map(summaryOf).map(({ id, name, status }) => ({
    id,
    name,
    status: status === "processing" ? undefined : status,
  }));
  return { assets: listed, size };
}

export async function viewArt(job: Job<ArtInput>, context: ToolContext): Promise<z.input<typeof artOutput>> {
  const { data: { kind, route }, items, plan, state } = job;
  const ids = items.flatMap(assetIdsOf);
  const stored = await Promise.all(ids.map((id) => getAsset(context.app.db, id)));
  const assets = stored.filter((asset) => asset !== undefined);
  const made = assets.filter(({ status }) => status === "completed");
  const isPartial = state === "done" && made.length < assets.length;
  const status = isPartial ? "partial" : statusOf(job);
  if (state === "done" && made.length > 0) await attachSheet(context, made);
  await showTiles(context, assets);
  const problems = assets.flatMap(({ error, details }) =>
    flaws.parse(details).warning ?? (isPartial ? error ?? [] : [])
  );
  return {
    kind,
    status,
    ...shown(assets, ids.length > 1),
    route: sentNote.safeParse(items[0]?.note).data?.route ?? route,
    ...costOf(items),
    notes: unlessEmpty([...new Set([...plan?.notes ?? [], ...problems])]),
    next: state === "done" && assets.length === 0
      ? "It has since been deleted."
      : NEXT_STEPS[status] ?? UNDER_WAY,
  };
}
