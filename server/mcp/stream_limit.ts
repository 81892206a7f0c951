import { service } from "../../core/app.ts";
import { Budget } from "../budget.ts";
import type { Admitted } from "./admission.ts";
import { HttpError } from "./http_error.ts";
import { MAX_STREAMS, MAX_STREAMS_EACH } from "./limits.ts";
import { countCall, subjectOf } from "./rate_limit.ts";

/** Addresses are easy to come by, so callers with an access key have streams that nobody else can take. */
const budgets = service(() => ({
  open: new Budget(MAX_STREAMS, MAX_STREAMS_EACH),
  keyed: new Budget(MAX_STREAMS, MAX_STREAMS_EACH),
}));

/** Counts a stream that stays open for as long as its client likes. Returns what to call when it has closed. */
export async function admitStream(admitted: Admitted): Promise<() => void> {
  await countCall(admitted);
  const budget = budgets(admitted.app)[admitted.caller.accessKey ? "keyed" : "open"];
  const caller = subjectOf(admitted);
  if (budget.take(caller, 1) === "taken") return () => budget.release(caller, 1);
  throw new HttpError(429, "Too many streams are open. Close some, or send plain POST requests to /mcp.", {
    headers: { "retry-after": "30" },
  });
}
