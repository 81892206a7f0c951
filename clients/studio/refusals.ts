/** Turns Studio's error replies into failures that say what happened and what to do. */
import { z } from "zod";
import type { ErrorCode } from "../../common/error_codes.ts";
import { AuthFailure, Failure, Refusal, UnknownOutcome } from "../../common/errors.ts";
import { parseJson } from "../../common/json.ts";
import type { TextReply } from "../http.ts";
import { text } from "./lenient.ts";
import { type Route, ROUTES } from "./routes.ts";

const MAX_SENTENCE = 500;
const ErrorBody = z.object({ error: text, message: text, code: text }).catch({});

/** Studio's words on one line, ending as a sentence so that advice can follow. */
export function asSentence(words: string): string {
  const line = words.slice(0, MAX_SENTENCE).replace(/\s+/g, " ").trim();
  return /[.!?]$/.test(line) ? line : `${line}.`;
}

export function errorBody(reply: TextReply): { sentence?: string; code?: string } {
  const { error, message, code } = ErrorBody.parse(parseJson(reply.text));
  const words = error ?? message;
  return { sentence: words && asSentence(words), code };
}

function notFound(route: Route, sentence: string | undefined): Refusal {
  const failure = (code: ErrorCode, message: string): Refusal => new Refusal(code, message, { status: 404 });
  if (!sentence) {
    return failure(
      "not_deployed",
      "Studio has not deployed this feature yet. Use the dashboard for it, or try after Studio's next update.",
    );
  }
  if (/^draft not found/i.test(sentence)) {
    return failure(
      "draft_not_found",
      `${sentence} It has expired (drafts last 7 days) or belongs to another account; start_booth makes a new one.`,
    );
  }
  if (route.digitalMode && /^not found/i.test(sentence)) {
    return failure(
      "feature_off",
      "Booth design is switched off at Studio (digital_mode). Use the dashboard, or copy a booth with duplicate_project.",
    );
  }
  return failure("resource_not_found", `${sentence} Check that the id is right and belongs to this account.`);
}

/** The first quota's sentence is cut short where its advice, to sign in, is wrong for someone who has. */
const QUOTAS: [RegExp, (sentence: string) => string][] = [
  [
    /^generation limit reached/i,
    () =>
      "Generation limit reached: this draft has no full generations left. Redraw one image, edit it with update_booth_draft, or start a new draft.",
  ],
  [
    /^regeneration limit reached/i,
    (sentence) => `${sentence} The draft can still be edited with update_booth_draft and created.`,
  ],
  [
    /^too many booths created/i,
    (sentence) => `${sentence} Existing drafts can still be refined and created.`,
  ],
];

function serverError(route: Route, status: number, sentence: string | undefined): Failure {
  if (status === 500 && sentence && /^generation failed/i.test(sentence)) {
    // Only of this route is it known that asking again is free.
    if (route === ROUTES.generateDraft) {
      return new Refusal("generation_failed", `${sentence} No quota was spent.`, { status, retryable: true });
    }
    if (route === ROUTES.drawFrame) return new Refusal("upstream_error", sentence, { status });
  }
  const problem = `Studio answered HTTP ${status}${sentence ? `: ${sentence}` : "."}`;
  if (!route.makes) {
    return new Failure("upstream_error", `${problem} Try again shortly.`, { status, retryable: true });
  }
  // A server error, even a worded one, may come after the work was done.
  return new UnknownOutcome(`${problem} The request may or may not have taken effect.`, { status });
}

export function refusal(route: Route, reply: TextReply, retryAfterMs?: number): Failure {
  const { status } = reply;
  const { sentence } = errorBody(reply);
  if (status >= 500) return serverError(route, status, sentence);
  if (status === 404) return notFound(route, sentence);
  if (status === 401) return new AuthFailure("studio", "rejected", "Studio no longer accepts this sign-in.");
  if (status === 403 && sentence && /read-only|cannot create/i.test(sentence)) {
    return new AuthFailure("studio", "scope", sentence);
  }
  if (status === 429) {
    const quota = QUOTAS.find(([start]) => start.test(sentence ?? ""));
    if (quota && sentence) return new Refusal("provider_quota_exhausted", quota[1](sentence), { status });
    const message = `${sentence ?? "Studio is limiting requests."} Try again shortly.`;
    return new Refusal("rate_limited", message, { status, retryable: true, retryAfterMs });
  }
  const code = status === 409 ? "conflict" : "refused";
  return new Refusal(code, sentence ?? `Studio refused the request with HTTP ${status}.`, { status });
}

/** A success whose body is of no use. If the request makes something, it may well have. */
export function unreadable(route: Route): Failure {
  return route.makes
    ? new UnknownOutcome("Studio's reply could not be read, so the request may or may not have taken effect.")
    : new Failure("upstream_error", "Studio's reply could not be read. Try again shortly.", {
      retryable: true,
    });
}
