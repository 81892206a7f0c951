import { z } from "zod";
import { flag, list, maybe, text } from "./fields.ts";

export interface Refusal {
  ok: false;
  message?: string;
  code?: string;
}

export type Outcome<T = unknown> = { ok: true; data: T } | Refusal;

const toolResult = z.object({
  isError: flag,
  structuredContent: z.unknown().optional(),
  content: list(z.object({ text })),
  _meta: maybe(z.object({ code: text })),
});

/** Reads a tool result, or the bare structured content that ChatGPT may give in its place. */
export function toOutcome(result: unknown): Outcome {
  const parsed = toolResult.safeParse(result).data;
  if (!parsed?.isError) return { ok: true, data: parsed?.structuredContent ?? result };
  const code = parsed._meta?.code;
  // The code that leads the text is for the model.
  return {
    ok: false,
    code,
    message: parsed.content.find((block) => block.text)?.text?.replace(`${code}: `, ""),
  };
}

const missingJob = z.object({ errorCode: z.literal("job_not_found") });

/** Whether the server says that it does not know the job or asset that was asked about. */
export function isUntracked(outcome: Outcome): boolean {
  return outcome.ok ? missingJob.safeParse(outcome.data).success : outcome.code === "resource_not_found";
}
