import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { randomBytes } from "node:crypto";
import sharp from "sharp";
import { DAY } from "../../common/clock.ts";
import { encodePng } from "../../core/library/bitmaps.ts";
import { stageFiles } from "../../core/library/copies.ts";
import { addAsset } from "../../core/library/records.ts";
import { printable } from "../../core/library/sheet/font.ts";
import { CORNERS } from "../../core/library/tileset.ts";
import type { Args, TestClient } from "../../dev/harness/client.ts";
import { startWorld } from "../../dev/harness/world.ts";
import { dataUrl, FOX, picture, remote, sentBodies } from "../seedream/support.ts";
import { runJob, signedIn } from "../studio/support.ts";
import { coloursIn, view } from "./support.ts";

async function make(client: TestClient, tool: string, args: Args): Promise<string> {
  const { id, jobId } = await client.call(tool, args);
  assert.equal((await client.finish(jobId)).state, "done");
  return id;
}

/** Set `SHEETS` to a folder to look at them. */
async function sheetOf(client: TestClient, name: string, args: Args) {
  const { facts, sheet } = await view(client, args);
  const { width, height, format } = await sharp(sheet).metadata();
  assert.ok(
    Math.max(width, height) <= 1400 && sheet.length <= 100_000,
    `${name}: ${width}x${height}, ${sheet.length} bytes`,
  );
  const folder = Deno.env.get("SHEETS");
  if (folder) await Deno.writeFile(`${folder}/${name}.${format}`, sheet);
  return { facts, sheet, width, height };
}

/** The colours that are not grey, as the paper, the labels and the checkerboard are. */
async function hues(bytes: Uint8Array) {
  const isGrey = (colour: number) => (colour & 0xffff) === (colour >> 8 & 0xffff);
  return new Set([...await coloursIn(bytes)].filter((colour) => colour >>> 24 > 0 && !isGrey(colour)));
}

Deno.test("a character is shown and reused from our copies, unsmoothed, with PixelLab gone", async () => {
  await using world = await startWorld();
  const client = await remote(world);
  const id = await make(client, "create_character", { description: "a knight", name: "Sir Reginald" });
  await make(client, "animate_character", { character_id: id, template_animation_id: "walk" });
  const east = Buffer.from(
    await encodePng(world.pixellab.pixels([...world.pixellab.assets.keys()].join(), { direction: "east" })),
  );
  world.pixellab.outage();
  world.pixellab.imageHost.inject(() => true, { kind: "reply", status: 503 }, Infinity);
  world.clock.skip(40 * DAY);

  const whole = await sheetOf(client, "character", { ids: [id] });
  assert.deepEqual([whole.facts.name, whole.facts.animations, whole.facts.note], [
    "Sir Reginald",
    ["walk"],
    undefined,
  ]);
  const strips = await sheetOf(client, "animation", { ids: [id], animation: "Walk" });
  const strip = await sheetOf(client, "strip", { ids: [id], animation: "walk", direction: "South East" });
  assert.ok(strips.height > 4 * strip.height);
  assert.match(
    (await client.fail("view_asset", { ids: [id], animation: "run" })).message,
    /Choose from: walk/,
  );
  assert.match(
    (await client.fail("view_asset", { ids: [id], direction: "up" })).message,
    /Choose from: south, /,
  );

  await client.call("generate_images", { ...FOX, images: [`${id}:EAST`, `character:${id}:east`] });
  const pixels = (bytes: Uint8Array) => sharp(bytes).ensureAlpha().raw().toBuffer();
  for (const sent of sentBodies(world)[0].image) {
    assert.deepEqual(await pixels(Buffer.from(sent.split(",")[1], "base64")), await pixels(east));
  }
  const upload = await client.call("add_asset", { source: `${id}:east` });
  assert.deepEqual(
    await hues((await sheetOf(client, "sprite", { ids: [upload.id] })).sheet),
    await hues(east),
  );
});

Deno.test("all 64 candidates are on one sheet, and each can be named by its number", async () => {
  await using world = await startWorld();
  const client = await remote(world);
  const id = await make(client, "create_1_direction_object", { description: "a potion", size: 32 });
  const { facts, width, height } = await sheetOf(client, "candidates", { ids: [id] });
  assert.deepEqual([facts.status, width > 1000, height > 1000], ["review", true, true]);
  assert.match((await client.fail("add_asset", { source: `${id}:64` })).message, /one of 0, 1, 2/);
  assert.equal((await client.call("add_asset", { source: `${id}:63` })).size, "32x32");
});

Deno.test("twenty images go side by side within the limit of bytes, even if they are noise", async () => {
  await using world = await startWorld();
  const client = await remote(world);
  const prompts = Array.from({ length: 10 }, (_, at) => `landscape number ${at} 风景`);
  const ids = (await client.call("generate_images", { size: "1K", prompts })).images.map(({ id }: Args) =>
    id
  );
  await sheetOf(client, "images", { ids });
  await sheetOf(client, "image", { ids: ids[0] });
  const raw = { width: 600, height: 400, channels: 3 } as const;
  const source = dataUrl(await sharp(randomBytes(600 * 400 * 3), { raw }).jpeg().toBuffer());
  while (ids.length < 20) ids.push((await client.call("add_asset", { source })).id);
  const { facts } = await sheetOf(client, "twenty", { ids });
  assert.deepEqual(facts.assets[3], { number: 4, id: ids[3], name: prompts[3] });
});

Deno.test("a card gets pixel art pixel for pixel, unless it is far larger than a card", async () => {
  await using world = await startWorld();
  const client = await world.local();
  const image = dataUrl(await picture({ width: 64, height: 64 }));
  const widths = [];
  for (const factor of [16, 17]) {
    const id = await make(client, "edit_pixel_art", { image, operation: "scale", factor });
    const [tile] = (await client.raw("view_asset", { ids: [id] }))._meta.card.tiles;
    widths.push((await sharp(Buffer.from(tile.picture.split(",")[1], "base64")).metadata()).width);
  }
  assert.deepEqual(widths, [1024, 734]);
});

Deno.test("a tileset is laid out as a map", async () => {
  await using world = await startWorld();
  const { app } = world.server;
  const id = crypto.randomUUID();
  const masks = [...Array(16).keys()];
  const colour = (mask: number, corner: number) => mask >> corner & 1 ? [60, 170, 70] : [40, 90, 200];
  const files = await stageFiles(
    app,
    id,
    await Promise.all(masks.map(async (mask) => {
      const corners = sharp(Uint8Array.from([0, 1, 2, 3].flatMap((corner) => colour(mask, corner))), {
        raw: { width: 2, height: 2, channels: 3 },
      });
      return {
        path: `tiles/${mask}`,
        bytes: [await corners.resize(16, 16, { kernel: "nearest" }).png().toBuffer()],
      };
    })),
  );
  const tiles = masks.map((mask) => ({
    file: `tiles/${mask}`,
    corners: Object.fromEntries(CORNERS.map((name, corner) => [name, mask >> corner & 1])),
  }));
  const details = { type: "topdown", tileSize: { width: 16, height: 16 }, tiles };
  await app.db.transact((tx) =>
    addAsset(
      tx,
      { id, workspace: "w", kind: "tileset", status: "completed", files, details, createdAt: 1 },
      1,
    )
  );
  const { sheet, height } = await sheetOf(await remote(world, { workspace: "w" }), "tileset", { ids: [id] });
  assert.deepEqual([(await hues(sheet)).size, height > 600], [2, true]);
});

Deno.test("the library comes first wherever art is made, and /mcp/art has at most 40 tools", async () => {
  await using world = await startWorld();
  const key = await world.accessKey();
  const list = async (path: string) => await (await world.connect({ path, key })).tools();
  const first = [
    "add_asset",
    "build_pack",
    "delete_asset",
    "export_asset",
    "list_assets",
    "update_asset",
    "view_asset",
    "cancel_generation",
    "check_generation",
  ];
  const names = async (path: string): Promise<string[]> => (await list(path)).map(({ name }) => name);
  for (const path of ["/mcp", "/mcp/art", "/mcp/pixellab", "/mcp/seedream"]) {
    assert.deepEqual((await names(path)).slice(0, first.length), first);
  }
  const art = await names("/mcp/art");
  assert.ok(art.length <= 40);
  assert.deepEqual(new Set(art), new Set([...await names("/mcp/pixellab"), ...await names("/mcp/seedream")]));
  const discovery = await fetch(`${world.server.url}/.well-known/oauth-protected-resource/mcp/art`);
  assert.deepEqual((await discovery.json()).authorization_servers, [`${world.server.url}/oauth`]);
  assert.ok(!(await names("/mcp/studio")).includes("view_asset"));
  assert.equal((await list("/mcp/art")).find(({ name }) => name === "view_asset").outputSchema, undefined);
});

Deno.test("Studio's drafts, frames and filter previews come with a small picture, if it can be had", async () => {
  await using setup = await signedIn();
  const { client, studio } = setup;
  const frame = await runJob(client, "start_frame", { prompt: "ivory flowers", layout: "strip-3" });
  const { jobId, draftId } = await runJob(client, "start_booth", {
    prompt: "A floral wedding in ivory and gold",
  });
  const filter = ["preview_filter", { adjustments: { contrast: 120 } }] as const;
  const calls = [["check_generation", { jobId: frame.jobId }], ["check_generation", { jobId }], [
    "get_booth_draft",
    { draftId },
  ], filter] as const;
  for (const [tool, args] of calls) {
    const [, image] = (await client.raw(tool, args)).content;
    const { width } = await sharp(Buffer.from(image.data, "base64")).metadata();
    assert.ok(width > 100 && image.data.length <= 80_000, tool);
  }
  const { previewUrl } = await client.call(...filter);
  studio.network.inject(`GET ${new URL(previewUrl).pathname}`, { kind: "reply", status: 404 });
  const { isError, content } = await client.raw(...filter);
  assert.deepEqual([Boolean(isError), content.length], [false, 1]);
});

Deno.test("a label marks the letters that it cannot show, so that the rest is not read as the name", () => {
  const labels = ["1 勇者2", "2 Kafé Désa", "3 Łódź", "4 ❤️ potion", "5 “Nguyễn”"];
  assert.deepEqual(labels.map(printable), ["1 ??2", "2 kafe desa", "3 ?odz", "4 ? potion", "5 nguyen"]);
});
