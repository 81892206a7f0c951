import assert from "node:assert/strict";
import { DAY } from "../../common/clock.ts";
import { listProviderKeys } from "../../core/keys/records.ts";
import { toolCall } from "../../dev/simulators/pixellab/mod.ts";
import type { TestClient } from "../../dev/harness/client.ts";
import { KNIGHT, POTIONS, SLOW, startLab } from "./support.ts";

const CREATE = toolCall("create_character");

for (const fault of [{ kind: "lose-reply" }, { kind: "gateway", status: 504 }, "garbled"] as const) {
  Deno.test(`the character is adopted and not made again after ${JSON.stringify(fault)}`, async () => {
    await using t = await startLab([{}, {}]);
    for (const { key } of t.accounts) t.lab.call(key, "create_character", KNIGHT);
    t.world.clock.skip(1000);
    if (fault === "garbled") t.lab.failNext(fault);
    else t.lab.network.inject(CREATE, fault);
    const { id } = await t.client.call("create_character", KNIGHT);
    assert.deepEqual(t.lab.ledger.slice(2).map(({ ids }) => ids), [[id]]);
    assert.equal((await t.client.call("get_character", { character_id: id })).done, true);
  });
}

Deno.test("a create that may not have arrived is unknown, and is not sent again on any key", async () => {
  await using t = await startLab([{}, {}]);
  t.lab.failNext(502, { tool: "create_character" });
  for (let asked = 0; asked < 2; asked++) {
    assert.equal(
      (await t.world.clock.race(t.client.fail("create_character", KNIGHT), 50)).code,
      "outcome_unknown",
    );
  }
  assert.equal(t.sent("create_character").length, 1);
});

Deno.test("of two matching characters neither is adopted, until only one is left", async () => {
  await using t = await startLab();
  const key = t.accounts[0]?.key ?? "";
  t.lab.network.inject(CREATE, { kind: "lose-reply" });
  const search = t.lab.network.hold(toolCall("list_characters"), "before");
  const call = t.client.fail("create_character", KNIGHT);
  await search.reached;
  const twin = t.lab.call(key, "create_character", KNIGHT);
  search.release();
  assert.equal((await t.world.clock.race(call, 50)).code, "outcome_unknown");
  assert.equal((await t.client.call("list_characters")).total, 0);

  t.lab.call(key, "delete_character", { character_id: twin.id });
  const { state, id } = await t.client.call("check_generation");
  assert.deepEqual([state, id], ["done", t.lab.ledger[0]?.ids[0]]);
});

Deno.test("another workspace's character is not adopted while its receipt is on the way", async () => {
  await using t = await startLab();
  const other = await t.world.connect({ key: await t.world.accessKey() });
  t.lab.failNext(502, { tool: "create_character" });
  const search = t.lab.network.hold(toolCall("list_characters"), "before");
  const lost = t.client.fail("create_character", KNIGHT);
  await search.reached;
  const receipt = t.lab.network.hold(CREATE);
  const theirs = other.call("create_character", KNIGHT);
  await receipt.reached;
  search.release();
  assert.equal((await lost).code, "outcome_unknown");
  receipt.release();
  await other.call("get_character", { character_id: (await theirs).id });
});

Deno.test("another workspace's lost character is not adopted, however much later", async () => {
  await using t = await startLab();
  const other = await t.world.connect({ key: await t.world.accessKey() });
  t.lab.failNext(502, { tool: "create_character" });
  await t.world.clock.race(t.client.fail("create_character", KNIGHT), 50);
  t.lab.network.inject(CREATE, { kind: "lose-reply" });
  await t.world.clock.race(other.fail("create_character", KNIGHT), 50);
  t.world.clock.skip(DAY);
  const { state, id } = await t.world.clock.race(t.client.call("check_generation"), 50);
  assert.deepEqual([state, id, t.lab.assets.size], ["unknown", undefined, 1]);
});

Deno.test("another workspace's kept candidate is not adopted while its reply is on the way", async () => {
  await using t = await startLab();
  const other = await t.world.connect({ key: await t.world.accessKey() });
  const choice = async (client: TestClient) => ({
    object_id: (await client.call("create_1_direction_object", POTIONS)).id,
    indices: [0],
  });
  const [mine, theirs] = [await choice(t.client), await choice(other)];
  const reply = t.lab.network.hold(toolCall("select_object_frames"));
  const kept = other.call("select_object_frames", theirs);
  await reply.reached;
  t.lab.failNext(502, { tool: "select_object_frames" });
  assert.equal((await t.client.fail("select_object_frames", mine)).code, "outcome_unknown");
  reply.release();
  await other.call("get_object", { object_id: (await kept).created_ids[0] });
});

Deno.test("kept candidates that no reply names are found by a later look", async () => {
  await using t = await startLab();
  const { id: object_id } = await t.client.call("create_1_direction_object", POTIONS);
  t.lab.failNext("garbled", { tool: "select_object_frames" });
  t.lab.failNext(503, { tool: "list_objects", times: 3 });
  const selecting = t.client.call("select_object_frames", { object_id, indices: [1] });
  const { created_ids, text, jobId } = await t.world.clock.race(selecting, 50);
  assert.deepEqual([created_ids, text], [undefined, "Your request is on its way."]);
  assert.deepEqual((await t.client.call("check_generation", { jobId })).created_ids, t.lab.ledger[1]?.ids);
});

Deno.test("a lost animation is unknown, and shows on its character", async () => {
  await using t = await startLab();
  const character_id = await t.character();
  t.lab.network.inject(toolCall("animate_character"), { kind: "lose-reply" });
  const { code, message } = await t.client.fail("animate_character", {
    character_id,
    template_animation_id: "walk",
  });
  assert.deepEqual([code, t.sent("animate_character").length], ["outcome_unknown", 1]);
  assert.match(message, /get_character/);
  const { animations, failed } = await t.client.call("get_character", { character_id });
  assert.deepEqual([animations.length, failed], [1, undefined]);
  assert.equal((await t.client.call("get_balance")).free_slots, 8);
});

Deno.test("a queued animation whose reply was lost is not called missing once it shows", async () => {
  await using t = await startLab([{}], SLOW);
  const { id } = await t.client.call("create_character", KNIGHT);
  const walk = { character_id: id, template_animation_id: "walk" };
  const { jobId } = await t.client.call("animate_character", walk);
  t.lab.network.inject(toolCall("animate_character"), { kind: "lose-reply" });
  t.lab.finishJobs();
  assert.equal((await t.client.finish(jobId)).state, "unknown");
  t.lab.finishJobs();
  const { animations, warnings } = await t.client.call("export_asset", { id });
  assert.deepEqual([animations.at(-1).name, warnings], ["walk", undefined]);
});

Deno.test("a process killed in mid-request leaves a job that another finishes by adoption", async () => {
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
  t.world.clock.skip(16_000);
  const { state, id } = await t.client.call("check_generation");
  assert.deepEqual([state, t.lab.ledger.map(({ ids }) => ids)], ["done", [[id]]]);
});

Deno.test("an outage that loses every reply leaves the key usable and its record small", async () => {
  await using t = await startLab([{ slots: 20, total: 10_000 }]);
  t.lab.failNext(502, { tool: "create_character", times: 60 });
  for (let wave = 0; wave < 3; wave++) {
    const calls = Array.from(
      { length: 20 },
      () => t.client.fail("create_character", { ...KNIGHT, repeat: true }),
    );
    await t.world.clock.race(Promise.all(calls), 50);
  }
  const [key] = await listProviderKeys(t.world.server.app.db, "pixellab");
  assert.equal(key?.holds.length, 0);
  assert.equal((await t.client.call("create_character", { ...KNIGHT, name: "after" })).status, "processing");
});

Deno.test("a receipt that cannot be read is delivered, and its character is found later", async () => {
  await using t = await startLab();
  t.lab.failNext("garbled");
  t.lab.failNext(503, { tool: "list_characters", times: 3 });
  const { status, id, text, jobId } = await t.world.clock.race(t.client.call("create_character", KNIGHT), 50);
  assert.deepEqual([status, id, text], ["unknown", undefined, "Your request is on its way."]);
  const found = await t.client.call("check_generation", { jobId });
  assert.deepEqual([found.state, found.id], ["done", t.lab.ledger[0]?.ids[0]]);
});

Deno.test("a wait ends on time with what is known when PixelLab goes silent", async () => {
  await using t = await startLab([{}], SLOW);
  const { id: character_id } = await t.client.call("create_character", KNIGHT);
  const first = t.lab.network.hold(toolCall("get_character"));
  const second = t.lab.network.hold(toolCall("get_character"));
  const waiting = t.client.call("get_character", { character_id, wait_seconds: 10 });
  first.release();
  await second.reached;
  t.world.clock.advance(13_000);
  assert.equal((await waiting).status, "processing");
});
