/** The one way that paid work gets a key. Requests wait here for a slot, for their turn, and for an outage to end. */
import { HOUR, SECOND, sleep } from "../../common/clock.ts";
import { Failure } from "../../common/errors.ts";
import { secretChanged } from "../../common/secrets.ts";
import type { Reader } from "../../store/database.ts";
import type { App } from "../app.ts";
import { asFailure } from "../failures.ts";
import {
  assign,
  type Assignment,
  type Demand,
  holdFor,
  type KeyAssignment,
  keysFor,
  stillHolds,
} from "./assignment.ts";
import { Gate } from "./gate.ts";
import { getOutage, type Outage } from "./outage.ts";
import type { KeyInUse, KeyPool } from "./pool.ts";
import { probeKeys, type ProbingDemand, readingOf } from "./probing.ts";
import { getProviderKey, type Hold, type ProviderKey } from "./records.ts";
import { type SharedLane, SharedQueue } from "./shared_queue.ts";

/** How often a queue looks for slots that other processes have freed. */
const LOOK_MS = SECOND;
const LONGEST_OUTAGE_MS = 6 * HOUR;

export interface QueueRequest extends Demand {
  workspace: string;
  /** Within a workspace: the highest priority first, then the oldest. */
  priority: number;
  askedAt: number;
  signal: AbortSignal;
  /** Told why it has to wait, whenever that changes. */
  onWait(reason: string): void;
}

/** Permission to send one request. */
export interface Permit {
  key: KeyInUse;
  slots: number;
  /** It goes first after an outage. */
  isTrial: boolean;
  /** Checks it against the key and the outage as they are stored, within the write that marks the request. */
  isValid(reader: Reader): Promise<boolean>;
  /** Call once the request's hold is stored with its key, or the request is given up. */
  marked(): void;
  /** Call once the request is over. `answered` if the upstream replied to it. */
  finished(answered: boolean): void;
}

interface Entry extends QueueRequest, ProbingDemand, PromiseWithResolvers<Permit | undefined> {
  reason?: string;
}

interface PoolState {
  keys: ProviderKey[];
  outage?: Outage;
  elsewhere: SharedLane[];
}

export class Queue {
  #entries = new Set<Entry>();
  /** When each waiting workspace last had a turn. */
  #turns = new Map<string, number>();
  #lastTurn = 0;
  /** Holds of permits that are not stored yet. */
  #unmarked = new Map<Hold, string>();
  #gate: Gate;
  #shared: SharedQueue;
  #prefetched?: { at: number; state: Promise<PoolState> };
  #changed = new AbortController();
  #isServing = false;

  constructor(private app: App, readonly pool: KeyPool) {
    this.#gate = new Gate(app, pool.provider);
    this.#shared = new SharedQueue(app.db, pool.provider.name);
  }

  /** Resolves with a permit, or with nothing once `signal` aborts. Throws if no key will ever take the request. */
  take(request: QueueRequest): Promise<Permit | undefined> {
    const { signal, workspace } = request;
    if (signal.aborted) return Promise.resolve(undefined);
    const entry: Entry = { ...request, ...Promise.withResolvers<Permit | undefined>() };
    const leave = (): void => {
      this.#entries.delete(entry);
      entry.resolve(undefined);
      this.#changed.abort();
    };
    signal.addEventListener("abort", leave);
    this.#entries.add(entry);
    if (!this.#turns.has(workspace)) this.#turns.set(workspace, this.#nextTurn());
    this.#changed.abort();
    if (!this.#isServing) {
      this.#isServing = true;
      this.app.background("queue", () => this.#serve());
    }
    return entry.promise.finally(() => signal.removeEventListener("abort", leave));
  }

  /** Reads the pool while a job is being admitted, which saves that job a trip to the database. */
  prefetch(): void {
    if (this.#isServing) return;
    const state = this.#read();
    this.#prefetched = { at: this.app.clock.now(), state };
    this.app.background("queue", () => state.catch(() => {}));
  }

  /** Call when a slot has come free. */
  wake(): void {
    this.#prefetched = undefined;
    this.#changed.abort();
  }

  #nextTurn(): number {
    return this.#lastTurn = Math.max(this.app.clock.now(), this.#lastTurn + 0.001);
  }

  async #serve(): Promise<void> {
    const { clock, settings } = this.app;
    const isBusy = (): boolean => this.#entries.size > 0 || (this.#unmarked.size > 0 && this.#shared.isShown);
    while (isBusy()) {
      this.#changed = new AbortController();
      if (this.#entries.size > 0) await this.#deal().catch((error: unknown) => asFailure(this.app, error));
      const lookMs = Math.min(LOOK_MS, 2 * settings.ATELIER_POLL_SECONDS * SECOND);
      if (isBusy()) await sleep(clock, lookMs, this.#changed.signal);
      if (!isBusy()) await this.#shared.show([]).catch(() => {});
    }
    this.#turns.clear();
    this.#isServing = false;
  }

  async #read(): Promise<PoolState> {
    // Noted first: a hold that is stored during the read may be in neither the result nor the map afterwards.
    const unmarked = [...this.#unmarked];
    const [keys, outage, elsewhere] = await Promise.all([
      this.pool.list(),
      getOutage(this.app.db, this.pool.provider.name),
      this.#shared.elsewhere(),
    ]);
    for (const [hold, keyId] of unmarked) {
      const holds = keys.find(({ id }) => id === keyId)?.holds;
      if (holds && !holds.some(({ id }) => id === hold.id)) holds.push(hold);
    }
    return { keys, outage, elsewhere };
  }

  async #probedState(): Promise<PoolState> {
    const early = this.#prefetched;
    this.#prefetched = undefined;
    const state =
      await (early && Math.abs(this.app.clock.now() - early.at) < LOOK_MS ? early.state : this.#read());
    const hasProbed = !state.outage &&
      await probeKeys(this.app, this.pool, state.keys, [...this.#entries]);
    return hasProbed ? await this.#read() : state;
  }

  /** One round: gives out the permits that can be given, and tells the other requests where they stand. */
  async #deal(): Promise<void> {
    const { keys, elsewhere, ...state } = await this.#probedState();
    const secrets = await Promise.all(keys.map((key) => this.pool.secretOf(key)));
    const secretOf = new Map(keys.map(({ id }, at) => [id, secrets[at]]));
    const byWorkspace = Map.groupBy(this.#entries, ({ workspace }) => workspace);
    for (const name of this.#turns.keys()) if (!byWorkspace.has(name)) this.#turns.delete(name);
    const lanes = Array.from(byWorkspace, ([workspace, entries]) => ({
      turnAt: this.#turns.get(workspace) ?? 0,
      demands: entries.sort((a, b) => b.priority - a.priority || a.askedAt - b.askedAt),
    }));
    const usable = readingOf(this.app, this.pool, keys.filter(({ id }) => secretOf.get(id)));
    const dealt = assign<Demand>(usable, [...lanes, ...elsewhere]);
    const isOwn = (demand: Demand): demand is Entry => "promise" in demand;
    const first = dealt.entries().find(([demand, { kind }]) => isOwn(demand) && kind === "key")?.[1];
    const firstSecret = first?.kind === "key" ? secretOf.get(first.key.id) : undefined;
    const { allowed, outage } = await this.#gate.allowance(state.outage, firstSecret);
    let given = 0;
    for (const [entry, assignment] of dealt) {
      if (!isOwn(entry) || !this.#entries.has(entry)) continue;
      if (assignment.kind === "key" && given++ < allowed) {
        this.#permit(entry, assignment, secretOf.get(assignment.key.id) ?? "", outage !== undefined);
      } else if (assignment.kind === "never") {
        const own = keysFor(readingOf(this.app, this.pool, keys), entry);
        const isLocked = own.length > 0 && !own.some(({ id }) => secretOf.get(id));
        this.#refuse(entry, isLocked ? secretChanged() : assignment.failure);
      } else this.#keepWaiting(entry, assignment, outage);
    }
    // Until a permit's hold is stored, only its place in the shared queue keeps other processes from its slot.
    if (this.#unmarked.size === 0) await this.#showFronts();
  }

  #permit(entry: Entry, assigned: KeyAssignment, secret: string, isTrial: boolean): void {
    const { slots } = assigned;
    const key = { id: assigned.key.id, secret };
    const hold = holdFor(entry, slots);
    const landed = this.#gate.depart();
    this.#unmarked.set(hold, key.id);
    this.#turns.set(entry.workspace, this.#nextTurn());
    this.#entries.delete(entry);
    const marked = (): boolean => this.#unmarked.delete(hold);
    const finished = (answered: boolean): void => {
      marked();
      landed(answered && this.#entries.size > 0);
      this.wake();
    };
    const isValid = async (reader: Reader): Promise<boolean> => {
      const { name } = this.pool.provider;
      const [stored, outage] = await Promise.all([
        getProviderKey(reader, name, key.id),
        getOutage(reader, name),
      ]);
      return stored !== undefined && (isTrial || !outage) &&
        stillHolds(readingOf(this.app, this.pool, [stored]), entry, assigned);
    };
    entry.resolve({ key, slots, isTrial, isValid, marked, finished });
  }

  #refuse(entry: Entry, failure: Failure): void {
    this.#entries.delete(entry);
    entry.reject(failure);
  }

  #keepWaiting(entry: Entry, assignment: Assignment, outage: Outage | undefined): void {
    const { label } = this.pool.provider;
    if (outage?.cause && this.app.clock.now() - Math.max(outage.since, entry.askedAt) > LONGEST_OUTAGE_MS) {
      const message = `${label} kept failing for hours, so this was never sent: ${outage.cause}`;
      return this.#refuse(entry, new Failure("upstream_unreachable", message));
    }
    const waitsFor = assignment.kind === "wait" ? assignment.for : undefined;
    // A request that only follows another's answer is about to go, and its caller is better off waiting.
    const reason = outage?.cause
      ? `Waiting for ${label} to recover: ${outage.cause.replace(/ Try again shortly\.$/, "")}`
      : waitsFor === "slot"
      ? "Waiting for a free slot"
      : waitsFor === "key"
      ? `Waiting for ${label} to accept its key again`
      : entry.reason;
    if (!reason || reason === entry.reason) return;
    Object.assign(entry, { reason, isAcknowledged: true });
    entry.onWait(reason);
  }

  #showFronts(): Promise<void> {
    const waiting = [...this.#entries].filter(({ reason, refusals }) => reason && !refusals?.size);
    const lanes = Array.from(Map.groupBy(waiting, ({ workspace }) => workspace), ([workspace, entries]) => ({
      turnAt: this.#turns.get(workspace) ?? 0,
      demands: Array.from(Map.groupBy(entries, ({ keyId }) => keyId), ([keyId, [first]]) => {
        return { id: "", keyId, slots: 1, cost: first ? first.cost / Math.max(1, first.slots) : 0 };
      }).slice(0, 8),
    }));
    return this.#shared.show(lanes);
  }
}

const queues = new WeakMap<KeyPool, Queue>();

export function queueOf(app: App, pool: KeyPool): Queue {
  const queue = queues.get(pool) ?? new Queue(app, pool);
  queues.set(pool, queue);
  return queue;
}
