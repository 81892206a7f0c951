import { Failure, type FailureOptions, UnknownOutcome } from "../../common/errors.ts";

const CODES = {
  bad_key: "provider_key_rejected",
  quota: "provider_quota_exhausted",
  slots: "provider_keys_busy",
  throttled: "upstream_error",
  not_found: "resource_not_found",
  not_ready: "resource_not_ready",
  unknown_tool: "upstream_error",
  argument: "invalid_arguments",
} as const;

export type RefusalReason = keyof typeof CODES;

interface RefusalOptions extends Pick<FailureOptions, "status" | "retryAfterMs"> {
  /** The account's concurrent jobs, which a refusal for lack of slots reveals. */
  slots?: { used: number; limit: number };
}

/** PixelLab turned a call down before doing anything, so nothing was billed. */
export class Refusal extends Failure {
  override name = "Refusal";
  readonly slots?: RefusalOptions["slots"];

  constructor(readonly reason: RefusalReason, words: string, options: RefusalOptions = {}) {
    super(CODES[reason], `PixelLab refused: ${words}`, {
      ...options,
      retryable: reason === "throttled" || reason === "not_ready",
    });
    this.slots = options.slots;
  }
}

const PREFIX = /^(?:error calling tool '\w+':\s*|error:\s*|❌\s*)+/i;

/** Anchored, because a refusal may quote the caller's words, and those must never count against a key. */
const REASONS: [RefusalReason, RegExp][] = [
  ["bad_key", /^(?:401\b|invalid api token)/i],
  ["slots", /^(?:429: )?(?:need \d+ job slots?|rate limit exceeded \(\d+\/\d+ jobs?\))/i],
  ["quota", /^(?:402\b|no generations or credits|insufficient resources|you have run out of generations)/i],
  ["throttled", /^(?:[45]29\b|rate limit exceeded|too many requests)/i],
  ["not_ready", /^(?:404: )?character rotation image not found/i],
  [
    "not_found",
    /^(?:40[34]: )?(?:source |style |map )?(?:character|object)(?: '?[0-9a-f-]{36}'?)? not found/i,
  ],
  ["unknown_tool", /^unknown tool/i],
];

const SERVER_FAULT = /^(?:5\d\d\b|internal (?:server )?error|(?:request |read |gateway )?time(?:d )?out)/i;

function reasonOf(words: string): RefusalReason | undefined {
  return REASONS.find(([, pattern]) => pattern.test(words))?.[0];
}

/** PixelLab broke part of the way through, which for a paid call may be after it took the work on. */
export function serverFault(words: string, paid: boolean, status?: number): Failure {
  return paid
    ? new UnknownOutcome(`PixelLab failed (${words}), so the request may or may not have taken effect.`, {
      status,
    })
    : new Failure("upstream_error", `PixelLab failed (${words}). Try again shortly.`, {
      status,
      retryable: true,
    });
}

/** The failure that a tool's reply stands for, if any: many refusals arrive as ordinary results. */
export function failureInReply(
  reply: { text: string; isError: boolean },
  paid: boolean,
): Failure | undefined {
  const text = reply.text.trim();
  // A failed asset is an answer, whether or not PixelLab flags it.
  if (/^(?:status:|❌ Failed to generate)/.test(text)) return undefined;
  const words = text.replace(PREFIX, "");
  const reason = reasonOf(words);
  const flagged = reply.isError || words !== text;
  // Two refusals also come as one bare line. Anything else unflagged is an answer, such as help about a 401.
  const bare = (reason === "not_found" || reason === "quota") && text.length < 200;
  if (!flagged && !bare) return undefined;
  const sentence = words.slice(0, 1000).replace(/\s*\n\s*/g, " ");
  if (reason === "slots") {
    const [, used, limit] = /\((\d+)\/(\d+) /.exec(words) ?? [];
    return new Refusal(reason, sentence, {
      slots: limit ? { used: Number(used), limit: Number(limit) } : undefined,
    });
  }
  if (reason) return new Refusal(reason, sentence);
  // An exception inside a tool, with no client-error status, says nothing about how far the tool got.
  const crashed = /^error calling tool/i.test(text) && !/^4\d\d\b|validation error/i.test(words);
  if (crashed || words === "" || SERVER_FAULT.test(words)) {
    return serverFault(sentence || "no reason given", paid);
  }
  return new Refusal("argument", sentence);
}

export function failureOfStatus(status: number, paid: boolean, retryAfterMs?: number): Failure {
  const words = `HTTP ${status}`;
  if (status === 401) return new Refusal("bad_key", `the API key is not valid (${words}).`, { status });
  if (status === 402) return new Refusal("quota", `too few generations are left (${words}).`, { status });
  if (status === 429 || status === 529) {
    return new Refusal("throttled", `it is busy (${words}). Try again shortly.`, { status, retryAfterMs });
  }
  if (status >= 500 || status === 408) return serverFault(words, paid, status);
  return new Failure("upstream_error", `PixelLab answered ${words}, and did nothing.`, { status });
}
