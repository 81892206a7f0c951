import assert from "node:assert/strict";
import { MINUTE } from "../../../common/clock.ts";
import { getJob } from "../../../core/jobs/records.ts";
import { eventually } from "../../../dev/harness/world.ts";
import type { Args, Loose } from "../../../dev/harness/client.ts";
import { SWITCH_VALUES, toolCall } from "../../../dev/simulators/pixellab/mod.ts";
import { coloursOf, decode, jsonOf, PALETTE, picture, startStudio } from "./support.ts";

const TOOL = "create_pixel_art";
const CHEST = { description: "a chest" };
const icons = (count: number) => Array.from({ length: count }, (_, at) => ({ name: `gem ${at}` }));

Deno.test("each picture takes the cheapest route that can draw it, shows and exports", async () => {
  await using studio = await startStudio();
  const style_image = await picture(96, 96);
  const cases: [Args, route: string, generations: number, size: string][] = [
    [{}, "create-image-pixflux-background", 1, "64x64"],
    [{ width: 16 }, "create-image-pixen", 1, "16x16"],
    [{ width: 256 }, "create-image-pixen", 1, "256x256"],
    [{ width: 640, height: 360 }, "create-image-pixen", 1, "640x360"],
    [{ width: 16, height: 32 }, "create-image-pro-flash", 5, "16x32"],
    [{ style_image }, "create-image-pro-flash", 5, "64x64"],
    [{ width: 320, transparent: true, style_image }, "generate-image-v2", 15, "320x320"],
    [{ kind: "ui", style_image }, "create-ui-asset", 10, "256x256"],
    [{ kind: "ui", width: 96, height: 32 }, "create-image-pixflux-background", 1, "96x32"],
    [{ kind: "portrait" }, "create-image-pixflux-background", 1, "64x64"],
    [{ kind: "portrait", style_image, width: 128 }, "portrait-character-pro", 15, "128x128"],
    [{ items: icons(1) }, "create-image-pixflux-background", 1, "32x32"],
  ];
  for (const [args, ...expected] of cases) {
    const made = await studio.make(TOOL, { ...CHEST, ...args, palette: PALETTE });
    assert.deepEqual([made.route, made.generations, made.size], expected);
    await studio.assertShows(made.id);
    const png = (await studio.exported({ id: made.id }))["art.png"];
    const { width, height } = await decode(png);
    assert.equal(`${width}x${height}`, made.size);
    assert.equal((await coloursOf(png)).difference(new Set(PALETTE)).size, 0);
  }
});

for (const jobImages of SWITCH_VALUES.jobImages) {
  Deno.test(`a font exports as a TTF with its glyphs, given as ${jobImages}`, async () => {
    await using studio = await startStudio({ jobImages, billIn: "billing_usage" });
    const font = await studio.make(TOOL, { kind: "font", description: "arcade", height: 8, bold: true });
    const files = await studio.exported({ id: font.id });
    assert.deepEqual([...files["art.ttf"].subarray(0, 4)], [0, 1, 0, 0]);
    assert.ok((await coloursOf(files["art.png"])).size > 0);
    assert.partialDeepStrictEqual(studio.sent("create_font")[0].args, { weight: "Bold", glyph_px: 8 });
    await studio.assertShows(font.id);
  });
}

Deno.test("twelve icons take one call, and each is its own picture under its own name", async () => {
  await using studio = await startStudio();
  const items = [
    { name: "Sword", description: "an iron sword" },
    { name: "❤️", description: "a heart" },
    ...icons(10),
  ];
  const made = await studio.make(TOOL, { kind: "icons", items, name: "inventory" });
  assert.deepEqual(made.assets.map(({ name }: Loose) => name), items.map(({ name }) => name));
  assert.equal(studio.lab.ledger.length, 1);
  const { args } = studio.sent("create_1_direction_object")[0];
  assert.deepEqual(
    args.item_descriptions.slice(0, 3),
    ["an iron sword", "a heart", "gem 0"].map((it) => `${it}, game icon`),
  );
  const { frames } = jsonOf((await studio.exported({ tags: ["inventory"] }))["art.json"]);
  assert.deepEqual(Object.keys(frames).sort(), items.map(({ name }) => name).sort());
  const heart = await coloursOf((await studio.exported({ id: made.assets[1].id }))["art.png"]);
  const sword = await coloursOf((await studio.exported({ id: made.assets[0].id }))["art.png"]);
  assert.notDeepEqual(heart, sword);
});

for (const proPrices of SWITCH_VALUES.proPrices) {
  Deno.test(`icons fill as few sheets as hold them, priced ${proPrices}`, async () => {
    await using studio = await startStudio({ proPrices });
    const made = await studio.make(TOOL, { items: icons(6), width: 96, style_image: await picture(20, 30) });
    assert.deepEqual([made.assets.length, made.size, studio.lab.ledger.length], [6, "96x96", 2]);
  });
}

Deno.test("the largest set of icons fits in one job", async () => {
  await using studio = await startStudio();
  const items = icons(64).map(({ name }) => ({ name: name.padEnd(60, "x"), description: "é".repeat(200) }));
  const made = await studio.make(TOOL, { items, width: 16, description: "d".repeat(1700), name: "gems" });
  assert.deepEqual([made.assets.length, studio.lab.ledger.length], [64, 1]);
});

Deno.test("a sheet that fails leaves the others, and says which icons are missing", async () => {
  await using studio = await startStudio();
  studio.lab.failNext("billed-failure");
  const { jobId } = await studio.client.call(TOOL, { items: icons(8), width: 96, wait_seconds: 0 });
  const job = await studio.finish(jobId);
  assert.deepEqual([job.state, job.status], ["done", "partial"]);
  assert.equal(job.assets.filter(({ status }: Loose) => status === "failed").length, 4);
  assert.match(job.notes.join(), /billed it all the same/);
});

Deno.test("a portrait waits for its character, and is exported with it", async () => {
  await using studio = await startStudio();
  studio.lab.durations = { create: 20_000, animate: 0 };
  const { id } = await studio.client.call("create_character", { description: "a knight", mode: "standard" });
  const { jobId } = await studio.client.call(TOOL, { kind: "portrait", style_image: id, wait_seconds: 0 });
  assert.equal((await studio.finish(jobId)).status, "completed");
  assert.ok((await studio.exported({ id }))["art-portrait.png"]);
});

Deno.test("a call waits for its picture, and the same call again pays nothing", async () => {
  await using studio = await startStudio();
  const args = { ...CHEST, width: 16, name: "chest" };
  const { structuredContent: made, content } = await studio.client.raw(TOOL, args);
  assert.deepEqual([made.status, made.name, content[1].type], ["completed", "chest", "image"]);
  assert.partialDeepStrictEqual(await studio.client.call(TOOL, args), { id: made.id, repeated: true });
  assert.notEqual((await studio.client.call(TOOL, { ...args, repeat: true })).id, made.id);
  assert.equal(studio.billed(), 2);
});

Deno.test("a lost reply is unknown, and is not sent again", async () => {
  await using studio = await startStudio();
  studio.lab.network.inject(toolCall("create_image_pixen"), { kind: "lose-reply" });
  const { code, message } = await studio.client.fail(TOOL, { ...CHEST, width: 16 });
  assert.equal(code, "outcome_unknown");
  assert.match(message, /repeat:true/);
  await studio.client.fail(TOOL, { ...CHEST, width: 16 });
  assert.equal(studio.billed(), 1);
});

Deno.test("what cannot be drawn is refused before paying, by a dry run too", async () => {
  await using studio = await startStudio();
  const refusals: [Args, RegExp][] = [
    [{}, /Give description/],
    [{ ...CHEST, width: 8 }, /at least 16/],
    [{ ...CHEST, width: 30 }, /multiples of 4/],
    [{ ...CHEST, width: 700 }, /too large/],
    [{ ...CHEST, kind: "ui", width: 600 }, /must fit/],
    [{ ...CHEST, kind: "font", height: 12 }, /8, 16, 32, 64/],
    [{ kind: "portrait", style_image: await picture(32, 32), width: 96 }, /square/],
    [{ kind: "icons" }, /Give items/],
    [{ ...CHEST, kind: "ui", items: icons(2) }, /kind icons/],
    [{ items: [{ name: "Key" }, { name: " key" }] }, /Two items/],
    [{ items: icons(2), width: 32, height: 16 }, /square/],
    [{ items: icons(2), name: "n".repeat(51) }, /50/],
  ];
  for (const dry_run of [true, false]) {
    for (const [args, message] of refusals) {
      assert.match((await studio.client.fail(TOOL, { ...args, dry_run })).message, message);
    }
  }
  assert.deepEqual(studio.lab.calls, []);
});

const LISTED: [tool: string, upstream: string, Args][] = [
  [TOOL, "create_1_direction_object", { items: icons(3) }],
  [TOOL, "create_ui_asset", { kind: "ui", ...CHEST }],
  ["create_tileset", "create_topdown_tileset", { lower: "water", upper: "sand" }],
  ["create_tileset", "create_sidescroller_tileset", { type: "sidescroller", lower: "stone" }],
  ["create_tileset", "create_isometric_tile", { type: "isometric", description: "grass" }],
  ["create_tileset", "create_tiles_pro", { type: "paths", description: "dirt" }],
];

Deno.test("what stays in the account is found again when its receipt is lost", async () => {
  await using studio = await startStudio();
  studio.lab.durations = { ...studio.lab.durations, create: 5000 };
  for (const [tool, upstream, args] of LISTED) {
    studio.lab.network.inject(toolCall(upstream), { kind: "lose-reply" });
    const { jobId } = await studio.client.call(tool, { ...args, wait_seconds: 0 });
    assert.equal((await studio.finish(jobId)).status, "completed", upstream);
  }
  assert.equal(studio.lab.ledger.length, LISTED.length);
});

Deno.test("two lost sheets of one set are never taken for each other", async () => {
  await using studio = await startStudio();
  studio.lab.failNext("garbled");
  studio.lab.failNext(500);
  const { jobId } = await studio.client.call(TOOL, { items: icons(8), width: 96, wait_seconds: 0 });
  const { assets } = await studio.finish(jobId);
  assert.ok(assets.slice(4).every(({ status }: Loose) => status === "unknown"), JSON.stringify(assets));
  assert.equal(studio.lab.ledger.length, 1);
});

Deno.test("work that is found again and then fails ends as failed, with no long wait", async () => {
  await using studio = await startStudio();
  const { lab, world, client } = studio;
  lab.durations = { ...lab.durations, create: 30 * MINUTE };
  for (const [tool, upstream, args] of LISTED) {
    lab.failNext("billed-failure");
    lab.network.inject(toolCall(upstream), { kind: "lose-reply" });
    const { jobId } = await client.call(tool, { ...args, wait_seconds: 0 });
    await studio.until(async () =>
      (await getJob(world.server.app.db, jobId))?.items[0]?.state === "accepted"
    );
    lab.finishJobs();
    assert.equal((await client.finish(jobId)).state, "failed", upstream);
  }
  assert.equal(lab.ledger.length, LISTED.length);
});

Deno.test("cancelling drops the sheets that are unsent, and keeps the one being drawn", async () => {
  await using studio = await startStudio({}, [{ slots: 1 }]);
  const { lab, client } = studio;
  lab.durations = { ...lab.durations, create: 30 * MINUTE };
  const { jobId } = await client.call(TOOL, { items: icons(12), width: 96, wait_seconds: 0 });
  await eventually(() => lab.ledger.length === 1);
  studio.world.clock.skip(20 * MINUTE);
  await client.call("cancel_generation", { jobId });
  lab.finishJobs();
  const { status, assets } = await studio.finish(jobId);
  const made = assets.filter(({ status }: Loose) => !status);
  assert.deepEqual([status, made.length, lab.ledger.length], ["partial", 4, 1]);
});

Deno.test("icons whose process is killed are finished by another, and paid for once", async () => {
  await using studio = await startStudio();
  const { lab, world, key } = studio;
  const doomed = await world.spawn();
  const receipt = lab.network.hold(toolCall("create_1_direction_object"));
  const client = await world.connect({ server: doomed, key });
  const { jobId } = await client.call(TOOL, {
    items: ["axe", "rope"],
    palette: ["#000", "fff"],
    wait_seconds: 0,
  });
  await receipt.reached;
  await doomed.kill();
  world.clock.skip(5 * MINUTE);
  const { status, assets } = await studio.finish(jobId);
  assert.deepEqual([status, assets.map(({ name }: Loose) => name), lab.ledger.length], ["completed", [
    "axe",
    "rope",
  ], 1]);
  const colours = await coloursOf((await studio.exported({ id: assets[0].id }))["art.png"]);
  assert.deepEqual(colours, new Set(["#000000", "#ffffff"]));
});
