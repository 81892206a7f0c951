import { SECOND } from "../../common/clock.ts";
import { Failure } from "../../common/errors.ts";
import { secretChanged, type Secrets } from "../../common/secrets.ts";
import type { Database } from "../../store/database.ts";
import { dueForProbe, fits, keyState, type Need, rank, refillTime, tier, wastesCredits } from "./choice.ts";
import { keyIsGone, noKey, whyNoKey } from "./failures.ts";
import type { Provider, Verdict } from "./provider.ts";
import {
  type Balance,
  changeProviderKey,
  deleteProviderKey,
  getProviderKey,
  listProviderKeys,
  mask,
  type ProviderKey,
  providerKeyId,
} from "./records.ts";

const THROTTLE_MS = 5 * SECOND;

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

  /** A probe that is already under way may have been answered before the use was billed. */
  async refreshAfterUse(id: string): Promise<void> {
    await this.#probes.get(id);
    await this.refresh(id);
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
    if (!key) throw noKey(this.provider);
    return await this.#usable(key);
  }

  /**
   * Holds slots on the best key and runs `action` with it, moving to the next only after a refusal that
   * `classify` recognises, and so is unbilled. The hold outlives a success or an unknown outcome: `release` it.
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
    const verdict = this.provider.classify(failure);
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
    if (!key || key.disabled) throw keyIsGone(this.provider, key);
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
      if (this.provider.classify(error)?.kind === "rejected") await this.report(id, error);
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
      const ranked = rank(keys.filter(({ id }) => !this.#ruledOut(refusals.get(id))), claim, now);
      const isFree = (key: ProviderKey): boolean =>
        !claim.promised?.has(key.id) && keyState(key, defaultSlots, now) === "ready" &&
        fits(key, slots, defaultSlots, now) && !wastesCredits(key, ranked, claim, now);
      const best = ranked.find((key) => !refusals.has(key.id) && isFree(key));
      if (!best) throw whyNoKey(this.provider, { keys, ranked, refusal: [...refusals.values()].at(-1), now });
      const taken = await this.update(best.id, (key) => {
        key.holds = without(key).holds;
        // Another process may have used the key since it was ranked.
        if (!isFree(key) || tier(key, claim, now) > tier(best, claim, now)) return false;
        key.holds.push({ id: holdId, slots, cost, until: now + holdMs });
        key.lastUsedAt = now;
        if (!this.provider.metered) key.cooldown = undefined;
      });
      if (taken) return await this.#usable(taken);
    }
  }

  /** Whether a key's refusal stands for this call, unlike one that waiting cures. */
  #ruledOut(refusal: Failure | undefined): boolean {
    const kind = refusal && this.provider.classify(refusal)?.kind;
    return kind !== undefined && kind !== "busy" && kind !== "throttled";
  }
}
