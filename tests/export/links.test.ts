import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { DAY } from "../../common/clock.ts";
import { BUILDS_AT_ONCE, BUILDS_WAITING } from "../../core/export/build.ts";
import { fileStorage } from "../../core/library/storage.ts";
import { signedLink } from "../../core/links.ts";
import { eventually, startWorld, type World } from "../../dev/harness/world.ts";
import { assertShows, cutSheet, decode } from "./_images.ts";
import { drawnBy, filesAt, walkingKnight } from "./_knight.ts";
import { icon, put } from "./_library.ts";

async function remoteKnight(world: World, name = "Knight") {
  const client = await world.connect({ key: await world.accessKey(), path: "/mcp/pixellab" });
  return { client, id: await walkingKnight(client, { name, mode: "standard", n_directions: 4 }) };
}

async function answerTo(url: string) {
  const response = await fetch(url);
  return {
    status: response.status,
    retryAfter: response.headers.get("retry-after"),
    text: await response.text(),
  };
}

Deno.test("a remote caller gets a link that any instance serves until it expires", async () => {
  await using world = await startWorld();
  const { client, id } = await remoteKnight(world, "騎士 Noir");
  await client.call("animate_character", { character_id: id, action_description: "attack" });
  const result = await client.call("export_asset", { id, fps: 10, animations: ["Walk"] });
  assert.equal(result.folder, undefined);
  assert.ok(!existsSync(join(world.folder, "output")));

  const link = result.download_url.replace(world.server.url, (await world.start()).url);
  const files = await filesAt(link, "騎士-noir");
  const clips = await cutSheet(files, "騎士-noir");
  assert.deepEqual([clips.size, files.size], [8, 8]);
  const source = await drawnBy(world, id, { animation: "walk", direction: "west", frame: 3 });
  assertShows(clips.get("walk_west")?.[3] ?? assert.fail(), source, "walk_west 3");
  assert.match(new TextDecoder().decode(files.get(result.files.atlas)), /"duration":100\b/);

  assert.equal((await answerTo(link.replace("/exports/", "/exports/A"))).status, 403);
  world.clock.skip(DAY);
  assert.equal((await answerTo(link)).status, 410);
});

Deno.test("a remote caller may name no path, and no other workspace's asset", async () => {
  await using world = await startWorld();
  const { client, id } = await remoteKnight(world);
  const output_dir = join(world.folder, "remote");
  const refusal = await client.fail("export_asset", { id, output_dir });
  assert.equal(refusal.code, "local_only");
  assert.match(refusal.message, /output_dir .* Leave it out/);
  assert.ok(!existsSync(output_dir));

  const stranger = await world.connect({ key: await world.accessKey() });
  assert.equal((await stranger.fail("export_asset", { id })).code, "resource_not_found");
  assert.match((await client.fail("export_asset", { id, animations: ["run"] })).message, /from: still, walk/);
});

Deno.test("a link gives the asset as it is now, and says when it is gone", async () => {
  await using world = await startWorld();
  const { client, id } = await remoteKnight(world);
  const { download_url } = await client.call("export_asset", { id });
  await client.call("animate_character", { character_id: id, action_description: "attack" });
  await client.call("get_character", { character_id: id, wait_seconds: 20 });
  assert.ok((await filesAt(download_url, "knight")).has("gifs/attack_south.gif"));
  await client.call("delete_character", { character_id: id });
  assert.equal((await answerTo(download_url)).status, 404);
});

Deno.test("a link that version 0.1 issued still gives the sheet that it described", async () => {
  await using world = await startWorld();
  const { app, url } = world.server;
  const id = await put(world, { kind: "character" }, {
    "rotations/south": icon(1),
    "rotations/east": icon(2),
  });
  const sealed = await app.secrets.seal(
    "export",
    JSON.stringify({ kind: "character", id, name: "kay", fps: 8 }),
  );
  const link = signedLink(
    app,
    url,
    ["exports", Buffer.from(sealed).toString("base64url"), "kay.zip"],
    world.clock.now() + DAY,
  );
  assert.equal((await decode((await filesAt(link, "kay")).get("kay.png"))).width, 16);
});

Deno.test("only a few ZIPs are built at once, a few more wait, and the rest are turned away", async () => {
  await using world = await startWorld();
  const client = await world.connect({ key: await world.accessKey({ workspace: "team" }) });
  const id = await put(world, { workspace: "team" }, { image: icon(1) });
  const { download_url } = await client.call("export_asset", { id });
  const storage = fileStorage(world.server.app);
  const { get } = storage;
  const disk = Promise.withResolvers<void>();
  let reads = 0;
  storage.get = async (name) => {
    reads++;
    await disk.promise;
    return await get(name);
  };
  const admitted = BUILDS_AT_ONCE + BUILDS_WAITING;
  const answers = Array.from({ length: admitted + 1 }, () => answerTo(download_url));

  const first = await Promise.race(answers);
  assert.deepEqual([first.status, first.retryAfter], [503, "5"]);
  await eventually(() => reads >= BUILDS_AT_ONCE);
  assert.equal(reads, BUILDS_AT_ONCE);
  disk.resolve();
  assert.equal((await Promise.all(answers)).filter(({ status }) => status === 200).length, admitted);
});
