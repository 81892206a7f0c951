/** The balance and background jobs. */
import { refund, shownBalance, usageOf } from "../billing.ts";
import { demand } from "../faults.ts";
import type { Job } from "../model.ts";
import { USD_PER_GENERATION } from "../prices.ts";
import type { Visit, World } from "../world.ts";
import { NO_INPUT, route } from "./route.ts";

const NOT_KNOWN = { type: "usd", usd: 0 };
/** How often a job with the fault `short-images` is read before all its images are there. */
const SHORT_READS = 2;

export function ownJob({ world, account, call }: Visit, id: string): Job {
  const job = world.jobs.get(id);
  if (job && job.account !== account) world.wrongKeyCalls.push(call);
  demand(job?.account === account && !world.hasExpired(job), "Background job not found", 404);
  return job;
}

function progress(world: World, job: Job): object | null {
  if (!world.switches.reportsProgress) return null;
  const isWaiting = world.now() < job.startsAt;
  return {
    ...job.echo,
    type: "message_progress",
    status: "initializing",
    progress: world.progressOf(job).percent / 100,
    queue_position: isWaiting ? world.runningJobs(job.account).indexOf(job) + 1 : null,
    estimated_wait_seconds: isWaiting ? Math.ceil((job.startsAt - world.now()) / 1000) : null,
    generation_started_at: isWaiting ? null : world.timestamp(job.startsAt),
  };
}

function billing(world: World, { billed }: Job): object {
  if (!billed || world.switches.billIn === "nowhere") return {};
  const worth = { generations: billed.price, usd: billed.price * USD_PER_GENERATION };
  return { billing_usage: { ...usageOf(billed), ...worth }, billing_charged: true };
}

function result(job: Job): object {
  const whole = job.result();
  job.readsAfterEnd++;
  if (job.fault !== "short-images" || job.readsAfterEnd > SHORT_READS) return whole;
  const lists = ["images", "quantized_images"].flatMap((key) => {
    const images = whole[key];
    return Array.isArray(images) ? [[key, images.slice(0, -1)]] : [];
  });
  return { ...whole, ...Object.fromEntries(lists) };
}

function outcome(world: World, job: Job): object {
  // Both of these mislead: the status never changes, and the usage is GPU time.
  const common = { ...job.echo, status: "initializing", usage: { seconds: 12.5 }, ...billing(world, job) };
  if (!job.failure) {
    return { ...common, type: "message_done", generation_id: job.id, seed: 0, ...result(job) };
  }
  const code = job.fault === "high-demand" ? 3007 : 5000;
  return {
    ...common,
    type: "error",
    [world.switches.failureKey]: job.failure,
    code,
    trace: null,
    limit_type: null,
  };
}

function usage(world: World, job: Job): object {
  const isShown = world.stateOf(job) !== "processing" && world.switches.billIn === "usage";
  return isShown && job.billed ? usageOf(job.billed) : NOT_KNOWN;
}

function describeJob(world: World, job: Job): object {
  const state = world.stateOf(job);
  const isRunning = state === "processing";
  return {
    id: job.id,
    status: isRunning && job.fault === "unknown-status" ? "finalizing" : state,
    created_at: world.timestamp(job.createdAt),
    usage: usage(world, job),
    last_response: isRunning ? progress(world, job) : outcome(world, job),
  };
}

function cancel(world: World, job: Job): object {
  demand(world.stateOf(job) === "processing" && !job.isCancelled, "Job has already ended", 400);
  if (job.fault === "ends-during-cancel") world.finish(job);
  demand(world.stateOf(job) === "processing", "Job ended while it was being cancelled", 409);
  const fate = world.now() < job.startsAt ? "free" : world.switches.cancelledWhileRunning;
  job.isCancelled = true;
  if (fate === "completes") job.endsAt = Math.min(job.endsAt, world.now() + job.expectedMs);
  else {
    job.failure = "Cancelled by user";
    world.finish(job);
  }
  if (fate === "free") refund(job);
  return { id: job.id, status: "failed", message: "Job cancelled", usage: null };
}

export const accountRoutes = [
  route("GET /balance", "get_balance", NO_INPUT, ({ world, account }) => {
    const { status, plan, total } = account;
    const { generations, usd } = shownBalance(world, account);
    const subscription = { type: "generations", status, plan, generations, total };
    return { credits: { type: "usd", usd }, subscription };
  }),
  route(
    "GET /background-jobs/:id",
    "get_job",
    NO_INPUT,
    (visit, _, { id }) => describeJob(visit.world, ownJob(visit, id)),
  ),
  route(
    "DELETE /background-jobs/:id",
    "cancel_job",
    NO_INPUT,
    (visit, _, { id }) => cancel(visit.world, ownJob(visit, id)),
  ),
];
