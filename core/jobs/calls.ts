/** What callers do with jobs: start one, wait for it, cancel it, show it. */
import { z } from "zod";
import { briefly } from "../../common/listing.ts";
import { SECOND } from "../../common/clock.ts";
import { storedErrorCode } from "../../common/error_codes.ts";
import { Failure } from "../../common/errors.ts";
import { canonicalJson } from "../../common/json.ts";
import { digest } from "../../common/secrets.ts";
import type { App } from "../app.ts";
import type { ToolContext } from "../context.ts";
import { HEARTBEAT_MS, MAX_WAIT_SECONDS, waitUpTo } from "../waiting.ts";
import { type Admission, admit, type Admitted, repeatedJob } from "./admission.ts";
import { abandon } from "./ending.ts";
import { isMade } from "./item.ts";
import { type Job, type JobAccess, type JobKind, needsCredential, parseJob } from "./kind.ts";
import { persist } from "./persist.ts";
import { isActive, isOpen, JOB_STATES, type JobRecord, jobRecord } from "./record.ts";
import { changeJob, readJob, watchJob } from "./records.ts";
import { jobCancelled } from "./run.ts";
import { jobRunner } from "./runner.ts";

const WHAT_CHARACTERS = 60;
/** How often a job that another process runs is read. One that runs here announces its changes. */
export const POLL_MS = 100;
/** For a write that a caller waits for. */
const WRITE_ATTEMPTS = 4;

export const repeatArgument = briefly(
  z.boolean().optional().describe(
    "Make another even if identical to a recent call.",
  ),
);

export function waitArgument(seconds: number): z.ZodDefault<z.ZodNumber> {
  return briefly(
    z.number().min(0).max(MAX_WAIT_SECONDS).default(seconds).describe(
      "Longest wait for the work to end.",
    ),
  );
}

/** The fields that every job has. */
export const jobOutput = z.object({
  kind: z.string(),
  jobId: z.string().optional(),
  state: z.enum(JOB_STATES),
  what: z.string().optional(),
  progress: z.string().optional(),
  note: z.string().optional(),
  error: z.string().optional(),
  errorCode: z.string().optional(),
  repeated: z.boolean().optional().describe(
    "An identical recent call made this job, so nothing new was started.",
  ),
});

interface Call {
  /** The workspace, or a name for the Studio account. */
  owner: string;
  /** What makes two calls identical: the arguments, less any that only change how long to wait. */
  identity: unknown;
  /** Make another even so, unless this very request is being sent again. */
  repeat?: boolean;
}

export interface JobStart<Data>
  extends
    Call,
    Pick<Admission, "limit" | "along">,
    Partial<Pick<JobRecord, "id" | "createdAt" | "plan" | "items">> {
  data: Data;
  /** A label, such as the prompt. */
  what: string;
  /** Only one open job at a time may hold this name, whoever owns it. */
  lock?: string;
  credential?: string;
  /** Stores what the job will need. It runs only for a call that would be admitted as a new job. */
  store?(): Promise<void>;
}

export type Started<Data> = Job<Data> & { repeated?: boolean };

function accessKeyIdOf({ caller: { accessKey } }: ToolContext, owner: string): string | undefined {
  return accessKey?.workspace === owner ? accessKey.id : undefined;
}

function fingerprintsOf(context: ToolContext, { owner, identity, repeat }: Call): Admission["fingerprints"] {
  const call = digest(canonicalJson([owner, accessKeyIdOf(context, owner), context.tool.name, identity]));
  return repeat ? [digest(`${call}\n${context.requestId}`), call] : [call];
}

/** The job that `startJob` would return for this call instead of making one. */
export async function earlierJob<Data>(
  context: ToolContext,
  kind: JobKind<Data>,
  call: Call,
): Promise<Started<Data> | undefined> {
  const job = await repeatedJob(context.app, context.app.db, kind, fingerprintsOf(context, call)[0]);
  return job && { ...parseJob(kind, job), repeated: true };
}

async function admitCall<Data>(
  context: ToolContext,
  kind: JobKind<Data>,
  start: JobStart<Data>,
): Promise<Admitted> {
  const { app, caller, tool } = context;
  const { id = crypto.randomUUID(), createdAt = app.clock.now(), owner, data, lock, plan, items } = start;
  const words = start.what.replace(/\s+/g, " ").trim().slice(0, 2 * WHAT_CHARACTERS);
  const draft = jobRecord.parse({
    ...{ id, createdAt, owner, data, lock, plan, items },
    kind: kind.name,
    tool: tool.name,
    accessKeyId: accessKeyIdOf(context, owner),
    local: caller.local,
    state: "running",
    what: [...words].slice(0, WHAT_CHARACTERS).join(""),
    deadline: kind.deadlineMs && createdAt + kind.deadlineMs,
  });
  const admission = { ...start, fingerprints: fingerprintsOf(context, start) };
  if (start.store) {
    const rehearsed = await app.db.transact((tx) =>
      admit(app, { get: (key, schema) => tx.get(key, schema), set() {}, delete() {} }, kind, draft, admission)
    );
    if (rehearsed.repeated) return rehearsed;
    await persist(app.clock, start.store, WRITE_ATTEMPTS);
  }
  draft.lease = jobRunner(app).leases.take();
  let attempts = 0;
  return await persist(app.clock, async () => {
    // An attempt that seemed to fail may have landed, and a sweep may even have run the job since.
    const landed = attempts++ > 0 && await readJob(app.db, id);
    if (landed) return { job: landed, repeated: false };
    return await app.db.transact((tx) => admit(app, tx, kind, draft, admission));
  }, WRITE_ATTEMPTS);
}

/** Stores the job, then runs it in the background. An identical recent call's job is returned instead. */
export function startJob<Data>(
  context: ToolContext,
  kind: JobKind<Data>,
  start: JobStart<Data>,
): Promise<Started<Data>> {
  const { app } = context;
  if (app.notReady) throw new Failure("not_configured", app.notReady);
  const { credential } = start;
  const runner = jobRunner(app);
  const begin = async (): Promise<Started<Data>> => {
    await runner.ready();
    const { job, repeated } = await admitCall(context, kind, start);
    context.note({ job: job.id, repeated: repeated || undefined });
    if (repeated) await runner.resume(kind, job, { credential });
    else {
      runner.begin(kind, job, credential);
      context.onCancelled(() =>
        app.background("job_cancel", () => cancelJob(app, kind, job.id, { unlessShared: true }))
      );
    }
    return { ...parseJob(kind, job), repeated: repeated || undefined };
  };
  return runner.track(begin());
}

/** Drops what is unsent or still waiting upstream. What is being drawn finishes. */
export async function cancelJob<Data>(
  app: App,
  kind: JobKind<Data>,
  id: string,
  { unlessShared = false } = {},
): Promise<Job<Data>> {
  const runner = jobRunner(app);
  const cancel = (job: JobRecord): false | void => {
    if (!isOpen(job) || job.cancelled || (unlessShared && job.shared)) return false;
    job.cancelled = true;
    if (!job.lease && needsCredential(kind, job)) abandon(job, jobCancelled());
    // Another process would hear of it only when the job's turn came, so this one takes the job over.
    else if (job.plan && !runner.isRunning(id) && !job.items.some(({ state }) => state === "sent")) {
      job.lease = undefined;
    }
  };
  const job = await persist(app.clock, () => changeJob(app.db, id, cancel), WRITE_ATTEMPTS);
  if (job.cancelled && isOpen(job)) await runner.resume(kind, job, { changed: true });
  return parseJob(kind, job);
}

/** Why the job waits, or else how much of it has come. */
function progressOf(job: JobRecord): string | undefined {
  const made = job.items.filter(isMade).length;
  return job.progress ?? (isOpen(job) && made > 0 ? `${made} of ${job.items.length} made` : undefined);
}

export interface WaitOptions<Data> {
  seconds: number;
  access?: JobAccess;
  /** Ends the wait before the job does. */
  until?(job: Job<Data>): boolean;
}

/** Returns the moment the job ends, or as it stands after `seconds`. Carries it on if nobody else does. */
export function waitForJob<Data>(
  context: ToolContext,
  kind: JobKind<Data>,
  seen: Started<Data>,
  { seconds, access = { drive: true }, until }: WaitOptions<Data>,
): Promise<Started<Data>> {
  const { app } = context;
  const runner = jobRunner(app);
  const pollMs = (): number => runner.isRunning(seen.id) ? HEARTBEAT_MS : POLL_MS;
  return waitUpTo(context, seconds, async ({ signal, report }) => {
    let job: Job<Data> = seen;
    if (access.drive) await runner.resume(kind, seen, access);
    for await (
      const record of watchJob(app.db, seen.id, { pollMs, signal, cached: runner.isRunning(seen.id) })
    ) {
      if (!record) break;
      job = parseJob(kind, record);
      const isRechecking = job.lease !== undefined && access.drive;
      if ((!isActive(job) && !isRechecking) || job.suspendedFor || until?.(job)) break;
      if (access.drive) await runner.resume(kind, job, access);
      else await runner.expire(job);
      report(progressOf(job) ?? job.state);
    }
    return { ...job, repeated: seen.repeated };
  });
}

function openNote({ createdAt, cancelled }: JobRecord, now: number): string {
  const start = cancelled
    ? "Cancelled, but what is being drawn will finish."
    : `Started ${Math.max(0, Math.round((now - createdAt) / SECOND))} s ago.`;
  return `${start} Call check_generation with this jobId for the result.`;
}

/** The job as a tool result: the common fields, then its kind's own. */
export async function viewJob<Data, Output extends z.ZodObject>(
  context: ToolContext,
  kind: JobKind<Data, Output>,
  job: Started<Data>,
): Promise<z.input<typeof jobOutput> & z.input<Output>> {
  const { id: jobId, state, what, error, repeated } = job;
  const note = isOpen(job) ? openNote(job, context.app.clock.now()) : undefined;
  const common = { kind: kind.name, jobId, state, what, progress: progressOf(job), note, repeated };
  return Object.assign(
    { ...common, error: error?.message, errorCode: error?.code },
    await kind.view(job, context),
  );
}

/** For a tool that waited: a job that made nothing is the call's own failure. */
export function throwIfFailed({ state, error }: Job<unknown>): void {
  if (state === "failed" && error) throw new Failure(storedErrorCode(error.code), error.message);
}

/** Like `throwIfFailed`, and for a job that may have made something too. `advice` says what to do about that. */
export function throwUnlessMade(job: Job<unknown>, advice: string): void {
  throwIfFailed(job);
  if (job.state === "unknown" && job.error) {
    throw new Failure(storedErrorCode(job.error.code), `${job.error.message} ${advice}`);
  }
}
