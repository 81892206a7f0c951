import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { DAY, HOUR, utcDay } from "../../common/clock.ts";
import { StorageFailure } from "../../common/errors.ts";
import { describeInputs, storeInputs, sweepInputs, withInputs } from "../../core/library/inputs.ts";
import { fileStorage } from "../../core/library/storage.ts";
import { sweepLibrary } from "../../core/library/sweep.ts";
import type { TestClient } from "../../dev/harness/client.ts";
import { eventually, startWorld, type World } from "../../dev/harness/world.ts";
import { FOX, remote, statusOf } from "../seedream/support.ts";
import { idsFound, view } from "./support.ts";

const keptFiles = (world: World) => readdirSync(join(world.folder, "data", "files")).sort();

async function draw(client: TestClient, prompt: string) {
  return (await client.call("generate_images", { ...FOX, prompt })).images[0];
}

/** Skips ahead, and sweeps until `isDone`. */
async function later(world: World, ms: number, isDone: () => unknown) {
  world.clock.skip(ms);
  await eventually(async () => {
    await sweepLibrary(world.server.app);
    world.clock.skip(HOUR);
    return await isDone();
  });
}

Deno.test("an image is kept for 30 days and remembered for a year more, unless it is named or tagged", async () => {
  await using world = await startWorld();
  const client = await remote(world);
  const [plain, named, tagged] = [
    await draw(client, "one"),
    await draw(client, "two"),
    await draw(client, "three"),
  ];
  await client.call("update_asset", { id: named.id, name: "Keeper" });
  await client.call("update_asset", { id: tagged.id, tags: [" Hero ", "hero"], name: "" });
  await later(world, 31 * DAY, () => keptFiles(world).length === 2);
  assert.deepEqual(keptFiles(world), [named.id, tagged.id]);
  assert.match((await view(client, { ids: [plain.id] })).facts.note, /has expired/);
  await later(world, 365 * DAY, async () => (await idsFound(client)).length === 2);
  assert.equal(await statusOf((await view(client, { ids: [named.id] })).facts.url), 200);
  assert.deepEqual(await idsFound(client, { tags: ["HERO"] }), [tagged.id]);

  assert.match((await client.call("update_asset", { id: named.id, name: "" })).note, /kept until/);
  await sweepLibrary(world.server.app);
  assert.ok((await view(client, { ids: [named.id] })).sheet);
  await later(world, 31 * DAY, () => keptFiles(world).length === 1);
});

Deno.test("deleting leaves no row or file of ours, and says what it cannot reach", async () => {
  await using world = await startWorld();
  const client = await world.local();
  const image = await draw(client, "a secret plan");
  const { id, jobId } = await client.call("create_character", { description: "a secret agent" });
  await client.finish(jobId);
  assert.equal((await idsFound(client, { query: "secret" })).length, 2);
  const missing = crypto.randomUUID();
  const { deleted, not_found, left } = await client.call("delete_asset", { ids: [image.id, id, missing] });
  assert.deepEqual([deleted, not_found, keptFiles(world), existsSync(image.path)], [
    [image.id, id],
    [missing],
    [],
    true,
  ]);
  assert.match(
    left.join("\n"),
    new RegExp(`${image.path}\n.*own link.*\n.*character .* in the PixelLab account`),
  );
  const rows = (name: string) => Array.fromAsync(world.server.app.db.scan({ prefix: [name] }, z.unknown()));
  const tables = ["", "_list", "_term", "_due", "_upstream", "_indexed", "_unindexed", "_discarded"];
  await later(
    world,
    HOUR,
    async () => (await Promise.all(tables.map((table) => rows(`asset${table}`)))).flat().length === 0,
  );
});

Deno.test("what is being made is not deleted, and a key changes only what its own services made", async () => {
  await using world = await startWorld({ pixellab: { durations: { create: HOUR } } });
  const client = await remote(world, { workspace: "team" });
  const { id } = await client.call("create_character", { description: "a knight" });
  assert.equal((await client.fail("delete_asset", { ids: [id] })).code, "asset_busy");
  const painter = await remote(world, { workspace: "team", toolsets: ["seedream"] });
  assert.deepEqual(await idsFound(painter), [id]);
  assert.equal((await painter.fail("delete_asset", { ids: [id] })).code, "toolset_not_allowed");
  assert.equal((await painter.fail("update_asset", { id, name: "x" })).code, "toolset_not_allowed");
});

Deno.test("a disk that is full for a second costs no copy", async () => {
  await using world = await startWorld();
  const storage = fileStorage(world.server.app);
  const { put } = storage;
  let freeAt: number | undefined;
  storage.put = (name, bytes) => {
    freeAt ??= world.clock.now() + 1000;
    return world.clock.now() < freeAt
      ? Promise.reject(new StorageFailure("storage_failed", "Full."))
      : put(name, bytes);
  };
  const { kept, copy_error: error } = await draw(await remote(world), "a fox");
  assert.deepEqual([kept, error, freeAt !== undefined], [true, undefined, true]);
});

Deno.test("assets are listed by kind and by day", async () => {
  await using world = await startWorld();
  const client = await remote(world);
  const first = await draw(client, "one");
  const day = utcDay(world.clock.now());
  world.clock.skip(DAY);
  const second = await draw(client, "two");
  assert.deepEqual(await idsFound(client, { since: day, until: day }), [first.id]);
  assert.deepEqual(await idsFound(client, { since: utcDay(world.clock.now()), kind: "Image" }), [second.id]);
  assert.deepEqual(await idsFound(client, { kind: "character" }), []);
  for (const args of [{ since: "2027-02-30" }, { until: "yesterday" }, { cursor: "2" }]) {
    assert.equal((await client.fail("list_assets", args)).code, "invalid_arguments");
  }
});

Deno.test("jobs wait for memory to load their inputs, share them, and leave none behind", async () => {
  await using world = await startWorld();
  const { app } = world.server;
  const images = {
    a: { bytes: new Uint8Array(50_000_000), format: "png", width: 1, height: 1, digest: "d", summary: "" },
  };
  const stored = describeInputs(images);
  for (const job of ["one", "two"]) await storeInputs(app, job, images);
  const [seen, sent] = [[] as unknown[], Promise.withResolvers<void>()];
  const use = (id: string) =>
    withInputs(app, { id, owner: id }, stored, ({ a }) => (seen.push(a), sent.promise));
  const uses = [use("one"), use("two"), use("one")];
  await eventually(() => seen.length === 2);
  assert.equal(seen[0], seen[1]);
  await withInputs(
    app,
    { id: "links", owner: "two" },
    { a: { url: "https://art.example/a" } },
    () => Promise.resolve(),
  );
  assert.equal(seen.length, 2);
  sent.resolve();
  await Promise.all(uses);
  assert.notEqual(seen[2], seen[0]);

  await sweepInputs(app, () => Promise.resolve(false));
  assert.equal(keptFiles(world).length, 2);
  await later(world, HOUR, () => keptFiles(world).length === 0);
  await assert.rejects(use("one"), { code: "inputs_lost" });
});

Deno.test("an image that was never made, and a link that was never used, are in no list and are cleaned up", async () => {
  await using world = await startWorld();
  const client = await remote(world);
  world.ark.failNext("InputTextSensitiveContentDetected");
  await client.fail("generate_images", { ...FOX, name: "Never" });
  await client.call("add_asset", { name: "Never" });
  const records = () => Array.fromAsync(world.server.app.db.scan({ prefix: ["asset"] }, z.unknown()));
  assert.deepEqual([await idsFound(client), (await records()).length], [[], 2]);
  await later(world, 30 * DAY, async () => (await records()).length === 0);
});
