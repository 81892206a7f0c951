/** What Studio's jobs have in common: they run on their caller's token, which is never stored. */
import { z } from "zod";
import type { StudioAccount } from "../../../clients/studio/client.ts";
import { getDraft } from "../../../clients/studio/drafts.ts";
import { verifyToken } from "../../../clients/studio/figures.ts";
import { isAhead, sleep } from "../../../common/clock.ts";
import { AuthFailure, Failure } from "../../../common/errors.ts";
import { isOpen } from "../../jobs/record.ts";
import { earlierJob, jobOutput, type JobStart, type Started, startJob, viewJob } from "../../jobs/calls.ts";
import { defineJob, type Job, type JobAccess, type JobKind } from "../../jobs/kind.ts";
import { type JobRun, Suspended } from "../../jobs/run.ts";
import type { App } from "../../app.ts";
import type { ToolContext } from "../../context.ts";
import { lastChange, recordChange } from "../changes.ts";
import { studioClient } from "../client.ts";
import { withDraft } from "../drafts.ts";
import { accountFor, desktopAccount, ownerOf, requireSession, type StudioSession } from "../session.ts";

const MAX_RUNNING = 3;

export const jobData = z.object({
  draftId: z.string().optional(),
  /** The frame thread that it continues. */
  threadId: z.string().optional(),
  /** The last change to its draft or thread when it started. */
  basedOn: z.string().optional(),
  /** Why the job waits for a poll that brings another token. */
  blocked: z.object({ problem: z.enum(["missing", "rejected", "scope"]), message: z.string() }).optional(),
});
type JobData = z.infer<typeof jobData>;

const sharedOutput = z.object({
  kind: z.string(),
  note: z.string().optional(),
  dashboardUrl: z.string().optional(),
  waitingForSignIn: z.boolean().optional(),
});

const Credential = z.object({ token: z.string(), grantId: z.string().optional() });

function credentialOf({ token, grantId }: StudioSession): string {
  return JSON.stringify({ token, grantId });
}

function accountOf({ app, credential = "" }: JobRun<unknown>): StudioAccount {
  const { token, grantId } = Credential.parse(JSON.parse(credential));
  return grantId ? desktopAccount(app, token, grantId) : accountFor(app, token);
}

/**
 * Studio never says whose a token is. So another token shows that it is the same account by reading the job's
 * draft; where there is no draft, knowing the job's id lets it look but never act.
 */
async function access({ owner, data }: Job<JobData>, context: ToolContext): Promise<JobAccess | undefined> {
  const session = await requireSession(context);
  const drive = { drive: true, credential: credentialOf(session) };
  const isOwner = owner === ownerOf(session);
  if (isOwner && data.blocked?.problem !== "rejected") return drive;
  if (isOwner || !data.draftId) {
    await verifyToken(session.account);
    return isOwner ? drive : { drive: false };
  }
  try {
    await getDraft(session.account, data.draftId);
    return drive;
  } catch (error) {
    if (error instanceof Failure && error.code === "draft_not_found") return undefined;
    throw error;
  }
}

/** A result stands until something else changes its draft or thread. */
async function isCurrent(job: Job<JobData>, app: App): Promise<boolean> {
  const subject = job.data.draftId ?? job.data.threadId;
  if (!subject || isOpen(job)) return true;
  return [undefined, job.id, job.data.basedOn].includes(await lastChange(app, subject));
}

async function sharedView(
  job: Job<JobData>,
  context: ToolContext,
): Promise<Partial<z.infer<typeof sharedOutput>>> {
  const { blocked } = job.data;
  if (blocked && isOpen(job) && !job.lease) {
    if (blocked.problem === "scope") context.challenge(new AuthFailure("studio", "scope", blocked.message));
    const note = `${blocked.message} Nothing is lost: the next check_generation carries the job on.`;
    return { waitingForSignIn: true, note };
  }
  if (job.error?.code === "insufficient_scope" && job.owner === ownerOf(await requireSession(context))) {
    context.challenge(new AuthFailure("studio", "scope", job.error.message));
  }
  return job.state === "unknown" ? { dashboardUrl: studioClient(context.app).urls.dashboard() } : {};
}

interface StudioJob<Data, Shape extends z.ZodRawShape>
  extends Pick<JobKind<Data>, "name" | "data" | "deadlineMs" | "recheckUnknown"> {
  /** The `kind` that callers and cards see. */
  shownAs: string;
  output: z.ZodObject<Shape>;
  run(job: JobRun<Data>, account: StudioAccount): Promise<void>;
  view(job: Job<Data>): z.input<z.ZodObject<Shape>> & { note?: string };
}

export function defineStudioJob<Data extends JobData, Shape extends z.ZodRawShape>(
  { shownAs, output, run, view, ...kind }: StudioJob<Data, Shape>,
): JobKind<Data> {
  return defineJob<Data, z.ZodObject>({
    ...kind,
    output: z.object({ ...sharedOutput.shape, ...output.shape }),
    needsCredential: () => true,
    isCurrent,
    access,
    view: async (job, context) => ({ kind: shownAs, ...await sharedView(job, context), ...view(job) }),
    async run(job) {
      if (job.data.blocked) await job.update((data) => delete data.blocked);
      try {
        await run(job, accountOf(job));
      } catch (error) {
        // With no draft, no other token could ever take the job over.
        if (!(error instanceof AuthFailure) || !job.data.draftId) throw error;
        await job.update((data) => data.blocked = { problem: error.problem, message: error.message });
        throw new Suspended({ reason: "sign-in", progress: "Waiting for a new sign-in" });
      }
    },
  });
}

/** What a tool that starts a job returns: a handle, or for a repeated call the first job as it now stands. */
export function handleOutput({ output }: Pick<JobKind, "output">): z.ZodObject {
  return z.object({ ...output.shape, ...jobOutput.shape });
}

/**
 * `prepare` asks Studio what the job needs to know, and so shows that it accepts the token. It runs under the
 * draft's lock, so that it sees an edit which was sent just before.
 */
export async function startStudioJob<Data extends JobData>(
  context: ToolContext,
  session: StudioSession,
  kind: JobKind<Data>,
  { repeat, ...identity }: { repeat?: boolean; draftId?: string; threadId?: string },
  prepare: () => Promise<Pick<JobStart<Data>, "data" | "what">>,
): Promise<Record<string, unknown>> {
  const call = { owner: ownerOf(session), identity };
  const refusal = new Failure(
    "too_many_jobs",
    `${MAX_RUNNING} Studio jobs are running already. Wait for one with check_generation, then ask again.`,
  );
  const { app } = context;
  const subject = identity.draftId ?? identity.threadId;
  async function begin(lock?: string): Promise<Started<Data>> {
    const { data, what } = await prepare();
    const job = await startJob(context, kind, {
      ...call,
      what,
      data: { ...data, basedOn: subject && await lastChange(app, subject) },
      credential: credentialOf(session),
      repeat,
      lock,
      limit: { group: "studio", max: MAX_RUNNING, refusal },
    });
    if (subject && !job.repeated) await recordChange(app, subject, job.id);
    return job;
  }
  const started = identity.draftId ? withDraft(app, identity.draftId, begin) : begin();
  const job = await started.catch(async (error: unknown) => {
    // A refused resend would come back under a new token, as a new call, and be paid for again.
    const earlier = error instanceof Failure && !repeat && await earlierJob(context, kind, call);
    if (!earlier) throw error;
    return earlier;
  });
  return await viewJob(context, kind, job);
}

/** Waits, and hands the job to the next poll if this process is stopping. */
export async function pause({ app, signal }: JobRun<unknown>, ms: number): Promise<void> {
  await sleep(app.clock, ms, signal);
  if (signal.aborted) throw new Suspended();
}

/** The failure that `work` ends in, as a value. One about the sign-in is still thrown, so that the job waits. */
export async function orFailure<T>(work: Promise<T>): Promise<T | Failure> {
  try {
    return await work;
  } catch (error) {
    if (error instanceof Failure && !(error instanceof AuthFailure)) return error;
    throw error;
  }
}

/** Studio works on after a reply is lost, so this looks for the result until it appears or `forMs` have passed. */
export async function lookUntil<T>(
  job: JobRun<unknown>,
  { since, forMs, everyMs }: { since: number; forMs: number; everyMs: number },
  look: () => Promise<T | undefined>,
): Promise<T | undefined> {
  while (true) {
    const found = await orFailure(look());
    if (found !== undefined && !(found instanceof Failure)) return found;
    if (!isAhead(since + forMs, job.app.clock.now(), forMs)) return undefined;
    await job.progress("Studio's reply was lost: looking for the result");
    await pause(job, everyMs);
  }
}
