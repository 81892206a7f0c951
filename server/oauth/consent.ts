/** `/oauth/authorize`: shows the consent page, and turns an access key entered there into a code. */
import { getCookie, setCookie } from "hono/cookie";
import { SECOND } from "../../common/clock.ts";
import { randomToken } from "../../common/secrets.ts";
import { ACCESS_KEY_PREFIX, accessKeyOfToken } from "../../core/accounts/access_keys.ts";
import { createGrant } from "../../core/accounts/grants.ts";
import { RateLimiter } from "../../core/accounts/rate_limits.ts";
import { type App, service } from "../../core/app.ts";
import type { RouteContext } from "../routes.ts";
import { type AuthorizationRequest, readAuthorizationRequest } from "./authorization_request.ts";
import { redirectHost } from "./clients.ts";
import { consentPage, type FormState } from "./page.ts";
import { bodyOf, readParameters } from "./parameters.ts";
import { issuerAt } from "./resources.ts";

const BROWSER_COOKIE = "atelier_consent";
const WRONG_KEYS_A_MINUTE = 10;
/** Finds the key in whatever was copied with it: spaces, quotes, the word Bearer. */
const PASTED_KEY = new RegExp(`${ACCESS_KEY_PREFIX}[\\w-]+`);

const wrongKeys = service((app) => new RateLimiter(app.db, "consent", WRONG_KEYS_A_MINUTE));

/** What the form's token signs, so that it holds for this request in this browser only. */
function formBinding({ env }: RouteContext, browser: string): string {
  return `${browser}\n${env.url.search}`;
}

function showForm(
  app: App,
  context: RouteContext,
  request: AuthorizationRequest,
  state: Omit<FormState, "token"> = {},
): Response | Promise<Response> {
  // An existing cookie is kept, so that two sign-ins can be open at once.
  const browser = getCookie(context, BROWSER_COOKIE) || randomToken();
  setCookie(context, BROWSER_COOKIE, browser, {
    path: "/oauth/authorize",
    httpOnly: true,
    sameSite: "Lax",
    secure: context.env.origin.startsWith("https:"),
  });
  const token = app.secrets.tokens("oauth-consent").signature(formBinding(context, browser));
  return context.html(consentPage(context.env.origin, request, { ...state, token }));
}

function isOwnForm(app: App, context: RouteContext, token = ""): boolean {
  const browser = getCookie(context, BROWSER_COOKIE) ?? "";
  // A neighbouring host or port can plant a cookie, but cannot make the browser say this.
  const isSameOrigin = (context.req.header("sec-fetch-site") ?? "same-origin") === "same-origin";
  return isSameOrigin &&
    app.secrets.tokens("oauth-consent").isSignature(token, formBinding(context, browser));
}

function returnToClient(
  context: RouteContext,
  { redirectUri, state }: AuthorizationRequest,
  answer: { code: string } | { error: string },
): Response {
  const url = new URL(redirectUri);
  const reply = new URLSearchParams({ ...answer, ...state && { state }, iss: issuerAt(context.env.origin) });
  url.search += `${url.search && "&"}${reply}`;
  return context.redirect(url.href, 303);
}

export async function askConsent(app: App, context: RouteContext): Promise<Response> {
  const { url, origin } = context.env;
  return await showForm(app, context, await readAuthorizationRequest(app, url.search, origin));
}

export async function takeConsent(app: App, context: RouteContext): Promise<Response> {
  const { url, origin, address } = context.env;
  const request = await readAuthorizationRequest(app, url.search, origin);
  const form = readParameters(await bodyOf(context));
  const askAgain = (status: 400 | 403 | 429, problem: string): Response | Promise<Response> => {
    context.status(status);
    return showForm(app, context, request, { problem, toolset: form.toolset });
  };
  if (!isOwnForm(app, context, form.form_token)) {
    return askAgain(403, "This page was out of date, or cookies are blocked for it. Enter the key again.");
  }
  if (form.decision === "deny") return returnToClient(context, request, { error: "access_denied" });
  const resource = request.resources.find(({ toolset }) => toolset === form.toolset);
  if (!resource) return askAgain(400, "Choose which tools to connect.");

  const [pasted] = PASTED_KEY.exec(form.access_key ?? "") ?? [];
  if (!pasted) return askAgain(400, `That is not an access key. One starts with ${ACCESS_KEY_PREFIX}.`);
  const { found: key, waitMs } = await wrongKeys(app).attempt(
    address(),
    () => accessKeyOfToken(app.db, pasted),
  );
  if (waitMs > 0) {
    const seconds = Math.ceil(waitMs / SECOND);
    context.header("retry-after", String(seconds));
    return askAgain(429, `Too many wrong keys. Try again in ${seconds} s.`);
  }
  if (!key) return askAgain(403, "That key is wrong, expired or revoked. Check that all of it was copied.");
  if (!key.toolsets.includes(resource.toolset)) {
    return askAgain(
      403,
      `That key does not cover ${resource.title}. Ask the server's owner for one that does.`,
    );
  }
  const { client, redirectUri, codeChallenge } = request;
  const code = await createGrant(app.db, key, {
    clientId: client.id,
    clientName: client.name,
    redirectUri,
    redirectHost: redirectHost(redirectUri),
    codeChallenge,
    endpoint: resource.path,
  });
  app.log("signed_in", { accessKeyId: key.id, endpoint: resource.path });
  return returnToClient(context, request, { code });
}
