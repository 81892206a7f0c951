import { type Clock, SECOND } from "../../common/clock.ts";
import { StorageFailure } from "../../common/errors.ts";
import { retry } from "../../common/retry.ts";

/** Writes again until it lands, so that a paid reply outlasts a full disk. `write` must be safe to repeat. */
export function persist<T>(clock: Clock, write: () => Promise<T>, attempts = Infinity): Promise<T> {
  const when = (failure: Error): boolean => failure instanceof StorageFailure;
  return retry(clock, write, { attempts, baseMs: 50, maxMs: 2 * SECOND, when });
}
