import { z } from "zod";
import { isAhead, sleep } from "../common/clock.ts";
import { Failure } from "../common/errors.ts";
import { retry } from "../common/retry.ts";
import type { Database } from "./database.ts";

const RETRY_MS = 40;
/** A commit that fails may leave the lock taken, and the next caller waiting for its whole term. */
const WRITE_RETRIES = { attempts: 4, baseMs: 50 };
const lease = z.object({ holder: z.string(), until: z.number() });

export interface LockOptions {
  /** Longer than `work` can take. After it, the lock of a process that died is free again. */
  holdMs: number;
  waitMs: number;
}

/** Runs short `work` while no other call, on any process, holds `name`. */
export async function withLock<T>(
  db: Database,
  name: string,
  { holdMs, waitMs }: LockOptions,
  work: () => Promise<T>,
): Promise<T> {
  const key = ["lock", name];
  const holder = crypto.randomUUID();
  const giveUpAt = db.clock.now() + waitMs;
  const take = (): Promise<boolean> =>
    db.transact(async (tx) => {
      const now = db.clock.now();
      const held = await tx.get(key, lease);
      if (held?.holder === holder) return true;
      if (held && held.until > now) {
        // The clock has gone back. The holder may well be alive, so it keeps the lock, but for one term only.
        if (!isAhead(held.until, now, holdMs)) tx.set(key, { ...held, until: now + holdMs }, holdMs);
        return false;
      }
      tx.set(key, { holder, until: now + holdMs }, holdMs);
      return true;
    });
  const release = (): Promise<void> =>
    db.transact(async (tx) => {
      if ((await tx.get(key, lease))?.holder === holder) tx.delete(key);
    });
  while (!await retry(db.clock, take, WRITE_RETRIES)) {
    if (!isAhead(giveUpAt, db.clock.now(), waitMs)) {
      throw new Failure("busy", "Another call is still working on this. Try again shortly.", {
        retryable: true,
      });
    }
    await sleep(db.clock, RETRY_MS);
  }
  try {
    return await work();
  } finally {
    // The work stands even if this fails, and the lock then lapses.
    await retry(db.clock, release, WRITE_RETRIES).catch(() => {});
  }
}
