import { z } from "zod";
import { DAY, utcDay } from "../../common/clock.ts";
import type { Database, Page, PageOptions, Transaction } from "../../store/database.ts";
import { PROVIDERS } from "../keys/providers.ts";

const ROWS_KEPT_MS = 90 * DAY;
const TOTALS_KEPT_MS = 400 * DAY;
const PROMPT_CHARACTERS = 500;

const charge = z.object({
  provider: z.enum(PROVIDERS),
  providerKeyId: z.string().optional(),
  /** `unknown` may have been billed, so it counts against limits. `refused` cost nothing. */
  outcome: z.enum(["billed", "unknown", "refused"]),
  /** Generations or images. */
  count: z.number(),
  /** What a billed request may have cost on top of `count`, when its receipt gave no figure. */
  perhapsMore: z.number().optional(),
  prompt: z.string().optional(),
  durationMs: z.number().optional(),
  cost: z.object({ amount: z.number(), currency: z.string() }).optional(),
  errorCode: z.string().optional(),
});

const row = charge.extend({
  at: z.number(),
  jobId: z.string(),
  /** Which of the job's requests this is. */
  step: z.string(),
  tool: z.string(),
  workspace: z.string(),
  accessKeyId: z.string().optional(),
});

const usage = z.object({
  day: z.string(),
  workspace: z.string(),
  accessKeyId: z.string().optional(),
  tool: z.string(),
  provider: z.enum(PROVIDERS),
  calls: z.number(),
  refused: z.number(),
  count: z.number(),
  unknownCount: z.number(),
  /** Estimated spend by currency. */
  cost: z.record(z.string(), z.number()),
});

export type Charge = z.infer<typeof charge>;
export type LedgerRow = z.infer<typeof row>;
export type Usage = z.infer<typeof usage>;

function tally(total: Usage, entry: LedgerRow, sign: 1 | -1): void {
  total.calls += sign;
  if (entry.outcome === "refused") total.refused += sign;
  else total[entry.outcome === "billed" ? "count" : "unknownCount"] += sign * entry.count;
  total.unknownCount += sign * (entry.perhapsMore ?? 0);
  if (entry.cost) {
    const sum = (total.cost[entry.cost.currency] ?? 0) + sign * entry.cost.amount;
    total.cost[entry.cost.currency] = Math.round(sum * 1e6) / 1e6;
  }
}

function counted(entry: LedgerRow | undefined): number {
  return entry && entry.outcome !== "refused" ? entry.count + (entry.perhapsMore ?? 0) : 0;
}

/**
 * Writes one request's row and its day's totals. A second row for the same step replaces the first, so a
 * replayed job counts nothing twice and a late reply corrects an unknown. Returns the change in units spent.
 */
export async function writeLedgerRow(tx: Transaction, entry: LedgerRow): Promise<number> {
  const { at, jobId, step, workspace, accessKeyId, tool, provider } = entry;
  const day = utcDay(at);
  const rowKey = ["ledger", at, jobId, step];
  const totalKey = ["usage", day, workspace, accessKeyId ?? "", tool];
  const earlier = await tx.get(rowKey, row);
  if (earlier && earlier.outcome !== "unknown" && entry.outcome === "unknown") return 0;
  const total = await tx.get(totalKey, usage) ??
    {
      day,
      workspace,
      accessKeyId,
      tool,
      provider,
      calls: 0,
      refused: 0,
      count: 0,
      unknownCount: 0,
      cost: {},
    };
  if (earlier) tally(total, earlier, -1);
  tally(total, entry, 1);
  tx.set(rowKey, { ...entry, prompt: entry.prompt?.slice(0, PROMPT_CHARACTERS) }, ROWS_KEPT_MS);
  tx.set(totalKey, total, TOTALS_KEPT_MS);
  return counted(entry) - counted(earlier);
}

/** Newest first. */
export function listLedger(db: Database, options: PageOptions): Promise<Page<LedgerRow>> {
  return db.page({ prefix: ["ledger"] }, row, { ...options, reverse: true });
}

/** Totals by day, workspace, access key and tool, from `fromDay` on, newest first. */
export function listUsage(db: Database, fromDay: string, options: PageOptions): Promise<Page<Usage>> {
  return db.page({ prefix: ["usage"], start: ["usage", fromDay] }, usage, { ...options, reverse: true });
}

export function workspaceUsage(db: Database, workspace: string, day: string): Promise<Usage[]> {
  return Array.fromAsync(db.scan({ prefix: ["usage", day, workspace] }, usage));
}
