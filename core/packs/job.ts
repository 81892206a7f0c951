/** A pack's build is one job, whose steps are jobs of their own. Its code is loaded by the first build. */
import { z } from "zod";
import { DAY, isoTime } from "../../common/clock.ts";
import { unlessEmpty } from "../../common/lists.ts";
import { blobRef } from "../../store/blobs.ts";
import { fileStem } from "../../store/files/names.ts";
import { showPack } from "../cards/packs.ts";
import { defineJob, type JobKind } from "../jobs/kind.ts";
import { isOpen } from "../jobs/record.ts";
import { PROVIDERS } from "../keys/providers.ts";
import { attachSheet } from "../library/contact_sheet.ts";
import { getAsset } from "../library/records.ts";
import { signedLink } from "../links.ts";

const LINES_SHOWN = 12;
const LINE_CHARACTERS = 300;

const amounts = z.record(z.enum(PROVIDERS), z.number());

export const counts = z.object({
  current: z.number().optional(),
  made: z.number().optional(),
  running: z.number().optional(),
  waiting: z.number().optional(),
  failed: z.number().optional(),
  skipped: z.number().optional(),
});

/** One node that draws an asset, as its card shows it. `id` is that asset's, once it is made. */
const cell = z.object({
  name: z.string(),
  state: counts.keyof(),
  id: z.string().optional(),
  isInDoubt: z.boolean().optional(),
});

export type Cell = z.infer<typeof cell>;

const packData = z.object({
  /** Names its rows. */
  pack: z.string(),
  name: z.string(),
  /** The nodes, their drawings and the steps, which are too many for this record. */
  build: blobRef,
  budget: amounts,
  billed: amounts,
  counts,
  problems: z.array(z.string()),
  cells: z.array(cell).optional(),
  isRedo: z.boolean(),
  /** The folder that a local pack is exported to. */
  output: z.string().optional(),
  /** Set once nothing is left to do. `archive` is what a remote pack's ZIP is built from. */
  result: z.object({
    shown: z.array(z.string()),
    archive: blobRef.optional(),
    isInDoubt: z.boolean().optional(),
  }).optional(),
});

export type PackData = z.infer<typeof packData>;

export const packOutput = z.object({
  counts: counts.optional().describe("Of a pack's nodes."),
  billed: z.object({ generations: z.number(), images: z.number() }).optional(),
  problems: z.array(z.string()).optional(),
  folder: z.string().optional(),
  download_url: z.string().optional(),
  expires_at: z.string().optional(),
});

const range = z.object({ min: z.number(), max: z.number() }).optional();
const names = z.array(z.string()).optional();

export const packQuote = z.object({
  new: names,
  changed: names,
  current: z.number(),
  stale_files: names.describe("Exports that are out of date, which costs nothing."),
  estimated_cost: z.object({ generations: range, images: range }),
  problems: names,
  notes: names,
});

export type PackQuote = z.infer<typeof packQuote>;

/** The first few lines, and how many more there are. */
export function abridged(lines: string[]): string[] | undefined {
  const shown = lines.slice(0, LINES_SHOWN)
    .map((line) =>
      line.length > LINE_CHARACTERS ? `${line.slice(0, LINE_CHARACTERS).toWellFormed()}…` : line
    );
  if (lines.length > shown.length) shown.push(`…and ${lines.length - shown.length} more.`);
  return unlessEmpty(shown);
}

export const packJob: JobKind<PackData, typeof packOutput> = defineJob({
  name: "pack",
  data: packData,
  output: packOutput,
  // Any other build is free to repeat, and files may have changed since.
  isCurrent: (job) => Promise.resolve(isOpen(job) || job.data.isRedo),
  run: async (run) => await (await import("./run.ts")).runPack(run),
  async view(
    { id, owner, data: { name, counts, billed, problems, cells = [], output, result }, endedAt },
    context,
  ) {
    const { app, caller } = context;
    const view = {
      counts,
      billed: { generations: billed.pixellab, images: billed.ark },
      problems: unlessEmpty(problems),
    };
    await showPack(context, owner, cells, { hasEnded: endedAt !== undefined });
    if (!result || endedAt === undefined) return view;
    const named = await Promise.all(result.shown.map((id) => getAsset(app.db, id)));
    // An id may come from a stranger's lock file.
    const assets = named.filter((asset) => asset !== undefined).filter(({ workspace }) =>
      workspace === owner
    );
    if (assets.length > 0) await attachSheet(context, assets);
    if (!result.archive || !caller.origin) return { ...view, folder: caller.local ? output : undefined };
    const expiresAt = app.clock.now() + DAY;
    const download_url = signedLink(app, caller.origin, ["packs", id, `${fileStem(name)}.zip`], expiresAt);
    return { ...view, download_url, expires_at: isoTime(expiresAt) };
  },
});
