/** Whose Studio account a call acts on: the request's bearer, else the caller's connection, else its device sign-in. */
import type { Credential, StudioAccount } from "../../clients/studio/client.ts";
import { READ_SCOPE, WRITE_SCOPE } from "../../clients/studio/scopes.ts";
import { SECOND } from "../../common/clock.ts";
import { AuthFailure, Failure } from "../../common/errors.ts";
import { digest } from "../../common/secrets.ts";
import { holderOf } from "../accounts/holders.ts";
import { DESKTOP } from "../accounts/sign_ins.ts";
import type { App } from "../app.ts";
import { MAX_WAIT_SECONDS } from "../waiting.ts";
import type { Access, ToolContext } from "../context.ts";
import { studioClient } from "./client.ts";
import { describeAccount } from "./identity.ts";
import { type Connection, connectionOf } from "./sign_in/connection.ts";
import { desktopSignIn } from "./sign_in/desktop.ts";
import { deviceSignIn } from "./sign_in/device.ts";
import type { AccessLevel } from "./sign_in/outcomes.ts";

const READ_ONLY = "This sign-in is read-only.";
const CONNECT_TO_WRITE = 'To make changes from here, call connect_account with access:"write".';

/** How to sign in, by whose connection it would be. An HTTP holder is given a link when its call fails. */
function adviceFor(holder: string | undefined): Partial<Record<AccessLevel, string>> {
  if (holder === DESKTOP) return { read: "Call connect_account to sign in.", write: CONNECT_TO_WRITE };
  if (holder) return {};
  return {
    read: "Sign in from the client's connector settings, or call connect_account.",
    write: "Sign in from the client's connector settings and allow changes.",
  };
}

export interface StudioSession {
  account: StudioAccount;
  token: string;
  /** Present when we keep the sign-in and replace its token every hour. */
  connection?: Pick<Connection, "id" | "linkId"> & { holder: string };
  /** Unknown for a bearer. */
  access?: AccessLevel;
  email?: string;
}

function accountWith(app: App, holder: string | undefined, credential: Credential): StudioAccount {
  const { read, write } = adviceFor(holder);
  return studioClient(app).as({ advice: { rejected: read, scope: write }, ...credential });
}

export function bearerAccount(app: App, token: string): StudioAccount {
  return accountWith(app, undefined, { token });
}

/** It looks the connection up again before each write, so that none follows a disconnect on any process. */
export function connectedAccount(
  app: App,
  holder: string,
  { id, accessToken, expiresAt }: Connection,
): StudioAccount {
  const connection = connectionOf(app, holder);
  const { write } = adviceFor(holder);
  return accountWith(app, holder, {
    token: accessToken,
    expiresAt,
    advice: { rejected: write, scope: write },
    renew: (rejected) => connection.renew(id, rejected),
    async beforeWrite() {
      if (!(await connection.require(id)).canWrite) throw new AuthFailure("studio", "scope", READ_ONLY);
    },
  });
}

/** The name that a session's jobs go under. */
export function ownerOf({ token, connection }: StudioSession): string {
  return digest(connection ? `grant\n${connection.id}` : token);
}

async function sessionOf({ app, caller }: ToolContext): Promise<StudioSession | undefined> {
  if (caller.studioBearer) {
    return { token: caller.studioBearer, account: bearerAccount(app, caller.studioBearer) };
  }
  const holder = holderOf(caller);
  const connection = holder && await connectionOf(app, holder).current();
  if (holder && connection) {
    const { id, linkId, accessToken: token, canWrite } = connection;
    const account = connectedAccount(app, holder, connection);
    return { token, account, connection: { holder, id, linkId }, access: canWrite ? "write" : "read" };
  }
  const device = deviceSignIn(app, caller);
  const state = await device?.current();
  if (!device || state?.phase !== "connected") return undefined;
  const { token, email } = state;
  const renew = (): Promise<undefined> => device.rejected(token).then(() => undefined);
  return { token, email, account: accountWith(app, holder, { token, renew }), access: "read" };
}

/** A job has an account of its own, so only the call is bound by the time that a call may take. */
export async function findSession(context: ToolContext): Promise<StudioSession | undefined> {
  const session = await sessionOf(context);
  return session && { ...session, account: session.account.within(MAX_WAIT_SECONDS * SECOND) };
}

/** Desktop apps share one sign-in. True the first time that this one meets a sign-in which another put in its place. */
export function wasReplaced({ app, caller }: ToolContext, session: StudioSession): boolean {
  return caller.local && desktopSignIn(app).noteSignIn(ownerOf(session), session.connection?.linkId);
}

export const REPLACED = "Another app on this computer has replaced the Studio sign-in.";

function signInNeeded({ caller }: ToolContext, problem: "missing" | "scope", need: AccessLevel): AuthFailure {
  const sentence = problem === "scope" ? READ_ONLY : "This needs a Dreambooth Studio account.";
  return new AuthFailure("studio", problem, [sentence, adviceFor(holderOf(caller))[need]].join(" ").trim());
}

export async function requireSession(
  context: ToolContext,
  need: AccessLevel = "read",
): Promise<StudioSession> {
  const session = await findSession(context);
  if (!session) throw signInNeeded(context, "missing", need);
  if (!wasReplaced(context, session)) return session;
  const account = await describeAccount(session.account) ?? "what may be another account";
  throw new Failure(
    "account_changed",
    `${REPLACED} Calls now go to ${account}. Nothing was done: tell the operator, and call again if that is right.`,
  );
}

export const readAccess: Access<StudioSession> = {
  securitySchemes: [{ type: "oauth2", scopes: [READ_SCOPE] }],
  admit: (context) => requireSession(context),
};

/** Of a bearer's scope Studio is the judge, so that a refusal comes in its own words. */
export const writeAccess: Access<StudioSession> = {
  securitySchemes: [{ type: "oauth2", scopes: [READ_SCOPE, WRITE_SCOPE] }],
  admit: (context) => requireSession(context, "write"),
};

/** A job would meet Studio's refusal only after its call had returned, so what is known to be read-only stops here. */
export const jobAccess: Access<StudioSession> = {
  ...writeAccess,
  async admit(context) {
    const session = await requireSession(context, "write");
    if (session.access === "read") throw signInNeeded(context, "scope", "write");
    return session;
  },
};
