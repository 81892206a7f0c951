import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { DAY, MINUTE } from "../../common/clock.ts";
import { BUILDS_AT_ONCE, BUILDS_WAITING } from "../../core/export/build.ts";
import { startWorld, type World } from "../../dev/harness/world.ts";
import { assertShows, cutSheet } from "./_images.ts";
import { filesAt, walkingKnight } from "./_knight.ts";

const DOWNLOAD = "GET /mcp/characters";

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
  assert.ok(!result.download_url.includes(id), "The id would open PixelLab's download for ever");

  const link = result.download_url.replace(world.server.url, (await world.start()).url);
  const files = await filesAt(link, "騎士-noir");
  const clips = await cutSheet(files, "騎士-noir");
  assert.deepEqual([clips.size, files.size], [8, 7]);
  const source = world.pixellab.pixels(id, { animation: "walk", direction: "west", frame: 3 });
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
  assert.match(refusal.message, /output_dir .* Leave it out/);
  assert.ok(!existsSync(output_dir));

  const stranger = await world.connect({ key: await world.accessKey() });
  assert.equal((await stranger.fail("export_asset", { id })).code, "resource_not_found");
  assert.deepEqual(world.pixellab.network.seen(DOWNLOAD), []);
  assert.match((await client.fail("export_asset", { id, animations: ["run"] })).message, /from: still, walk/);
});

Deno.test("a link says when its asset is being animated, or is gone", async () => {
  await using world = await startWorld();
  const { client, id } = await remoteKnight(world);
  const { download_url } = await client.call("export_asset", { id });
  world.pixellab.durations = { create: 0, animate: MINUTE };
  await client.call("animate_character", { character_id: id, action_description: "attack" });
  const { status, retryAfter } = await answerTo(download_url);
  assert.deepEqual([status, retryAfter], [503, "30"]);

  world.pixellab.finishJobs();
  assert.ok((await filesAt(download_url, "knight")).has("gifs/attack_south.gif"));
  world.pixellab.call(world.pixellabAccount.key, "delete_character", { character_id: id });
  assert.equal((await answerTo(download_url)).status, 404);
});

Deno.test("only a few ZIPs are built at once, a few more wait, and the rest are turned away", async () => {
  await using world = await startWorld();
  const client = await world.connect({ key: await world.accessKey() });
  const { id } = await client.call("create_character", { description: "a knight" });
  const { download_url } = await client.call("export_asset", { id });
  const holds = Array.from({ length: BUILDS_AT_ONCE }, () => world.pixellab.network.hold(DOWNLOAD, "before"));
  const admitted = BUILDS_AT_ONCE + BUILDS_WAITING;
  const answers = Array.from({ length: admitted + 1 }, () => answerTo(download_url));

  const first = await Promise.race(answers);
  assert.deepEqual([first.status, first.retryAfter], [503, "5"]);
  await Promise.all(holds.map(({ reached }) => reached));
  assert.equal(world.pixellab.network.seen(DOWNLOAD).length, 1 + BUILDS_AT_ONCE);
  for (const hold of holds) hold.release();
  assert.equal((await Promise.all(answers)).filter(({ status }) => status === 200).length, admitted);
});
