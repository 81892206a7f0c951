import { z } from "zod";
import { isAhead, MINUTE, timeLeft } from "../../common/clock.ts";
import { Mutex, SingleFlight } from "../../common/exclusive.ts";
import { digest } from "../../common/secrets.ts";
import type { Database } from "../../store/database.ts";

const window = z.object({ until: z.number(), used: z.number() });

/** A process claims a twelfth of the limit at a time, so most calls touch no database. */
const CLAIMS_PER_WINDOW = 12;
const MAX_REMEMBERED = 10_000;

interface Claimed {
  until: number;
  left: number;
  /** The shared count has run out, so there is no point in asking again before `until`. */
  spent: boolean;
}

/** At most `limit` uses in a window for each subject, over all processes on the database. */
export class RateLimiter {
  #claimed = new Map<string, Claimed>();
  #claiming = new SingleFlight<void>();
  #attempts = new Mutex();

  constructor(private db: Database, private name: string, private limit: number, private windowMs = MINUTE) {}

  /** Uses one. Returns 0, or the milliseconds until the subject may try again. */
  async take(subject: string): Promise<number> {
    while (this.limit > 0) {
      const claimed = this.#claimed.get(subject);
      const remainingMs = this.#timeLeft(claimed?.until);
      if (claimed && remainingMs > 0 && claimed.left > 0) {
        claimed.left--;
        break;
      }
      if (claimed?.spent && remainingMs > 0) return remainingMs;
      await this.#claiming.run(subject, () => this.#claim(subject));
    }
    return 0;
  }

  /** The wait that `take` would return, as far as this process knows without asking the database. */
  knownWaitMs(subject: string): number {
    const claimed = this.#claimed.get(subject);
    return claimed?.spent && claimed.left === 0 ? this.#timeLeft(claimed.until) : 0;
  }

  /**
   * Runs a check of a secret, and uses one if it finds nothing. A subject's attempts take turns, or a burst of
   * guesses would all be checked before the first was counted.
   */
  attempt<T>(subject: string, check: () => T | Promise<T>): Promise<{ found?: T; waitMs: number }> {
    return this.#attempts.run(subject, async () => {
      const waitMs = await this.#storedWaitMs(subject);
      if (waitMs > 0) return { waitMs };
      const found = await check();
      return found ? { found, waitMs } : { waitMs: await this.take(subject) };
    });
  }

  async #storedWaitMs(subject: string): Promise<number> {
    const stored = await this.db.get(this.#key(subject), window);
    const unused = this.#claimed.get(subject)?.left ?? 0;
    return stored && stored.used - unused >= this.limit ? this.#timeLeft(stored.until) : 0;
  }

  #timeLeft(until: number | undefined): number {
    return timeLeft(until, this.db.clock.now(), this.windowMs);
  }

  #key(subject: string): string[] {
    return ["rate", this.name, digest(subject)];
  }

  async #claim(subject: string): Promise<void> {
    const claimed = await this.db.transact(async (tx) => {
      const now = this.db.clock.now();
      const stored = await tx.get(this.#key(subject), window);
      const { until, used } = stored && isAhead(stored.until, now, this.windowMs)
        ? stored
        : { until: now + this.windowMs, used: 0 };
      const left = Math.min(Math.ceil(this.limit / CLAIMS_PER_WINDOW), this.limit - used);
      if (left > 0) tx.set(this.#key(subject), { until, used: used + left }, until - now);
      return { until, left, spent: used + left >= this.limit };
    });
    if (this.#claimed.size >= MAX_REMEMBERED) this.#claimed.clear();
    this.#claimed.set(subject, claimed);
  }
}
