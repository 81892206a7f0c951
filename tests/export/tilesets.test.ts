import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { execFile } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { sampleMap, tilesetDetails } from "../../core/library/tileset.ts";
import { findProgram } from "../../dev/harness/programs.ts";
import { startWorld } from "../../dev/harness/world.ts";
import { assertShows, crop, decode, pixelAt } from "./_images.ts";
import {
  GROUND,
  groundPicture,
  icon,
  isRoad,
  put,
  putMeadow,
  putRoads,
  terrainPicture,
  TILE,
} from "./_library.ts";

const read = (folder: string, file: string) => readFileSync(join(folder, file));
const cornersOf = (mask: number) => ({ NW: mask >> 3, NE: mask >> 2 & 1, SW: mask >> 1 & 1, SE: mask & 1 });
const SIXTEEN = Array.from({ length: 16 }, (_, mask) => mask);

Deno.test("a tileset's sheet is in mask order and extruded, and its JSON and Godot file say where each tile is", async () => {
  await using world = await startWorld();
  const { folder, files, margin, spacing } = await (await world.local()).call("export_asset", {
    id: await putMeadow(world),
  });
  assert.deepEqual([margin, spacing], [1, 2]);
  const { tiles, by_mask, terrains } = JSON.parse(read(folder, files.atlas).toString());
  assert.deepEqual([by_mask, terrains], [SIXTEEN, ["dirt", "grass"]]);
  const sheet = await decode(read(folder, files.sheet));
  for (const { id, x, y, corners } of tiles) {
    assert.deepEqual(corners, cornersOf(id));
    const tile = groundPicture([[corners.NW, corners.NE], [corners.SW, corners.SE]]);
    const inside = (at: number) => Math.min(Math.max(at, 0), TILE - 1);
    for (let down = -1; down <= TILE; down++) {
      for (let across = -1; across <= TILE; across++) {
        assert.deepEqual(pixelAt(sheet, x + across, y + down), pixelAt(tile, inside(across), inside(down)));
      }
    }
  }
  const godot = read(folder, files.godot).toString();
  for (
    const lines of [
      `margins = Vector2i(1, 1)\nseparation = Vector2i(2, 2)\ntexture_region_size = Vector2i(8, 8)\n`,
      // Tile 13 is grass but for its bottom left.
      ["1:3/0 = 0", "1:3/0/terrain_set = 0", "1:3/0/terrain = 1"].concat(
        ["top_left_corner = 1", "top_right_corner = 1", "bottom_left_corner = 0", "bottom_right_corner = 1"]
          .map((bit) => `1:3/0/terrains_peering_bit/${bit}`),
      ).join("\n"),
      `tile_size = Vector2i(8, 8)\nterrain_set_0/mode = 1\nterrain_set_0/terrain_0/name = "dirt"\n`,
    ]
  ) assert.ok(godot.includes(lines), lines);
});

Deno.test("wall twins are kept and warned of, and loose tiles of any size stand on their cells' floor", async () => {
  await using world = await startWorld();
  const client = await world.local();
  const tileSize = { width: 8, height: 8 };
  const twins = [0, 1].map((n) => ({
    file: "image",
    corners: { NW: 1, NE: 1, SW: 2, SE: 2 },
    pattern: [[n]],
  }));
  const cliffs = await put(world, { kind: "tileset", details: { type: "topdown", tileSize, tiles: twins } }, {
    image: icon(1),
  });
  const walls = await client.call("export_asset", { id: cliffs });
  assert.match(walls.warnings[0], /same corners as another/);
  assert.deepEqual(JSON.parse(read(walls.folder, walls.files.atlas).toString()).terrains, [
    "lower",
    "upper",
    "transition",
  ]);

  const details = { type: "building", grid: "isometric", tileSize, tiles: [{ file: "a" }, { file: "b" }] };
  const id = await put(world, { kind: "tileset", details }, { a: icon(1), b: icon(2, 8, 12) });
  const { folder, files } = await client.call("export_asset", { id, padding: 0 });
  assertShows(crop(await decode(read(folder, files.sheet)), 0, 4, 8, 8), icon(1), "the short tile");
  assert.match(
    read(folder, files.tiled).toString(),
    /<grid orientation="isometric" width="8" height="4"\/>\n <image [^\n]*\n<\/tileset>/,
  );
});

Deno.test("the sample map uses every tile of a corner set, and each fits its neighbours", () => {
  const tiles = SIXTEEN.toReversed().map((mask) => ({ file: "image", corners: cornersOf(mask) }));
  for (const type of ["topdown", "sidescroller"]) {
    const { places, width } = sampleMap(
      tilesetDetails.parse({ type, tileSize: { width: 1, height: 1 }, tiles }),
    );
    assert.equal(new Set(places.map(({ tile }) => tile)).size, 16);
    const corners = places.map(({ tile }) => tiles[tile]?.corners);
    assert.equal(corners[0]?.NW, type === "topdown" ? 0 : 1);
    for (const [n, own] of corners.entries()) {
      const [left, above] = [n % width > 0 ? corners[n - 1] : undefined, corners[n - width]];
      if (left) assert.deepEqual([left.NE, left.SE], [own?.NW, own?.SW]);
      if (above) assert.deepEqual([above.SW, above.SE], [own?.NW, own?.NE]);
    }
  }
});

async function run(program: string, folder: string, ...args: string[]): Promise<void> {
  const env = {
    PATH: Deno.env.get("PATH"),
    HOME: folder,
    XDG_RUNTIME_DIR: folder,
    QT_QPA_PLATFORM: "offscreen",
  };
  await promisify(execFile)(program, args, { cwd: folder, env });
}

/** Has Tiled read the Wang set, picks each cell's tile by what Tiled understood, and has Tiled draw that map. */
async function paintInTiled(folder: string, tsx: string, wangIds: number[][][]) {
  await run("tiled", folder, "--export-tileset", "json", tsx, "read.json");
  const [wangSet] = JSON.parse(read(folder, "read.json").toString()).wangsets;
  const tiles = new Map<string, number>(
    wangSet.wangtiles.map((
      { wangid, tileid }: { wangid: number[]; tileid: number },
    ) => [wangid.join(), tileid]),
  );
  const cells = wangIds.flat().map((wangId) =>
    1 + (tiles.get(wangId.join()) ?? assert.fail(`No tile is ${wangId}`))
  );
  assert.equal(new Set(cells).size, 16);
  const size = `width="${wangIds[0]?.length}" height="${wangIds.length}"`;
  writeFileSync(
    join(folder, "map.tmx"),
    `<map orientation="orthogonal" ${size} tilewidth="${TILE}" tileheight="${TILE}"><tileset firstgid="1" source="${tsx}"/>
     <layer ${size}><data encoding="csv">${cells}</data></layer></map>`,
  );
  await run("tmxrasterizer", folder, "--no-smoothing", "map.tmx", "map.png");
  return { wangSet, map: await decode(read(folder, "map.png")) };
}

const lacksTiled = !findProgram("tiled") && !Deno.env.get("CI");

Deno.test(
  `Tiled reads the Wang sets and renders maps whose every edge matches${
    lacksTiled ? " (needs tiled on PATH)" : ""
  }`,
  {
    ignore: lacksTiled,
  },
  async () => {
    await using world = await startWorld();
    const client = await world.local();
    const terrains = ['mud & <"stones">', "草\u0001"];
    const meadow = await client.call("export_asset", { id: await putMeadow(world, terrains) });
    const colour = (x: number, y: number) => 1 + (GROUND[y]?.[x] ?? 0);
    const corners = GROUND.slice(1).map((row, y) =>
      row.slice(1).map((
        _,
        x,
      ) => [0, colour(x + 1, y), 0, colour(x + 1, y + 1), 0, colour(x, y + 1), 0, colour(x, y)])
    );
    const { wangSet, map } = await paintInTiled(meadow.folder, meadow.files.tiled, corners);
    assert.deepEqual([wangSet.type, ...wangSet.colors.map(({ name }: { name: string }) => name)], [
      "corner",
      terrains[0],
      "草 ",
    ]);
    assert.ok(Buffer.from(groundPicture(GROUND).data).equals(map.data));

    // Each row has one pair of north and south exits, and each column one of east and west, so all neighbours join.
    const masks = [4, 5, 1, 0].map((vertical) => [2, 10, 8, 0].map((horizontal) => vertical + horizontal));
    const edges = masks.map((row) =>
      row.map((mask) => [1, 2, 4, 8].flatMap((bit) => [mask & bit ? 2 : 1, 0]))
    );
    const roads = await client.call("export_asset", { id: await putRoads(world), padding: 3 });
    const drawn = await paintInTiled(roads.folder, roads.files.tiled, edges);
    const expected = terrainPicture(4, 4, (x, y) => isRoad(masks[y >> 3]?.[x >> 3] ?? 0, x % TILE, y % TILE));
    assert.equal(drawn.wangSet.type, "edge");
    assert.ok(Buffer.from(expected.data).equals(drawn.map.data));
  },
);
