/** Whose Studio account a call acts on: the request's bearer, else the caller's own sign-in. */
import type { Credential, StudioAccount } from "../../clients/studio/client.ts";
import { READ_SCOPE, WRITE_SCOPE } from "../../clients/studio/scopes.ts";
import { SECOND } from "../../common/clock.ts";
import { AuthFailure } from "../../common/errors.ts";
import { digest } from "../../common/secrets.ts";
import type { App } from "../app.ts";
import { MAX_WAIT_SECONDS } from "../jobs/calls.ts";
import type { Access, ToolContext } from "../context.ts";
import { studioClient } from "./client.ts";
import { desktopSignIn } from "./sign_in/desktop.ts";
import { deviceSignIn } from "./sign_in/device.ts";

/** How to sign in, for each transport and each kind of access. */
const SIGN_IN = {
  stdio: {
    read: "Call connect_account to sign in.",
    write: 'To make changes from here, call connect_account with access:"write".',
  },
  http: {
    read: "Sign in from the client's connector settings, or call connect_account.",
    write: "Sign in from the client's connector settings and allow changes.",
  },
};

export interface StudioSession {
  account: StudioAccount;
  token: string;
  /** Present for the desktop sign-in, whose token is replaced every hour. */
  grantId?: string;
  /** Unknown for a bearer. */
  access?: "read" | "write";
  email?: string;
}

export function accountFor(app: App, token: string, renew?: Credential["renew"]): StudioAccount {
  const { read, write } = SIGN_IN[app.transport];
  return studioClient(app).as({ token, renew, advice: { rejected: read, scope: write } });
}

export function desktopAccount(app: App, token: string, grantId: string): StudioAccount {
  const { write } = SIGN_IN.stdio;
  const renew: Credential["renew"] = (rejected) => desktopSignIn(app).renew(grantId, rejected);
  return studioClient(app).as({ token, renew, advice: { rejected: write, scope: write } });
}

/** The name that a session's jobs go under. */
export function ownerOf({ token, grantId }: StudioSession): string {
  return digest(grantId ? `grant\n${grantId}` : token);
}

async function sessionOf({ app, caller }: ToolContext): Promise<StudioSession | undefined> {
  if (caller.studioBearer) {
    return { token: caller.studioBearer, account: accountFor(app, caller.studioBearer) };
  }
  const grant = caller.local ? await desktopSignIn(app).current() : undefined;
  if (grant) {
    const { accessToken: token, id: grantId, canWrite } = grant;
    return {
      token,
      grantId,
      account: desktopAccount(app, token, grantId),
      access: canWrite ? "write" : "read",
    };
  }
  const device = deviceSignIn(app, caller);
  const state = await device?.current();
  if (!device || state?.phase !== "connected") return undefined;
  const { token, email } = state;
  const forget = (): Promise<undefined> => device.rejected(token).then(() => undefined);
  return { token, email, account: accountFor(app, token, forget), access: "read" };
}

/** A job has an account of its own, so only the call is bound by the time that a call may take. */
export async function findSession(context: ToolContext): Promise<StudioSession | undefined> {
  const session = await sessionOf(context);
  return session && { ...session, account: session.account.within(MAX_WAIT_SECONDS * SECOND) };
}

export async function requireSession(
  context: ToolContext,
  need: "read" | "write" = "read",
): Promise<StudioSession> {
  const session = await findSession(context);
  if (session) return session;
  const message = `This needs a Dreambooth Studio account. ${SIGN_IN[context.app.transport][need]}`;
  throw new AuthFailure("studio", "missing", message);
}

export const readAccess: Access<StudioSession> = {
  securitySchemes: [{ type: "oauth2", scopes: [READ_SCOPE] }],
  admit: (context) => requireSession(context),
};

/** Studio is the judge of scope, so that a refusal comes in its own words. */
export const writeAccess: Access<StudioSession> = {
  securitySchemes: [{ type: "oauth2", scopes: [READ_SCOPE, WRITE_SCOPE] }],
  admit: (context) => requireSession(context, "write"),
};

/** A job would meet Studio's refusal only after its call had returned, so what is known to be read-only stops here. */
export const jobAccess: Access<StudioSession> = {
  ...writeAccess,
  async admit(context) {
    const session = await requireSession(context, "write");
    if (session.access !== "read") return session;
    throw new AuthFailure(
      "studio",
      "scope",
      `This sign-in is read-only. ${SIGN_IN[context.app.transport].write}`,
    );
  },
};
