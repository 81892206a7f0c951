/** How PixelLab says no: by an HTTP status, in an MCP reply's text, or as the reason of a failed job. */
import { z } from "zod";
import { Failure, type FailureOptions, Refusal, UnknownOutcome } from "../../common/errors.ts";
import { parseJson } from "../../common/json.ts";

const CODES = {
  bad_key: "provider_key_rejected",
  quota: "provider_quota_exhausted",
  /** The plan is too low, or the asset is another account's. */
  forbidden: "upstream_error",
  slots: "provider_keys_busy",
  throttled: "upstream_error",
  /** It could not do the work just now, through no fault of the key or the caller. */
  overloaded: "upstream_error",
  not_found: "resource_not_found",
  not_ready: "resource_not_ready",
  unknown_tool: "upstream_error",
  argument: "invalid_arguments",
  other: "upstream_error",
} as const;

export type RefusalReason = keyof typeof CODES;

interface RefusalOptions extends Pick<FailureOptions, "status" | "retryAfterMs"> {
  /** The account's concurrent jobs, which a refusal for lack of slots may reveal. */
  slotLimit?: number;
}

export class PixelLabRefusal extends Refusal {
  override name = "PixelLabRefusal";
  readonly slotLimit?: number;

  constructor(readonly reason: RefusalReason, message: string, options: RefusalOptions = {}) {
    const retryable = reason === "throttled" || reason === "overloaded" || reason === "not_ready";
    super(CODES[reason], message, { ...options, retryable });
    this.slotLimit = options.slotLimit;
  }
}

export function isRefusal(error: unknown, ...reasons: RefusalReason[]): error is PixelLabRefusal {
  return error instanceof PixelLabRefusal && reasons.includes(error.reason);
}

/** PixelLab's words on one line, short enough to store and show. */
export function oneLine(words: string): string {
  return words.slice(0, 500).toWellFormed().replace(/\s+/g, " ").trim();
}

export function refused(reason: RefusalReason, words: string, options?: RefusalOptions): PixelLabRefusal {
  const [, ofMaximum, ofUsed] = /maximum (\d+) concurrent|\(\d+\/(\d+) /i.exec(words) ?? [];
  const slotLimit = reason === "slots" ? Number(ofMaximum ?? ofUsed) || undefined : undefined;
  return new PixelLabRefusal(reason, `PixelLab refused: ${oneLine(words)}`, { slotLimit, ...options });
}

/** PixelLab broke part of the way through, which for a paid call may be after it took the work on. */
export function serverFault(words: string, paid: boolean, status?: number): Failure {
  const problem = `PixelLab failed (${oneLine(words)})`;
  return paid
    ? new UnknownOutcome(`${problem}, so the request may or may not have taken effect.`, { status })
    : new Failure("upstream_error", `${problem}. Try again shortly.`, { status, retryable: true });
}

/** A schema fault also quotes the input, which may be a whole image, so only its place and message are read. */
const errorBody = z.object({
  detail: z.union([
    z.string(),
    z.array(z.object({ loc: z.array(z.union([z.string(), z.number()])), msg: z.string() }))
      .transform((faults) => faults.map(({ loc, msg }) => `${loc.slice(1).join(".")}: ${msg}`).join("; ")),
  ]),
});

function reasonOfStatus(status: number, detail: string): RefusalReason | undefined {
  switch (status) {
    case 400:
    case 409:
    case 422:
      return "argument";
    case 401:
      return "bad_key";
    case 402:
      return "quota";
    case 403:
      return "forbidden";
    case 404:
      return /rotation image not found/i.test(detail) ? "not_ready" : "not_found";
    case 408:
      return undefined;
    case 423:
      return "not_ready";
    case 429:
      return /concurrent|slot|\d+\/\d+ jobs/i.test(detail) ? "slots" : "throttled";
    case 500:
      return /^failed to start any animation jobs/i.test(detail) ? "slots" : undefined;
    case 529:
      return "throttled";
    default:
      return status >= 400 && status < 500 ? "other" : undefined;
  }
}

export function failureOfStatus(
  { status, text }: { status: number; text: string },
  paid: boolean,
  retryAfterMs?: number,
): Failure {
  const detail = errorBody.safeParse(parseJson(text)).data?.detail;
  const reason = reasonOfStatus(status, detail ?? "");
  if (!reason) return serverFault(`HTTP ${status}`, paid, status);
  // A 404 without PixelLab's own body comes from a proxy or a wrong URL, and says nothing about any asset.
  if (reason === "not_found" && detail === undefined) return refused("other", "HTTP 404", { status });
  return refused(reason, detail ?? `HTTP ${status}`, { status, retryAfterMs });
}

/** The failure of work that PixelLab took on and did not bill. */
export function unbilledFailure(words: string): PixelLabRefusal {
  const message = `PixelLab could not draw it: ${oneLine(words)}`;
  if (/heavy load|high demand|worker hiccup/i.test(words)) return new PixelLabRefusal("overloaded", message);
  return new PixelLabRefusal(/run out of generations/i.test(words) ? "quota" : "other", message);
}
