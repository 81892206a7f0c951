/** How entries lie in a Deno KV database, for the two engines that open one. */
import { systemClock } from "../../common/clock.ts";
import { retry } from "../../common/retry.ts";
import { databaseBusy } from "../engine.ts";
import { format1Key, isFormat1 } from "../format.ts";
import type { Key } from "../keys.ts";

/** Format 2 lives under this first key part. Every key of format 1 starts with a text, so the two never meet. */
const PREFIX = 2;

export function kvKey(key: Key): Key {
  return isFormat1(key) ? key.slice(1) : [PREFIX, ...key];
}

export function fromKvKey(parts: Key): Key {
  return parts[0] === PREFIX ? parts.slice(1) : format1Key(parts);
}

/** Two processes on one file contend for its lock, and the loser's operation has had no effect. */
export function whenUnlocked<T>(action: () => Promise<T>): Promise<T> {
  return retry(systemClock, () =>
    action().catch((error: unknown) => {
      throw error instanceof Error && error.message.includes("database is locked") ? databaseBusy() : error;
    }), { attempts: 400, baseMs: 1, maxMs: 40 });
}
