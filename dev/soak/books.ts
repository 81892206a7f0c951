/** Holds our ledger, limits and slots against what the simulators billed. */
import type { Database } from "../../store/database.ts";
import type { Loose } from "../harness/client.ts";
import type { AccessKey } from "./connections.ts";
import { stored, storedAt, unsettled } from "./records.ts";
import { type Breach, sum } from "./rules.ts";
import type { Order } from "./user.ts";

const PROVIDERS = ["ark", "pixellab"];

/** What one order cost, in its provider's units, by the simulator's ledger. */
export interface Cost {
  order: Order;
  billed: number;
  /** The part whose bill reached a server, or could have been asked for. */
  readable: number;
  /** The most that the rest could be, to someone who saw only what the servers saw. */
  mostUnread: number;
}

export type Totals = Record<string, Record<"billed" | "readable" | "entered" | "upperBound", number>>;

const entered = (rows: Loose[]) => sum(rows, ({ outcome, count }) => outcome === "billed" ? count : 0);
const upperBound = (rows: Loose[]) =>
  sum(rows, ({ outcome, count, perhapsMore = 0 }) => outcome === "unknown" ? count : perhapsMore);

function* judgeLedger(costs: Cost[], rows: Loose[]): Generator<Breach> {
  const rowsOf = Map.groupBy(rows, ({ prompt }) => prompt);
  for (const { order: { label, tool, user }, billed, readable, mostUnread } of costs) {
    const own = rowsOf.get(label) ?? [];
    rowsOf.delete(label);
    const [sure, bound] = [entered(own), upperBound(own)];
    const detail = `${label}, ${tool}: ${JSON.stringify({ billed, readable, sure, bound, mostUnread })}`;
    if (sure !== readable) yield { rule: "ledger", detail };
    if (billed - readable > bound + 1e-6 || bound > mostUnread) yield { rule: "bound", detail };
    if (own.some(({ accessKeyId }) => accessKeyId !== user.connection.access?.key.id)) {
      yield { rule: "apart", detail: `${label}, ${tool}: entered under another key` };
    }
  }
  for (const prompt of rowsOf.keys()) yield { rule: "ledger", detail: `nobody ordered ${prompt}` };
}

async function* judgeLimits(db: Database, costs: Cost[], rows: Loose[], keys: AccessKey[]) {
  const usage = await stored(db, "usage");
  for (const { key: { id, name, dailyLimits } } of keys) {
    for (const provider of PROVIDERS) {
      const isOurs = (entry: Loose) => entry.accessKeyId === id && entry.provider === provider;
      const billed = sum(
        costs.filter(({ order }) =>
          order.user.connection.access?.key.id === id && order.kind.upstream === provider
        ),
        ({ billed }) => billed,
      );
      const [own, totals] = [rows.filter(isOurs), usage.filter(isOurs)];
      const inRows = [entered(own), upperBound(own)];
      const inTotals = [sum(totals, ({ count }) => count), sum(totals, ({ unknownCount }) => unknownCount)];
      const { reserved = 0, days = {} } = await storedAt(db, "spending", id, provider) ?? {};
      const [used, limit = 0] = [sum(Object.values<number>(days), Number), dailyLimits[provider]];
      const figures = JSON.stringify({ billed, inRows, inTotals, used, reserved, limit });
      const detail = `${name}, ${provider}: ${figures}`;
      const agrees = `${inRows}` === `${inTotals}` && used === sum(inRows, Number);
      if (!agrees || billed > used || billed > limit) yield { rule: "limits", detail } satisfies Breach;
      if (reserved !== 0) yield { rule: "released", detail } satisfies Breach;
    }
  }
}

/** What still counts as under way, when nothing is. */
export async function leftOver(db: Database): Promise<string[]> {
  const keys = (await stored(db, "provider_key")).filter(({ holds }) => holds.length > 0);
  const counts = (await stored(db, "job_count")).filter((count) => count !== 0);
  const assets = (await stored(db, "asset")).filter(({ status, openJobs }) =>
    status === "processing" || openJobs.length > 0
  );
  return [
    ...await unsettled(db),
    ...keys.map(({ id, holds }) => `key ${id} still has ${holds.length} holds`),
    ...counts.map((count) => `${count} jobs still count as open`),
    ...assets.map(({ kind, description }) => `the ${kind} of ${description} still counts as under way`),
  ];
}

export async function judgeBooks(
  db: Database,
  costs: Cost[],
  keys: AccessKey[],
): Promise<{ breaches: Breach[]; totals: Totals }> {
  const rows = await stored(db, "ledger");
  const breaches = [
    ...judgeLedger(costs, rows),
    ...await Array.fromAsync(judgeLimits(db, costs, rows, keys)),
    ...(await leftOver(db)).map((detail): Breach => ({ rule: "released", detail })),
  ];
  const totals: Totals = {};
  for (const provider of PROVIDERS) {
    const own = costs.filter(({ order }) => order.kind.upstream === provider);
    const ownRows = rows.filter((row) => row.provider === provider);
    totals[provider] = {
      billed: sum(own, ({ billed }) => billed),
      readable: sum(own, ({ readable }) => readable),
      entered: entered(ownRows),
      upperBound: upperBound(ownRows),
    };
  }
  return { breaches, totals };
}
