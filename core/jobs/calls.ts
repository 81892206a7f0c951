/** What tools do with jobs: start one, wait for it, show it. */
import { z } from "zod";
import { SECOND } from "../../common/clock.ts";
import { Failure } from "../../common/errors.ts";
import { isRecord } from "../../common/json.ts";
import { digest } from "../../common/secrets.ts";
import {
  type Admission,
  admitJob,
  isOpen,
  JOB_STATES,
  type JobRecord,
  repeatedJob,
  watchJob,
} from "./records.ts";
import type { ProviderName } from "../keys/providers.ts";
import type { App } from "../app.ts";
import type { ToolContext } from "../context.ts";
import { type Job, type JobAccess, type JobKind, parseJob } from "./kind.ts";
import { jobRunner } from "./runner.ts";

export const MAX_WAIT_SECONDS = 45;
const WHAT_CHARACTERS = 60;
/** How often a job that another process runs is read. One that runs here announces its changes. */
const POLL_MS = 250;
const HEARTBEAT_MS = 4 * SECOND;

export const repeatArgument = z.boolean().optional().describe(
  "Make another even if identical to a recent call.",
);

export function waitArgument(seconds: number): z.ZodDefault<z.ZodNumber> {
  return z.number().min(0).max(MAX_WAIT_SECONDS).default(seconds).describe(
    "Longest wait for the work to end.",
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

export interface JobStart<Data> extends Pick<Admission, "repeat" | "limit"> {
  /** The workspace, or the hash of the Studio token. */
  owner: string;
  data: Data;
  /** A label, such as the prompt. */
  what: string;
  /** What makes two calls identical: the arguments, less any that only change how long to wait. */
  identity: unknown;
  /** Only one open job at a time may hold this name, whoever owns it. */
  lock?: string;
  /** The most it may cost, to set aside from the access key's daily limit. */
  spending?: { provider: ProviderName; amount: number };
  credential?: string;
  state?: "queued" | "running";
  /** For a caller that must know the id before the job runs. */
  id?: string;
}

export type Started<Data> = Job<Data> & { repeated?: boolean };

function canonical(value: unknown): string {
  return JSON.stringify(
    value,
    (_key, item: unknown) =>
      isRecord(item) ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => a < b ? -1 : 1)) : item,
  );
}

type Call = Pick<JobStart<unknown>, "owner" | "identity">;

function fingerprintOf({ caller: { accessKey }, tool }: ToolContext, { owner, identity }: Call): string {
  const keyId = accessKey?.workspace === owner ? accessKey.id : undefined;
  return digest(canonical([owner, keyId, tool.name, identity]));
}

function currency<Data>(app: App, kind: JobKind<Data>): Admission["isCurrent"] {
  return async (job) => await kind.isCurrent?.(parseJob(kind, job), app) ?? true;
}

/** The job that `startJob` would return for this call instead of making one. */
export async function earlierJob<Data>(
  context: ToolContext,
  kind: JobKind<Data>,
  call: Call,
): Promise<Started<Data> | undefined> {
  const { app } = context;
  const job = await repeatedJob(app.db, fingerprintOf(context, call), app.clock.now(), currency(app, kind));
  return job && { ...parseJob(kind, job), repeated: true };
}

/** Stores the job, then runs it in the background. An identical recent call's job is returned instead. */
export function startJob<Data>(
  context: ToolContext,
  kind: JobKind<Data>,
  start: JobStart<Data>,
): Promise<Started<Data>> {
  const { app, caller, tool, note } = context;
  if (app.notReady) throw new Failure("not_configured", app.notReady);
  const { owner, data, lock, limit, repeat, spending, credential } = start;
  const runner = jobRunner(app);
  const createdAt = app.clock.now();
  const key = caller.accessKey?.workspace === owner ? caller.accessKey : undefined;
  const draft: JobRecord = {
    id: start.id ?? crypto.randomUUID(),
    kind: kind.name,
    tool: tool.name,
    owner,
    accessKeyId: key?.id,
    local: caller.local,
    state: start.state ?? "running",
    what: [...start.what.replace(/\s+/g, " ").trim().slice(0, 2 * WHAT_CHARACTERS)].slice(0, WHAT_CHARACTERS)
      .join(""),
    data,
    steps: {},
    lateReplies: 0,
    lease: runner.newLease(),
    lock,
    spent: 0,
    createdAt,
    deadline: createdAt + kind.deadlineMs,
  };
  const fingerprint = fingerprintOf(context, start);
  const admission = {
    fingerprint,
    isCurrent: currency(app, kind),
    repeat,
    limit,
    spending: key && spending && { key, ...spending },
  };
  return runner.track(
    admitJob(app.db, draft, admission).then(async ({ job, repeated }) => {
      note({ job: job.id, repeated: repeated || undefined });
      if (repeated) await runner.resume(kind, job, { credential });
      else runner.begin(kind, job, credential);
      return { ...parseJob(kind, job), repeated: repeated || undefined };
    }),
  );
}

export interface WaitOptions<Data> {
  seconds: number;
  access?: JobAccess;
  /** Ends the wait before the job does. */
  until?(job: Job<Data>): boolean;
}

/** Returns the moment the job ends, or as it stands after `seconds`. Carries it on if nobody else does. */
export async function waitForJob<Data>(
  context: ToolContext,
  kind: JobKind<Data>,
  seen: Started<Data>,
  { seconds, access = { drive: true }, until }: WaitOptions<Data>,
): Promise<Started<Data>> {
  const { app } = context;
  const runner = jobRunner(app);
  const timeUp = new AbortController();
  if (seconds === 0) timeUp.abort();
  const cancel = app.clock.after(seconds * SECOND, () => timeUp.abort());
  const signal = AbortSignal.any([timeUp.signal, context.signal, app.closing]);
  const pollMs = (): number => runner.isRunning(seen.id) ? HEARTBEAT_MS : POLL_MS;
  let job: Job<Data> = seen;
  let told = { line: "", at: 0 };
  let hasRun = false;
  try {
    if (access.drive) await runner.resume(kind, seen, access);
    for await (const record of watchJob(app.db, seen.id, { pollMs, signal })) {
      if (!record) break;
      job = parseJob(kind, record);
      const isRechecking = job.state === "unknown" && job.lease && runner.isRunning(job.id);
      if (!isOpen(job) && !isRechecking || until?.(job)) break;
      // A job that waits for a poll has had this one, and would only stop at the same place again.
      hasRun ||= runner.isRunning(job.id);
      const waitsForPoll = !job.lease && job.wakeAt === undefined && hasRun;
      if (waitsForPoll && kind.needsCredential?.(job)) break;
      if (access.drive && !waitsForPoll) await runner.resume(kind, job, access);
      else if (kind.needsCredential?.(job)) await runner.expire(job);
      const [line, at] = [job.progress ?? job.state, app.clock.now()];
      if (signal.aborted || line === told.line && at - told.at < HEARTBEAT_MS) continue;
      told = { line, at };
      context.progress(line);
    }
  } finally {
    cancel();
  }
  return { ...job, repeated: seen.repeated };
}

/** The job as a tool result: the common fields, then its kind's own. */
export async function viewJob<Data, Output extends z.ZodObject>(
  context: ToolContext,
  kind: JobKind<Data, Output>,
  job: Started<Data>,
): Promise<z.input<typeof jobOutput> & z.input<Output>> {
  const { id: jobId, state, what, progress, error, repeated } = job;
  const elapsed = Math.round((context.app.clock.now() - job.createdAt) / SECOND);
  const note = isOpen(job)
    ? `Started ${elapsed} s ago. Call check_generation with this jobId for the result.`
    : undefined;
  const common = { kind: kind.name, jobId, state, what, progress, note, repeated };
  return Object.assign(
    { ...common, error: error?.message, errorCode: error?.code },
    await kind.view(job, context),
  );
}

/** For a tool that waited: a job that made nothing is the call's own failure. */
export function throwIfFailed({ state, error }: Job<unknown>): void {
  if (state === "failed" && error) throw new Failure(error.code, error.message);
}
