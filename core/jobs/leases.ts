/** Which process runs a job. A process renews all of its leases with one heartbeat, however many it holds. */
import { z } from "zod";
import { isAhead, SECOND, sleep } from "../../common/clock.ts";
import type { App } from "../app.ts";
import type { JobRecord } from "./record.ts";
import { changeJob, scanActiveJobs } from "./records.ts";

export const LEASE_MS = 15 * SECOND;
const RENEW_MS = 5 * SECOND;

export class Leases {
  /** Names this process. */
  readonly holder = crypto.randomUUID();
  /** When other processes' heartbeats were last seen to run out. */
  #seen = new Map<string, number>();

  constructor(private app: App) {}

  take(): NonNullable<JobRecord["lease"]> {
    return { holder: this.holder, until: this.app.clock.now() + LEASE_MS };
  }

  /** Renews this process's leases until `signal` aborts. */
  async keepAlive(signal: AbortSignal): Promise<void> {
    const { clock, db } = this.app;
    while (true) {
      await sleep(clock, RENEW_MS, signal);
      if (signal.aborted) return;
      // The next heartbeat is the retry.
      await db.set(["heartbeat", this.holder], clock.now() + LEASE_MS, 2 * LEASE_MS).catch(() => {});
    }
  }

  async isAlive(holder: string): Promise<boolean> {
    if (this.#lasts(this.#seen.get(holder))) return true;
    const until = await this.app.db.get(["heartbeat", holder], z.number());
    for (const [name, seen] of this.#seen) if (!this.#lasts(seen)) this.#seen.delete(name);
    if (until) this.#seen.set(holder, until);
    return this.#lasts(until);
  }

  async isHeldElsewhere({ lease }: JobRecord): Promise<boolean> {
    if (!lease || lease.holder === this.holder) return false;
    return this.#lasts(lease.until) || await this.isAlive(lease.holder);
  }

  #lasts(until: number | undefined): boolean {
    return isAhead(until, this.app.clock.now(), LEASE_MS);
  }
}

/** Frees the jobs of a process that is known to have ended, before their leases lapse. */
export async function releaseLeases({ db }: App, holder: string): Promise<void> {
  for await (const active of scanActiveJobs(db)) {
    if (active.holder !== holder) continue;
    await changeJob(db, active.id, (job) => {
      if (job.lease?.holder !== holder) return false;
      job.lease = undefined;
    });
  }
}
