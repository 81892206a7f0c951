import assert from "node:assert/strict";
import { join } from "node:path";
import { DIRECTIONS } from "../../clients/pixellab/vocabulary.ts";
import type { Loose } from "../../dev/harness/client.ts";
import { KNIGHT, SLOW, startLab } from "./support.ts";

Deno.test("a character is created, waited for and read on the same key after a restart", async () => {
  await using t = await startLab([{}, {}], SLOW);
  const made = await t.client.call("create_character", { ...KNIGHT, name: "Sir Kay" });
  assert.deepEqual([made.status, made.generations, made.name], ["processing", 1, "Sir Kay"]);
  assert.deepEqual(t.sent("create_character").map(({ args }) => args), [{ ...KNIGHT, name: "Sir Kay" }]);
  const early = await t.client.call("get_character", { character_id: made.id });
  assert.deepEqual([early.status, early.done, typeof early.progress], ["processing", false, "number"]);

  await t.world.restart();
  const client = await t.world.connect({ key: t.key });
  const waiting = client.raw("get_character", {
    character_id: ` ${made.id.toUpperCase()}`,
    wait_seconds: 45,
  });
  t.lab.finishJobs();
  const { structuredContent: character, content } = await waiting;
  assert.deepEqual([character.status, character.done, character.width], ["completed", true, 68]);
  assert.deepEqual(character.rotations.map(({ direction }: Loose) => direction), DIRECTIONS);
  assert.match(character.text, /^status: completed/);
  assert.equal(content[1].mimeType, "image/png");
  assert.deepEqual(t.lab.wrongKeyCalls, []);
  const lines = t.world.logs.filter(({ event }) => event === "tool_call");
  assert.deepEqual(lines.map(({ route }) => route), ["acquire", "sticky", "sticky"]);
  assert.equal(new Set(lines.map(({ key }) => key)).size, 1);
});

Deno.test("a getter is not done until the animations are, and reports a failed direction", async () => {
  await using t = await startLab([{}], SLOW);
  const character_id = await t.character();
  t.lab.failNext("worker-hiccup", { direction: "west" });
  const walk = await t.client.call("animate_character", { character_id, template_animation_id: "walk" });
  assert.deepEqual([walk.directions, walk.generations], [DIRECTIONS, 8]);
  const during = await t.client.call("get_character", { character_id });
  assert.deepEqual([during.status, during.done, during.pending.length], ["completed", false, 8]);

  t.lab.finishJobs();
  const after = await t.client.call("get_character", { character_id });
  assert.deepEqual([after.done, after.animations[0].directions.length], [true, 7]);
  assert.equal(after.animations[0].group_id, walk.animation_group_id);
  assert.deepEqual(after.failed.map(({ animation, direction }: Loose) => [animation, direction]), [[
    "walk",
    "west",
  ]]);
});

Deno.test("reading an unchanged character writes nothing and reads four keys, the access key's two included", async () => {
  await using t = await startLab();
  const character_id = await t.character();
  t.world.server.app.beginClosing();
  await t.client.call("get_character", { character_id });
  const { operations } = t.world.server.app.db;
  const costs = [];
  for (let i = 0; i < 5; i++) {
    const before = { ...operations };
    await t.client.call("get_character", { character_id });
    costs.push([operations.reads - before.reads, operations.writes - before.writes]);
  }
  assert.ok(costs.some(([reads = 0, writes]) => reads <= 4 && writes === 0), JSON.stringify(costs));
});

Deno.test("a dry run gives the cost and directions, and sends nothing", async () => {
  await using t = await startLab();
  const character_id = await t.character({ n_directions: 4 });
  const calls = t.lab.calls.length;
  const plan = async (tool: string, args: object) => {
    const { status, directions, estimated_cost } = await t.client.call(tool, { ...args, dry_run: true });
    assert.equal(status, "dry_run");
    return [directions.length, estimated_cost.min, estimated_cost.max];
  };
  assert.deepEqual(await plan("create_character", { description: "x" }), [8, 2, 2]);
  assert.deepEqual(await plan("create_character", { description: "x", mode: "pro" }), [8, 10, 25]);
  assert.deepEqual(await plan("animate_character", { character_id, template_animation_id: "walk" }), [
    4,
    4,
    4,
  ]);
  assert.deepEqual(await plan("animate_character", { character_id, action_description: "bow" }), [1, 1, 3]);
  assert.deepEqual(await plan("create_character_state", { character_id, edit_description: "x" }), [
    4,
    10,
    25,
  ]);
  assert.deepEqual(await plan("create_map_object", { description: "x" }), [1, 1, 1]);
  assert.equal(t.lab.calls.length, calls);
});

Deno.test("an identical call returns the first result, and repeat makes another", async () => {
  await using t = await startLab();
  const [first, second] = await Promise.all([1, 2].map(() => t.client.call("create_character", KNIGHT)));
  assert.equal(first.id, second.id);
  assert.equal([first, second].filter(({ repeated }) => repeated).length, 1);
  assert.notEqual((await t.client.call("create_character", { ...KNIGHT, repeat: true })).id, first.id);
  assert.equal(t.lab.ledger.length, 2);
});

Deno.test("an animation that PixelLab already has is reported and not counted", async () => {
  await using t = await startLab();
  const args = { character_id: await t.character(), template_animation_id: "walk", repeat: true };
  await t.client.call("animate_character", args);
  const again = await t.client.call("animate_character", args);
  assert.deepEqual([again.status, again.generations, again.directions], [
    "already_exists",
    undefined,
    undefined,
  ]);
});

Deno.test("every drift in the replies gives the same result", async () => {
  await using t = await startLab([{}], SLOW);
  const drifts = [
    { framing: "json", animationUrls: "listed", sizeSign: "×", imagesFirst: true, idInStateReceipt: false },
    { framing: "noisy-sse", animationUrls: "per-direction", prose: true, flagRefusals: true },
  ];
  for (const drift of drifts) {
    Object.assign(t.lab.switches, drift);
    const { id } = await t.client.call("create_character", { ...KNIGHT, repeat: true });
    assert.equal((await t.client.call("get_character", { character_id: id })).status, "processing");
    t.lab.finishJobs();
    const state = await t.client.call("create_character_state", {
      character_id: id,
      edit_description: "red",
    });
    assert.equal(t.lab.assets.get(state.id)?.description, "red");
    t.lab.finishJobs();
    await t.client.call("animate_character", { character_id: state.id, template_animation_id: "walk" });
    t.lab.finishJobs();
    const { width, animations: [walk] } = await t.client.call("get_character", { character_id: state.id });
    assert.deepEqual([width, walk.name, walk.directions.length, walk.directions[0].frame_count], [
      68,
      "walk",
      8,
      6,
    ]);
  }
});

Deno.test("a local caller may give a path for base64, and only to an image", async () => {
  await using t = await startLab();
  const { rotations } = await t.client.call("get_character", { character_id: await t.character() });
  const png = await (await fetch(rotations[0].url)).bytes();
  const [path, notes] = [join(t.world.folder, "my knight.png"), join(t.world.folder, "notes.png")];
  await Deno.writeFile(path, png);
  await Deno.writeTextFile(notes, "private");
  const base64 = png.toBase64();

  const local = await t.world.local();
  const reference = {
    description: "k",
    reference_image_base64: `"${path}"`,
    direction_images: { north: path },
  };
  await local.call("create_character", reference);
  await local.call("create_1_direction_object", { description: "k", style_images: [{ base64: path }] });
  await local.call("create_map_object", {
    description: "k",
    background_image: { type: "base64", base64: path },
  });
  assert.deepEqual(t.lab.calls.filter(({ args }) => args.description === "k").map(({ args }) => args), [
    { description: "k", reference_image_base64: base64, direction_images: { north: base64 } },
    { description: "k", style_images: [{ base64 }] },
    { description: "k", background_image: JSON.stringify({ type: "base64", base64 }) },
  ]);

  assert.match(
    (await local.fail("create_character", { description: "k", concept_image_base64: notes })).message,
    /PNG/,
  );
  assert.match((await t.client.fail("create_character", reference)).message, /remote server cannot read/);
  assert.equal(t.lab.ledger.length, 4);
});

Deno.test("the daily limit is reserved by the estimate and settled by the receipt", async () => {
  await using t = await startLab();
  const client = await t.world.connect({ key: await t.world.accessKey({ dailyLimits: { pixellab: 35 } }) });
  const pro = { description: "a king", mode: "pro", repeat: true };
  assert.equal((await client.call("create_character", pro)).generations, 10);
  await client.finish((await client.call("create_character", pro)).jobId);
  assert.equal((await client.fail("create_character", pro)).code, "daily_limit_reached");
  const burst = await Promise.all(
    Array.from({ length: 30 }, () => client.raw("create_character", { ...KNIGHT, repeat: true })),
  );
  const refusals = burst.flatMap(({ isError, _meta }) => isError ? [_meta.code] : []);
  assert.deepEqual(refusals, Array(15).fill("daily_limit_reached"));
});
