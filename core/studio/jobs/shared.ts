/** What Studio's jobs have in common: they run on a connection of ours, or on a bearer that is never stored. */
import { z } from "zod";
import type { StudioAccount } from "../../../clients/studio/client.ts";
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
import { boothHashes } from "../identity.ts";
import { attachPictures } from "../pictures.ts";
import { bearerAccount, connectedAccount, ownerOf, requireSession, type StudioSession } from "../session.ts";
import { connectionOf } from "../sign_in/connection.ts";
import { withSignInLink } from "../sign_in/links.ts";
import { ConnectionRef, type JobData } from "./data.ts";
import { compareAccounts, startOncePerAccount } from "./ownership.ts";

const MAX_RUNNING = 3;
const MAX_BOOTH_HASHES = 20;

const sharedOutput = z.object({
  kind: z.string(),
  note: z.string().optional(),
  dashboardUrl: z.string().optional(),
  waitingForSignIn: z.boolean().optional(),
});

const Credential = z.object({ bearer: z.string().optional(), connection: ConnectionRef.optional() });

function credentialOf({ token, connection }: StudioSession): string {
  return JSON.stringify(Credential.parse(connection ? { connection } : { bearer: token }));
}

/** Moves the job to the sign-in that a poll has brought, if one has, and gives the account that it runs on. */
async function accountOf(job: JobRun<JobData>): Promise<StudioAccount> {
  const { app, credential } = job;
  const { bearer, connection } = Credential.parse(credential ? JSON.parse(credential) : job.data);
  if (job.data.blocked || job.data.connection?.id !== connection?.id) {
    await job.report({ blocked: undefined, connection });
  }
  if (bearer) return bearerAccount(app, bearer);
  const { holder, id } = ConnectionRef.parse(connection);
  return connectedAccount(app, holder, await connectionOf(app, holder).require(id));
}

function needsCredential({ data }: Job<JobData>): boolean {
  return !data.connection || data.blocked !== undefined;
}

/** One call may ask about a hundred jobs, and Studio's list of booths is large. */
const boothsOfCall = new WeakMap<ToolContext, Promise<string[] | undefined>>();

function ownBooths(context: ToolContext, account: StudioAccount): Promise<string[] | undefined> {
  const booths = boothsOfCall.get(context) ?? boothHashes(account);
  boothsOfCall.set(context, booths);
  return booths;
}

/** A sign-in other than the one that started the job must prove that it is the same account. */
async function access(job: Job<JobData>, context: ToolContext): Promise<JobAccess | undefined> {
  const session = await requireSession(context);
  const { account } = session;
  if (job.owner !== ownerOf(session)) {
    if (await compareAccounts(job.data, account, () => ownBooths(context, account)) !== "same") {
      return undefined;
    }
  } else if (job.data.blocked?.problem === "rejected") await verifyToken(account);
  // A job under way stays on its own connection, so that disconnecting that one stops it.
  return {
    drive: true,
    credential: needsCredential(job) || !isOpen(job) ? credentialOf(session) : undefined,
  };
}

/** Asks for a sign-in that may write: with a link if the caller can be given one, and else through its client. */
async function askToWrite(context: ToolContext, message: string): Promise<string> {
  const failure = await withSignInLink(context, new AuthFailure("studio", "scope", message), "write");
  if (failure instanceof AuthFailure) context.challenge(failure);
  return failure.message;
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
    const reason = blocked.problem === "scope" ? await askToWrite(context, blocked.message) : blocked.message;
    const note = `${reason} Nothing is lost: the next check_generation carries the job on.`;
    return { waitingForSignIn: true, note };
  }
  if (job.error?.code === "insufficient_scope" && job.owner === ownerOf(await requireSession(context))) {
    const note = await askToWrite(context, job.error.message);
    if (note !== job.error.message) return { note };
  }
  return job.state === "unknown" ? { dashboardUrl: studioClient(context.app).urls.dashboard() } : {};
}

interface StudioJob<Data, Shape extends z.ZodRawShape>
  extends Pick<JobKind<Data>, "name" | "data" | "deadlineMs" | "recheckUnknown"> {
  /** The `kind` that callers and cards see. */
  shownAs: string;
  /** The images to attach to its result, by label. */
  pictures?(data: Data): Record<string, string | undefined>;
  /** What its card needs, and the model does not. */
  card?(data: Data): Record<string, unknown>;
  output: z.ZodObject<Shape>;
  run(job: JobRun<Data>, account: StudioAccount): Promise<void>;
  view(job: Job<Data>): z.input<z.ZodObject<Shape>> & { note?: string };
}

export function defineStudioJob<Data extends JobData, Shape extends z.ZodRawShape>(
  { shownAs, output, run, view, pictures, card, ...kind }: StudioJob<Data, Shape>,
): JobKind<Data> {
  return defineJob<Data, z.ZodObject>({
    ...kind,
    output: z.object({ ...sharedOutput.shape, ...output.shape }),
    needsCredential,
    isCurrent,
    access,
    async view(job, context) {
      if (job.state === "done" && pictures) await attachPictures(context, pictures(job.data));
      if (card) context.meta({ card: card(job.data) });
      return { kind: shownAs, ...await sharedView(job, context), ...view(job) };
    },
    async run(job) {
      try {
        await run(job, await accountOf(job));
      } catch (error) {
        // A job with no draft has spent nothing by now, and is as well asked for again.
        if (!(error instanceof AuthFailure) || !job.data.draftId) throw error;
        const shared: JobRun<JobData> = job;
        await shared.report({ blocked: { problem: error.problem, message: error.message } });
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
    const { account, connection } = session;
    // Without its booths, a job with no draft would be out of its owner's reach once the bearer is renewed.
    const isNeeded = !connection && !identity.draftId;
    const [{ data, what }, booths] = await Promise.all([prepare(), boothHashes(account, { isNeeded })]);
    const basedOn = subject && await lastChange(app, subject);
    const start = (owner: string): Promise<Started<Data>> =>
      startJob(context, kind, {
        owner,
        identity,
        what,
        data: {
          ...data,
          basedOn,
          booths: booths?.slice(0, MAX_BOOTH_HASHES),
          connection: ConnectionRef.optional().parse(connection),
        },
        credential: credentialOf(session),
        repeat,
        lock,
        limit: { group: "studio", max: MAX_RUNNING, refusal },
      });
    const job = connection ? await start(call.owner) : await startOncePerAccount(context, {
      ...call,
      earlier: (owner) => earlierJob(context, kind, { owner, identity }),
      compare: (earlier) => compareAccounts(earlier, account, () => Promise.resolve(booths)),
      start,
    }, repeat);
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
