import { type Clock, MINUTE, sleep } from "../common/clock.ts";
import { SingleFlight } from "../common/exclusive.ts";
import type { Entry } from "./engine.ts";
import type { Entries } from "./entries.ts";
import { type Key, nameOf } from "./keys.ts";

/** Even an engine that reports changes does not report that a key has expired. */
const LIVE_POLL_MS = MINUTE;

export interface WatchOptions {
  pollMs: () => number;
  signal: AbortSignal;
  /** The first value may come from the cache, and so be out of date until the first poll. */
  cached?: boolean;
}

/** Whoever learns a key's value puts it in the cache and wakes the key's watchers, who take it from there. */
export class Watchers {
  #wakers = new Map<string, Set<() => void>>();
  #polls = new SingleFlight<void>();
  #isListening = false;
  /** The engine reports every change, so what the cache holds is up to date and there is nothing to poll for. */
  #isLive = false;

  constructor(private entries: Entries, private clock: Clock) {}

  wake(key: Key): void {
    this.#wakers.get(nameOf(key))?.forEach((wake) => wake());
  }

  /** Another process has changed this key, or with none, perhaps any. */
  changed(key?: Key): void {
    if (key) {
      this.entries.forget(key);
      this.wake(key);
    } else {
      this.entries.forgetAll();
      for (const wakers of this.#wakers.values()) wakers.forEach((wake) => wake());
    }
  }

  async *watch(key: Key, { pollMs, signal, cached }: WatchOptions): AsyncGenerator<Entry> {
    this.#listen();
    const name = nameOf(key);
    let woken = new AbortController();
    const wake = (): void => woken.abort();
    const wakers = this.#wakers.get(name) ?? new Set();
    this.#wakers.set(name, wakers.add(wake));
    signal.addEventListener("abort", wake);
    try {
      yield cached && this.entries.cached(key) || await this.entries.read(key);
      let polledAt = this.clock.now();
      while (!signal.aborted) {
        await sleep(this.clock, pollMs(), woken.signal);
        if (signal.aborted) break;
        const isCurrent = this.#isLive && Math.abs(this.clock.now() - polledAt) < LIVE_POLL_MS;
        if (!woken.signal.aborted && !isCurrent) await this.#poll(key, woken.signal);
        if (!isCurrent) polledAt = this.clock.now();
        woken = new AbortController();
        yield this.entries.cached(key) ?? await this.entries.read(key);
      }
    } finally {
      signal.removeEventListener("abort", wake);
      wakers.delete(wake);
      if (wakers.size === 0) this.#wakers.delete(name);
    }
  }

  /** Only from the first watch on, so that a command opens no connection for it. */
  #listen(): void {
    if (this.#isListening) return;
    this.#isListening = true;
    this.entries.engine.listen?.({
      changed: (key) => this.changed(key),
      setLive: (isLive) => {
        this.#isLive = isLive;
        if (isLive) this.changed();
      },
    });
  }

  /** Waking the other watchers restarts their pauses, so a key is read once in an interval. */
  #poll(key: Key, woken: AbortSignal): Promise<unknown> {
    const polled = this.#polls.run(nameOf(key), async () => {
      await this.entries.read(key);
      this.wake(key);
    });
    // A write made here need not wait for a slow read.
    return Promise.race([polled, new Promise((resolve) => woken.addEventListener("abort", resolve))]);
  }
}
