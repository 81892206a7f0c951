import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { setImmediate } from "node:timers/promises";
import * as fc from "fast-check";
import sharp from "sharp";
import { centred, cut, mirror, pad, resize, snap } from "../../../core/pixellab/art/pixels.ts";
import type { Args, Loose } from "../../../dev/harness/client.ts";
import { SWITCH_VALUES } from "../../../dev/simulators/pixellab/mod.ts";
import { coloursOf, decode, jsonOf, PALETTE, picture, SHORE, startStudio } from "./support.ts";

const TOOL = "edit_pixel_art";
const region = { x: 2, y: 3, width: 8, height: 6 };
const LAVA = { description: "lava" };

Deno.test("each paid edit takes the cheapest route, and gives a child that shows and exports", async () => {
  await using studio = await startStudio();
  const add = async (width: number, height: number) =>
    (await studio.client.call("add_asset", { source: await picture(width, height) })).id;
  const [odd, small, large] = [await add(30, 13), await add(64, 64), await add(300, 200)];
  const mask = await picture(300, 200, (x) => x < 9 ? [240, 240, 240, 255] : [0, 0, 0, 0]);
  const cases: [Args, route: string, generations: number, size: string][] = [
    [{ image: odd, operation: "edit", ...LAVA }, "edit-image-pixen", 1, "30x13"],
    [{ image: odd, operation: "edit", description: "x".repeat(501) }, "edit-image-pro-flash", 5, "30x13"],
    [{ image: large, operation: "edit", ...LAVA }, "edit-images-v2", 10, "300x200"],
    [{ image: odd, operation: "inpaint", region, ...LAVA }, "inpaint-image-pro-flash", 5, "30x13"],
    [{ image: large, operation: "inpaint", mask, ...LAVA }, "inpaint-v3", 10, "300x200"],
    [{ image: large, operation: "pixelate" }, "image-to-pixelart", 1, "64x43"],
    [
      { image: large, operation: "pixelate", height: 100, palette: PALETTE },
      "image-to-pixelart",
      1,
      "150x100",
    ],
    [{ image: large, operation: "remove_background" }, "remove-background", 1, "300x200"],
    [{ image: small, operation: "rotate" }, "generate-8-rotations-v3", 1, "64x64"],
    [{ image: small, operation: "animate", ...LAVA }, "animate-with-text-v3", 1, "64x64"],
    [{ image: small, operation: "animate", frames: 20, ...LAVA }, "animate-pixminimax", 3, "64x64"],
  ];
  for (const [args, ...expected] of cases) {
    const made = await studio.make(TOOL, args);
    assert.deepEqual([made.route, made.generations, made.size], expected);
    await studio.assertShows(made.id);
    assert.ok((await studio.exported({ id: made.id }))["art.aseprite"]);
    const { assets } = await studio.client.call("list_assets", { parent: args.image });
    assert.ok(assets.some(({ id }: Loose) => id === made.id));
  }
});

Deno.test("inpainting a padded picture changes its region and nothing else", async () => {
  await using studio = await startStudio();
  const image = await picture(29, 13);
  const made = await studio.make(TOOL, { image, operation: "inpaint", region, ...LAVA });
  const before = await decode(Uint8Array.fromBase64(image));
  const after = await decode((await studio.exported({ id: made.id }))["art.png"]);
  for (let at = 0; at < 29 * 13; at++) {
    const [x, y] = [at % 29, Math.floor(at / 29)];
    const isChanged = before.data.readUInt32BE(at * 4) !== after.data.readUInt32BE(at * 4);
    assert.equal(isChanged, x >= 2 && x < 10 && y >= 3 && y < 9, `${x},${y}`);
  }
});

for (const singleImageKey of SWITCH_VALUES.singleImageKey) {
  Deno.test(`a list that is short at first is waited for, and one picture is read from ${singleImageKey}`, async () => {
    await using studio = await startStudio({
      singleImageKey,
      jobImages: "rgba_bytes",
      reportsProgress: false,
    });
    const image = await picture(32, 32);
    const frames = [];
    for (const operation of ["edit", "rotate", "animate"]) {
      studio.lab.failNext("short-images");
      const { id } = await studio.make(TOOL, { image, operation, ...LAVA });
      frames.push(Object.keys(jsonOf((await studio.exported({ id }))["art.json"]).frames).length);
    }
    assert.deepEqual(frames, [1, 8, 10]);
  });
}

Deno.test("free edits need no key and no allowance, and are exact", async () => {
  await using studio = await startStudio({}, []);
  const client = await studio.limited(0);
  const image = await picture(12, 10, (x, y) => x > 1 && y < 7 ? [x * 20, y * 30, 9, 255] : [0, 0, 0, 0]);
  const source = () => sharp(Uint8Array.fromBase64(image));
  const cases: [Args, ReturnType<typeof sharp>][] = [
    [{ operation: "mirror" }, source().flop()],
    [{ operation: "crop", region }, source().extract({ left: 2, top: 3, width: 8, height: 6 })],
    [{ operation: "crop" }, source().extract({ left: 2, top: 0, width: 10, height: 7 })],
    [{ operation: "scale", factor: 3 }, source().resize(36, 30, { kernel: "nearest" })],
    [{ operation: "scale", width: 24 }, source().resize(24, 20, { kernel: "nearest" })],
  ];
  for (const [args, expected] of cases) {
    assert.partialDeepStrictEqual(await client.call(TOOL, { image, ...args }), {
      route: "local",
      generations: 0,
    });
    const { id } = await studio.make(TOOL, { image, ...args });
    const made = await decode((await studio.exported({ id }))["art.png"]);
    assert.deepEqual(made, await decode(await expected.png().toBuffer()), JSON.stringify(args));
  }
  assert.deepEqual(studio.lab.calls, []);
});

Deno.test("free edits wait for a sprite and its animation, and change every frame", async () => {
  await using studio = await startStudio();
  const { client, lab } = studio;
  lab.durations = { create: 20_000, animate: 20_000 };
  const { id } = await client.call("create_character", { description: "a knight", mode: "standard" });
  await client.call("animate_character", {
    character_id: id,
    ...{ action_description: "wave", animation_name: "wave", directions: ["east"] },
  });
  const start = (args: Args) => client.call(TOOL, { image: id, wait_seconds: 0, ...args });
  const mirrored = await start({ operation: "mirror" });
  const green = await start({ operation: "recolor", palette: PALETTE });
  const trimmed = await start({ operation: "crop" });
  const twice = await start({ operation: "mirror", image: mirrored.id });
  const doubled = await start({ operation: "scale", factor: 2 });
  for (const { jobId } of [green, trimmed, twice, doubled]) {
    assert.equal((await studio.finish(jobId)).status, "completed");
  }

  const sheet = async (id: string) => (await studio.exported({ id }))["art.png"];
  const visible = async (id: string) =>
    (await decode(await sheet(id))).data.filter((alpha, at) => at % 4 === 3 && alpha).length;
  assert.ok((await studio.exported({ id: mirrored.id }))["gifs/wave_west.gif"]);
  assert.deepEqual(await sheet(twice.id), await sheet(id));
  assert.equal((await coloursOf(await sheet(green.id))).difference(new Set(PALETTE)).size, 0);
  const whole = await visible(id);
  assert.deepEqual([await visible(green.id), await visible(trimmed.id), await visible(doubled.id)], [
    whole,
    whole,
    4 * whole,
  ]);
  assert.ok((await decode(await sheet(trimmed.id))).width < (await decode(await sheet(id))).width);
  await studio.assertShows(mirrored.id);
});

Deno.test("a paid edit of an unfinished sprite reserves enough for the canvas that it gets", async () => {
  await using studio = await startStudio();
  studio.lab.durations = { create: 20_000, animate: 0 };
  const { id } = await studio.client.call("create_character", {
    description: "a knight",
    mode: "standard",
    size: 96,
  });
  const started = await studio.client.call(TOOL, {
    image: `${id}:east`,
    operation: "rotate",
    wait_seconds: 0,
  });
  const { status, generations } = await studio.finish(started.jobId);
  assert.equal(status, "completed");
  assert.ok(generations > 2 && generations <= started.estimated_cost.max);
});

Deno.test("a recoloured or scaled tileset is still a tileset, and can be connected to", async () => {
  await using studio = await startStudio();
  const shore = await studio.make("create_tileset", SHORE);
  const large = await studio.make(TOOL, { image: shore.id, operation: "scale", factor: 2 });
  const green = await studio.make(TOOL, { image: large.id, operation: "recolor", palette: PALETTE });
  const { tile_size, by_mask } = jsonOf((await studio.exported({ id: green.id }))["art.json"]);
  assert.deepEqual([tile_size.width, by_mask.length], [32, 16]);
  await studio.make("create_tileset", { upper: "grass", connects_to: green.id });
  assert.ok(studio.sent("create_topdown_tileset")[1].args.lower_reference_image);
  assert.match(
    (await studio.client.fail(TOOL, { image: shore.id, operation: "mirror" })).message,
    /would not join/,
  );
  assert.equal((await studio.make(TOOL, { image: `${shore.id}:3`, operation: "mirror" })).size, "16x16");
});

Deno.test("an edit that cannot work is refused before paying, by a dry run too", async () => {
  await using studio = await startStudio();
  const image = await picture(32, 32);
  const inpaint = { operation: "inpaint", ...LAVA };
  const refusals: [Args, RegExp][] = [
    [{ operation: "edit" }, /Give description/],
    [inpaint, /one of region and mask/],
    [{ ...inpaint, region: { ...region, x: 30 } }, /outside the image/],
    [{ ...inpaint, mask: await picture(16, 16) }, /one size/],
    [{ ...inpaint, mask: await picture(32, 32, () => [0, 0, 0, 255]) }, /no white/],
    [{ operation: "animate", frames: 18, ...LAVA }, /multiple of 4/],
    [{ operation: "rotate", image: await picture(257, 16) }, /at most/],
    [{ operation: "pixelate", width: 8 }, /16 to 512/],
    [{ operation: "recolor" }, /Give palette/],
    [{ operation: "scale" }, /Give factor/],
    [{ operation: "scale", factor: 32, image: await picture(200, 8) }, /too large/],
    [{ operation: "crop", region: { ...region, y: 30 } }, /outside the image/],
    [{ operation: "mirror", image: crypto.randomUUID() }, /You have no asset/],
  ];
  for (const dry_run of [true, false]) {
    for (const [args, message] of refusals) {
      assert.match((await studio.client.fail(TOOL, { image, ...args, dry_run })).message, message);
    }
  }
  assert.deepEqual(studio.lab.calls, []);
});

Deno.test("mirroring, padding and enlarging can be undone, and snapping twice changes nothing", async () => {
  const side = fc.integer({ min: 1, max: 9 });
  const bitmaps = fc.tuple(side, side).chain(([width, height]) =>
    fc.uint8Array({ minLength: width * height * 4, maxLength: width * height * 4 })
      .map((data) => ({ width, height, data }))
  );
  await fc.assert(
    fc.asyncProperty(bitmaps, side, side, async (bitmap, across, down) => {
      const { width, height } = bitmap;
      const padded = pad(bitmap, { width: width + across, height: height + down });
      assert.deepEqual(cut(padded, centred(bitmap, padded)), bitmap);
      assert.deepEqual(mirror(mirror(bitmap)), bitmap);
      assert.deepEqual(
        resize(resize(bitmap, { width: width * across, height: height * down }), bitmap),
        bitmap,
      );
      const snapped = await snap(bitmap, PALETTE);
      assert.deepEqual(await snap(snapped, PALETTE), snapped);
    }),
    { seed: 1 },
  );
});

Deno.test("recolouring a large picture lets other work run meanwhile", async () => {
  const bitmap = { width: 512, height: 512, data: randomBytes(512 * 512 * 4) };
  let [turns, isDone] = [0, false];
  const snapping = snap(bitmap, PALETTE).finally(() => isDone = true);
  for (; !isDone; turns++) await setImmediate();
  await snapping;
  assert.ok(turns >= 16, `${turns} turns`);
});
