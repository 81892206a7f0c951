import assert from "node:assert/strict";
import { join } from "node:path";
import { MINUTE } from "../../common/clock.ts";
import { startWorld, type World } from "../../dev/harness/world.ts";
import { assertShows, cutSheet, gifFrames } from "./_images.ts";
import { drawnBy, filesIn, walkingKnight } from "./_knight.ts";

const DIAGONALS = ["south-east", "north-east", "north-west", "south-west"];

/** Compares every frame of the sheet and the GIFs with the simulator's, and returns the clips' lengths. */
async function assertExact(world: World, id: string, folder: string, name: string) {
  const files = filesIn(folder);
  const clips = await cutSheet(files, name);
  for (const [clip, cells] of clips) {
    const [stem, direction] = clip.split("_");
    const animation = stem === "still" ? undefined : stem;
    const gif = animation ? await gifFrames(files.get(`gifs/${clip}.gif`)) : cells;
    assert.equal(gif.length, cells.length);
    for (const [frame, cell] of cells.entries()) {
      const source = await drawnBy(world, id, { animation, direction, frame });
      assertShows(cell, source, `${clip} ${frame}`);
      assertShows(gif[frame] ?? assert.fail(), source, `${clip}.gif ${frame}`);
    }
  }
  return Object.fromEntries(Array.from(clips, ([clip, cells]) => [clip, cells.length]));
}

Deno.test("a character is exported pixel for pixel", async () => {
  await using world = await startWorld();
  const client = await world.local();
  const id = await walkingKnight(client);
  const attack = { character_id: id, action_description: "attack" };
  await client.call("animate_character", { ...attack, directions: ["south", "east", "north"] });
  await client.call("animate_character", { ...attack, directions: ["west"], frame_count: 4 });
  await client.call("get_character", { character_id: id, wait_seconds: 20 });
  const paid = world.pixellab.ledger.length;

  const result = await client.call("export_asset", { id });
  assert.equal(result.folder, join(world.folder, "output", "knight"));
  const { width, height } = await drawnBy(world, id, { animation: "attack" });
  assert.ok(width > (await drawnBy(world, id, {})).width, "Generated frames are larger than the rotations");
  assert.deepEqual(result.frame_size, { width, height });
  assert.deepEqual(result.animations[1], {
    name: "attack",
    frames: 9,
    directions: ["south", "east", "north", "west"],
    missing_directions: DIAGONALS,
  });
  assert.equal(result.warnings, undefined);
  const lengths = await assertExact(world, id, result.folder, "knight");
  assert.equal(Object.keys(lengths).length, 8 + 4 + 8);
  assert.deepEqual([lengths.attack_south, lengths.attack_west, lengths["walk_north-west"]], [9, 5, 6]);
  assert.equal(world.pixellab.ledger.length, paid);
});

Deno.test("a state is exported without the others of its group", async () => {
  await using world = await startWorld();
  const client = await world.local();
  const character_id = await walkingKnight(client, { mode: "standard", n_directions: 4 });
  const { id } = await client.call("create_character_state", { character_id, edit_description: "in blue" });
  const { folder, name } = await client.call("export_asset", { id });
  assert.deepEqual(await assertExact(world, id, folder, name), {
    still_south: 1,
    still_east: 1,
    still_north: 1,
    still_west: 1,
  });
});

Deno.test("an object is exported before and after it is animated", async () => {
  await using world = await startWorld();
  const client = await world.local();
  const { id } = await client.call("create_map_object", { description: "a chest", width: 48, height: 32 });
  const plain = await client.call("export_asset", { id });
  assert.deepEqual(await assertExact(world, id, plain.folder, plain.name), { still: 1 });
  assert.deepEqual(plain.animations, [{ name: "still", frames: 1 }]);

  await client.call("animate_object", { object_id: id, animation_description: "open" });
  const animated = await client.call("export_asset", { id });
  assert.deepEqual(await assertExact(world, id, animated.folder, animated.name), { still: 1, open: 9 });
});

Deno.test("exports never overwrite, and hostile names stay inside the folder", async () => {
  await using world = await startWorld();
  const client = await world.local();
  const { id } = await client.call("create_character", { description: "a knight", name: '../"Sir" Kay' });
  const game = join(world.folder, "game");
  const output_dir = join(game, "assets", "sprites");
  await Deno.mkdir(output_dir, { recursive: true });
  await Deno.writeTextFile(join(output_dir, "sir-kay"), "mine");

  await Promise.all([1, 2].map(() => client.call("export_asset", { id, output_dir })));
  const written = [".atelier-export.json", "sir-kay.aseprite", "sir-kay.json", "sir-kay.png", "sir-kay.tres"];
  assert.deepEqual(
    [...filesIn(game).keys()].sort(),
    ["sir-kay", ...[2, 3].flatMap((n) => written.map((file) => `sir-kay-${n}/${file}`))]
      .map((path) => `assets/sprites/${path}`),
  );
  assert.equal(await Deno.readTextFile(join(output_dir, "sir-kay")), "mine");

  const { folder } = await client.call("export_asset", { id, output_dir: "sprites" });
  assert.equal(folder, join(world.folder, "output", "sprites", "sir-kay"));
  assert.equal((await client.fail("export_asset", { id, output_dir: "../up" })).code, "invalid_arguments");
  const notAFolder = join(output_dir, "sir-kay");
  assert.equal((await client.fail("export_asset", { id, output_dir: notAFolder })).code, "save_failed");
});

Deno.test("an export waits for running and queued animations, or says that it is too early", async () => {
  await using world = await startWorld({ pixellab: { durations: { create: 0, animate: 10 * MINUTE } } });
  const client = await world.local();
  const id = await walkingKnight(client);
  const queued = await client.call("animate_character", { character_id: id, action_description: "attack" });
  assert.equal(queued.status, "queued");

  const early = await client.fail("export_asset", { id, wait_seconds: 0 });
  assert.deepEqual([early.code, early.meta.retryable], ["resource_not_ready", true]);
  world.pixellab.durations = { create: 0, animate: 0 };
  // The walk ends only once the export has said that it is waiting.
  const { animations } = await client.call("export_asset", { id }, { onprogress: world.pixellab.finishJobs });
  assert.deepEqual(animations.map(({ name }: { name: string }) => name), ["still", "attack", "walk"]);
});

Deno.test("what failed is reported: an animation as a warning, the asset itself as an error", async () => {
  await using world = await startWorld();
  const client = await world.local();
  const { id } = await client.call("create_character", { description: "a knight" });
  await client.call("get_character", { character_id: id, wait_seconds: 20 });
  world.pixellab.failNext("billed-failure", { tool: "create_character" });
  const lost = await client.call("create_character", { description: "a ghost" });
  world.pixellab.failNext("billed-failure", { tool: "animate_character" });
  await client.call("animate_character", { character_id: id, action_description: "attack" });

  assert.match((await client.call("export_asset", { id })).warnings[0], /failed.*attack.*south/);
  assert.equal((await client.fail("export_asset", { id: lost.id })).code, "nothing_to_export");
});

Deno.test("art is exported when its key is revoked, and when PixelLab and its image host are down", async () => {
  await using world = await startWorld();
  const client = await world.local();
  const id = await walkingKnight(client, { mode: "standard", n_directions: 4 });
  await client.call("get_character", { character_id: id, wait_seconds: 20 });
  await world.pixellab.imageHost.close();
  for (const status of [401, 503] as const) {
    const end = world.pixellab.outage({ status });
    world.clock.skip(10 * MINUTE);
    const { folder, name } = await client.call("export_asset", { id });
    assert.equal(Object.keys(await assertExact(world, id, folder, name)).length, 8);
    end();
  }
});

Deno.test("an animation whose outcome is unknown is not said to have failed", async () => {
  await using world = await startWorld();
  const client = await world.local();
  const { id } = await client.call("create_character", { description: "a knight" });
  await client.call("get_character", { character_id: id, wait_seconds: 20 });
  world.pixellab.failNext(502, { tool: "animate_character" });
  await client.fail("animate_character", { character_id: id, action_description: "attack" });
  world.clock.skip(10 * MINUTE);
  assert.deepEqual((await client.call("export_asset", { id })).warnings, [
    "Not in these files: attack (south). Its outcome is unknown, and it may be paid for. " +
    "Look with get_character before you ask for it again.",
  ]);
});
