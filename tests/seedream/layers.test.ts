import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { unzipSync } from "fflate";
import sharp from "sharp";
import { DAY } from "../../common/clock.ts";
import { layerFiles } from "../../core/seedream/layer_files.ts";
import type { Args } from "../../dev/harness/client.ts";
import { startWorld } from "../../dev/harness/world.ts";
import { ARK_ROUTES } from "../../dev/simulators/ark/mod.ts";
import { dataUrl, fetchBytes, follow, FOX, ledgerRows, picture, remote, sentBodies } from "./support.ts";

const image = dataUrl(await picture({ width: 1200, height: 900 }));

Deno.test("a split gives named, placed layers, each an asset, and is billed for those that came", async () => {
  await using world = await startWorld();
  const client = await remote(world, { dailyLimits: { ark: 20 } });
  const quote = await client.call("split_layers", { image, dry_run: true });
  assert.deepEqual([quote.cost, world.ark.network.requests], [{ amount: 2.04, currency: "CNY" }, []]);
  const split = await client.call("split_layers", { image });
  assert.deepEqual(split.layers.map(({ name, z, size, box }: Args) => [name, z, size, box]), [
    [undefined, 0, "1200x900", undefined],
    ["远山", 1, "600x450", { x: 120, y: 90, width: 400, height: 300 }],
    ["Lake & <shore>", 2, "600x450", { x: 240, y: 180, width: 400, height: 300 }],
  ]);
  assert.deepEqual([split.id, split.cost.amount, world.ark.ignored], [split.layers[0].id, 0.36, []]);
  assert.deepEqual(await fetchBytes(split.layers[2].url), await fetchBytes(world.ark.ledger[2]?.url ?? ""));
  assert.deepEqual((await ledgerRows(world)).map(({ tool, count }) => [tool, count]), [["split_layers", 3]]);
  assert.equal((await client.call("get_quota")).daily_limit.left, 17);

  await client.call("generate_images", { ...FOX, images: [split.layers[1].id], background: "transparent" });
  const refusal = await client.fail("split_layers", { image, repeat: true });
  assert.equal(refusal.code, "daily_limit_reached");
  assert.match(refusal.message, /up to 17 /);
});

Deno.test("a split never makes more than the caller's and the owner's ceilings", async () => {
  await using world = await startWorld();
  world.ark.setLayers(99);
  const three = await (await remote(world)).call("split_layers", { image, max_layers: 3 });
  assert.deepEqual([three.model, three.layers.length], ["doubao-seedream-5-5-261028", 4]);
  await world.restart({ ARK_MAX_IMAGES: "3" });
  const client = await remote(world);
  assert.equal((await client.call("split_layers", { image })).layers.length, 3);
  const refusals = [
    [{ max_layers: 3 }, /Set max_layers to 2 or less.*ARK_MAX_IMAGES/],
    [{ model: "flash" }, /may make 16 layers.*one of: 5\.5\./],
    [{ model: "4.0-rebuild" }, /not known to split layers/],
    [{ image: dataUrl(await picture()) }, /64x48.*at least 262144 pixels/],
  ] as const;
  for (const [args, message] of refusals) {
    assert.match((await client.fail("split_layers", { image, ...args })).message, message);
  }
  assert.equal(sentBodies(world).length, 2);
});

Deno.test("the largest split is kept whole", async () => {
  await using world = await startWorld();
  world.ark.setLayers(99);
  const client = await remote(world);
  const { layers } = await client.finish(
    (await client.call("split_layers", { image, max_layers: 99 })).jobId,
  );
  assert.deepEqual([layers.length, new Set(layers.map(({ id }: Args) => id)).size], [100, 100]);
  assert.ok(layers.every(({ kept }: Args) => kept));
});

Deno.test("a refused split is free, a lost one is unknown, and a partly unreadable one says so", async () => {
  await using world = await startWorld();
  const client = await remote(world, { dailyLimits: { ark: 100 } });
  const left = async () => (await client.call("get_quota")).daily_limit.left;
  world.ark.failImages([1]);
  assert.equal((await client.fail("split_layers", { image })).code, "content_refused");
  assert.equal(await left(), 100);
  world.ark.network.inject(ARK_ROUTES.generate, { kind: "lose-reply" });
  assert.equal((await client.call("split_layers", { image })).state, "unknown");
  assert.equal(await left(), 83);

  const [base, layer] = world.ark.ledger;
  const data = [
    { url: layer?.url, z_index: 1, bounding_box: { normalized: [0, 500, 500, 1000] } },
    { url: base?.url, z_index: 0, size: "1200x900" },
    { url: null },
  ];
  world.ark.network.inject(ARK_ROUTES.generate, {
    kind: "reply",
    status: 200,
    body: JSON.stringify({ data }),
  });
  const partial = await follow(
    world,
    client,
    (await client.call("split_layers", { image, repeat: true, wait_seconds: 0 })).jobId,
  );
  assert.deepEqual([partial.layers[1].name, partial.layers[1].box], ["Layer 1", {
    x: 0,
    y: 450,
    width: 600,
    height: 450,
  }]);
  assert.match(partial.note, /layers may be missing/);
  assert.equal(await left(), 66);
});

Deno.test("a split is exported as PNGs and an OpenRaster file, after Ark's links have died", async () => {
  await using world = await startWorld();
  const client = await world.local();
  world.ark.setLayers(3);
  const { id, layers } = await client.call("split_layers", { image, name: "Poster" });
  assert.match(layers[1].path, /poster-1-远山\.png$/);
  world.clock.skip(60 * DAY);
  const { folder } = await client.call("export_asset", { id });
  const read = (path: string) => readFileSync(join(folder, path));
  assert.deepEqual(
    JSON.parse(read("poster.json").toString()).layers.map(({ file, x, y }: Args) => [file, x, y]),
    [
      ["layers/00-background.png", 0, 0],
      ["layers/01-远山.png", 120, 90],
      ["layers/02-lake-shore.png", 240, 180],
      ["layers/03-远山.png", 360, 270],
    ],
  );
  assert.equal((await sharp(read("layers/01-远山.png")).metadata()).width, 400);
  assert.equal(read("poster.ora").toString("latin1", 30, 54), "mimetypeimage/openraster");
  const stack = Buffer.from(unzipSync(read("poster.ora"))["stack.xml"] ?? []).toString();
  assert.deepEqual([...stack.matchAll(/name="(.*?)"/g)].map(([, name]) => name), [
    "远山",
    "Lake &#38; &#60;shore&#62;",
    "远山",
    "Background",
  ]);
});

Deno.test("layers are scaled into their boxes and stacked in order, also over the canvas's edge", async () => {
  const square = (background: string) => picture({ width: 8, height: 8, background, alpha: true });
  const files = await layerFiles("art", await picture({ width: 4, height: 2 }), [
    { name: "a", bytes: await square("lime"), box: { x: 1, y: 0, width: 2, height: 2 } },
    { name: "b", bytes: await square("blue"), box: { x: 2, y: 1, width: 5, height: 5 } },
    { name: "c", bytes: await square("blue"), box: { x: -1, y: -1, width: 2, height: 2 } },
    { name: "d", bytes: await square("white"), box: { x: 9, y: 9, width: 2, height: 2 } },
  ]);
  const pixels = await sharp(files.get("art.png")).removeAlpha().raw().toBuffer();
  const [red, green, blue] = ["ff0000", "00ff00", "0000ff"];
  assert.equal(pixels.toString("hex"), [blue, green, green, red, red, green, blue, blue].join(""));
});
