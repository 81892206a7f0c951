/** Sends a browser that has consented on our page to Studio's, and knows it again when it comes back. */
import { z } from "zod";
import { SECOND } from "../../common/clock.ts";
import { RateLimiter } from "../../core/accounts/rate_limits.ts";
import { type App, service } from "../../core/app.ts";
import { asFailure } from "../../core/failures.ts";
import { type Attempt, beginAttempt, takeAttempt } from "../../core/studio/sign_in/attempts.ts";
import { type AccessLevel, REASONS } from "../../core/studio/sign_in/outcomes.ts";
import type { RouteContext } from "../routes.ts";
import { browserHash, FormProblem } from "./forms.ts";

export const CALLBACK_PATH = "/oauth/studio/callback";
export const RELAY_PATH = "/oauth/studio/relay";
/** Anyone can start one, and each stores a record and registers a client at Studio. */
const TRIPS_A_MINUTE = 20;

const trips = service((app) => new RateLimiter(app.db, "studio_trips", TRIPS_A_MINUTE));

/** `target` is the form that the trip began on, and `keyHolder` the access key that was entered there. */
const ConsentTrip = z.object({ target: z.string(), endpoint: z.string(), keyHolder: z.string().optional() });
export type ConsentTrip = z.infer<typeof ConsentTrip>;
const LinkTrip = z.object({ holder: z.string(), linkId: z.string() });
export type LinkTrip = z.infer<typeof LinkTrip>;

const Purpose = z.object({ browserHash: z.string(), trip: z.union([ConsentTrip, LinkTrip]) });

/** Studio turns 127.0.0.1 into localhost, where the browser would not send its cookie, so a relay leads it back. */
function redirectUri(origin: string): string {
  const url = new URL(CALLBACK_PATH, origin);
  if (url.hostname === "127.0.0.1") Object.assign(url, { hostname: "localhost", pathname: RELAY_PATH });
  return url.href;
}

export function relay(context: RouteContext): Response {
  const url = new URL(CALLBACK_PATH + context.env.url.search, context.env.origin);
  if (url.hostname === "localhost") url.hostname = "127.0.0.1";
  return context.redirect(url.href, 303);
}

export function chosenAccess({ settings }: App, chosen: string | undefined): AccessLevel | undefined {
  if (chosen !== "read" && chosen !== "write") return undefined;
  return settings.ATELIER_READ_ONLY ? "read" : chosen;
}

/** Redirects to Studio, or throws a `FormProblem`. */
export async function leaveForStudio(
  app: App,
  context: RouteContext,
  access: AccessLevel,
  trip: ConsentTrip | LinkTrip,
): Promise<Response> {
  const waitMs = await trips(app).take(context.env.address());
  if (waitMs > 0) throw new FormProblem(`Too many sign-ins. Try again in ${Math.ceil(waitMs / SECOND)} s.`);
  const purpose = { browserHash: browserHash(context), trip };
  try {
    return context.redirect(
      await beginAttempt(app, { redirectUri: redirectUri(context.env.origin), access, purpose }),
      303,
    );
  } catch (error) {
    app.log("studio_sign_in_failed", { code: asFailure(app, error).code });
    throw new FormProblem(`${REASONS.studio_failed} Try again shortly.`);
  }
}

/** The attempt that a callback ends, if it is fresh, unused, and was begun in this browser. */
export async function returnedAttempt(
  app: App,
  context: RouteContext,
): Promise<Attempt<z.infer<typeof Purpose>> | undefined> {
  const attempt = await takeAttempt(app, context.env.url.searchParams, Purpose);
  return attempt?.purpose.browserHash === browserHash(context) ? attempt : undefined;
}
