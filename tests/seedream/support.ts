import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { randomBytes } from "node:crypto";
import sharp from "sharp";
import { sumOf } from "../../core/spending/amounts.ts";
import { listLedger } from "../../core/spending/ledger.ts";
import { ARK_ROUTES } from "../../dev/simulators/ark/mod.ts";
import type { Loose, TestClient } from "../../dev/harness/client.ts";
import { eventually, type World } from "../../dev/harness/world.ts";

/** The smallest size, which the simulator draws fastest. */
export const FOX = { prompt: "a fox", size: "1K" };

export async function remote(world: World, options: Parameters<World["accessKey"]>[0] = {}) {
  return await world.connect({ key: await world.accessKey(options) });
}

/** Follows a job to its end, skipping every pause. */
export function follow(world: World, client: TestClient, jobId: string) {
  return eventually(async () => {
    const job = await client.call("check_generation", { jobId, wait_seconds: 0 });
    if (job.state !== "running" && job.state !== "queued") return job;
    world.clock.skip(1000);
  });
}

export function sentBodies(world: World) {
  return world.ark.network.seen(ARK_ROUTES.generate).map(({ body }) => JSON.parse(body));
}

export function picture({ width = 64, height = 48, background = "red", alpha = false } = {}) {
  return sharp({ create: { width, height, background, channels: alpha ? 4 : 3 } }).png().toBuffer();
}

/** 4.3 MB, which is past the size at which a request's body is built in pieces. */
export function largePng() {
  const raw = { width: 1201, height: 1201, channels: 3 } as const;
  return sharp(randomBytes(1201 * 1201 * 3), { raw }).png({ compressionLevel: 0 }).toBuffer();
}

export function dataUrl(bytes: Buffer, type = "image/png") {
  return `data:${type};base64,${bytes.toString("base64")}`;
}

export async function fetchBytes(url: string) {
  const response = await fetch(url);
  assert.equal(response.status, 200);
  return Buffer.from(await response.arrayBuffer());
}

export async function statusOf(url: string) {
  const response = await fetch(url);
  await response.body?.cancel();
  return response.status;
}

export async function ledgerRows(world: World, jobId?: string) {
  const { items } = await listLedger(world.server.app.db, { limit: 1000 });
  return items.filter((row) => !jobId || row.jobId === jobId);
}

/** What Ark billed for the job's prompt is what the job delivered plus what it calls unknown, and the ledger agrees. */
export async function assertAccounted(
  world: World,
  job: Loose,
  expected: { made: number; unknown?: number },
) {
  const { made, unknown = 0 } = expected;
  const billed = world.ark.ledger.filter(({ prompt }) => prompt.split("\n")[0] === job.prompt);
  assert.deepEqual(
    [job.count, job.images.length, job.unknowns?.length ?? 0],
    [made, made, unknown],
    job.prompt,
  );
  assert.equal(billed.length, made + unknown, job.prompt);
  assert.equal(job.failures?.length ?? 0, job.requested - made - unknown, job.prompt);
  const rows = await ledgerRows(world, job.jobId);
  const total = (outcome: string) => sumOf(rows, (row) => row.outcome === outcome ? row.count : 0);
  const perhaps = total("unknown") + sumOf(rows, ({ perhapsMore }) => perhapsMore);
  assert.deepEqual([total("billed"), perhaps], [made, unknown], job.prompt);
}
