import { z } from "zod";
import { flag, list, maybe, text } from "./fields.ts";

export interface Refusal {
  ok: false;
  message?: string;
  /** Absent when it was not the server that answered. */
  code?: string;
  /** The tool changes nothing, so its failure leaves no doubt. */
  readOnly?: boolean;
}

export type Outcome<T = unknown> = { ok: true; data: T } | Refusal;

const toolResult = z.object({
  isError: flag,
  structuredContent: maybe(z.looseObject({})),
  content: list(z.object({ text })),
  _meta: maybe(z.object({ code: text, card: maybe(z.looseObject({})) })),
});

/**
 * Reads a tool result, or the bare structured content that ChatGPT may give in its place. The fields of
 * `_meta.card`, which the model is not shown, join its data.
 */
export function toOutcome(result: unknown): Outcome {
  const parsed = toolResult.safeParse(result).data;
  if (parsed?.isError) {
    // The server's text starts with its code, which is still there when a host drops `_meta`.
    const said = parsed.content.find((block) => block.text)?.text;
    const [, code, message = said] = said?.match(/^([a-z_]+): (.*)$/s) ?? [];
    return {
      ok: false,
      code: parsed._meta?.code ?? code,
      message,
      readOnly: parsed._meta?.card?.readOnly === true,
    };
  }
  if (!parsed?.structuredContent && !parsed?._meta?.card) return { ok: true, data: result };
  return { ok: true, data: { ...parsed.structuredContent, ...parsed._meta?.card } };
}

/** A host's own error, such as its timeout, or a fault in the server may come after the work was done. */
export function isUncertain({ code, readOnly }: Refusal): boolean {
  return !readOnly && (code === undefined || code === "outcome_unknown" || code === "internal_error");
}

export function needsSignIn(code: string | undefined): boolean {
  return code === "unauthorized" || code === "insufficient_scope";
}

/** A call that the host could not complete. A refused credential reaches it as an HTTP status, not as a result. */
export function unanswered(error: unknown): Refusal {
  const isChallenge = /\b401\b|unauthori[sz]ed|invalid_token|insufficient_scope|\bsign[- ]in\b/i.test(
    String(error),
  );
  return { ok: false, code: isChallenge ? "unauthorized" : undefined };
}

const missingJob = z.object({ errorCode: z.literal("job_not_found"), dashboardUrl: text });

/** Whether a job was not found by a caller with no Studio sign-in. Any other is given the dashboard's address. */
export function isHiddenFromSignedOut(outcome: Outcome): boolean {
  const missing = outcome.ok ? missingJob.safeParse(outcome.data).data : undefined;
  return missing !== undefined && !missing.dashboardUrl;
}

/** Whether the server says that it does not know the job or asset that was asked about. */
export function isUntracked(outcome: Outcome): boolean {
  return outcome.ok ? missingJob.safeParse(outcome.data).success : outcome.code === "resource_not_found";
}
