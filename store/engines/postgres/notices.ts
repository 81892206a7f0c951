// @ts-types="@types/pg"
import type pg from "pg";
import { SECOND, sleep, systemClock } from "../../../common/clock.ts";
import { parseJson } from "../../../common/json.ts";
import { backoff } from "../../../common/retry.ts";
import type { ChangeListener } from "../../engine.ts";
import { keySchema } from "../../keys.ts";
import { CHANNEL } from "./schema.ts";

const PING = "ping";
const PING_MS = 10 * SECOND;

/**
 * Hears of other processes' commits on a connection of its own. A cut cable or a pooler can swallow notices with no
 * error, so they are trusted only while the pings that this sends itself through the pool come back.
 */
export class Notices {
  /** Starts each notice, so that a process can pass over its own. */
  readonly sender = crypto.randomUUID();
  #listeners = new Set<ChangeListener>();
  #closing = new AbortController();
  #running?: Promise<void>;
  #isLive = false;

  constructor(private pool: pg.Pool, private newClient: () => pg.Client) {}

  listen(listener: ChangeListener): void {
    this.#listeners.add(listener);
    listener.setLive(this.#isLive);
    this.#running ??= this.#run();
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#running;
  }

  async #run(): Promise<void> {
    const { signal } = this.#closing;
    for (let failures = 1; !signal.aborted; failures++) {
      await this.#listenUntilLost().catch(() => {});
      if (this.#isLive) failures = 1;
      this.#setLive(false);
      await sleep(systemClock, backoff(failures, { baseMs: 100 }), signal);
    }
  }

  async #listenUntilLost(): Promise<void> {
    const lost = new AbortController();
    const over = AbortSignal.any([lost.signal, this.#closing.signal]);
    let isAnswered = true;
    const client = this.newClient().on("error", () => lost.abort()).on("notification", ({ payload = "" }) => {
      if (over.aborted) return;
      if (payload === `${this.sender} ${PING}`) {
        isAnswered = true;
        this.#setLive(true);
      } else if (!payload.startsWith(this.sender)) this.#passOn(payload.slice(this.sender.length + 1));
    });
    try {
      await client.connect();
      await client.query(`listen ${CHANNEL}`);
      while (isAnswered && !over.aborted) {
        isAnswered = false;
        this.pool.query("select pg_notify($1, $2)", [CHANNEL, `${this.sender} ${PING}`]).catch(() =>
          lost.abort()
        );
        await sleep(systemClock, PING_MS, over);
      }
    } finally {
      lost.abort();
      // Not awaited, since a dead connection never says goodbye.
      client.end().catch(() => {});
    }
  }

  #passOn(name: string): void {
    if (name === PING) return;
    // A key too long for a notice comes with no name.
    const key = keySchema.safeParse(parseJson(name)).data;
    for (const listener of this.#listeners) listener.changed(key);
  }

  #setLive(isLive: boolean): void {
    if (isLive === this.#isLive) return;
    this.#isLive = isLive;
    for (const listener of this.#listeners) listener.setLive(isLive);
  }
}
