import { type Clock, SECOND, sleep } from "./clock.ts";
import { Failure } from "./errors.ts";

export interface RetryOptions {
  /** Tries in all, the first included. Default 3. */
  attempts?: number;
  /** The first pause, which doubles each time. Default 500 ms. */
  baseMs?: number;
  /** The longest pause. An upstream that asks for more is not retried. Default 30 s. */
  maxMs?: number;
  /** Narrows which retryable failures are tried again. */
  when?: (failure: Failure) => boolean;
  signal?: AbortSignal;
}

/** The pause before try `attempt + 1`, with jitter so that processes do not retry in step. */
export function backoff(attempt: number, { baseMs = 500, maxMs = 30 * SECOND }: RetryOptions = {}): number {
  return Math.min(maxMs, baseMs * 2 ** (attempt - 1)) * (0.5 + Math.random() / 2);
}

/** The one retry policy: only a `Failure` marked retryable is repeated, honouring `Retry-After`. */
export async function retry<T>(
  clock: Clock,
  action: (attempt: number) => Promise<T>,
  options: RetryOptions = {},
): Promise<T> {
  const { attempts = 3, maxMs = 30 * SECOND, when, signal } = options;
  for (let attempt = 1;; attempt++) {
    try {
      return await action(attempt);
    } catch (error) {
      if (!(error instanceof Failure) || !error.retryable || when?.(error) === false) throw error;
      if (attempt >= attempts || (error.retryAfterMs ?? 0) > maxMs) throw error;
      await sleep(clock, error.retryAfterMs ?? backoff(attempt, options), signal);
      if (signal?.aborted) throw error;
    }
  }
}
