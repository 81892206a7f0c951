/** The fault run is only as good as its judge, so each rule is given a sound record with one thing wrong. */
import assert from "node:assert/strict";
import type { Loose } from "../../dev/harness/client.ts";
import { judgeBooks } from "../../dev/soak/books.ts";
import { Judge } from "../../dev/soak/judge.ts";
import { KINDS } from "../../dev/soak/kinds.ts";
import { RULES } from "../../dev/soak/rules.ts";

const LABEL = "order 1";
const COPY = new Uint8Array(3);

/** One direction of an animation, which was made, billed, stored and entered once. */
function soundRun(): Loose {
  const job = { jobId: "job", id: "knight", kind: "character", animation_group_id: "walk", state: "done" };
  const own = { accessKeyId: "key", provider: "pixellab" };
  return {
    job: { ...job, directions: ["south"] },
    toldFirst: undefined,
    cancellation: undefined,
    stranger: { result: { errorCode: "job_not_found" }, code: "resource_not_found" },
    charges: [{ description: LABEL, jobIds: ["upstream"], directions: ["south"], ids: [] }],
    polledJobs: ["upstream"],
    copy: COPY,
    log: "",
    limit: 5,
    ledger: [{ ...own, prompt: LABEL, outcome: "billed", count: 1 }],
    usage: [{ ...own, count: 1, unknownCount: 0 }],
    spending: [{ reserved: 0, days: { today: 1 } }],
    provider_key: [{ id: "ours", holds: [] }],
    asset: [{ openJobs: [], files: [{ path: "animations/walk/south", copy: { bytes: COPY.length } }] }],
  };
}

async function brokenRules(run: Loose): Promise<string[]> {
  const db: Loose = {
    scan: ({ prefix: [type] }: Loose) => run[type] ?? [],
    get: ([type, , provider]: string[]) => provider === "ark" ? undefined : run[type ?? ""][0],
  };
  const jobs = new Map([["upstream", { billed: { price: 1 } }]]);
  const evidence: Loose = {
    db,
    world: {
      pixellab: { ledger: run.charges, jobs, wrongKeyCalls: [] },
      studio: { violations: [] },
      folder: "none",
    },
    fleet: { processes: [{ stderr: () => run.log }] },
    files: { get: () => run.copy },
    polledJobs: new Set(run.polledJobs),
  };
  const access: Loose = { key: { id: "key", dailyLimits: { pixellab: run.limit } } };
  const order: Loose = {
    ...{ label: LABEL, kind: KINDS.animation, most: 1, cancellation: run.cancellation },
    user: { connection: { access, call: () => ({ result: run.job }) } },
    answer: { result: { jobId: "job" } },
    endings: [run.toldFirst ?? run.job],
  };
  const stranger: Loose = { connection: { call: () => run.stranger } };
  const judge = new Judge(evidence);
  await judge.order(order, ["job"]);
  await judge.snoop(order, stranger);
  judge.witnesses();
  const { breaches } = await judgeBooks(db, judge.costs, [access]);
  return [...judge.breaches, ...breaches].map(({ rule }) => rule);
}

const FAULTS: Record<keyof typeof RULES, (run: Loose) => unknown> = {
  once: ({ charges }) => charges.push(charges[0]),
  ends: ({ job }) => job.state = "running",
  delivered: ({ job }) => job.directions = [],
  stored: (run) => run.copy = undefined,
  failed: ({ job }) => Object.assign(job, { state: "failed", directions: [] }),
  final: (run) => run.toldFirst = { ...run.job, state: "failed" },
  cancelled: (run) => run.cancellation = { queued_directions: ["south"] },
  apart: (run) => run.stranger.result = run.job,
  ledger: ({ ledger }) => ledger[0].count = 2,
  bound: (run) => run.polledJobs = [],
  limits: (run) => run.limit = 0,
  released: ({ provider_key }) => provider_key[0].holds.push({}),
  quiet: (run) => run.log = '{"event":"internal_error"}',
};

Deno.test("the fault run's judge passes a sound run, and can fail each of its rules", async () => {
  assert.deepEqual(await brokenRules(soundRun()), []);
  assert.deepEqual(Object.keys(FAULTS), Object.keys(RULES));
  for (const [rule, spoil] of Object.entries(FAULTS)) {
    const run = soundRun();
    spoil(run);
    assert.ok((await brokenRules(run)).includes(rule), rule);
  }
});
