/** What the sign-in forms share: the browser's cookie, CSRF protection, and asking again. */
import { Buffer } from "node:buffer";
import { getCookie, setCookie } from "hono/cookie";
import { z } from "zod";
import { DAY, SECOND } from "../../common/clock.ts";
import { parseJson } from "../../common/json.ts";
import { type Html, type Notice, noticePage, PAGE_HEADERS } from "../../common/page.ts";
import { digest, randomToken } from "../../common/secrets.ts";
import { ACCESS_KEY_PREFIX, type AccessKey, accessKeyOfToken } from "../../core/accounts/access_keys.ts";
import { RateLimiter } from "../../core/accounts/rate_limits.ts";
import { type App, service } from "../../core/app.ts";
import type { RouteContext } from "../routes.ts";
import { bodyOf, type Parameters, readParameters } from "./parameters.ts";

const COOKIE = "atelier_browser";
/** The longest that browsers keep a cookie. */
const COOKIE_MS = 400 * DAY;
const STATE_PARAMETER = "atelier_form";
const WRONG_KEYS_A_MINUTE = 10;
/** Finds the key in whatever was copied with it: spaces, quotes, the word Bearer. */
const PASTED_KEY = new RegExp(`${ACCESS_KEY_PREFIX}[\\w-]+`);

const wrongKeys = service((app) => new RateLimiter(app.db, "consent", WRONG_KEYS_A_MINUTE));

/** What a form shows when it is asked for again. */
const FormState = z.object({
  problem: z.string().optional(),
  studio: z.string().optional(),
  endpoint: z.string().optional(),
  /** Stands for a key that was accepted before a failed trip to Studio, so that it need not be found again. */
  acceptedKey: z.string().optional(),
});
export type FormState = z.infer<typeof FormState>;

/** Something that the person can put right on the form. */
export class FormProblem extends Error {
  override name = "FormProblem";
}

function cookiePrefix({ env }: RouteContext): "host" | undefined {
  return env.origin.startsWith("https:") ? "host" : undefined;
}

/** Names the browser that sent the request, if it has our cookie. */
export function browserHash(context: RouteContext): string | undefined {
  const cookie = getCookie(context, COOKIE, cookiePrefix(context));
  return cookie ? digest(cookie) : undefined;
}

export async function showPage(
  context: RouteContext,
  content: Html,
  status: 200 | 400 | 403 | 410 = 200,
): Promise<Response> {
  return context.body(String(await content), status, PAGE_HEADERS);
}

export function showNotice(
  context: RouteContext,
  notice: Notice,
  status?: 200 | 400 | 403 | 410,
): Promise<Response> {
  return showPage(context, noticePage(new URL(context.env.origin).host, notice), status);
}

/** One form, in one browser. */
export class Form {
  /** The page's path and query, less the state that we added to it. */
  readonly target: string;
  readonly state: FormState;

  constructor(private app: App, private context: RouteContext, target: string = context.env.url.href) {
    const { pathname, searchParams } = new URL(target, context.env.origin);
    const state = searchParams.get(STATE_PARAMETER) ?? "";
    searchParams.delete(STATE_PARAMETER);
    this.target = `${pathname}?${searchParams}`;
    const body = app.secrets.tokens("form-state").read(state, this.target) ?? "";
    this.state = FormState.catch({}).parse(parseJson(Buffer.from(body, "base64url").toString()));
  }

  get query(): string {
    return this.target.slice(this.target.indexOf("?"));
  }

  /** Gives the browser its cookie, and returns the token that this form must be sent back with. */
  issueToken(): string {
    const { context } = this;
    const prefix = cookiePrefix(context);
    // An existing cookie is kept, so that two sign-ins can be open at once and earlier ones still know the browser.
    const cookie = getCookie(context, COOKIE, prefix) || randomToken();
    setCookie(context, COOKIE, cookie, {
      prefix,
      path: "/",
      httpOnly: true,
      sameSite: "Lax",
      maxAge: COOKIE_MS / SECOND,
    });
    return this.app.secrets.tokens("oauth-consent").signature(digest(cookie), this.target);
  }

  /** Hands the submitted fields to `allow`, or calls `cancel`. A `FormProblem` leads back to the form. */
  async submit(
    allow: (fields: Parameters) => Promise<Response>,
    cancel: () => Response | Promise<Response>,
  ): Promise<Response> {
    const { app, context } = this;
    const fields = readParameters(await bodyOf(context));
    // A neighbouring host or port can plant a cookie, but cannot make the browser say this.
    const isSameOrigin = (context.req.header("sec-fetch-site") ?? "same-origin") === "same-origin";
    // Cancelling grants nothing, so it works without the cookie.
    if (isSameOrigin && fields.decision === "deny") return await cancel();
    try {
      const browser = browserHash(context);
      const tokens = app.secrets.tokens("oauth-consent");
      if (!isSameOrigin || !browser || !tokens.isSignature(fields.form_token ?? "", browser, this.target)) {
        throw new FormProblem(
          "This page was out of date, or cookies are blocked for it. Allow them and try again.",
        );
      }
      return await allow(fields);
    } catch (error) {
      if (!(error instanceof FormProblem)) throw error;
      const { studio, endpoint } = fields;
      return this.askAgain({
        ...this.state,
        problem: error.message,
        studio: studio?.slice(0, 8),
        endpoint: endpoint?.slice(0, 64),
      });
    }
  }

  /** By a redirect, since a browser cannot go back to, or reload, a page that answered a POST. */
  askAgain(state: FormState): Response {
    const body = Buffer.from(JSON.stringify(state)).toString("base64url");
    const token = this.app.secrets.tokens("form-state").issue(body, this.target);
    return this.context.redirect(`${this.target}&${STATE_PARAMETER}=${token}`, 303);
  }
}

/** The access key that was typed into a form. */
export async function enteredKey(app: App, { env }: RouteContext, text = ""): Promise<AccessKey> {
  const [pasted] = PASTED_KEY.exec(text) ?? [];
  if (!pasted) throw new FormProblem(`That is not an access key. One starts with ${ACCESS_KEY_PREFIX}.`);
  const { found, waitMs } = await wrongKeys(app).attempt(
    env.address(),
    () => accessKeyOfToken(app.db, pasted),
  );
  if (waitMs > 0) throw new FormProblem(`Too many wrong keys. Try again in ${Math.ceil(waitMs / SECOND)} s.`);
  if (!found) {
    throw new FormProblem("That key is wrong, expired or revoked. Check that all of it was copied.");
  }
  return found;
}
