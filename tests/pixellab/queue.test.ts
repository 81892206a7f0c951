import assert from "node:assert/strict";
import { DAY, HOUR, MINUTE, nextUtcMidnight } from "../../common/clock.ts";
import type { Loose, TestClient } from "../../dev/harness/client.ts";
import { eventually } from "../../dev/harness/world.ts";
import { KNIGHT, SLOW, startLab, WAIT } from "./support.ts";

const ONE_SLOT = { slots: 1, status: "trial" } as const;
const PRO = { description: "a king", mode: "pro" };
const SMALL = { ...KNIGHT, n_directions: 4, size: 16 };

function createMany(client: TestClient, count: number, label = "page"): Promise<Loose[]> {
  return Promise.all(
    Array.from(
      { length: count },
      (_, i) => client.call("create_character", { ...SMALL, description: `${label} ${i}` }),
    ),
  );
}

async function stateOf(client: TestClient, jobId: string): Promise<string> {
  return (await client.call("check_generation", { jobId, wait_seconds: 0 })).state;
}

Deno.test("queued creates have their ids at once, and are sent in order with nobody polling", async () => {
  await using t = await startLab([ONE_SLOT], SLOW);
  const asked = [];
  for (const description of "abcde") {
    asked.push(await t.client.call("create_character", { ...SMALL, description }));
  }
  assert.deepEqual(asked.map(({ status }) => status), ["processing", "queued", "queued", "queued", "queued"]);
  await t.client.call("update_character_tags", { character_id: asked[4].id, tags: ["last"] });
  await eventually(() => t.lab.finishJobs() ?? t.lab.ledger.length === 5);
  assert.equal(t.lab.ledger.map(({ description }) => description).join(""), "abcde");
  const { pixellab_id, tags } = await t.done(asked[4].id);
  assert.deepEqual([tags, t.lab.assets.get(pixellab_id)?.tags], [["last"], ["last"]]);
});

Deno.test("a create that fails under load is tried again under the same id, and charged once", async () => {
  await using t = await startLab();
  const client = await t.limited(25);
  for (const args of [PRO, { description: "over MCP", size: 24 }]) {
    t.lab.failNext("heavy-load", { times: 2 });
    const { id } = await client.call("create_character", args);
    assert.equal((await t.done(id, "character", client)).status, "completed");
  }
  assert.deepEqual([t.billed(), (await client.call("get_balance")).your_limit.left], [12, 13]);
});

Deno.test("a create that keeps failing ends failed with the cause and no charge, and asking again is new work", async () => {
  await using t = await startLab([{}], { durations: { create: 100 }, switches: { failureKey: "error" } });
  const client = await t.limited(50);
  t.lab.failNext("heavy-load", { times: 4 });
  const { id: character_id, jobId } = await client.call("create_character", PRO);
  const state = await client.call("create_character_state", { character_id, edit_description: "red" });
  const [job, built] = [await client.finish(jobId), await client.finish(state.jobId)];
  assert.deepEqual([job.state, job.generations, built.errorCode], ["failed", 0, "resource_failed"]);
  assert.match((await client.call("get_character", { character_id })).error, /heavy load/);
  assert.equal((await client.call("get_balance")).your_limit.left, 50);
  assert.equal((await client.call("create_character", { ...PRO, ...WAIT })).status, "completed");
});

Deno.test("a failure that is billed is charged and not tried again, and a bill that cannot be read counts in full", async () => {
  await using t = await startLab();
  const client = await t.limited(100);
  const left = async () => (await client.call("get_balance")).your_limit.left;
  t.lab.failNext("billed-failure");
  assert.match(
    (await client.fail("create_character", { ...PRO, ...WAIT })).message,
    /billed it all the same/,
  );
  assert.deepEqual([await left(), t.sent("create_character").length], [90, 1]);
  t.lab.switches.billIn = "billing_usage";
  assert.equal((await client.call("create_character", { ...PRO, ...WAIT })).generations, 10);
  t.lab.switches.billIn = "nowhere";
  const unread = await client.call("create_character", { ...PRO, repeat: true, ...WAIT });
  assert.deepEqual([unread.generations, unread.estimated_cost.max, await left()], [undefined, 25, 55]);
});

Deno.test("the queue pauses for an outage, and all but the requests that met it are made", async () => {
  await using t = await startLab([ONE_SLOT], SLOW, { ATELIER_POLL_SECONDS: "2" });
  const [first, ...queued] = [...await createMany(t.client, 1, "first"), ...await createMany(t.client, 40)];
  t.lab.durations = { create: 0, animate: 0 };
  t.lab.outage({ ms: MINUTE, only: "POST" });
  t.lab.finishJobs();
  const states = [];
  for (const { jobId } of [first, ...queued]) {
    await t.until(async () => !/queued|running/.test(await stateOf(t.client, jobId)));
    states.push(await stateOf(t.client, jobId));
  }
  const made = states.filter((state) => state === "done").length;
  assert.ok(made >= 38, states.join());
  assert.equal(t.lab.ledger.length, made);
});

Deno.test("a request with repeat is billed once when it is sent again with its id", async () => {
  await using t = await startLab();
  const params = { name: "create_character", arguments: { ...KNIGHT, repeat: true } };
  const send = async () =>
    (await (await t.world.post("tools/call", params, { key: t.key })).json()).result.structuredContent;
  await t.client.call("create_character", KNIGHT);
  const [first, second] = [await send(), await send()];
  assert.deepEqual([second.id, second.repeated, t.lab.ledger.length], [first.id, true, 2]);
});

Deno.test("cancelling drops what is unsent or waits at PixelLab, and lets what is being drawn finish", async () => {
  await using t = await startLab([{ slots: 2 }], SLOW);
  const client = await t.limited(10);
  const [drawn] = await createMany(client, 1, "drawn");
  t.lab.durations = { ...SLOW.durations, queue: HOUR };
  const [waiting, unsent] = [
    ...await createMany(client, 1, "waiting"),
    ...await createMany(client, 1, "unsent"),
  ];
  for (const { jobId } of [unsent, waiting, drawn]) await client.call("cancel_generation", { jobId });
  for (const { jobId } of [unsent, waiting]) {
    assert.equal((await client.finish(jobId)).errorCode, "cancelled");
  }
  assert.equal((await t.done(drawn.id, "character", client)).status, "completed");
  assert.deepEqual([t.billed(), (await client.call("get_balance")).your_limit.left], [1, 9]);
});

Deno.test("deleting a character cancels the work that is queued on it", async () => {
  await using t = await startLab([ONE_SLOT], SLOW);
  const character_id = await t.character();
  const { jobId } = await t.client.call("animate_character", { character_id, template_animation_id: "walk" });
  const [queued] = await createMany(t.client, 1);
  for (const id of [queued.id, character_id]) await t.client.call("delete_character", { character_id: id });
  t.lab.finishJobs();
  await Promise.all([t.client.finish(jobId), t.client.finish(queued.jobId)]);
  assert.deepEqual([t.billed(), t.lab.assets.size, (await t.client.call("list_characters")).total], [
    2,
    0,
    0,
  ]);
});

Deno.test("workspaces take turns, and a job that waits its turn does not time out", async () => {
  await using t = await startLab([{ ...ONE_SLOT, generations: 200 }], { durations: { create: DAY } });
  const many = await createMany(t.client, 100);
  const other = await t.limited(5);
  const [{ jobId }] = await createMany(other, 1, "theirs");
  t.world.clock.skip(2 * HOUR);
  await eventually(() =>
    t.lab.finishJobs() ?? t.lab.ledger.some(({ description }) => description === "theirs 0")
  );
  assert.ok(t.lab.ledger.findIndex(({ description }) => description === "theirs 0") <= 2);
  assert.match(await stateOf(other, jobId), /running|done/);
  assert.equal(await stateOf(t.client, many[99].jobId), "queued");
});

Deno.test("each upstream job is polled once an interval, with 30 busy keys, a queued create and 200 waiters", async () => {
  await using t = await startLab(Array(30).fill(ONE_SLOT), SLOW, { ATELIER_POLL_SECONDS: "1" });
  const asked = await createMany(t.client, 31);
  await eventually(() => t.lab.ledger.length === 30);
  const [from, startedAt] = [t.lab.network.requests.length, t.world.clock.now()];
  const params = { name: "get_character", arguments: { character_id: asked[0].id, wait_seconds: 2 } };
  await Promise.all(Array.from({ length: 200 }, async () => {
    const { result } = await (await t.world.post("tools/call", params, { key: t.key })).json();
    assert.equal(result.structuredContent.done, false);
  }));
  const intervals = Math.ceil((t.world.clock.now() - startedAt) / 1000);
  const paths = t.lab.network.requests.slice(from).map(({ path }) => path).filter((path) =>
    path !== "/v2/balance"
  );
  assert.deepEqual(paths.filter((path) => !path.startsWith("/v2/background-jobs/")), []);
  const polls = [...Map.groupBy(paths, (path) => path).values()].map(({ length }) => length);
  assert.ok(polls.length === 30 && Math.max(...polls) <= intervals, `${polls} in ${intervals} intervals`);
  assert.ok(t.lab.balanceProbes <= 60, `${t.lab.balanceProbes} balance probes`);
});

Deno.test("work that was queued before midnight counts on the day that it is sent", async () => {
  await using t = await startLab([ONE_SLOT], SLOW);
  const client = await t.limited(5);
  t.world.clock.skip(nextUtcMidnight(t.world.clock.now()) - t.world.clock.now() + DAY - MINUTE);
  await createMany(t.client, 1, "blocker");
  const late = await createMany(client, 5);
  t.world.clock.skip(2 * MINUTE);
  assert.equal((await client.fail("create_character", KNIGHT)).code, "daily_limit_reached");
  for (const { id } of late) await t.done(id, "character", client);
  assert.deepEqual([(await client.fail("create_character", KNIGHT)).code, t.billed()], [
    "daily_limit_reached",
    6,
  ]);
});

Deno.test("a passing 'not ready' and a 429 on the only key both survive the queue, with their image", async () => {
  await using t = await startLab();
  const character_id = await t.character();
  t.lab.failNext("not-ready", { tool: "animate_character" });
  const bow = await t.client.call("animate_character", { character_id, action_description: "bow", ...WAIT });
  assert.equal(bow.status, "completed");

  t.lab.failNext(429, { tool: "create_character", retryAfter: 60 });
  const askedAt = t.world.clock.now();
  assert.equal(
    (await t.client.call("create_character", { ...PRO, concept_image_url: character_id })).status,
    "queued",
  );
  await t.until(() => t.lab.ledger.length === 3);
  assert.ok((t.lab.ledger[2]?.at ?? 0) - askedAt >= MINUTE);
  assert.ok(t.sent("create_character").at(-1)?.args.concept_image);
});

Deno.test("a server with no key, and one that only lists its tools, asks PixelLab nothing", async () => {
  await using t = await startLab([]);
  await t.client.tools();
  t.world.clock.skip(HOUR);
  assert.equal((await t.client.fail("create_character", KNIGHT)).code, "no_provider_key");
  assert.deepEqual(t.lab.network.requests, []);
});
