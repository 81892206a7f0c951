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
  return { ok: false, message: parsed.content.find((block) => block.text)?.text, code: parsed._meta?.code };
}
