/** The engine's own rules. The toolsets' tests show the same through the protocol. */
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { z } from "zod";
import { HOUR, nextUtcMidnight, utcDay } from "../../common/clock.ts";
import { cancelJob } from "../../core/jobs/calls.ts";
import { holdUnsentJobs, releaseHeldJobs } from "../../core/jobs/hold.ts";
import { jobRunner } from "../../core/jobs/runner.ts";
import { sumOf } from "../../core/spending/amounts.ts";
import { workspaceUsage } from "../../core/spending/ledger.ts";
import { getSpending } from "../../core/spending/limits.ts";
import { eventually } from "../../dev/harness/world.ts";
import { BILL, FATES, PRICE, startMadeUp } from "./_made_up.ts";

Deno.test("whatever the upstream does and whenever a job changes hands, the books equal the bills", async () => {
  const scenario = fc.record({
    fates: fc.array(fc.constantFrom(...FATES), { maxLength: 12 }),
    count: fc.integer({ min: 1, max: 4 }),
    batching: fc.constantFrom("each", "all", "fit"),
    event: fc.constantFrom("nothing", "hand over", "cancel here", "cancel elsewhere"),
    eventAt: fc.nat(3),
  });
  const property = fc.asyncProperty(scenario, async ({ fates, count, batching, event, eventAt }) => {
    const asked = Promise.withResolvers<void>();
    let asks = 0;
    await using t = await startMadeUp({
      fate() {
        if (asks === Math.min(eventAt, count - 1)) asked.resolve();
        return fates[asks++] ?? "made";
      },
    });
    const key = await t.accessKey("team", 100);
    const { id } = await t.start(t.one, key, { label: "job", count, batching });
    await t.clock.race(
      (async () => {
        await Promise.race([asked.promise, t.ended(id)]);
        if (event === "hand over") await jobRunner(t.one).handOver(0);
        if (event.startsWith("cancel")) {
          await cancelJob(event === "cancel here" ? t.one : t.two, t.operation, id);
        }
        await jobRunner(t.one).idle();
        await t.sweep(t.two);
        await jobRunner(t.two).idle();
      })(),
      2000,
    );

    const job = await t.ended(id);
    const billed = t.taken.filter(({ fate }) => fate !== "heavy load");
    assert.equal(new Set(billed.map(({ label }) => label)).size, billed.length, "nothing is billed twice");
    const howMany = (...wanted: string[]) => billed.filter(({ fate }) => wanted.includes(fate)).length;
    const [known, unread] = [BILL * howMany("made", "failed billed"), PRICE * howMany("no bill", "lost")];
    assert.equal(job.state, howMany("made", "no bill") ? "done" : howMany("lost") ? "unknown" : "failed");
    const days = new Set([utcDay(job.createdAt), utcDay(t.clock.now())]);
    const usage = (await Promise.all([...days].map((day) => workspaceUsage(t.two.db, "team", day)))).flat();
    assert.deepEqual([sumOf(usage, (row) => row.count), sumOf(usage, (row) => row.unknownCount)], [
      known,
      unread,
    ]);
    const spending = await getSpending(t.two.db, key.id, "pixellab");
    assert.deepEqual([spending.reserved, sumOf(Object.values(spending.days), Number)], [0, known + unread]);
    assert.deepEqual((await t.pool(t.two).list())[0].holds, []);
  });
  await fc.assert(property, { seed: 12, numRuns: 60 });
});

Deno.test("workspaces take turns across processes, however long one has waited", async () => {
  let mayEnd = false;
  await using t = await startMadeUp({ slots: 1, mayEnd: () => mayEnd });
  const [many, few] = [await t.accessKey("many"), await t.accessKey("few")];
  const jobs = [];
  for (let at = 0; at < 12; at++) jobs.push(await t.start(t.one, many, { label: `many-${at}` }));
  const late = await t.start(t.two, few, { label: "few" });
  await eventually(async () => (await t.read(late.id)).state === "queued");
  t.clock.skip(0.5 * HOUR);
  await eventually(async () =>
    (await t.one.db.page({ prefix: ["queue"] }, z.any(), { limit: 5 }))
      .items.filter(({ until }) => until > t.clock.now()).length === 2
  );
  mayEnd = true;
  for (const { id } of [late, ...jobs]) assert.equal((await t.ended(id)).state, "done");
  const order = t.taken.map(({ label }) => label.split("/")[0]);
  assert.ok(order.indexOf("few") <= 2, `few came at ${order.indexOf("few")}`);
  assert.deepEqual(order.filter((label) => label !== "few"), jobs.map(({ what }) => what));
});

Deno.test("work counts on the day that it is sent, and what waits over midnight stays reserved", async () => {
  let mayEnd = false;
  await using t = await startMadeUp({ slots: 1, mayEnd: () => mayEnd });
  t.clock.skip(nextUtcMidnight(t.clock.now()) - t.clock.now() - 60_000);
  const key = await t.accessKey("team", 2 * PRICE);
  await t.start(t.one, await t.accessKey("other"), { label: "takes the slot" });
  await eventually(() => t.taken.length);
  const waiting = await t.start(t.one, key, { label: "evening", count: 2 });
  t.clock.skip(120_000);
  await assert.rejects(t.start(t.two, key, { label: "morning" }), { code: "daily_limit_reached" });
  mayEnd = true;
  await t.ended(waiting.id);
  assert.deepEqual(await getSpending(t.two.db, key.id, "pixellab"), {
    reserved: 0,
    days: { [utcDay(t.clock.now())]: 2 * BILL },
  });
});

Deno.test("a held job follows what it has sent, and sends the rest only once it is released", async () => {
  let mayEnd = false;
  await using t = await startMadeUp({ slots: 1, mayEnd: () => mayEnd });
  const { id } = await t.start(t.one, await t.accessKey("team"), { label: "job", count: 2 });
  await eventually(async () => (await t.read(id)).items[0].state === "accepted");
  await jobRunner(t.one).handOver(1000);
  assert.equal(await holdUnsentJobs(t.two.db), 1);
  mayEnd = true;
  for (let sweeps = 0; sweeps < 2; sweeps++) await t.sweep(t.two).then(() => jobRunner(t.two).idle());
  assert.deepEqual((await t.read(id)).items.map(({ state }) => state), ["done", "waiting"]);
  assert.equal(await releaseHeldJobs(t.two.db), 1);
  await t.sweep(t.two);
  assert.deepEqual((await t.ended(id)).items.map(({ state }) => state), ["done", "done"]);
});
