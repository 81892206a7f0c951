/** What a page reads depends on the page, and not on how much is behind it. */
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { jobRunner } from "../../core/jobs/runner.ts";
import type { Loose } from "../../dev/harness/client.ts";
import { EngineProbe } from "../../dev/harness/engine_probe.ts";
import { startWorld, type World } from "../../dev/harness/world.ts";
import { connectApp } from "../console/_busy.ts";
import { picture } from "../seedream/support.ts";
import { adminApi } from "./_api.ts";

const PAGE = 3;
const SMALL = 5;
const LISTS = ["jobs", "mcp-keys", "keys", "grants", "audit", "ledger", "usage", "assets"];
const JOB_FILTERS = ["open=true", "state=failed", "state=partial", "state=done", "caller=local"];

async function everyRow(world: World, path: string): Promise<Loose[]> {
  const rows = [];
  let cursor = "";
  do {
    const page = await adminApi(world.server).call(`GET /${path}limit=2&cursor=${cursor}`);
    rows.push(...page.items);
    cursor = page.cursor;
  } while (cursor);
  return rows;
}

/** The least of as many tries as it takes to get it three times, since indexing and housekeeping read meanwhile. */
async function rowsRead(world: World, work: () => Promise<unknown>): Promise<number> {
  const counts: number[] = [];
  while (counts.filter((count) => count === Math.min(...counts)).length < 3 && counts.length < 200) {
    const { reads } = world.server.app.db.operations;
    await work();
    counts.push(world.server.app.db.operations.reads - reads);
  }
  return Math.min(...counts);
}

Deno.test("ten times the jobs, assets, keys and sign-ins add no row to what a page reads", async () => {
  await using world = await startWorld();
  const admin = adminApi(world.server);
  const maker = await admin.call("POST /mcp-keys", { name: "maker", workspace: "local" });
  const client = await world.connect({ key: maker.token });
  async function add(count: number) {
    const keys = Array.from({ length: count }, () => world.pixellab.addAccount().key);
    const { results } = await admin.call("POST /keys", { provider: "pixellab", keys });
    await Promise.all(keys.map(async () => {
      const description = crypto.randomUUID();
      await client.finish(
        (await client.call("create_map_object", { description, width: 32, height: 32 })).jobId,
      );
    }));
    await jobRunner(world.server.app).idle();
    await Promise.all(keys.map(async () => {
      const { token } = await admin.call("POST /mcp-keys", { name: crypto.randomUUID() });
      await connectApp(world, token, "App", "app.example");
    }));
    return results[0].id;
  }
  const providerKeyId = await add(SMALL);
  const [job] = (await admin.call("GET /jobs")).items;
  const routes = [
    ...LISTS.map((list) => `GET /${list}?limit=${PAGE}`),
    ...JOB_FILTERS.map((filter) => `GET /jobs?limit=${PAGE}&${filter}`),
    ...[`GET /jobs/${job.id}`, `GET /keys/${providerKeyId}`, "GET /usage/summary", "GET /status?brief=true"],
  ];
  async function measure() {
    const rows: Record<string, number> = {};
    for (const route of routes) rows[route] = await rowsRead(world, () => admin.call(route));
    rows.list_objects = await rowsRead(world, () => client.call("list_objects", { limit: PAGE }));
    rows.get_quota = await rowsRead(world, () => client.call("get_quota"));
    rows.edit = await rowsRead(world, () => admin.call(`PATCH /mcp-keys/${maker.id}`, { name: "maker" }));
    const again = { provider: "ark", keys: [world.arkKey] };
    rows.add = await rowsRead(world, () => admin.call("POST /keys", again));
    return rows;
  }
  const small = await measure();
  await add(9 * SMALL);
  assert.deepEqual(await measure(), small);

  // A total over the pool needs each key, once.
  const poolSize = (await everyRow(world, "keys?provider=pixellab&")).length;
  assert.equal(poolSize, 10 * SMALL + 1);
  assert.ok(await rowsRead(world, () => client.call("get_balance")) < poolSize + 5);
});

Deno.test("provider keys of both pools are paged once each, and a foreign cursor is refused", async () => {
  await using world = await startWorld();
  const admin = adminApi(world.server);
  await admin.call("POST /keys", { provider: "ark", keys: [1, 2, 3].map(() => world.ark.addKey()) });
  await admin.call("POST /keys", {
    provider: "pixellab",
    keys: [1, 2].map(() => world.pixellab.addAccount().key),
  });
  const ids = (await everyRow(world, "keys?")).map(({ id }) => id);
  assert.deepEqual([ids.length, ids], [7, [...new Set(ids)].sort()]);
  assert.equal((await admin.fail(`GET /keys?cursor=${"語".repeat(900)}`)).code, "invalid_arguments");
  assert.equal((await admin.fail(`GET /keys/${"x".repeat(3000)}`)).code, "resource_not_found");
});

Deno.test("access keys on different pages are told apart for as long as they share a name", async () => {
  await using world = await startWorld();
  const admin = adminApi(world.server);
  const alike = [["Ann", "ann", "A nn", "Ａnn"], ["Bo"], ["Cy", "c\u200by"], ["Di"], ["\ufdfa".repeat(100)]];
  const groupOf = (name: string) => alike.find((names) => names.includes(name));
  const changes = fc.record({
    action: fc.constantFrom("create", "rename", "rename", "rotate", "revoke"),
    name: fc.constantFrom(...alike.flat()),
    which: fc.nat(),
  });
  const keys = [await admin.call("POST /mcp-keys", { name: "Ann" })];
  for (const { action, name, which } of await fc.sample(changes, { seed: 1, numRuns: 40 })) {
    world.clock.skip(1);
    const unrevoked = keys.filter(({ state }) => state === "active");
    const key = unrevoked[which % unrevoked.length];
    if (action === "create" || !key) keys.unshift(await admin.call("POST /mcp-keys", { name }));
    else if (action === "rename") Object.assign(key, await admin.call(`PATCH /mcp-keys/${key.id}`, { name }));
    else Object.assign(key, await admin.call(`POST /mcp-keys/${key.id}/${action}`));

    const expected = keys.toSorted((a, b) => a.state.localeCompare(b.state)).map(({ id, name }) => {
      const isShared = keys.some((other) => other.id !== id && groupOf(other.name) === groupOf(name));
      return [id, isShared ? `${name} (${id.slice(0, 6)})` : name];
    });
    assert.deepEqual((await everyRow(world, "mcp-keys?")).map(({ id, label }) => [id, label]), expected);
  }
});

Deno.test("a filter of jobs gives the same jobs as the whole list has", async () => {
  await using world = await startWorld();
  const key = await adminApi(world.server).call("POST /mcp-keys", { name: "Ann" });
  for (const client of [await world.connect({ key: key.token }), await world.local()]) {
    await client.call("generate_images", { prompt: "whole", size: "1K" });
    world.ark.failNext("OutputImageSensitiveContentDetected");
    await client.call("generate_images", { prompt: "half", size: "1K", num_images: 2 });
    world.ark.failNext("InputTextSensitiveContentDetected");
    await client.fail("generate_images", { prompt: "none", size: "1K" });
  }
  const operator = await world.connect({ bearer: world.studio.issueToken() });
  await operator.finish((await operator.call("start_frame", { prompt: "frame", layout: "strip-3" })).jobId);

  const found = async (filter: string) =>
    (await everyRow(world, `jobs?${filter}&`)).map((job) =>
      `${job.accessKeyLabel ?? job.workspace} ${job.prompt}`
    );
  assert.deepEqual(await found("state=failed"), ["local none", "Ann none"]);
  assert.deepEqual(await found("state=partial"), ["local half", "Ann half"]);
  assert.deepEqual(await found(`caller=${key.id}`), ["Ann none", "Ann half", "Ann whole"]);
  assert.deepEqual(await found("caller=local&state=done"), ["local half", "local whole"]);
  assert.deepEqual(await found("caller=local&state=failed"), ["local none"]);
  assert.deepEqual((await everyRow(world, "jobs?caller=studio&")).map(({ tool }) => tool), ["start_frame"]);
  assert.deepEqual([(await found("state=done")).length, await found("state=running")], [5, []]);
});

Deno.test("many workspaces are found without a trip for each in turn", async () => {
  const probe = new EngineProbe();
  await using world = await startWorld({ wrapEngine: probe.wrap });
  const admin = adminApi(world.server);
  const file = new Blob([new Uint8Array(await picture())]);
  // Every third has no key, and every fifth no asset.
  const all = Array.from(
    { length: 60 },
    (_, n) => ({ workspace: `w${n}`, hasKey: n % 3 > 0, hasAsset: n % 5 > 0 }),
  );
  await Promise.all(all.map(async ({ workspace, hasKey, hasAsset }) => {
    if (hasKey) await world.accessKey({ name: workspace, workspace });
    if (hasAsset) await admin.call(`POST /assets?workspace=${workspace}`, file);
  }));
  probe.latencyMs = 4;
  probe.reset();
  const { items } = await admin.call("GET /workspaces?limit=100");
  assert.ok(probe.tripsInSequence <= 30, `It took ${probe.tripsInSequence} trips`);
  probe.latencyMs = 0;
  assert.deepEqual(
    items.map((one: Loose) => [one.name, one.accessKeys.length > 0, "lastAssetAt" in one]).sort(),
    [["local", false, false], ...all.filter((one) => one.hasKey || one.hasAsset).map(Object.values)].sort(),
  );
  assert.deepEqual(await everyRow(world, "workspaces?"), items);
});

Deno.test("a page of workspaces reads as much among ten times as many, and skips none for revoked keys", async () => {
  await using world = await startWorld();
  const admin = adminApi(world.server);
  const add = (from: number, length: number) =>
    Promise.all(
      Array.from({ length }, (_, n) =>
        admin.call("POST /mcp-keys", { name: `${from + n}`, workspace: `w${from + n}` })),
    );
  const measure = () => rowsRead(world, () => admin.call(`GET /workspaces?limit=${PAGE}`));
  const first = await add(100, SMALL);
  const small = await measure();
  await add(200, 9 * SMALL);
  assert.equal(await measure(), small);
  for (const { id } of first) await admin.call(`POST /mcp-keys/${id}/revoke`);
  const names = (await everyRow(world, "workspaces?")).map(({ name }) => name);
  assert.deepEqual([names.length, names.slice(0, 2)], [9 * SMALL + 1, ["local", "w200"]]);
  assert.equal((await admin.fail(`GET /workspaces?cursor=${"語".repeat(900)}`)).code, "invalid_arguments");
});
