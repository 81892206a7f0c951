/** Who is an admin: the holder of the admin token, or of a console session that it opened. */
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import { isoTime, SECOND } from "../../common/clock.ts";
import { Failure } from "../../common/errors.ts";
import { digest, sameSecret } from "../../common/secrets.ts";
import { type Admin, audit } from "../../core/admin/admin.ts";
import {
  endAdminSession,
  isAdminSession,
  type Session,
  SESSION_MS,
  startAdminSession,
} from "../../core/admin/sessions.ts";
import { RateLimiter } from "../../core/accounts/rate_limits.ts";
import { type App, service } from "../../core/app.ts";
import { bearerOf } from "../callers.ts";
import type { RouteContext } from "../routes.ts";
import { adminOf } from "./admin_of.ts";

export const API_PATH = "/api/v1/admin";
export const WRONG_TOKENS_A_MINUTE = 10;

/** Browsers share cookies between the ports of a host, so two servers there must not use one name. */
function cookieName(csrfToken: string): string {
  return `atelier_admin_${digest(csrfToken).slice(0, 8)}`;
}

const wrongTokens = service((app) => new RateLimiter(app.db, "admin_attempts", WRONG_TOKENS_A_MINUTE));

async function checkToken(app: App, { env }: RouteContext, token: string): Promise<void> {
  const { adminToken } = app;
  if (!adminToken) {
    throw new Failure("not_configured", "Nobody is an admin yet. Set ATELIER_ADMIN_TOKEN and deploy again.");
  }
  const { found, waitMs } = await wrongTokens(app).attempt(
    env.address(),
    () => sameSecret(token, adminToken),
  );
  if (found) return;
  if (waitMs > 0) {
    const message = `Too many wrong tokens. Try again in ${Math.ceil(waitMs / SECOND)} s.`;
    throw new Failure("too_many_attempts", message, { retryAfterMs: waitMs });
  }
  app.log("admin_refused");
  throw new Failure(
    "unauthorized",
    "That is not the admin token. The server's start-up message says where it is.",
  );
}

function sessionOf(context: RouteContext): Session | undefined {
  const csrfToken = context.req.header("x-csrf-token");
  const cookie = csrfToken && getCookie(context, cookieName(csrfToken));
  return cookie && csrfToken ? { cookie, csrfToken } : undefined;
}

export async function authenticate(app: App, context: RouteContext): Promise<Admin> {
  const token = bearerOf(context.req.raw.headers);
  if (token) {
    await checkToken(app, context, token);
    return adminOf(app, "api");
  }
  const session = sessionOf(context);
  if (session && await isAdminSession(app, session)) return adminOf(app, "console");
  throw new Failure("unauthorized", "Sign in, or send the admin token as `Authorization: Bearer …`.");
}

export async function signIn(
  app: App,
  context: RouteContext,
  token: string,
): Promise<{ csrfToken: string; expiresAt: string }> {
  await checkToken(app, context, token);
  const { cookie, csrfToken, expiresAt } = await startAdminSession(app);
  await audit(adminOf(app, "console"), "session.start");
  setCookie(context, cookieName(csrfToken), cookie, {
    path: API_PATH,
    httpOnly: true,
    sameSite: "Strict",
    // Behind a proxy only the browser knows whether it used TLS.
    secure: (context.req.header("origin") ?? context.env.origin).startsWith("https:"),
    maxAge: SESSION_MS / SECOND,
  });
  return { csrfToken, expiresAt: isoTime(expiresAt) };
}

export async function signOut(app: App, context: RouteContext, admin: Admin): Promise<void> {
  const session = sessionOf(context);
  if (!session) return;
  await endAdminSession(app, session);
  await audit(admin, "session.end");
  deleteCookie(context, cookieName(session.csrfToken), { path: API_PATH });
}
