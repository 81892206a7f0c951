/** The job runner's own rules, on a made-up kind whose paid requests the test controls. */
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { z } from "zod";
import { DAY, MINUTE, SECOND } from "../../common/clock.ts";
import { Failure, Refusal, StorageFailure, UnknownOutcome } from "../../common/errors.ts";
import { readSettings } from "../../common/settings.ts";
import { type Host, openApp } from "../../server/app.ts";
import { getJob } from "../../core/jobs/records.ts";
import { isOpen } from "../../core/jobs/record.ts";
import { type JobStart, startJob } from "../../core/jobs/calls.ts";
import { defineJob } from "../../core/jobs/kind.ts";
import { jobRunner } from "../../core/jobs/runner.ts";
import type { ToolContext } from "../../core/context.ts";
import { TestClock } from "../../dev/harness/clock.ts";
import { eventually } from "../../dev/harness/world.ts";

type Upstream = (step: string) => Promise<string>;

async function setUp(upstream: Upstream, steps = ["first"], free?: () => Promise<string>) {
  const folder = Deno.makeTempDirSync();
  const clock = new TestClock();
  const settings = readSettings({ ATELIER_DATA_DIR: folder });
  const open = () => openApp(settings, "http", { clock, log() {} });
  const [one, two] = [await open(), await open()];
  const kind = defineJob({
    name: "test",
    data: z.object({ replies: z.array(z.string()) }),
    output: z.object({}),
    deadlineMs: 10 * MINUTE,
    async run(job) {
      const replies: string[] = [];
      if (free) await job.step("free", z.string(), free);
      for (const step of steps) {
        replies.push(
          await job.paid(step, { schema: z.string(), send: (sending) => sending(() => upstream(step)) }),
        );
      }
      await job.storeResult({ replies });
    },
    view: () => ({}),
  });
  const read = async (id: string) => await getJob(one.db, id) ?? assert.fail("The job is gone");
  return {
    clock,
    one,
    two,
    read,
    start(app: Host, options: Partial<JobStart<{ replies: string[] }>> = {}) {
      const context = {
        app,
        caller: { local: false },
        tool: { name: "test" },
        requestId: crypto.randomUUID(),
        note() {},
        onCancelled() {},
      } as unknown as ToolContext;
      return startJob(context, kind, {
        owner: "owner",
        data: { replies: [] },
        what: "test",
        identity: "same",
        ...options,
      });
    },
    sweep: (app: Host) => jobRunner(app).sweep([kind]),
    ended: (id: string) => eventually(() => read(id).then((job) => isOpen(job) ? undefined : job)),
    async [Symbol.asyncDispose]() {
      await Promise.all([one.close(), two.close()]);
      Deno.removeSync(folder, { recursive: true });
    },
  };
}

Deno.test("identical calls share one job while it runs and for two minutes after, on any process", async () => {
  let sent = 0;
  await using t = await setUp(() => Promise.resolve(`reply ${++sent}`));
  const jobs = await Promise.all(Array.from({ length: 20 }, (_, n) => t.start(n % 2 ? t.one : t.two)));
  const [id = ""] = new Set(jobs.map(({ id }) => id));
  assert.equal(jobs.filter(({ repeated }) => !repeated).length, 1);
  assert.deepEqual((await t.ended(id)).data, { replies: ["reply 1"] });
  t.clock.skip(110 * SECOND);
  assert.equal((await t.start(t.two)).id, id);
  assert.notEqual((await t.start(t.two, { owner: "another" })).id, id);
  t.clock.skip(20 * SECOND);
  const later = await t.start(t.one);
  assert.notEqual(later.id, id);
  assert.notEqual((await t.start(t.one, { repeat: true })).id, later.id);

  await jobRunner(t.one).idle();
  t.clock.skip(7 * DAY - 3 * MINUTE);
  assert.ok(await getJob(t.two.db, id));
  t.clock.skip(2 * MINUTE);
  assert.equal(await getJob(t.two.db, id), undefined);
});

Deno.test("a refusal fails the job and may be asked again; a lost reply is unknown and may not", async () => {
  const errors = [new Refusal("refused", "No."), new UnknownOutcome("Lost.")];
  await using t = await setUp(() => Promise.reject(errors.shift()));
  assert.equal((await t.ended((await t.start(t.one)).id)).state, "failed");
  const second = await t.ended((await t.start(t.one)).id);
  assert.deepEqual([second.state, second.error?.code], ["unknown", "outcome_unknown"]);
  assert.equal((await t.start(t.two)).id, second.id);
});

Deno.test("any error but a stated refusal counts as perhaps billed", async () => {
  await using t = await setUp(() =>
    Promise.reject(new Failure("upstream_error", "Garbled.", { retryable: true }))
  );
  assert.equal((await t.ended((await t.start(t.one)).id)).state, "unknown");
});

Deno.test("a lease is renewed, so slow work is not taken over", async () => {
  const reply = Promise.withResolvers<string>();
  await using t = await setUp(() => reply.promise);
  const { id } = await t.start(t.one);
  for (let round = 0; round < 5; round++) {
    t.clock.skip(6 * SECOND);
    const heartbeat = () => t.two.db.get(["heartbeat", jobRunner(t.one).leases.holder], z.number());
    await eventually(async () => (await heartbeat() ?? 0) > t.clock.now() + 10 * SECOND);
    await t.sweep(t.two);
  }
  reply.resolve("slow");
  assert.equal((await t.ended(id)).state, "done");
});

for (const [late, state] of [["a result", "done"], ["a refusal", "failed"]] as const) {
  Deno.test(`${late} that arrives after the job was handed over turns unknown into ${state}`, async () => {
    const reply = Promise.withResolvers<string>();
    let sent = 0;
    await using t = await setUp(() => (sent++, reply.promise));
    const { id } = await t.start(t.one);
    await eventually(() => sent);
    await jobRunner(t.one).handOver(0);
    await t.sweep(t.two);
    assert.equal((await t.ended(id)).state, "unknown");
    if (state === "done") reply.resolve("late");
    else reply.reject(new Refusal("refused", "No."));
    await jobRunner(t.one).idle();
    assert.deepEqual([(await t.read(id)).state, sent], [state, 1]);
  });
}

Deno.test("a checkpoint that comes after the job was handed over leaves its successor's", async () => {
  const stalled = Promise.withResolvers<string>();
  let runs = 0;
  const free = () => runs++ === 0 ? stalled.promise : Promise.resolve("new");
  await using t = await setUp(() => Promise.resolve("reply"), ["first"], free);
  const { id } = await t.start(t.one);
  await eventually(() => runs);
  await jobRunner(t.one).handOver(0);
  await t.sweep(t.two);
  assert.equal((await t.ended(id)).state, "done");
  stalled.resolve("old");
  await jobRunner(t.one).idle();
  assert.equal((await t.read(id)).steps.free?.value, "new");
});

Deno.test("a lease that the hand-over fails to free lapses, although its process lives on", async () => {
  const stalled = Promise.withResolvers<string>();
  let runs = 0;
  const free = () => runs++ === 0 ? stalled.promise : Promise.resolve("new");
  await using t = await setUp(() => Promise.resolve("reply"), ["first"], free);
  using _wakes = { [Symbol.dispose]: () => stalled.resolve("old") };
  const { id } = await t.start(t.one);
  await eventually(() => runs);
  const transact = t.one.db.transact.bind(t.one.db);
  t.one.db.transact = () => Promise.reject(new StorageFailure("storage_failed", "The disk is full."));
  await jobRunner(t.one).handOver(0);
  t.one.db.transact = transact;
  assert.ok((await t.read(id)).lease);
  await eventually(async () => {
    t.clock.skip(SECOND);
    await t.sweep(t.two);
    return !isOpen(await t.read(id));
  }, "the job's end");
  assert.equal((await t.read(id)).state, "done");
});

Deno.test("a refusal that is recorded twice does not remove the mark of the successor's request", async () => {
  const [landed, woken, reply] = [1, 2, 3].map(() => Promise.withResolvers<string>());
  let sent = 0;
  await using t = await setUp(() => {
    if (++sent > 1) return reply.promise;
    // The write that removes the mark lands, but seems to fail.
    const transact = t.one.db.transact.bind(t.one.db);
    t.one.db.transact = async (body) => {
      t.one.db.transact = transact;
      await transact(body);
      landed.resolve("");
      await woken.promise;
      throw new StorageFailure("storage_failed", "The reply was lost.");
    };
    return Promise.reject(new Refusal("refused", "No."));
  });
  const { id } = await t.start(t.one);
  await landed.promise;
  await jobRunner(t.one).handOver(0);
  await t.sweep(t.two);
  await eventually(() => sent === 2);
  woken.resolve("");
  await jobRunner(t.one).idle();
  const mark = (await t.read(id)).steps.first?.state;
  reply.resolve("reply");
  await jobRunner(t.two).idle();
  assert.equal(mark, "sent");
});

Deno.test("a lock and a limit hold across processes, and are freed when the job ends", async () => {
  const reply = Promise.withResolvers<string>();
  await using t = await setUp(() => reply.promise);
  const limit = { group: "all", max: 3, refusal: new Failure("too_many_jobs", "Wait.") };
  const burst = (options: object) =>
    Promise.allSettled(
      Array.from({ length: 10 }, (_, n) => t.start(n % 2 ? t.one : t.two, { repeat: true, ...options })),
    );
  const admitted = async (options: object) =>
    (await burst(options)).filter(({ status }) => status === "fulfilled").length;
  assert.deepEqual([await admitted({ lock: "draft" }), await admitted({ limit })], [1, 3]);
  reply.resolve("done");
  await Promise.all([jobRunner(t.one).idle(), jobRunner(t.two).idle()]);
  assert.ok(await t.start(t.two, { repeat: true, lock: "draft", limit }));
});

Deno.test("whenever the hand-over comes and whatever the upstream does, no request is sent twice", async () => {
  const steps = ["a", "b", "c"];
  const outcomes = fc.array(fc.constantFrom("ok", "ok", "ok", "refused", "lost"), {
    minLength: 3,
    maxLength: 3,
  });
  const property = fc.asyncProperty(
    outcomes,
    fc.nat(2),
    fc.boolean(),
    async (outcomes, handOverAt, takenOverFirst) => {
      const billed: string[] = [];
      let handedOver = false;
      await using t = await setUp(async (step) => {
        const outcome = outcomes[steps.indexOf(step)];
        if (outcome !== "refused") billed.push(step);
        if (step === steps[handOverAt] && !handedOver) {
          handedOver = true;
          await jobRunner(t.one).handOver(0);
          if (takenOverFirst) await t.sweep(t.two).then(() => jobRunner(t.two).idle());
        }
        if (outcome === "ok") return step;
        throw outcome === "lost" ? new UnknownOutcome("Lost.") : new Refusal("refused", "No.");
      }, steps);
      const { id } = await t.start(t.one);
      await jobRunner(t.one).idle();
      await t.sweep(t.two);
      await jobRunner(t.two).idle();
      const job = await t.read(id);
      assert.deepEqual(billed, [...new Set(billed)]);
      assert.ok(!isOpen(job));
      if (job.state === "done") assert.deepEqual(job.data, { replies: steps });
      if (billed.some((step) => outcomes[steps.indexOf(step)] === "lost")) assert.equal(job.state, "unknown");
    },
  );
  await fc.assert(property, { seed: 7, numRuns: 60 });
});
