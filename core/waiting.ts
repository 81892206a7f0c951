/** A tool call that waits for something to happen. */
import { SECOND } from "../common/clock.ts";
import type { ToolContext } from "./context.ts";

export const MAX_WAIT_SECONDS = 45;
/** Some clients give up on a call that stays silent. */
export const HEARTBEAT_MS = 4 * SECOND;

export interface Wait {
  /** Aborts when the time is up, the caller has gone or the server is closing. */
  signal: AbortSignal;
  /** Tells the caller how it stands: at once if that has changed, and otherwise once a heartbeat. */
  report(progress: string): void;
}

export async function waitUpTo<T>(
  context: ToolContext,
  seconds: number,
  watch: (wait: Wait) => Promise<T>,
): Promise<T> {
  const { clock, closing } = context.app;
  const timeUp = new AbortController();
  const spentMs = clock.now() - (context.calledAt ?? clock.now());
  const waitMs = Math.max(0, Math.min(seconds * SECOND, MAX_WAIT_SECONDS * SECOND - spentMs));
  if (waitMs === 0) timeUp.abort();
  const cancel = clock.after(waitMs, () => timeUp.abort());
  const signal = AbortSignal.any([timeUp.signal, context.signal, closing]);
  let told = { progress: "", at: 0 };
  function report(progress: string): void {
    const at = clock.now();
    if (signal.aborted || (progress === told.progress && at - told.at < HEARTBEAT_MS)) return;
    told = { progress, at };
    context.progress(progress);
  }
  return await watch({ signal, report }).finally(cancel);
}
