import assert from "node:assert/strict";
import { DAY, HOUR, MINUTE } from "../../common/clock.ts";
import { eventually } from "../../dev/harness/world.ts";
import { toolCall } from "../../dev/simulators/pixellab/mod.ts";
import { KNIGHT, POTIONS, shapes, SLOW, startLab, WAIT } from "./support.ts";

const CREATE = toolCall("create_character");
const LOSE = { kind: "lose-reply" } as const;
const WALK = { template_animation_id: "walk" };

for (const fault of [LOSE, { kind: "gateway", status: 504 }, "garbled"] as const) {
  Deno.test(`the character is found and not made again after ${JSON.stringify(fault)}`, async () => {
    await using t = await startLab([{}, {}]);
    for (const { key } of t.accounts) t.lab.call(key, "create_character", KNIGHT);
    t.world.clock.skip(10_000);
    if (fault === "garbled") t.lab.failNext(fault);
    else t.lab.network.inject(CREATE, fault);
    const { pixellab_id, name } = await t.done(
      (await t.client.call("create_character", { ...KNIGHT, name: "Kay" })).id,
    );
    assert.deepEqual([t.lab.ledger.slice(2).map(({ ids }) => ids), name], [[[pixellab_id]], "Kay"]);
  });
}

Deno.test("a lost create is found whatever the clock skew, and so are states and objects", async () => {
  await using t = await startLab();
  const character_id = await t.character();
  const calls: [number, string, object][] = [
    [-2000, "create_character", KNIGHT],
    [HOUR, "create_character", { description: "tiny", size: 24 }],
    [-DAY, "create_1_direction_object", POTIONS],
    [2000, "create_character_state", { character_id, edit_description: "in a long red cloak of wool" }],
  ];
  for (const [skew, tool, args] of calls) {
    // The queue rests after a lost reply.
    t.world.clock.skip(HOUR);
    t.lab.clockSkew = skew;
    t.lab.network.inject(toolCall(tool), LOSE);
    const { id, kind } = await t.world.clock.race(t.client.call(tool, { ...args }), 50);
    assert.deepEqual([(await t.done(id, kind)).pixellab_id], t.lab.ledger.at(-1)?.ids, tool);
  }
  assert.equal(t.lab.ledger.length, 5);
});

Deno.test("two creates of one description at once are both found when both replies are lost", async () => {
  await using t = await startLab();
  t.lab.network.inject(CREATE, LOSE);
  t.lab.network.inject(CREATE, LOSE);
  const asked = Promise.all(["A", "B"].map((name) => t.client.call("create_character", { ...KNIGHT, name })));
  const made = await Promise.all((await asked).map(({ id }) => t.done(id)));
  assert.deepEqual(
    made.map(({ pixellab_id }) => pixellab_id).sort(),
    t.lab.ledger.flatMap(({ ids }) => ids).sort(),
  );
  assert.equal(t.lab.ledger.length, 2);
});

Deno.test("a create that may not have arrived is unknown, and is not sent again on any key", async () => {
  await using t = await startLab([{}, {}]);
  t.lab.failNext(502, { tool: "create_character" });
  for (let asked = 0; asked < 2; asked++) {
    const { code, message } = await t.client.fail("create_character", KNIGHT);
    assert.deepEqual([code, /check_generation/.test(message)], ["outcome_unknown", true]);
  }
  assert.equal(t.sent("create_character").length, 1);
});

Deno.test("of two matching characters neither is taken, until a list finds only one left", async () => {
  await using t = await startLab();
  const key = t.accounts[0]?.key ?? "";
  t.lab.network.inject(CREATE, LOSE);
  const search = t.lab.network.hold("GET /v2/characters", "before");
  const call = t.client.fail("create_character", KNIGHT);
  await search.reached;
  const twin = t.lab.call(key, "create_character", KNIGHT);
  search.release();
  assert.equal((await call).code, "outcome_unknown");
  assert.equal((await t.client.call("list_characters")).characters[0].status, "unknown");

  t.lab.call(key, "delete_character", { character_id: twin.id });
  const [{ id, status }] = (await t.client.call("list_characters")).characters;
  assert.deepEqual([status, (await t.upstream(id)).id], ["completed", t.lab.ledger[0]?.ids[0]]);
});

Deno.test("another workspace's character is not taken, while its receipt is on the way or once it is lost", async () => {
  await using t = await startLab();
  const other = await t.world.connect({ key: await t.world.accessKey() });
  t.lab.failNext(502, { tool: "create_character" });
  await t.client.fail("create_character", KNIGHT);
  const state = async () => (await t.client.call("check_generation")).state;

  const receipt = t.lab.network.hold(CREATE);
  const theirs = other.call("create_character", KNIGHT);
  await receipt.reached;
  assert.equal(await state(), "unknown");
  receipt.release();
  await t.done((await theirs).id, "character", other);
  assert.equal(await state(), "unknown");

  t.lab.network.inject(CREATE, LOSE);
  await other.raw("create_character", { ...KNIGHT, repeat: true, ...WAIT });
  t.world.clock.skip(DAY);
  assert.deepEqual([await state(), t.lab.assets.size], ["unknown", 2]);
});

Deno.test("another workspace's kept candidate is not taken for a choice that never arrived", async () => {
  await using t = await startLab();
  const other = await t.world.connect({ key: await t.world.accessKey() });
  const [mine, theirs] = await Promise.all([t.client, other].map(async (client) => ({
    object_id: (await client.call("create_1_direction_object", { ...POTIONS, ...WAIT })).id,
    indices: [0],
  })));
  t.lab.failNext(502, { tool: "select_object_frames" });
  assert.equal((await t.client.fail("select_object_frames", mine)).code, "outcome_unknown");
  const reply = t.lab.network.hold(toolCall("select_object_frames"));
  const kept = other.call("select_object_frames", theirs);
  await reply.reached;
  assert.equal((await t.client.call("check_generation")).state, "unknown");
  reply.release();
  await t.done((await kept).created_ids[0], "object", other);
});

Deno.test("a lost animation is unknown until it shows, and then the getter finds it", async () => {
  await using t = await startLab([{}], SLOW);
  const character_id = await t.character();
  await t.client.call("animate_character", { character_id, ...WALK, directions: ["south"] });
  await t.done(character_id);
  t.lab.network.inject(toolCall("animate_character"), LOSE);
  assert.equal((await t.client.fail("animate_character", { character_id, ...WALK })).code, "outcome_unknown");
  assert.equal((await t.client.call("check_generation")).state, "unknown");
  const { done, failed, unknown, next } = await t.client.call("get_character", { character_id });
  assert.deepEqual([done, failed, unknown.length], [false, undefined, 7]);
  assert.match(next, /Look again/);

  t.lab.finishJobs();
  const character = await t.done(character_id);
  assert.deepEqual([shapes(character), character.failed], [[["walk", 1], ["walk", 8]], undefined]);
  assert.deepEqual([(await t.client.call("check_generation")).status, t.billed()], ["completed", 10]);
});

Deno.test("a wait for a sprite lasts until its lost animation shows", async () => {
  await using t = await startLab();
  const character_id = await t.character();
  t.lab.durations.animate = 15_000;
  t.lab.network.inject(toolCall("animate_character"), LOSE);
  await t.client.fail("animate_character", { character_id, ...WALK });
  const waiting = t.client.call("get_character", { character_id, wait_seconds: 45 });
  let hasEnded = false;
  waiting.finally(() => hasEnded = true);
  await eventually(() => hasEnded || t.world.clock.advance(500));
  const character = await waiting;
  assert.deepEqual([character.done, shapes(character), character.unknown], [true, [["walk", 8]], undefined]);
});

Deno.test("a sprite stops waiting for an animation that never arrived, and says that it is missing", async () => {
  await using t = await startLab();
  const character_id = await t.character();
  t.lab.failNext(502, { tool: "animate_character" });
  await t.client.fail("animate_character", { character_id, ...WALK });
  assert.equal((await t.client.call("get_character", { character_id })).done, false);
  t.world.clock.skip(10 * MINUTE);
  const { done, unknown, next } = await t.client.call("get_character", { character_id });
  assert.deepEqual([done, unknown.length, /^Not all was made/.test(next)], [true, 8, true]);
});

Deno.test("an animation that never arrived does not take a later one of the same name", async () => {
  await using t = await startLab();
  const character_id = await t.character({ n_directions: 4 });
  t.lab.failNext(502, { tool: "animate_character" });
  await t.client.fail("animate_character", { character_id, ...WALK });
  const { jobId } = await t.client.call("check_generation");
  await t.client.call("animate_character", { character_id, ...WALK, repeat: true, ...WAIT });
  t.world.clock.skip(2 * MINUTE);
  assert.deepEqual(shapes(await t.done(character_id)), [["walk", 4]]);
  assert.equal((await t.client.call("check_generation", { jobId })).state, "unknown");
});

Deno.test("a process killed in mid-request leaves a job that another finishes", async () => {
  await using t = await startLab();
  const doomed = await t.world.spawn();
  const receipt = t.lab.network.hold(CREATE);
  const call = t.world.post("tools/call", { name: "create_character", arguments: KNIGHT }, {
    server: doomed,
    key: t.key,
  })
    .then((response) => response.text(), () => {});
  await receipt.reached;
  await doomed.kill();
  await call;
  t.world.clock.skip(DAY);
  const [{ id }] = (await t.client.call("list_characters")).characters;
  const { status, pixellab_id } = await t.done(id);
  assert.deepEqual([status, t.lab.ledger.map(({ ids }) => ids)], ["completed", [[pixellab_id]]]);
});
