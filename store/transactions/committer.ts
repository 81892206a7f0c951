import { sleep, systemClock } from "../../common/clock.ts";
import { databaseBusy, type Entry } from "../engine.ts";
import type { Entries } from "../entries.ts";
import { type Key, nameOf } from "../keys.ts";
import { type Attempt, attempt, type Caller, type Transaction } from "./attempt.ts";
import { Batch, type Pending } from "./batch.ts";

const MAX_CONFLICTS = 200;
/** Commits in a row on one key, after which other processes get a pause in which to read it and commit. */
const MAX_STREAK = 16;
const PAUSE_TRIPS = 4;

interface Queued extends Pending {
  /** How many commits in a row came before its turn. */
  streak: number;
}

function touched({ attempt }: Pending): string[] {
  return [...attempt.reads.keys(), ...attempt.writes.keys()];
}

/** Splits a queue, keeping its order, so that no group writes a key that another group touches. */
function independentGroups(queue: Queued[]): Queued[][] {
  const written = new Set(queue.flatMap(({ attempt }) => [...attempt.writes.keys()]));
  const joinedTo = new Map<Queued | string, Queued | string>();
  function rootOf(item: Queued | string): Queued | string {
    let root = item;
    for (let next = joinedTo.get(root); next; next = joinedTo.get(root)) root = next;
    return root;
  }
  for (const queued of queue) {
    for (const name of touched(queued).filter((name) => written.has(name))) {
      const [own, other] = [rootOf(queued), rootOf(name)];
      if (own !== other) joinedTo.set(own, other);
    }
  }
  return [...Map.groupBy(queue, rootOf).values()];
}

/**
 * Runs transactions. Those that share a key wait for the commit in flight on it and then go as one batch, so a burst
 * on one counter takes a few trips, and this process does not conflict with itself. Others never wait for them.
 */
export class Committer {
  #queue: Queued[] = [];
  /** The keys that commits in flight write. */
  #busy = new Set<string>();
  #isScheduled = false;

  constructor(private entries: Entries) {}

  async transact<T>(body: (tx: Transaction) => T | Promise<T>): Promise<T> {
    const { promise, resolve, reject } = Promise.withResolvers<T>();
    const caller: Caller<T> = { body, resolve, reject };
    const first = await this.#firstAttempt(caller);
    if (first.writes.size === 0) first.finish();
    else {
      this.#queue.push({ caller, attempt: first, streak: 0 });
      this.#schedule();
    }
    return await promise;
  }

  /** The cache may answer, since a commit checks every version. With no commit to come, only fresh reads count. */
  async #firstAttempt<T>(caller: Caller<T>): Promise<Attempt> {
    let usedCache = false;
    const optimistic = await attempt(caller, (key) => {
      const cached = this.entries.cached(key);
      if (cached) usedCache = true;
      return cached ?? this.entries.read(key);
    });
    if (optimistic.writes.size > 0 || !usedCache) return optimistic;
    const fresh = await this.#readAgain([optimistic]);
    return await attempt(caller, (key) => fresh.get(nameOf(key)) ?? this.entries.read(key));
  }

  async #readAgain(attempts: Attempt[]): Promise<Map<string, Entry>> {
    const keys: Key[] = attempts.flatMap(({ reads }) => [...reads.values()].map(({ key }) => key));
    const entries = await Promise.all(keys.map((key) => this.entries.read(key)));
    return new Map(entries.map((entry) => [nameOf(entry.key), entry]));
  }

  /** Waits for the end of this turn of the event loop, so that its transactions can go together. */
  #schedule(): void {
    if (this.#isScheduled || this.#queue.length === 0) return;
    this.#isScheduled = true;
    setImmediate(() => {
      this.#isScheduled = false;
      for (const group of independentGroups(this.#queue.splice(0))) {
        const mustWait = group.some((queued) => touched(queued).some((name) => this.#busy.has(name)));
        if (mustWait) this.#queue = this.#queue.concat(group);
        else this.#run(group);
      }
    });
  }

  async #run(group: Queued[]): Promise<void> {
    const held = new Set(group.flatMap(({ attempt }) => [...attempt.writes.keys()]));
    for (const name of held) this.#busy.add(name);
    const streak = group.reduce((most, queued) => Math.max(most, queued.streak), 0) + 1;
    const { ended, tripMs } = await this.#commitFirst(group);
    if (streak >= MAX_STREAK) await sleep(systemClock, Math.min(1000, PAUSE_TRIPS * tripMs));
    for (const name of held) this.#busy.delete(name);
    this.#queue = group.slice(ended).concat(this.#queue);
    for (const queued of this.#queue) {
      if (touched(queued).some((name) => held.has(name))) queued.streak = streak % MAX_STREAK;
    }
    this.#schedule();
  }

  /** Ends as many of the group's first transactions as one commit holds. */
  async #commitFirst(group: Queued[]): Promise<{ ended: number; tripMs: number }> {
    let batch = new Batch(this.entries);
    try {
      for (let conflicts = 0; conflicts < MAX_CONFLICTS; conflicts++) {
        if (conflicts > 1) await sleep(systemClock, Math.random() * Math.min(conflicts, 20));
        // The first time for the whole group, which brings the cache up to date for the batches that follow.
        const candidates = conflicts > 1 ? batch.members : group;
        if (conflicts > 0) {
          batch = new Batch(this.entries, await this.#readAgain(candidates.map(({ attempt }) => attempt)));
        }
        for (const pending of candidates) if (!await batch.add(pending)) break;
        const sentAt = performance.now();
        if (!await batch.commit()) continue;
        for (const { attempt } of batch.members) attempt.finish();
        return { ended: batch.members.length, tripMs: performance.now() - sentAt };
      }
      throw databaseBusy();
    } catch (error) {
      for (const { caller } of batch.members) caller.reject(error);
      return { ended: batch.members.length, tripMs: 0 };
    }
  }
}
