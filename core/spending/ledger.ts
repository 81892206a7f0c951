import { z } from "zod";
import { DAY, utcDay } from "../../common/clock.ts";
import type { Database, Page, PageOptions, Selector, Transaction } from "../../store/database.ts";
import { PROVIDERS } from "../keys/providers.ts";
import { type Money, money } from "../library/asset.ts";
import { roundAmount } from "./amounts.ts";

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
  /** What a billed request may have cost on top of `count`, when a bill could not be read. */
  perhapsMore: z.number().optional(),
  prompt: z.string().optional(),
  durationMs: z.number().optional(),
  tokens: z.number().optional(),
  /** At list prices, and the part of that which is only an upper bound. */
  cost: money.optional(),
  unknownCost: money.optional(),
  errorCode: z.string().optional(),
});

export const ledgerRow = charge.extend({
  at: z.number(),
  jobId: z.string(),
  /** Which of the job's requests this is. */
  step: z.string(),
  tool: z.string(),
  workspace: z.string(),
  accessKeyId: z.string().optional(),
});

export const usage = z.object({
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
  /** The part of `cost` that may not have been billed. */
  unknownCost: z.record(z.string(), z.number()).optional(),
  tokens: z.number().optional(),
});

export type LedgerRow = z.infer<typeof ledgerRow>;
export type Usage = z.infer<typeof usage>;

function addMoney(sums: Record<string, number>, money: Money | undefined, sign: 1 | -1): void {
  if (money) sums[money.currency] = roundAmount((sums[money.currency] ?? 0) + sign * money.amount);
}

function tally(total: Usage, entry: LedgerRow, sign: 1 | -1): void {
  const [billed, unknown] = entry.outcome === "billed"
    ? [entry.count, entry.perhapsMore ?? 0]
    : [0, entry.count];
  total.calls += sign;
  if (entry.outcome === "refused") total.refused += sign;
  total.count = roundAmount(total.count + sign * billed);
  total.unknownCount = roundAmount(total.unknownCount + sign * unknown);
  if (entry.tokens) total.tokens = (total.tokens ?? 0) + sign * entry.tokens;
  addMoney(total.cost, entry.cost, sign);
  if (entry.unknownCost) addMoney(total.unknownCost ??= {}, entry.unknownCost, sign);
}

/** Replaces one request's row, either version of which may be nothing, and keeps its day's totals in step. */
export async function replaceLedgerRow(
  tx: Transaction,
  before: LedgerRow | undefined,
  after: LedgerRow | undefined,
): Promise<void> {
  const either = after ?? before;
  if (!either) return;
  const { at, jobId, step, workspace, accessKeyId, tool, provider } = either;
  const day = utcDay(at);
  const rowKey = ["ledger", at, jobId, step];
  const toolKey = ["usage", day, workspace, accessKeyId ?? "", tool];
  // A pack pays both providers, whose units must not be added up. The second gets a total of its own.
  const first = await tx.get(toolKey, usage);
  const totalKey = first && first.provider !== provider ? [...toolKey, provider] : toolKey;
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
  if (before) tally(total, before, -1);
  if (after) tally(total, after, 1);
  if (after) tx.set(rowKey, { ...after, prompt: after.prompt?.slice(0, PROMPT_CHARACTERS) }, ROWS_KEPT_MS);
  else tx.delete(rowKey);
  tx.set(totalKey, total, TOTALS_KEPT_MS);
}

/** Newest first. */
export function listLedger(db: Database, options: PageOptions): Promise<Page<LedgerRow>> {
  return db.page({ prefix: ["ledger"] }, ledgerRow, { ...options, reverse: true });
}

/** Totals by day, workspace, access key, tool and provider, from `fromDay` on, newest first. */
export function listUsage(db: Database, fromDay: string, options: PageOptions): Promise<Page<Usage>> {
  return db.page({ prefix: ["usage"], start: ["usage", fromDay] }, usage, { ...options, reverse: true });
}

/** The totals of one UTC month, given as `YYYY-MM`. */
function monthRange(month: string): Selector {
  return { start: ["usage", `${month}-01`], end: ["usage", `${month}-32`] };
}

export function listMonthUsage(db: Database, month: string, options: PageOptions): Promise<Page<Usage>> {
  return db.page(monthRange(month), usage, { ...options, reverse: true });
}

export function monthUsage(db: Database, month: string): Promise<Usage[]> {
  return Array.fromAsync(db.scan(monthRange(month), usage));
}

export function workspaceUsage(db: Database, workspace: string, day: string): Promise<Usage[]> {
  return Array.fromAsync(db.scan({ prefix: ["usage", day, workspace] }, usage));
}
