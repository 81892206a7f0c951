/** Each process keeps its own queue, and shows the others what is at its front, so that turns hold across them. */
import { z } from "zod";
import { isAhead, SECOND } from "../../common/clock.ts";
import type { Database } from "../../store/database.ts";
import type { ProviderName } from "./providers.ts";

/** After this, the turns of a process that has died are no longer kept for it. */
const LAPSE_MS = 8 * SECOND;
const MAX_LANES = 50;

const lane = z.object({
  turnAt: z.number(),
  demands: z.array(
    z.object({ id: z.string(), keyId: z.string().optional(), slots: z.number(), cost: z.number() }),
  ),
});
const notice = z.object({ process: z.string(), until: z.number(), lanes: z.array(lane) });

export type SharedLane = z.infer<typeof lane>;

export class SharedQueue {
  #process = crypto.randomUUID();
  #shown = { json: "[]", at: 0 };

  constructor(private db: Database, private provider: ProviderName) {}

  get isShown(): boolean {
    return this.#shown.json !== "[]";
  }

  async elsewhere(): Promise<SharedLane[]> {
    const notices = await Array.fromAsync(this.db.scan({ prefix: ["queue", this.provider] }, notice));
    const now = this.db.clock.now();
    return notices.filter(({ process, until }) => process !== this.#process && isAhead(until, now, LAPSE_MS))
      .flatMap(({ lanes }) => lanes);
  }

  /** Writes only what has changed, or is about to lapse. */
  async show(waiting: SharedLane[]): Promise<void> {
    const lanes = waiting.toSorted((a, b) => a.turnAt - b.turnAt).slice(0, MAX_LANES);
    const [json, now] = [JSON.stringify(lanes), this.db.clock.now()];
    const isFresh = lanes.length === 0 || Math.abs(now - this.#shown.at) < LAPSE_MS / 2;
    if (json === this.#shown.json && isFresh) return;
    const key = ["queue", this.provider, this.#process];
    if (lanes.length === 0) await this.db.delete(key);
    else await this.db.set(key, { process: this.#process, until: now + LAPSE_MS, lanes }, 2 * LAPSE_MS);
    this.#shown = { json, at: now };
  }
}
