import assert from "node:assert/strict";
import type { Args, Loose } from "../../../dev/harness/client.ts";
import { SWITCH_VALUES } from "../../../dev/simulators/pixellab/mod.ts";
import { coloursOf, decode, jsonOf, PALETTE, SHORE, startStudio } from "./support.ts";

const TYPES: [args: Args, route: string, tiles: number, joins: boolean][] = [
  [{ ...SHORE, transition: "foam" }, "create-tileset", 16, true],
  [{ ...SHORE, tile_size: 64 }, "create-tileset", 16, true],
  [{ type: "sidescroller", lower: "stone", transition: "grass" }, "create-tileset-sidescroller", 16, true],
  [{ type: "isometric", description: "grass" }, "create-isometric-tile", 1, false],
  [{ type: "isometric", ...SHORE }, "create-tiles-pro", 16, true],
  [{ type: "tiles", description: "1). grass 2). lava 3). snow", grid: "hex" }, "create-tiles-pro", 3, false],
  [{ type: "paths", lower: "grass", upper: "dirt" }, "create-tiles-pro", 18, true],
  [{ type: "paths", description: "dirt on grass", grid: "isometric" }, "create-tiles-pro", 18, true],
  [{ type: "building", lower: "wood", upper: "stone" }, "create-tiles-pro", 18, false],
];

Deno.test("every type of tileset is made at its quoted price, shows and exports", async () => {
  await using studio = await startStudio();
  for (const [args, route, count, joins] of TYPES) {
    const made = await studio.make("create_tileset", args);
    assert.equal(made.route, route);
    await studio.assertShows(made.id);
    const files = await studio.exported({ id: made.id });
    const { tiles, by_mask } = jsonOf(files["art.json"]);
    assert.equal(tiles.length, count);
    assert.deepEqual(by_mask, joins ? [...Array(16).keys()] : undefined, JSON.stringify(args));
    assert.ok(files["art.tsx"] && files["art.tres"]);
  }
});

for (const tileMasks of SWITCH_VALUES.tileMasks) {
  Deno.test(`lower and upper are the right way round, with masks as ${tileMasks}s`, async () => {
    await using studio = await startStudio({ tileMasks, runningTileset: 404, jobImages: "rgba" });
    for (const type of ["topdown", "isometric"]) {
      const files = await studio.exported({
        id: (await studio.make("create_tileset", { type, ...SHORE })).id,
      });
      const { tiles, tile_size: { width: side }, terrains } = jsonOf(files["art.json"]);
      const { data, width } = await decode(files["art.png"]);
      const isBlue = ({ x, y }: Loose) => {
        const at = ((y + side / 4) * width + x + side / 2) * 4;
        return data.readUInt8(at + 2) > data.readUInt8(at);
      };
      assert.deepEqual([terrains, isBlue(tiles[0]), isBlue(tiles[15])], [["water", "sand"], true, false]);
    }
  });
}

for (const givesTerrainIds of SWITCH_VALUES.givesTerrainIds) {
  Deno.test(`a chain waits, stays on one key and shares its terrain (terrain ids: ${givesTerrainIds})`, async () => {
    await using studio = await startStudio({ givesTerrainIds }, [{}, {}]);
    const { client, lab } = studio;
    lab.durations = { ...lab.durations, create: 20_000 };
    const shore = await client.call("create_tileset", { ...SHORE, tile_size: 32, wait_seconds: 0 });
    const field = await client.call("create_tileset", {
      upper: "grass",
      connects_to: shore.id,
      wait_seconds: 0,
    });
    const deep = await client.call("create_tileset", {
      ...{ lower: "lava", upper: " Water " },
      connects_to: shore.id,
      wait_seconds: 0,
    });
    assert.deepEqual(field.notes, ['connects_to: lower matches its "sand".']);
    for (const { jobId } of [field, deep]) assert.equal((await studio.finish(jobId)).status, "completed");

    const [first, ...later] = studio.sent("create_topdown_tileset");
    const link = givesTerrainIds ? "base_tile_id" : "reference_image";
    const links = later.map(({ key, args }) => [
      key,
      args.tile_size.width,
      args.lower_description,
      Object.keys(args).filter((name) => /base_tile|reference/.test(name)),
    ]).sort();
    assert.deepEqual(links, [[first.key, 32, "lava", [`upper_${link}`]], [first.key, 32, "sand", [
      `lower_${link}`,
    ]]]);
    assert.deepEqual(lab.wrongKeyCalls, []);
    if (givesTerrainIds) return;
    const { args } = later.find(({ args }) => args.upper_reference_image);
    const water = await coloursOf(Uint8Array.fromBase64(args.upper_reference_image.base64));
    assert.ok([...water].every((hex) => hex.slice(5) > hex.slice(1, 3)), "the reference is all water");
  });
}

Deno.test("a palette holds on the cheap route, and down a chain", async () => {
  await using studio = await startStudio();
  const shore = await studio.make("create_tileset", { ...SHORE, palette: PALETTE });
  const field = await studio.make("create_tileset", { upper: "grass", connects_to: shore.id });
  for (const { id, generations } of [shore, field]) {
    const colours = await coloursOf((await studio.exported({ id }))["art.png"]);
    assert.deepEqual([generations, colours.difference(new Set(PALETTE)).size], [1, 0]);
  }
  const cave = await studio.make("create_tileset", { type: "sidescroller", lower: "stone" });
  const mossy = await studio.make("create_tileset", {
    type: "sidescroller",
    transition: "moss",
    connects_to: cave.id,
  });
  assert.equal(mossy.generations, 15);
});

Deno.test("a dry run refuses all that the real call does, and nothing is sent", async () => {
  await using studio = await startStudio();
  const { id } = await studio.make("create_tileset", SHORE);
  const refusals: [Args, RegExp][] = [
    [{ lower: "water" }, /Give upper/],
    [{ ...SHORE, tile_size: 24 }, /16, 32, 64/],
    [{ type: "sidescroller", lower: "stone", tile_size: 64 }, /16, 32/],
    [{ type: "paths", description: "dirt", tile_size: 16 }, /must be 32/],
    [{ type: "building", description: "inn", grid: "hex" }, /square or isometric/],
    [{ type: "tiles" }, /Give description/],
    [{ upper: "grass", connects_to: id, tile_size: 32 }, /16 px/],
    [{ type: "sidescroller", connects_to: id }, /names a topdown/],
    [{ type: "paths", description: "dirt", connects_to: id }, /is for topdown/],
  ];
  for (const dry_run of [true, false]) {
    for (const [args, message] of refusals) {
      assert.match((await studio.client.fail("create_tileset", { ...args, dry_run })).message, message);
    }
    const other = await studio.limited(100);
    const { code } = await other.fail("create_tileset", { upper: "grass", connects_to: id, dry_run });
    assert.equal(code, "resource_not_found");
  }
  assert.equal(studio.lab.ledger.length, 1);
});

for (const failedTiles of SWITCH_VALUES.failedTiles) {
  Deno.test(`a failed set fails what connects to it, whose getter answers ${failedTiles}`, async () => {
    await using studio = await startStudio({ failedTiles });
    studio.lab.durations = { ...studio.lab.durations, create: 20_000 };
    studio.lab.failNext("billed-failure");
    const shore = await studio.client.call("create_tileset", { ...SHORE, wait_seconds: 0 });
    const next = { upper: "grass", connects_to: shore.id, wait_seconds: 0 };
    const field = await studio.finish((await studio.client.call("create_tileset", next)).jobId);
    assert.deepEqual([field.state, field.errorCode, studio.billed()], ["failed", "resource_failed", 1]);
  });
}

Deno.test("a set whose job has expired is still read from the account", async () => {
  await using studio = await startStudio({ billIn: "nowhere" });
  studio.lab.failNext("expired");
  assert.equal((await studio.make("create_tileset", SHORE)).size, "16x16");
});
