/**
 * While an upstream fails, its queue waits, since each paid request that meets an outage may be billed and lost.
 * Free probes find the end of it, and then one paid request goes before the rest.
 */
import { z } from "zod";
import { DAY, isAhead, MINUTE, SECOND } from "../../common/clock.ts";
import type { Database, Reader, Transaction } from "../../store/database.ts";
import type { ProviderName } from "./providers.ts";

/** How long a probe and its trial request have the upstream to themselves. A gateway's error comes sooner. */
const TRIAL_MS = 10 * SECOND;
const LONGEST_PROBE_PAUSE_MS = 10 * SECOND;
/** After the first, second and later trial requests that were lost although the probe had passed. */
const LOSS_PAUSES_MS = [20 * SECOND, MINUTE, 5 * MINUTE];

const outage = z.object({
  since: z.number(),
  /** When the next probe is due. */
  retryAt: z.number(),
  lostTrials: z.number(),
  /** The upstream's fault, once it has been met twice. A single lost reply is not worth telling callers of. */
  cause: z.string().optional(),
});

export type Outage = z.infer<typeof outage>;

export function getOutage(reader: Reader, provider: ProviderName): Promise<Outage | undefined> {
  return reader.get(["outage", provider], outage);
}

function put(tx: Transaction, provider: ProviderName, value: Outage): void {
  tx.set(["outage", provider], value, DAY);
}

export function isProbeDue({ retryAt }: Outage, now: number): boolean {
  return !isAhead(retryAt, now, Math.max(...LOSS_PAUSES_MS));
}

/** For a request that failed on the upstream's side. `lostTrial` if it was paid for and sent as a trial. */
export function noteFault(
  db: Database,
  provider: ProviderName,
  { cause, lostTrial = false }: { cause: string; lostTrial?: boolean },
): Promise<void> {
  return db.transact(async (tx) => {
    const [known, now] = [await getOutage(tx, provider), db.clock.now()];
    if (!known) return put(tx, provider, { since: now, retryAt: now, lostTrials: 0 });
    if (!lostTrial) return;
    const pauseMs = LOSS_PAUSES_MS[Math.min(known.lostTrials, LOSS_PAUSES_MS.length - 1)] ?? 0;
    put(tx, provider, { ...known, retryAt: now + pauseMs, lostTrials: known.lostTrials + 1, cause });
  });
}

/** True for the one process that may probe now, and then send a trial. */
export function claimProbe(db: Database, provider: ProviderName): Promise<boolean> {
  return db.transact(async (tx) => {
    const known = await getOutage(tx, provider);
    if (!known || !isProbeDue(known, db.clock.now())) return false;
    put(tx, provider, { ...known, retryAt: db.clock.now() + TRIAL_MS });
    return true;
  });
}

export function noteFailedProbe(
  db: Database,
  provider: ProviderName,
  cause: string,
): Promise<Outage | undefined> {
  return db.transact(async (tx) => {
    const [known, now] = [await getOutage(tx, provider), db.clock.now()];
    if (!known) return undefined;
    const pauseMs = Math.min(LONGEST_PROBE_PAUSE_MS, Math.max(SECOND, (now - known.since) / 4));
    const next = { ...known, retryAt: now + pauseMs, cause };
    put(tx, provider, next);
    return next;
  });
}

export function endOutage(db: Database, provider: ProviderName): Promise<void> {
  return db.delete(["outage", provider]);
}
