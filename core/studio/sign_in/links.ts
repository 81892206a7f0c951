/** Links to our pages, on which a known caller adds the part of a sign-in that it lacks. None is a credential. */
import { MINUTE } from "../../../common/clock.ts";
import { type AuthFailure, Failure } from "../../../common/errors.ts";
import { randomToken } from "../../../common/secrets.ts";
import { holderOf } from "../../accounts/holders.ts";
import type { App } from "../../app.ts";
import type { Principal, ToolContext } from "../../context.ts";
import { connectionOf, type Link, type StudioConnection } from "./connection.ts";
import { type AccessLevel, explain } from "./outcomes.ts";

export const CONNECT_PATH = "/oauth/connect";
export const ADD_KEY_PATH = "/oauth/add-key";
const LINK_MS = 10 * MINUTE;

/** The connection that an HTTP caller can be given a link for. A bearer from Studio would come before it. */
export function linkableConnection(app: App, caller: Principal): StudioConnection | undefined {
  const holder = caller.local || caller.studioBearer ? undefined : holderOf(caller);
  return holder ? connectionOf(app, holder) : undefined;
}

export function connectUrl(origin: string, holder: string, linkId: string): string {
  return `${origin}${CONNECT_PATH}?for=${holder}&link=${linkId}`;
}

/** A link that is still open is given again and lasts longer, since someone may be halfway through it. */
export function offerPageLink(
  { app, caller }: Pick<ToolContext, "app" | "caller">,
  connection: StudioConnection,
  access: AccessLevel,
): Promise<Link> {
  return connection.offerLink((open) => {
    const now = app.clock.now();
    const { id, startedAt } = open ?? { id: randomToken(12), startedAt: now };
    const url = connectUrl(caller.origin ?? "", connection.holder, id);
    return {
      id,
      url,
      access: open?.access === "write" ? "write" : access,
      startedAt,
      expiresAt: now + LINK_MS,
    };
  });
}

function accessKeyAdvice({ grantId, studioBearer, origin }: Principal): string | undefined {
  if (grantId) {
    return `This tool needs an access key. Ask the user to open ${origin}${ADD_KEY_PATH}?for=${grantId} and ` +
      "enter one there, then call again.";
  }
  if (!studioBearer) return undefined;
  return "This tool needs an access key, and this client signed in to Studio alone. Ask the user to sign in " +
    "again from the client's connector settings and enter one, or to send it as `X-Api-Key`.";
}

/**
 * A challenge makes a client sign in again, which gets nowhere once it has. So a signed-in caller's `AuthFailure`
 * becomes a plain failure that says how to add what is missing.
 */
export async function withSignInLink(
  context: Pick<ToolContext, "app" | "caller">,
  error: AuthFailure,
  access: AccessLevel,
): Promise<Failure> {
  const { code, status } = error;
  if (error.realm === "access-key") {
    const advice = accessKeyAdvice(context.caller);
    return advice ? new Failure(code, advice, { status }) : error;
  }
  const connection = linkableConnection(context.app, context.caller);
  if (!connection) return error;
  const { problem } = await connection.status();
  const { url } = await offerPageLink(context, connection, error.problem === "scope" ? "write" : access);
  const sentences = new Set([error.message, ...problem ? [explain(problem)] : []]);
  const advice = `Ask the user to open ${url} and connect Studio there, then call again.`;
  return new Failure(code, [...sentences, advice].join(" "), { status });
}
