/** Starting background jobs, each of which takes one of its account's slots. */
import { checkBalance } from "./billing.ts";
import { JOB_FAILURES, refusals } from "./faults.ts";
import type { Job } from "./model.ts";
import type { Visit } from "./world.ts";

export interface JobPlan {
  price: number;
  expectedMs: number;
  direction?: string;
  notBefore?: number;
  /** For a request that is accepted although it cannot succeed. */
  failure?: string;
}

export function freeSlots({ world, account }: Visit): number {
  return Math.max(0, account.slots - world.runningJobs(account).length);
}

/** Refuses unless the account can pay, and has a slot for each job, all at once. */
export function admit(visit: Visit, jobs: number, price: number): void {
  const { world, account, call } = visit;
  checkBalance(visit, price);
  if (jobs <= freeSlots(visit)) return;
  const used = world.runningJobs(account).length;
  throw call.tool.startsWith("animate")
    ? refusals.animationSlots(call.tool, jobs, used, account.slots)
    : refusals.createSlots(used, account.slots);
}

export function startJob({ world, account, call, injected }: Visit, plan: JobPlan): Job {
  const chosen = injected?.direction;
  const isHit = chosen === undefined || [chosen].flat().includes(plan.direction ?? "");
  const fault = isHit ? injected?.fault : undefined;
  if (fault) injected?.spend?.();
  const createdAt = world.now();
  const startsAt = Math.max(createdAt + (world.durations.queue ?? 0), plan.notBefore ?? 0);
  const expectedMs = plan.failure ? 0 : plan.expectedMs;
  const job: Job = {
    id: crypto.randomUUID(),
    account,
    tool: call.tool,
    price: plan.price,
    createdAt,
    startsAt,
    endsAt: fault === "hang" ? Infinity : startsAt + expectedMs,
    expectedMs,
    fault,
    failure: plan.failure ?? (fault && JOB_FAILURES[fault]),
    isCancelled: false,
    readsAfterEnd: 0,
    echo: {},
    result: () => ({}),
  };
  world.jobs.set(job.id, job);
  account.peakSlots = Math.max(account.peakSlots, world.runningJobs(account).push(job));
  return job;
}
