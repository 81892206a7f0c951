/** A made-up operation whose upstream the test scripts, on two processes that share a database. */
import assert from "node:assert/strict";
import { z } from "zod";
import { Refusal, UnknownOutcome } from "../../common/errors.ts";
import { readSettings } from "../../common/settings.ts";
import { createAccessKey } from "../../core/accounts/access_keys.ts";
import { service } from "../../core/app.ts";
import { defineOperation, planOperation, startOperation } from "../../core/jobs/engine.ts";
import type { Outcome } from "../../core/jobs/operation.ts";
import { isActive } from "../../core/jobs/record.ts";
import { getJob } from "../../core/jobs/records.ts";
import { jobRunner } from "../../core/jobs/runner.ts";
import { KeyPool } from "../../core/keys/pool.ts";
import type { Loose } from "../../dev/harness/client.ts";
import { TestClock } from "../../dev/harness/clock.ts";
import { EngineProbe } from "../../dev/harness/engine_probe.ts";
import { eventually } from "../../dev/harness/world.ts";
import { type Host, openApp } from "../../server/app.ts";

/** What the upstream does with a request, or with the work that it accepts. */
export const FATES = [
  "made",
  "no bill",
  "heavy load",
  "failed billed",
  "refused",
  "throttled",
  "lost",
] as const;
export type Fate = typeof FATES[number];

export const [PRICE, BILL] = [3, 2];

export async function startMadeUp(
  { slots = 2, fate = (_label: string): Fate => "made", mayEnd = () => true } = {},
) {
  const folder = Deno.makeTempDirSync();
  const clock = new TestClock();
  const settings = readSettings({ ATELIER_DATA_DIR: folder, ATELIER_POLL_SECONDS: "0.01" });
  const probe = new EngineProbe();
  const errors: unknown[] = [];
  const log = (event: string, fields?: unknown) => event === "internal_error" && errors.push(fields);
  const open = () => openApp(settings, "http", { clock, log, wrapEngine: probe.wrap });
  const [one, two] = [await open(), await open()];
  /** Each item that the upstream took on, in order, with what came of it. */
  const taken: { label: string; fate: Fate }[] = [];
  const pool = service((app) =>
    new KeyPool(app.db, app.secrets, {
      name: "pixellab",
      label: "Made-up",
      setting: { name: "KEYS", keys: ["a-made-up-key-0001"] },
      defaultSlots: slots,
      metered: false,
      paceMs: 2000,
      probe: () => Promise.resolve(undefined),
      classify: ({ code }) => code === "rate_limited" ? { kind: "throttled" } : undefined,
    })
  );
  const ENDS: Partial<Record<Fate, Outcome>> = {
    "made": { state: "made", bill: { count: BILL } },
    "no bill": { state: "made" },
    "heavy load": {
      state: "failed",
      failure: new Refusal("upstream_error", "Heavy load.", { retryable: true }),
    },
    "failed billed": { state: "failed", failure: new UnknownOutcome("Broke."), bill: { count: BILL } },
  };
  const operation = defineOperation({
    name: "made_up",
    pool,
    args: z.any(),
    input: z.object({ label: z.string() }),
    plan: ({ label, count = 1, batching }: Loose) =>
      Promise.resolve({
        input: { label },
        what: label,
        identity: label,
        batching,
        items: Array.from({ length: count }, (_, at) => ({ name: `${at}`, price: { min: 1, max: PRICE } })),
      }),
    request: ({ job, items }) => ({
      send(report) {
        const drawn = items.map(({ name }) => ({ name, label: `${job.data.label}/${name}` }))
          .map((item) => ({ ...item, fate: fate(item.label) }));
        if (drawn[0].fate === "refused") throw new Refusal("invalid_arguments", "No.");
        if (drawn[0].fate === "throttled") throw new Refusal("rate_limited", "Later.", { retryAfterMs: 5 });
        for (const { name, label, fate } of drawn) {
          const own = fate === "refused" || fate === "throttled" ? "heavy load" : fate;
          taken.push({ label, fate: own });
          if (own !== "lost") report(name, { state: "accepted", receipt: own });
        }
        return drawn[0].fate === "lost" ? Promise.reject(new UnknownOutcome("Lost.")) : Promise.resolve();
      },
    }),
    follow: (_batch, { receipt }) =>
      Promise.resolve(mayEnd() ? ENDS[receipt as Fate] as Outcome : { state: "accepted", receipt }),
    output: z.object({}),
    view: () => ({}),
  });
  const read = async (id: string) => await getJob(one.db, id) ?? assert.fail("The job is gone");
  const sweep = (app: Host) => jobRunner(app).sweep([operation]);
  return {
    ...{ clock, one, two, probe, taken, operation, pool, read, sweep },
    accessKey: async (workspace: string, limit?: number) =>
      (await createAccessKey(one.db, { name: workspace, workspace, dailyLimits: { pixellab: limit } })).key,
    async start(app: Host, accessKey: Loose, args: object) {
      const caller = { local: false, accessKey };
      const context: Loose = {
        app,
        caller,
        tool: { name: "made_up" },
        requestId: "1",
        note() {},
        onCancelled() {},
      };
      return await startOperation(
        context,
        operation,
        await planOperation(context, accessKey.workspace, operation, args),
      );
    },
    ended: (id: string) =>
      eventually(() => read(id).then((job) => isActive(job) ? undefined : job), "the job's end"),
    async [Symbol.asyncDispose]() {
      await Promise.all([one, two].map((app) => jobRunner(app).handOver(1000).then(app.close)));
      Deno.removeSync(folder, { recursive: true });
      assert.deepEqual(errors, []);
    },
  };
}
