import { z } from "zod";
import { verifyToken } from "../../../clients/studio/figures.ts";
import { SECOND } from "../../../common/clock.ts";
import { AuthFailure } from "../../../common/errors.ts";
import { holderOf } from "../../accounts/holders.ts";
import type { ToolContext } from "../../context.ts";
import { describeAccount } from "../identity.ts";
import { findSession, REPLACED, type StudioSession, wasReplaced } from "../session.ts";
import { connectionOf, type SignInStatus } from "./connection.ts";
import { desktopSignIn } from "./desktop.ts";
import { deviceSignIn } from "./device.ts";
import { AccessLevel, explain, type Problem, Reason } from "./outcomes.ts";

export const Status = z.object({
  connected: z.boolean(),
  phase: z.enum(["connected", "waiting", "expired", "idle"]),
  reason: Reason.optional().describe("Why the last link or sign-in fell short."),
  access: AccessLevel.optional().describe("Absent for the client's own sign-in, whose scope is not visible."),
  email: z.string().optional(),
  waitingSeconds: z.number().optional(),
  message: z.string(),
});
type Status = z.infer<typeof Status>;

/** The caller's session, if Studio accepts its token. */
export async function acceptedSession(context: ToolContext): Promise<StudioSession | undefined> {
  const session = await findSession(context);
  if (!session) return undefined;
  try {
    await verifyToken(session.account);
    return session;
  } catch (error) {
    if (error instanceof AuthFailure) return undefined;
    throw error;
  }
}

/** Names the account as well as Studio allows. */
export async function connectedMessage(context: ToolContext, session: StudioSession): Promise<string> {
  const who = session.email ?? await describeAccount(session.account);
  const message = `Connected to Studio${who ? ` as ${who}` : ""}${
    session.access === "read" ? ", for reading only" : ""
  }.`;
  return wasReplaced(context, session) ? `${REPLACED} ${message}` : message;
}

async function signInStatus({ app, caller }: ToolContext): Promise<SignInStatus> {
  const holder = caller.studioBearer ? undefined : holderOf(caller);
  return holder ? await connectionOf(app, holder).status() : {};
}

export async function connectionStatus(context: ToolContext): Promise<Status> {
  const { app, caller } = context;
  if (caller.local) await desktopSignIn(app).resume();
  // Links are read before the session, so that an approval in between shows as still waiting and never as idle.
  const { link, problem: linkProblem } = await signInStatus(context);
  const device = caller.studioBearer ? undefined : await deviceSignIn(app, caller)?.current();
  const session = await acceptedSession(context);
  const who = { connected: session !== undefined, access: session?.access, email: session?.email };
  const isLinkOpen = link && !linkProblem && link.expiresAt > app.clock.now();
  const waiting = isLinkOpen ? link : !session && device?.phase === "waiting" && device;
  if (waiting) {
    const waitingSeconds = Math.round((app.clock.now() - waiting.startedAt) / SECOND);
    return { ...who, phase: "waiting", waitingSeconds, message: "Waiting for approval in the browser." };
  }
  // Checking the token may just have shown that Studio has ended the connection.
  const problem: Problem | undefined = (session ? linkProblem : (await signInStatus(context)).problem) ??
    (link && { reason: "link_expired" });
  if (session && (!problem || problem.reason === "ended")) {
    return { ...who, phase: "connected", message: await connectedMessage(context, session) };
  }
  if (session && problem) {
    const advice = 'For changes, call connect_account with access:"write".';
    const message = `${await connectedMessage(context, session)} ${explain(problem)} ${advice}`;
    return { ...who, phase: "connected", reason: problem.reason, message };
  }
  if (caller.studioBearer) {
    const message =
      "Studio does not accept this client's sign-in. Reconnect in the client's connector settings.";
    return { ...who, phase: "expired", reason: "ended", message };
  }
  const cause: Problem | undefined = problem ??
    (device && { reason: device.phase === "expired" ? device.reason ?? "link_expired" : "ended" });
  const message = `${cause ? explain(cause) : "Not connected."} Call connect_account to sign in.`;
  return { ...who, phase: cause ? "expired" : "idle", reason: cause?.reason, message };
}
