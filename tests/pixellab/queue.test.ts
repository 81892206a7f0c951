import assert from "node:assert/strict";
import { DIRECTIONS } from "../../clients/pixellab/vocabulary.ts";
import { HOUR, MINUTE } from "../../common/clock.ts";
import type { Loose, TestClient } from "../../dev/harness/client.ts";
import { KNIGHT, SLOW, startLab } from "./support.ts";

type Lab = Awaited<ReturnType<typeof startLab>>;

const BRISK = { durations: { create: 20_000, animate: 10_000 } };

/** Lets time race until the work ends, while PixelLab finishes jobs at its own pace. */
function whenDone(t: Lab, character_id: string, client: TestClient = t.client): Promise<Loose> {
  return t.world.clock.race((async () => {
    for (let polls = 0; polls < 60; polls++) {
      const character = await client.call("get_character", { character_id, wait_seconds: 45 });
      if (character.done) return character;
    }
    assert.fail("The character was never done");
  })());
}

const shapes = ({ animations }: Loose) =>
  animations.map(({ name, directions }: Loose) => [name, directions.length]);

Deno.test("ten animations asked straight after the create all arrive, in order, across a restart", async () => {
  await using t = await startLab([{}], SLOW);
  const { id: character_id } = await t.client.call("create_character", KNIGHT);
  const templates = Array.from({ length: 10 }, (_, i) => `walking-${i + 1}`).with(0, "walk");
  for (const template_animation_id of templates) {
    const order = await t.client.call("animate_character", { character_id, template_animation_id });
    assert.deepEqual([order.status, order.id, order.queued_directions], ["queued", character_id, DIRECTIONS]);
  }
  assert.equal((await t.client.call("get_character", { character_id })).queued_jobs.length, 10);

  await t.world.restart();
  t.lab.durations = BRISK.durations;
  t.lab.finishJobs();
  const character = await whenDone(t, character_id, await t.world.connect({ key: t.key }));
  assert.deepEqual(shapes(character), templates.map((name) => [name, 8]));
  assert.equal(t.sent("animate_character").length, 10);
});

Deno.test("queued creates are sent in order with nobody polling, and their job gives the id", async () => {
  await using t = await startLab([{ slots: 1 }], SLOW);
  const orders = [];
  for (const description of "abcde") {
    orders.push(await t.client.call("create_character", { ...KNIGHT, description }));
  }
  assert.deepEqual(orders.map(({ status }) => status), [
    "processing",
    "queued",
    "queued",
    "queued",
    "queued",
  ]);
  t.lab.durations = BRISK.durations;
  t.lab.finishJobs();
  await t.until(() => t.lab.ledger.length === 5);
  assert.equal(t.lab.ledger.map(({ description }) => description).join(""), "abcde");
  const { state, status, id, generations } = await t.client.finish(orders[4].jobId);
  assert.deepEqual([state, status, id, generations], ["done", "processing", t.lab.ledger[4]?.ids[0], 1]);
});

Deno.test("a later create does not take the slots that a wide animation is waiting for", async () => {
  await using t = await startLab([{}], SLOW);
  const character_id = await t.character();
  await t.client.call("create_character", KNIGHT);
  await t.client.call("animate_character", { character_id, template_animation_id: "walk" });
  assert.equal(
    (await t.client.call("create_character", { ...KNIGHT, description: "late" })).status,
    "queued",
  );
  t.lab.durations = BRISK.durations;
  t.lab.finishJobs();
  await t.until(() => t.lab.ledger.length === 4);
  assert.deepEqual(t.lab.ledger.slice(2).map(({ description }) => description), ["walk", "late"]);
});

Deno.test("work that waits for its character holds up nothing else", async () => {
  await using t = await startLab([{}], SLOW);
  const { id: character_id } = await t.client.call("create_character", KNIGHT);
  assert.equal(
    (await t.client.call("animate_character", { character_id, action_description: "bow" })).status,
    "queued",
  );
  assert.equal(
    (await t.client.call("create_character", { ...KNIGHT, description: "other" })).status,
    "processing",
  );
});

for (const groupInReceipt of [true, false]) {
  Deno.test(`an animation wider than its key is split within one group (named in receipts: ${groupInReceipt})`, async () => {
    await using t = await startLab([{ slots: 3 }], { ...BRISK, switches: { groupInReceipt } });
    const character_id = await t.character();
    const walk = { character_id, template_animation_id: "walk", animation_name: "stroll" };
    const { jobId } = await t.client.call("animate_character", walk);
    await t.client.call("animate_character", { character_id, template_animation_id: "backflip" });
    assert.deepEqual(shapes(await whenDone(t, character_id)), [["stroll", 8], ["backflip", 8]]);
    assert.deepEqual(t.lab.ledger.slice(1).map(({ directions }) => directions?.length), [3, 3, 2, 3, 3, 2]);
    const job = await t.client.finish(jobId);
    assert.deepEqual([job.state, job.directions, job.generations], ["done", DIRECTIONS, 8]);
  });
}

Deno.test("a split animation that runs out of quota keeps what it made and names the rest", async () => {
  await using t = await startLab([{ slots: 1, status: "trial", generations: 3 }], BRISK);
  const character_id = await t.character({ n_directions: 4 });
  const { jobId, directions, queued_directions } = await t.client.call("animate_character", {
    character_id,
    template_animation_id: "walk",
  });
  assert.deepEqual([directions, queued_directions], [["south"], ["east", "north", "west"]]);
  const character = await whenDone(t, character_id);
  assert.deepEqual(shapes(character), [["walk", 2]]);
  assert.match(character.failed[0].reason, /quota/);
  const job = await t.client.finish(jobId);
  assert.deepEqual([job.state, job.unsent_directions], ["done", ["north", "west"]]);
});

Deno.test("work on a character that fails is given up unbilled", async () => {
  await using t = await startLab([{}], SLOW);
  t.lab.failNext("heavy-load");
  const { id: character_id } = await t.client.call("create_character", KNIGHT);
  const { jobId } = await t.client.call("create_character_state", { character_id, edit_description: "red" });
  t.lab.finishJobs();
  const { state, errorCode, error } = await t.client.finish(jobId);
  assert.deepEqual([state, errorCode, t.lab.ledger.length], ["failed", "resource_failed", 1]);
  assert.match(error, /heavy load/);
});

Deno.test("a passing 'not ready', a 429 on the only key and a large image all survive the queue", async () => {
  await using t = await startLab();
  const character_id = await t.character();
  t.lab.failNext("not-ready", { tool: "animate_character" });
  const animation = await t.client.call("animate_character", { character_id, action_description: "bow" });
  assert.equal((await t.client.finish(animation.jobId)).state, "done");

  t.lab.failNext(429, { tool: "create_character", retryAfter: 60 });
  const concept_image_base64 = `/9j/${"A".repeat(200_000)}`;
  const askedAt = t.world.clock.now();
  assert.equal(
    (await t.client.call("create_character", { description: "x", mode: "pro", concept_image_base64 })).status,
    "queued",
  );
  await t.until(() => t.lab.ledger.length === 3);
  assert.ok((t.lab.ledger[2]?.at ?? 0) - askedAt >= MINUTE);
  assert.equal(t.sent("create_character").at(-1)?.args.concept_image_base64, concept_image_base64);
});

Deno.test("provider_keys_busy is for a full queue or an hour's wait", async () => {
  await using t = await startLab([{ slots: 1 }], SLOW);
  t.lab.failNext("hang");
  await t.client.call("create_character", KNIGHT);
  const ask = () => t.client.raw("create_character", { ...KNIGHT, repeat: true });
  const results = [await ask(), ...await Promise.all(Array.from({ length: 101 }, ask))];
  assert.deepEqual(
    results.flatMap(({ isError, _meta }) => isError ? [_meta.code] : []),
    Array(2).fill("provider_keys_busy"),
  );

  t.world.clock.skip(HOUR + MINUTE);
  const { state, errorCode } = await t.client.finish(results[0].structuredContent.jobId);
  assert.deepEqual([state, errorCode, t.lab.ledger.length], ["failed", "provider_keys_busy", 1]);
});

Deno.test("an animation makes do with the other slots when a hung job keeps one", async () => {
  await using t = await startLab();
  const character_id = await t.character();
  t.lab.call(t.accounts[0]?.key ?? "", "create_character", KNIGHT, { fault: "hang" });
  const { jobId } = await t.client.call("animate_character", { character_id, template_animation_id: "walk" });
  t.world.clock.skip(11 * MINUTE);
  assert.equal((await t.client.finish(jobId)).state, "done");
  assert.deepEqual(shapes(await whenDone(t, character_id)), [["walk", 8]]);
});
