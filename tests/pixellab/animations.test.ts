import assert from "node:assert/strict";
import { DIRECTIONS } from "../../clients/pixellab/vocabulary.ts";
import { MINUTE } from "../../common/clock.ts";
import type { Loose } from "../../dev/harness/client.ts";
import { eventually } from "../../dev/harness/world.ts";
import { KNIGHT, shapes, SLOW, startLab, WAIT } from "./support.ts";

const WALK = { template_animation_id: "walk" };

Deno.test("ten animations asked straight after the create all arrive, in order, across a restart", async () => {
  await using t = await startLab([{}], SLOW);
  const { id: character_id } = await t.client.call("create_character", { ...KNIGHT, n_directions: 4 });
  const templates = Array.from({ length: 10 }, (_, i) => `walking-${i + 1}`).with(0, "walk");
  for (const template_animation_id of templates) {
    const asked = await t.client.call("animate_character", { character_id, template_animation_id });
    assert.deepEqual([asked.status, asked.id, asked.queued_directions.length], ["queued", character_id, 4]);
  }
  assert.equal((await t.client.call("get_character", { character_id })).queued_jobs.length, 10);

  await t.world.restart();
  const character = await t.done(character_id, "character", await t.world.connect({ key: t.key }));
  assert.deepEqual(
    Object.fromEntries(shapes(character)),
    Object.fromEntries(templates.map((name) => [name, 4])),
  );
  assert.equal(t.billed(), 41);
});

Deno.test("a getter is not done until the animations are", async () => {
  await using t = await startLab([{}], SLOW);
  const character_id = await t.character();
  const walk = await t.client.call("animate_character", { character_id, ...WALK });
  assert.deepEqual([walk.status, walk.directions, walk.generations], ["processing", DIRECTIONS, 8]);
  const during = await t.client.call("get_character", { character_id });
  assert.deepEqual([during.status, during.done, during.pending.length], ["completed", false, 8]);
  assert.equal((await t.done(character_id)).animations[0].group_id, walk.animation_group_id);
});

for (const failedGroups of ["kept", "gone"] as const) {
  Deno.test(`directions that fail under load are made again in the same group (failed groups ${failedGroups})`, async () => {
    await using t = await startLab([{}], { switches: { failedGroups } });
    for (const direction of [["west", "north"], [...DIRECTIONS]]) {
      const character_id = await t.character();
      t.lab.failNext("heavy-load", { tool: "animate_character", direction });
      const walk = await t.client.call("animate_character", { character_id, ...WALK, ...WAIT });
      assert.deepEqual([walk.status, walk.generations], ["completed", 8]);
      const character = await t.done(character_id);
      assert.deepEqual([shapes(character), character.failed], [[["walk", 8]], undefined]);
    }
    assert.equal(t.billed(), 18);
  });
}

Deno.test("a direction that keeps failing is named with its cause, is not charged, and can be added", async () => {
  await using t = await startLab();
  const client = await t.limited(9);
  const { id: character_id } = await client.call("create_character", { ...KNIGHT, ...WAIT });
  t.lab.failNext("heavy-load", { tool: "animate_character", direction: "west", times: 4 });
  const walk = await client.call("animate_character", { character_id, ...WALK, ...WAIT });
  assert.deepEqual([walk.status, walk.unsent_directions, walk.generations], ["partial", ["west"], 7]);
  const { failed: [failed] } = await t.done(character_id, "character", client);
  assert.deepEqual([failed.animation, failed.direction], ["walk", "west"]);
  assert.match(failed.reason, /heavy load/);

  const { animation_group_id } = walk;
  const rest = await client.call("animate_character", { character_id, ...WALK, animation_group_id, ...WAIT });
  const character = await t.done(character_id, "character", client);
  assert.deepEqual([rest.directions, shapes(character), character.failed], [
    ["west"],
    [["walk", 8]],
    undefined,
  ]);
  assert.equal((await client.call("get_balance")).your_limit.left, 0);
});

Deno.test("an animation wider than its key is sent in parts that join one group", async () => {
  await using t = await startLab([{ slots: 1, status: "trial", generations: 3 }, { generations: 0 }], SLOW);
  const character_id = await t.character({ n_directions: 4 });
  const asked = await t.client.call("animate_character", { character_id, ...WALK, animation_name: "stroll" });
  assert.deepEqual([asked.directions, asked.queued_directions], [["south"], ["east", "north", "west"]]);
  const character = await t.done(character_id);
  assert.deepEqual(shapes(character), [["stroll", 2]]);
  const job = await t.client.finish(asked.jobId);
  assert.deepEqual([job.state, job.status, job.unsent_directions], ["done", "partial", ["north", "west"]]);
});

for (const whenSlotsAreShort of ["partial", 500, 429] as const) {
  Deno.test(`an animation makes do when the website's work keeps slots (PixelLab answers ${whenSlotsAreShort})`, async () => {
    await using t = await startLab([{}], { switches: { whenSlotsAreShort } });
    const character_id = await t.character();
    for (let i = 0; i < 5; i++) {
      t.lab.call(t.accounts[0]?.key ?? "", "create_character", KNIGHT, { fault: "hang" });
    }
    const { jobId } = await t.client.call("animate_character", { character_id, ...WALK });
    await t.until(async () =>
      (await t.client.call("check_generation", { jobId, wait_seconds: 0 })).state === "done"
    );
    assert.deepEqual(shapes(await t.client.call("get_character", { character_id })), [["walk", 8]]);
    assert.equal(t.billed(), 1 + 5 + 8);
  });
}

Deno.test("an animation that was deleted is new work, and one that is there is not paid for twice", async () => {
  await using t = await startLab();
  const character_id = await t.character({ n_directions: 4 });
  const walk = (more = {}) => t.client.call("animate_character", { character_id, ...WALK, ...WAIT, ...more });
  const bow = () => t.client.call("animate_character", { character_id, action_description: "bow", ...WAIT });
  await Promise.all([walk(), bow()]);
  assert.equal((await walk()).repeated, true);

  await t.client.call("delete_animation", { character_id, animation_type: "Walk" });
  assert.deepEqual(shapes(await t.done(character_id)), [["bow", 1]]);
  assert.deepEqual([(await walk()).repeated, (await bow()).repeated, t.billed()], [undefined, true, 10]);

  t.world.clock.skip(3 * MINUTE);
  assert.deepEqual([(await walk()).status, t.billed()], ["already_exists", 10]);
  assert.deepEqual([(await walk({ repeat: true })).status, t.billed()], ["completed", 14]);
  const { message } = await t.client.fail("delete_animation", { character_id, animation_type: "walk" });
  assert.match(message, /animation_group_id/);
});

Deno.test("a direction that is drawn blue, red and blue again ends blue, and a resend draws nothing", async () => {
  await using t = await startLab();
  const object_id = await t.object("create_map_object", { description: "lamp", width: 32, height: 32 });
  const { animation_group_id } = await t.client.call("animate_object", {
    object_id,
    animation_description: "lit",
    ...WAIT,
  });
  const repeats = [];
  for (const animation_description of ["blue", "blue", "red", "blue"]) {
    const args = { object_id, animation_group_id, animation_description, replace_existing: true, ...WAIT };
    repeats.push((await t.client.call("animate_object", args)).repeated);
  }
  assert.deepEqual(repeats, [undefined, true, undefined, undefined]);
  const { animations: [{ directions: [{ url_template }] }] } = await t.done(object_id, "object");
  const clip = (await t.upstream(object_id, "object")).animations[0]?.clips.at(-1);
  assert.deepEqual([clip?.action, url_template.includes(clip?.storageId)], ["blue", true]);
});

Deno.test("skeleton-v3 onto a group is reserved in full, and without poses it only explains them", async () => {
  await using t = await startLab();
  const client = await t.limited(10);
  const { id: character_id } = await client.call("create_character", { description: "a monk", ...WAIT });
  const skeleton = { character_id, mode: "skeleton-v3" };
  const { animation_group_id } = await client.call("animate_character", {
    ...skeleton,
    ...WALK,
    directions: "south",
    ...WAIT,
  });
  const billed = t.billed();
  const { code, message } = await client.fail("animate_character", {
    ...skeleton,
    ...WALK,
    animation_group_id,
  });
  assert.deepEqual([code, /up to 28/.test(message)], ["daily_limit_reached", true]);
  const help = await client.call("animate_character", {
    ...skeleton,
    action_description: "bow",
    animation_group_id,
  });
  assert.deepEqual([help.status, /poses/.test(help.text), t.billed()], ["quote", true, billed]);
});

for (const groupInReceipt of [true, false]) {
  Deno.test(`ai_freedom goes over MCP, and is done only when its frames show (group named: ${groupInReceipt})`, async () => {
    await using t = await startLab([{ slots: 1, status: "trial" }], {
      ...SLOW,
      switches: { groupInReceipt },
    });
    const character_id = await t.character({ n_directions: 4 });
    const { jobId } = await t.client.call("animate_character", { character_id, ...WALK, ai_freedom: 300 });
    assert.equal((await t.client.call("check_generation", { jobId, wait_seconds: 0.3 })).state, "running");
    t.lab.failNext("billed-failure", { tool: "animate_character" });
    const character = await t.done(character_id);
    assert.deepEqual([shapes(character), character.failed.map(({ direction }: Loose) => direction)], [[[
      "walk",
      3,
    ]], ["east"]]);
    assert.deepEqual(t.sent("animate_character").map(({ route }) => route), Array(4).fill(undefined));
  });
}

Deno.test("a lagging list, short or expired jobs and strange status words change nothing", async () => {
  await using t = await startLab([{}], { durations: { create: 0, animate: 120, listLag: 300 } });
  const character_id = await t.character({ n_directions: 4 });
  const object_id = await t.object("create_map_object", { description: "lamp", width: 32, height: 32 });
  for (const fault of ["short-images", "expired", "unknown-status"] as const) {
    t.lab.failNext(fault, { times: 2 });
    const made = await Promise.all([
      t.client.call("animate_character", { character_id, action_description: fault, ...WAIT }),
      t.client.call("animate_object", { object_id, animation_description: fault, ...WAIT }),
    ]);
    assert.deepEqual(made.map(({ status }) => status), ["completed", "completed"]);
  }
  for (const sprite of [await t.done(character_id), await t.done(object_id, "object")]) {
    assert.deepEqual(sprite.animations.map(({ frame_count }: Loose) => frame_count), [9, 9, 9]);
  }
});

Deno.test("the 101st animation is refused before it is paid for", async () => {
  await using t = await startLab([{}], SLOW);
  const character_id = await t.character({ n_directions: 4, size: 16 });
  const { id } = await t.upstream(character_id);
  for (let i = 0; i < 99; i++) {
    const body = { character_id: id, action_description: `move ${i}`, frame_count: 4 };
    t.lab.addFromWebsite(t.accounts[0]?.key ?? "", "/characters/animations", body);
  }
  t.world.clock.skip(2 * MINUTE);
  const asked = await Promise.all(
    ["bow", "wave", "nod"].map((action_description) =>
      t.client.raw("animate_character", { character_id, action_description })
    ),
  );
  const refusals = asked.filter(({ isError }) => isError).map(({ content }) => content[0].text);
  assert.deepEqual(refusals.map((text) => /at most 100 animations/.test(text)), [true, true]);
  await eventually(() => t.sent("animate_character").length === 1);
});
