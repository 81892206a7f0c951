import { SECOND } from "../../common/clock.ts";
import { RateLimiter } from "../../core/accounts/rate_limits.ts";
import { type App, service } from "../../core/app.ts";
import { needsNoCredential } from "../../core/context.ts";
import type { CatalogueEntry } from "../catalogue/entry.ts";
import type { Admitted } from "./admission.ts";
import { HttpError } from "./http_error.ts";

const MAX_ACCEPTED_BEARERS = 10_000;
/** However low the limit on tool calls is, a client must be able to connect. */
const MIN_MESSAGES = 120;

const limits = service(({ db, settings: { ATELIER_RATE_LIMIT: limit } }) => ({
  calls: new RateLimiter(db, "calls", limit),
  // Twice the limit, so that one client stuck with an expired token does not shut out its neighbours.
  unproven: new RateLimiter(db, "unproven_calls", 2 * limit),
  messages: new RateLimiter(db, "messages", limit && Math.max(limit, MIN_MESSAGES)),
  /** Digests of bearers. */
  accepted: new Set<string>(),
}));

/** Anyone can make up a bearer, so one counts as a credential only once Studio has answered a read for it. */
export function noteSuccess(
  app: App,
  bearerDigest: string | undefined,
  { tool, toolset }: CatalogueEntry,
): void {
  const { accepted } = limits(app);
  if (!bearerDigest || toolset !== "studio" || !tool.hints.readOnly) return;
  if (needsNoCredential(tool.access)) return;
  if (accepted.size >= MAX_ACCEPTED_BEARERS) accepted.clear();
  accepted.add(bearerDigest);
}

function provenCredential(
  { app, caller: { accessKey, grantId }, bearerDigest }: Admitted,
): string | undefined {
  if (accessKey || grantId) return accessKey?.id ?? grantId;
  return bearerDigest && limits(app).accepted.has(bearerDigest) ? bearerDigest : undefined;
}

/** The caller's credential, or its address for as long as it has shown none that is known to be real. */
export function subjectOf(admitted: Admitted): string {
  return provenCredential(admitted) ?? admitted.context.env.address();
}

function refuseFor(waitMs: number, reason: string): never {
  const seconds = Math.ceil(waitMs / SECOND);
  throw new HttpError(429, `${reason} Try again in ${seconds} s.`, {
    headers: { "retry-after": String(seconds) },
  });
}

/** Counts one tool call, or the opening or ending of a session. */
export async function countCall(admitted: Admitted): Promise<void> {
  const { app, bearerDigest } = admitted;
  const limit = app.settings.ATELIER_RATE_LIMIT;
  if (limit === 0) return;
  const { calls, unproven } = limits(app);
  const subject = subjectOf(admitted);
  // The prefix keeps a made-up bearer from using up the count of the key id or address that it spells.
  const own = bearerDigest && !admitted.caller.accessKey ? `bearer ${bearerDigest}` : subject;
  const waitMs = bearerDigest && !provenCredential(admitted)
    ? unproven.knownWaitMs(subject) || await calls.take(own) || await unproven.take(subject)
    : await calls.take(own);
  if (waitMs > 0) refuseFor(waitMs, `The limit is ${limit} tool calls a minute.`);
}

/** Counts any other request whose reply has to be kept for a while: one in a batch, or one for a stream. */
export async function countMessage(admitted: Admitted): Promise<void> {
  const waitMs = await limits(admitted.app).messages.take(subjectOf(admitted));
  if (waitMs > 0) refuseFor(waitMs, "Too many requests were sent in batches or for a stream.");
}
