/** Which waiting request gets which key: pure rules over one reading of the pool. Workspaces take turns. */
import { MINUTE } from "../../common/clock.ts";
import type { Failure } from "../../common/errors.ts";
import { freeSlots, keyState, rank, spendsCredits, wastesCredits } from "./choice.ts";
import { keyIsGone, whyNoKey } from "./failures.ts";
import type { Provider } from "./provider.ts";
import type { ProviderKey } from "./records.ts";

/** How long work that is already queued waits for a rejected key to come back. */
const REJECTION_WAIT_MS = 30 * MINUTE;

export interface Demand {
  /** Names the request, and its hold. */
  id: string;
  /** The only key that can take it. */
  keyId?: string;
  /** Goes before the other keys that are ready. */
  preferredKeyId?: string;
  /** It takes as many as are free, from one up to this. */
  slots: number;
  /** The upper estimate of all of it. */
  cost: number;
  signature?: string;
  /** The keys that have turned it down for good. */
  refusals?: ReadonlyMap<string, Failure>;
  /** Its caller has been told that it is queued, and is not there to ask again. */
  isAcknowledged?: boolean;
}

export interface Lane<D extends Demand> {
  /** When its workspace last had a turn, or began to wait. */
  turnAt: number;
  demands: D[];
}

export type Assignment =
  | { kind: "key"; key: ProviderKey; slots: number; spendsCredits: boolean }
  /** `signature` passes as soon as another request is answered. */
  | { kind: "wait"; for: "slot" | "key" | "signature" }
  | { kind: "never"; failure: Failure };

export type KeyAssignment = Extract<Assignment, { kind: "key" }>;

export interface PoolReading {
  provider: Provider;
  keys: ProviderKey[];
  takesNewWork(key: ProviderKey): boolean;
  now: number;
}

export function keysFor({ keys, takesNewWork }: PoolReading, { keyId }: Demand): ProviderKey[] {
  return keys.filter((key) => keyId ? key.id === keyId : takesNewWork(key));
}

function withNoKey({ provider, now }: PoolReading, demand: Demand, keys: ProviderKey[]): Assignment {
  const mayReturn = keys.some(({ id, disabled }) =>
    disabled?.reason === "rejected" && now - disabled.at < REJECTION_WAIT_MS && !demand.refusals?.has(id)
  );
  if (mayReturn && demand.isAcknowledged) return { kind: "wait", for: "key" };
  const refusal = [...demand.refusals?.values() ?? []].at(-1);
  const isGone = demand.keyId && (!keys[0] || keys[0].disabled);
  return {
    kind: "never",
    failure: isGone ? keyIsGone(provider, keys[0]) : whyNoKey(provider, keys, refusal, now),
  };
}

function choose(pool: PoolReading, demand: Demand): Assignment {
  const { provider: { defaultSlots }, now } = pool;
  const keys = keysFor(pool, demand);
  const open = keys.filter(({ id }) => !demand.refusals?.has(id));
  const isFree = demand.slots === 0;
  const ranked = isFree ? open.filter(({ disabled }) => !disabled) : rank(open, demand, now);
  if (ranked.length === 0) return withNoKey(pool, demand, keys);
  const ready = ranked.filter((key) =>
    isFree
      ? keyState(key, defaultSlots, now) !== "throttled"
      : keyState(key, defaultSlots, now) === "ready" && !wastesCredits(key, ranked, demand, now)
  );
  const preferred = ready.filter(({ id }) => id === demand.preferredKeyId);
  const key = [...preferred, ...ready].find(({ holds }) =>
    !demand.signature || !holds.some(({ signature, until }) => signature === demand.signature && until > now)
  );
  if (!key) return { kind: "wait", for: ready.length > 0 ? "signature" : "slot" };
  const slots = Math.min(demand.slots, freeSlots(key, defaultSlots, now));
  return { kind: "key", key, slots, spendsCredits: spendsCredits(key, demand, now) };
}

/** Whether an assignment holds for its key as that is stored now, which another process may have used since. */
export function stillHolds(pool: PoolReading, demand: Demand, assigned: KeyAssignment): boolean {
  const again = choose(pool, { ...demand, keyId: assigned.key.id });
  return again.kind === "key" && again.slots >= assigned.slots &&
    (assigned.spendsCredits || !again.spendsCredits);
}

export function holdFor(
  { id, cost, slots: wanted, signature }: Demand,
  slots: number,
): ProviderKey["holds"][number] {
  return { id, slots, cost: wanted === 0 ? 0 : cost * slots / wanted, signature, until: Infinity };
}

/** Deals out the free slots, one request for each lane in turn. The result is in the order of dealing. */
export function assign<D extends Demand>(reading: PoolReading, lanes: Lane<D>[]): Map<D, Assignment> {
  const pool = { ...reading, keys: reading.keys.map((key) => ({ ...key, holds: [...key.holds] })) };
  const assignments = new Map<D, Assignment>();
  // Slots only get fewer, so a long queue of like requests is turned away without ranking the keys for each.
  const slotless = new Set<string>();
  const next = lanes.toSorted((a, b) => a.turnAt - b.turnAt).map(({ demands }) => demands.values());
  for (const lane of next) {
    for (let demand; (demand = lane.next().value);) {
      const likeness = demand.refusals?.size
        ? demand.id
        : `${demand.keyId} ${demand.cost} ${demand.slots > 0}`;
      const assignment = slotless.has(likeness)
        ? { kind: "wait", for: "slot" } as const
        : choose(pool, demand);
      assignments.set(demand, assignment);
      if (assignment.kind === "wait" && assignment.for === "slot") slotless.add(likeness);
      if (assignment.kind !== "key") continue;
      assignment.key.holds.push(holdFor(demand, assignment.slots));
      assignment.key.lastUsedAt = pool.now;
      next.push(lane);
      break;
    }
  }
  return assignments;
}
