import { isoTime, MINUTE, nextUtcMidnight, SECOND } from "../common/clock.ts";
import { Failure } from "../common/errors.ts";
import { secretChanged, type Secrets } from "../common/secrets.ts";
import type { Database } from "./database.ts";
import { dueForProbe, fits, keyState, type Need, rank } from "./key_choice.ts";
import {
  type Balance,
  changeProviderKey,
  deleteProviderKey,
  getProviderKey,
  listProviderKeys,
  mask,
  type ProviderKey,
  providerKeyId,
} from "./provider_keys.ts";
import type { ProviderName } from "./providers.ts";

const THROTTLE_MS = 5 * SECOND;
/** The daily bonus arrives at midnight UTC. */
const REFILL_MARGIN_MS = 2 * MINUTE;

/** What an unbilled refusal says about the key that met it. */
export type Verdict =
  /** Disable it. */
  | { kind: "rejected" }
  /** Nothing left: cool it until `until`, or until just after midnight UTC. */
  | { kind: "empty"; until?: number }
  /** Too little for this call, or no right to it. Another key may do, and this one is not benched. */
  | { kind: "unsuited" }
  | { kind: "throttled" }
  | { kind: "busy"; slotLimit?: number };

export interface Provider {
  name: ProviderName;
  label: string;
  /** The setting that keys come from, and its value. */
  setting: { name: string; keys: string[] };
  defaultSlots: number;
  /** Whether `probe` gives a balance. If not, it is used only to check keys for the admin. */
  metered: boolean;
  /** A free call that fails for a bad key. */
  probe(secret: string): Promise<Balance | undefined>;
  /** `undefined` for a caller's mistake, an unknown outcome, or anything else that is not the key's doing. */
  blame(failure: Failure): Verdict | undefined;
}

export interface KeyInUse {
  id: string;
  secret: string;
}

export interface Claim extends Need {
  /** Names the hold, for `release`. Claiming the same id again replaces it. */
  holdId: string;
  holdMs: number;
  /** Work on an existing resource, which only this key can reach. */
  keyId?: string;
  /** Keys that earlier work is waiting for. They count as busy. */
  promised?: ReadonlySet<string>;
}

/** The owner's keys for one provider: which to use, and what each failure means for it. */
export class KeyPool {
  #plain = new Map<string, string>();
  #probes = new Map<string, Promise<ProviderKey | undefined>>();
  #fromSettings: Set<string>;
  #synced?: Promise<unknown>;
  #choosing: Promise<unknown> = Promise.resolve();

  constructor(private db: Database, private secrets: Secrets, readonly provider: Provider) {
    this.#fromSettings = new Set(provider.setting.keys.map((secret) => providerKeyId(provider.name, secret)));
  }

  async list(): Promise<ProviderKey[]> {
    await this.#sync();
    return await listProviderKeys(this.db, this.provider.name);
  }

  /** A key taken out of the settings gets no new work, while its resources stay reachable. */
  takesNewWork(key: ProviderKey): boolean {
    return key.source === "admin" || this.#fromSettings.has(key.id);
  }

  /** Adds a key. One that is already there keeps its record, and is sealed again if it no longer opens. */
  async add(
    secret: string,
    source: ProviderKey["source"] = "admin",
  ): Promise<{ id: string; added: boolean }> {
    const { name: provider } = this.provider;
    const id = providerKeyId(provider, secret);
    const known = await getProviderKey(this.db, provider, id);
    const usable = known && await this.#open(known) && (source === "settings" || this.takesNewWork(known));
    if (usable) return { id, added: false };
    const sealed = await this.secrets.seal("provider-key", secret);
    const fresh = { id, provider, masked: mask(secret), addedAt: this.db.clock.now(), holds: [] };
    await changeProviderKey(this.db, provider, id, (key) => ({ ...fresh, ...key, source, sealed }));
    return { id, added: true };
  }

  async remove(id: string): Promise<void> {
    await this.#sync();
    await deleteProviderKey(this.db, this.provider.name, id);
  }

  setEnabled(id: string, enabled: boolean): Promise<ProviderKey | undefined> {
    return this.update(id, (key) => {
      key.disabled = enabled ? undefined : { reason: "admin", at: this.db.clock.now() };
    });
  }

  /** Asks the provider about a key. `manual` also clears a cooldown or a rejection that no longer holds. */
  refresh(id: string, manual = false): Promise<ProviderKey | undefined> {
    if (manual) return this.#probe(id, true);
    const probe = this.#probes.get(id) ?? this.#probe(id, false).finally(() => this.#probes.delete(id));
    this.#probes.set(id, probe);
    return probe;
  }

  /** Records that a probe of the key succeeded. */
  recordProbe(id: string, balance: Balance | undefined, manual: boolean): Promise<ProviderKey | undefined> {
    const now = this.db.clock.now();
    return this.update(id, (key) => {
      if (balance?.plan !== key.balance?.plan) key.slotLimit = undefined;
      Object.assign(key, { balance, probedAt: now });
      if (manual || key.cooldown?.reason === "empty") key.cooldown = undefined;
      if (manual && key.disabled?.reason === "rejected") key.disabled = undefined;
      const isEmpty = balance && balance.generations <= 0 && balance.credits <= 0;
      if (isEmpty) key.cooldown = { reason: "empty", until: refillTime(now) };
    });
  }

  /** False for a key that was sealed under another secret. */
  async opens(key: ProviderKey): Promise<boolean> {
    return await this.#open(key) !== undefined;
  }

  /** One particular key, for free calls on a resource it made. Costs one read. */
  async sticky(id: string): Promise<KeyInUse> {
    await this.#sync();
    return await this.#usable(await getProviderKey(this.db, this.provider.name, id));
  }

  /** Any working key, for a free call that belongs to no account. */
  async any(): Promise<KeyInUse> {
    const key = (await this.#candidates()).find((key) => !key.disabled);
    if (!key) throw this.#noKey();
    return await this.#usable(key);
  }

  /**
   * Holds slots on the best key and runs `action` with it, moving to the next only after a refusal that
   * `blame` recognises, and so is unbilled. The hold outlives a success or an unknown outcome: `release` it.
   */
  async use<T>(claim: Claim, action: (key: KeyInUse) => Promise<T>): Promise<T> {
    if (this.provider.metered) await this.#probeDue(claim);
    const refusals = new Map<string, Failure>();
    while (true) {
      const key = await this.#take(claim, refusals);
      try {
        return await action(key);
      } catch (error) {
        if (!(error instanceof Failure) || error.code === "outcome_unknown") throw error;
        await this.release(key.id, claim.holdId);
        if (!await this.report(key.id, error)) throw error;
        refusals.set(key.id, error);
      }
    }
  }

  async release(id: string, holdId: string): Promise<void> {
    await this.update(id, (key) => {
      if (!key.holds.some((hold) => hold.id === holdId)) return false;
      key.holds = key.holds.filter((hold) => hold.id !== holdId);
    });
  }

  /** Records what a failure says about a key, if anything, and returns that. */
  async report(id: string, failure: Failure): Promise<Verdict | undefined> {
    const verdict = this.provider.blame(failure);
    if (!verdict) return undefined;
    const now = this.db.clock.now();
    await this.update(id, (key) => {
      key.lastError = { code: failure.code, message: failure.message, at: now };
      if (verdict.kind === "rejected") key.disabled ??= { reason: "rejected", at: now };
      if (verdict.kind === "busy") key.slotLimit = verdict.slotLimit ?? key.slotLimit;
      if (verdict.kind === "empty") {
        key.cooldown = { reason: "empty", until: verdict.until ?? refillTime(now) };
      }
      if (verdict.kind === "throttled" && keyState(key, Infinity, now) !== "empty") {
        key.cooldown = { reason: "throttled", until: now + (failure.retryAfterMs ?? THROTTLE_MS) };
      }
    });
    // Only the balance tells "too little for this call" from "nothing left".
    if (verdict.kind === "unsuited" && this.provider.metered) await this.refresh(id);
    return verdict;
  }

  /** Edits a key's record atomically, unless `edit` returns false or the key has been removed. */
  update(id: string, edit: (key: ProviderKey) => boolean | void): Promise<ProviderKey | undefined> {
    return changeProviderKey(
      this.db,
      this.provider.name,
      id,
      (key) => key && edit(key) !== false ? key : undefined,
    );
  }

  #sync(): Promise<unknown> {
    return this.#synced ??= Promise.all(
      this.provider.setting.keys.map((secret) => this.add(secret, "settings")),
    )
      .catch((error: unknown) => {
        this.#synced = undefined;
        throw error;
      });
  }

  async #open(key: ProviderKey): Promise<string | undefined> {
    const secret = this.#plain.get(key.id) ??
      await this.secrets.open("provider-key", key.sealed).catch(() => undefined);
    if (secret) this.#plain.set(key.id, secret);
    return secret;
  }

  async #usable(key: ProviderKey | undefined): Promise<KeyInUse> {
    if (!key || key.disabled) {
      const [problem, cure] = key ? ["is disabled", "enable it"] : ["was removed", "add it again"];
      const message =
        `The ${this.provider.label} key that made this ${problem}. The server's owner should ${cure}.`;
      throw new Failure("no_provider_key", message);
    }
    const secret = await this.#open(key);
    if (!secret) throw secretChanged();
    return { id: key.id, secret };
  }

  async #candidates(keyId?: string): Promise<ProviderKey[]> {
    if (keyId) {
      await this.sticky(keyId);
      return [await getProviderKey(this.db, this.provider.name, keyId)].filter((key) => key !== undefined);
    }
    const keys = (await this.list()).filter((key) => this.takesNewWork(key));
    const opened = await Promise.all(keys.map((key) => this.#open(key)));
    if (keys.length > 0 && !opened.some(Boolean)) throw secretChanged();
    return keys.filter((_, index) => opened[index]);
  }

  async #probeDue({ keyId }: Claim): Promise<void> {
    const due = dueForProbe(await this.#candidates(keyId), this.db.clock.now());
    await Promise.all(due.map(({ id }) => this.refresh(id)));
  }

  async #probe(id: string, manual: boolean): Promise<ProviderKey | undefined> {
    const stored = await getProviderKey(this.db, this.provider.name, id);
    const secret = stored && await this.#open(stored);
    if (!secret) return stored;
    try {
      return await this.recordProbe(id, await this.provider.probe(secret), manual);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      if (this.provider.blame(error)?.kind === "rejected") await this.report(id, error);
      const probed = await this.update(id, (key) => void (key.probedAt = this.db.clock.now()));
      if (manual) throw error;
      return probed;
    }
  }

  /** Choices in one process take turns, so that a burst spreads over the keys and does not race for one. */
  #take(claim: Claim, refusals: Map<string, Failure>): Promise<KeyInUse> {
    const taken = this.#choosing.then(() => this.#choose(claim, refusals));
    this.#choosing = taken.catch(() => {});
    return taken;
  }

  async #choose(claim: Claim, refusals: Map<string, Failure>): Promise<KeyInUse> {
    const { holdId, holdMs, slots, cost } = claim;
    const { defaultSlots } = this.provider;
    const without = (key: ProviderKey): ProviderKey => ({
      ...key,
      holds: key.holds.filter(({ id }) => id !== holdId),
    });
    while (true) {
      const keys = (await this.#candidates(claim.keyId)).map(without);
      const now = this.db.clock.now();
      const isFree = (key: ProviderKey): boolean =>
        !claim.promised?.has(key.id) && keyState(key, defaultSlots, now) === "ready" &&
        fits(key, slots, defaultSlots, now);
      const ranked = rank(keys.filter(({ id }) => !this.#ruledOut(refusals.get(id))), claim, now);
      const best = ranked.find((key) => !refusals.has(key.id) && isFree(key));
      if (!best) throw this.#whyNone(keys, ranked, [...refusals.values()].at(-1));
      const taken = await this.update(best.id, (key) => {
        key.holds = without(key).holds;
        if (!isFree(key) || (best.lastUsedAt === undefined && key.lastUsedAt !== undefined)) return false;
        key.holds.push({ id: holdId, slots, cost, until: now + holdMs });
        key.lastUsedAt = now;
        if (!this.provider.metered) key.cooldown = undefined;
      });
      if (taken) return await this.#usable(taken);
    }
  }

  /** Whether a key's refusal stands for this call, unlike one that waiting cures. */
  #ruledOut(refusal: Failure | undefined): boolean {
    const kind = refusal && this.provider.blame(refusal)?.kind;
    return kind !== undefined && kind !== "busy" && kind !== "throttled";
  }

  #whyNone(keys: ProviderKey[], waiting: ProviderKey[], refusal: Failure | undefined): Failure {
    const { label, metered } = this.provider;
    const now = this.db.clock.now();
    if (waiting.length > 0) {
      const soonest = Math.min(...waiting.map((key) => (key.cooldown?.until ?? 0) - now));
      const options = { retryable: true, retryAfterMs: soonest > 0 ? soonest : undefined, cause: refusal };
      return new Failure(
        "provider_keys_busy",
        `Every suitable ${label} key is busy. Try again shortly.`,
        options,
      );
    }
    // With no balance to go by, the provider's own reason is the most useful thing to say.
    if (!metered && refusal) return refusal;
    const enabled = keys.filter((key) => !key.disabled);
    if (enabled.length === 0) return this.#noKey(keys[0]);
    const retryAt = Math.min(...enabled.map((key) => key.cooldown?.until ?? refillTime(now)));
    const reason = metered ? "" : ` ${enabled[0]?.lastError?.message ?? ""}`.trimEnd();
    const message = `No ${label} key that can take this call has enough quota left.${reason} ` +
      `Try again after ${isoTime(Math.max(retryAt, now))}, or ask the server's owner to add quota.`;
    return new Failure("provider_quota_exhausted", message);
  }

  #noKey(disabled?: ProviderKey): Failure {
    const { label, setting } = this.provider;
    const reason = disabled?.disabled?.reason === "rejected"
      ? ` ${disabled.lastError?.message ?? ""}`.trimEnd()
      : "";
    return new Failure(
      "no_provider_key",
      `This server has no working ${label} key.${reason} Its owner should set ${setting.name} or add one in the console.`,
    );
  }
}

function refillTime(now: number): number {
  return nextUtcMidnight(now - REFILL_MARGIN_MS) + REFILL_MARGIN_MS;
}
