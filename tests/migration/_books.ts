import assert from "node:assert/strict";
import { getSpending } from "../../core/spending/limits.ts";
import type { Loose } from "../../dev/harness/client.ts";
import { callAdmin } from "../../dev/harness/release.ts";
import type { World } from "../../dev/harness/world.ts";

export async function list(world: World, path: string): Promise<Loose[]> {
  return (await callAdmin(world.server, `GET /${path}?limit=100`)).items;
}

export function sum<T>(rows: T[], amountOf: (row: T) => number | undefined): number {
  return rows.reduce((total, row) => total + (amountOf(row) ?? 0), 0);
}

/**
 * With no job open: rows, totals, jobs and the access key's limit all say what was billed. `overstated` is what the
 * older release counted above PixelLab's bills.
 */
export async function assertBooksAgree(world: World, overstated = 0): Promise<void> {
  const [ledger = [], usage = [], jobs = [], [key] = []] = await Promise.all(
    ["ledger", "usage", "jobs", "mcp-keys"].map((path) => list(world, path)),
  );
  const atMost = ({ count, perhapsMore = 0 }: Loose) => count + perhapsMore;
  const billed = { pixellab: sum(world.pixellab.ledger, ({ price }) => price), ark: world.ark.ledger.length };
  for (const provider of ["pixellab", "ark"] as const) {
    const [rows = [], totals = []] = [ledger, usage].map((all) =>
      all.filter((row) => row.provider === provider)
    );
    assert.equal(sum(totals, ({ calls }) => calls), rows.length);
    assert.equal(sum(totals, ({ count, unknownCount }) => count + unknownCount), sum(rows, atMost));
    assert.equal(sum(rows, atMost) - (provider === "pixellab" ? overstated : 0), billed[provider], provider);
    const { reserved, days } = await getSpending(world.server.app.db, key.id, provider);
    const own = rows.filter(({ accessKeyId }) => accessKeyId === key.id);
    assert.deepEqual([reserved, sum(Object.values(days), Number)], [0, sum(own, atMost)], provider);
  }
  for (const { id, spent, what } of jobs) {
    assert.equal(sum(ledger.filter(({ jobId }) => jobId === id), atMost), spent, what);
  }
}
