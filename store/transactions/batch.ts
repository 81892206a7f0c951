import type { Entry, Write } from "../engine.ts";
import type { Entries } from "../entries.ts";
import { type Key, nameOf } from "../keys.ts";
import { type Attempt, attempt, type Caller, fitsOneCommit } from "./attempt.ts";

/** A transaction that waits to be committed. */
export interface Pending {
  caller: Caller<unknown>;
  /** Its latest run, which is used as it is if what it read still stands. */
  attempt: Attempt;
}

/** Transactions that run in turn, each seeing the writes of those before it, and are committed as one. */
export class Batch {
  readonly members: Pending[] = [];
  /** The stored entries that the members have read, which the commit checks. */
  #checks = new Map<string, Entry>();
  #writes = new Map<string, Write>();

  /** With `fresh` entries, the cache is not used. */
  constructor(private entries: Entries, private fresh?: Map<string, Entry>) {}

  /** False if the commit has no space left for it. */
  async add(pending: Pending): Promise<boolean> {
    if (!this.#stands(pending.attempt)) {
      pending.attempt = await attempt(pending.caller, (key) => this.#known(key) ?? this.entries.read(key));
    }
    const stored = [...pending.attempt.reads].filter(([name]) => !this.#writes.has(name));
    const checks = new Map([...this.#checks, ...stored]);
    const writes = new Map([...this.#writes, ...pending.attempt.writes]);
    const fits = checks.size <= this.entries.engine.maxChecks &&
      fitsOneCommit([...checks.values()], [...writes.values()]);
    if (!fits && this.members.length > 0) return false;
    this.#checks = checks;
    this.#writes = writes;
    this.members.push(pending);
    return true;
  }

  /** False if the members may have read something out of date, and must run again on fresh entries. */
  async commit(): Promise<boolean> {
    if (this.#writes.size === 0) return this.fresh !== undefined;
    return await this.entries.commit({
      checks: [...this.#checks.values()],
      writes: [...this.#writes.values()],
    });
  }

  #known(key: Key): Entry | undefined {
    const name = nameOf(key);
    return this.#writes.get(name) ?? this.#checks.get(name) ??
      (this.fresh ? this.fresh.get(name) : this.entries.cached(key));
  }

  #stands({ reads }: Attempt): boolean {
    return reads.entries().every(([name, read]) => {
      const known = this.#known(read.key);
      // An uncommitted write has bytes and no version, so nothing that was read from one counts as standing.
      const isStored = (read.bytes === undefined) === (read.version === undefined);
      return isStored && !this.#writes.has(name) && known !== undefined && known.version === read.version;
    });
  }
}
