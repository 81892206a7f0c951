/** Requests as users would put them, with the calls that would be right. A model wrote both. */
import { readFileSync } from "node:fs";
import { z } from "zod";

export const SETS = ["main", "confirmation"] as const;

export const call = z.object({ tool: z.string(), arguments: z.record(z.string(), z.unknown()).default({}) });

const request = z.object({
  id: z.string(),
  request: z.string(),
  /** Any one of these lists of calls. An argument of "*" takes any value, and null must be left out or false. */
  right: z.array(z.array(call).min(1)).min(1),
});

export type Call = z.infer<typeof call>;
export type LabelledRequest = z.infer<typeof request>;

export function readRequests(set: typeof SETS[number]): LabelledRequest[] {
  const lines = readFileSync(new URL(`${set}.jsonl`, import.meta.url), "utf8").trim().split("\n");
  return lines.map((line) => request.parse(JSON.parse(line)));
}
