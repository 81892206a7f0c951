import assert from "node:assert/strict";
import { DAY } from "../../common/clock.ts";
import { jobRunner } from "../../core/jobs/runner.ts";
import { sweepToolsets } from "../../server/sweeps.ts";
import { adminApi, signIn } from "../admin/_api.ts";
import { Connector } from "../oauth/_connector.ts";
import { dataUrl, picture } from "../seedream/support.ts";
import { toolCall } from "../../dev/simulators/pixellab/mod.ts";
import type { Loose } from "../../dev/harness/client.ts";
import { startWorld, type World } from "../../dev/harness/world.ts";
import { type StoredKey, storedKeys } from "../../dev/soak/stored.ts";

/** What traffic must have left behind, or the flows below have missed it. */
const EXPECTED = "audit grant job job_call job_lock job_log ledger rate session_ended spending usage";
/** Everything else is gone in three months. */
const KEPT_LONGER = ["usage", "audit"];

async function useSignIns(world: World, key: string) {
  await (await Connector.register(world)).signIn(key);
  await signIn(world.server);
  await adminApi(world.server, {}).fail("POST /session", { token: crypto.randomUUID() });
  const { items: [{ id }] } = await adminApi(world.server).call("GET /keys");
  await adminApi(world.server).call(`POST /keys/${id}/refresh`);
  const visitor = await world.connect();
  await (await fetch((await visitor.call("connect_account")).authUrl)).arrayBuffer();
  await visitor.call("connection_status");
  const headers = { "mcp-session-id": visitor.sessionId ?? "" };
  await (await fetch(`${world.server.url}/mcp`, { method: "DELETE", headers })).arrayBuffer();
  await (await world.connect({ kind: "sse", key })).call("list_images");
}

async function useStudio(world: World, words: string) {
  const client = await world.connect({ bearer: world.studio.issueToken() });
  const run = async (tool: string, args = {}) => await client.finish((await client.call(tool, args)).jobId);
  await run("start_frame", { prompt: words, layout: "strip-3" });
  const { draftId } = await run("start_booth", { prompt: words });
  assert.equal((await run("create_booth", { draftId })).state, "done");
}

async function usePaidTools(world: World, key: string, words: string) {
  const client = await world.connect({ key });
  const image = dataUrl(await picture());
  const { images } = await client.call("generate_images", { prompt: words, size: "1K" });
  await client.call("describe_image", { image, question: words });
  world.ark.failNext("InputTextSensitiveContentDetected");
  await client.fail("generate_images", { prompt: `${words}, refused`, size: "1K" });

  const { id: character_id } = await client.call("create_character", {
    description: words,
    mode: "standard",
  });
  const animation = { character_id, action_description: "walk on", directions: ["south"] };
  await client.finish((await client.call("animate_character", animation)).jobId);
  world.pixellab.network.inject(toolCall("animate_character"), { kind: "lose-reply" });
  await client.raw("animate_character", { character_id, template_animation_id: "walk" });
  await client.call("update_character_tags", { character_id, tags: [words] });
  await client.call("export_asset", { id: character_id });
  await client.call("delete_character", { character_id });
  await client.call("delete_asset", { ids: images.map(({ id }: Loose) => id) });
}

function counts(keys: StoredKey[]) {
  return Object.fromEntries(
    [...Map.groupBy(keys, ({ type }) => type)].map(([type, all]) => [type, all.length]),
  );
}

Deno.test("whatever traffic stores has an expiry, or does not grow with more traffic", async () => {
  await using world = await startWorld({ env: { ATELIER_RATE_LIMIT: "1000" } });
  const key = await world.accessKey({ dailyLimits: { ark: 100, pixellab: 100 } });
  const lasting = () => storedKeys(world).filter(({ keptMs }) => keptMs === Infinity);
  const useEverything = async (words: string) => {
    await Promise.all([useSignIns(world, key), useStudio(world, words), usePaidTools(world, key, words)]);
    await jobRunner(world.server.app).idle();
    // What was never made, or was deleted, is left to housekeeping.
    world.clock.skip(40 * DAY);
    await sweepToolsets(world.server.app);
    return lasting();
  };
  const first = await useEverything("a red fox");
  const second = await useEverything("a tan cat");

  assert.deepEqual(counts(second), counts(first));
  const size = (keys: StoredKey[]) => keys.reduce((sum, { bytes }) => sum + bytes, 0);
  assert.ok(
    size(second) - size(first) < 100,
    `Lasting values grew from ${size(first)} to ${size(second)} bytes`,
  );
  const expiring = storedKeys(world).filter(({ keptMs }) => keptMs < Infinity);
  assert.deepEqual(EXPECTED.split(" ").filter((type) => !counts(expiring)[type]), []);
  const overdue = expiring.filter(({ type, keptMs }) =>
    keptMs > (KEPT_LONGER.includes(type) ? 401 : 91) * DAY
  );
  assert.deepEqual(overdue, []);
});
