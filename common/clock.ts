/** Time as a dependency, so that leases, cooldowns and time limits can be tested without waiting. */
export interface Clock {
  now(): number;
  /** Runs `action` after a pause. Returns a function that cancels it. */
  after(ms: number, action: () => void): () => void;
  /** Like `after`, for a time limit on something that is expected to finish first. */
  limit(ms: number, action: () => void): () => void;
}

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

function timer(ms: number, action: () => void): () => void {
  const id = setTimeout(action, ms);
  return () => clearTimeout(id);
}

export const systemClock: Clock = { now: Date.now, after: timer, limit: timer };

/** Resolves after `ms`, or as soon as `signal` aborts. */
export function sleep(clock: Clock, ms: number, signal?: AbortSignal): Promise<void> {
  if (signal?.aborted) return Promise.resolve();
  return new Promise((resolve) => {
    const cancel = clock.after(ms, wake);
    function wake(): void {
      cancel();
      signal?.removeEventListener("abort", wake);
      resolve();
    }
    signal?.addEventListener("abort", wake);
  });
}

/**
 * Whether a deadline that was set at most `spanMs` ahead is still to come. One that lies further off was set before
 * the clock went back, and has lapsed.
 */
export function isAhead(until: number | undefined, now: number, spanMs: number): boolean {
  return until !== undefined && until > now && until - now <= spanMs + MINUTE;
}

/** The time left to such a deadline: never more than `spanMs`, and 0 once it has passed or lapsed. */
export function timeLeft(until: number | undefined, now: number, spanMs: number): number {
  return until !== undefined && isAhead(until, now, spanMs) ? Math.min(until - now, spanMs) : 0;
}

export function isoTime(time: number): string {
  return new Date(time).toISOString();
}

/** The UTC day of `time`, as `YYYY-MM-DD`. */
export function utcDay(time: number): string {
  return isoTime(time).slice(0, 10);
}

export function nextUtcMidnight(time: number): number {
  return (Math.floor(time / DAY) + 1) * DAY;
}

/** The UTC month of `time`, as `YYYY-MM`. */
export function utcMonth(time: number): string {
  return isoTime(time).slice(0, 7);
}

export function nextUtcMonth(time: number): number {
  const date = new Date(time);
  return Date.UTC(date.getUTCFullYear(), date.getUTCMonth() + 1);
}
