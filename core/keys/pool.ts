import { MINUTE, SECOND } from "../../common/clock.ts";
import { Failure, Refusal } from "../../common/errors.ts";
import { SingleFlight } from "../../common/exclusive.ts";
import { retry } from "../../common/retry.ts";
import { secretChanged, type Secrets } from "../../common/secrets.ts";
import type { Database } from "../../store/database.ts";
import { dueForRevival, keyState, refillTime } from "./choice.ts";
import { keyIsGone, noKey } from "./failures.ts";
import type { Provider, Verdict } from "./provider.ts";
import { noteQuotaError } from "./quota_errors.ts";
import {
  type Balance,
  deleteProviderKey,
  editProviderKey,
  getProviderKey,
  listProviderKeys,
  mask,
  type ProviderKey,
  providerKeyId,
  providerKeysAfter,
  putProviderKey,
} from "./records.ts";

const THROTTLE_MS = 5 * SECOND;
const LONGEST_THROTTLE_MS = 5 * MINUTE;
/** Slots that someone else's work has taken may come free at any moment, and asking again costs nothing. */
const BUSY_MS = 2 * SECOND;
/** How long a caller is kept waiting for a free call to be tried again. */
const FREE_RETRY_MS = 5 * SECOND;

export interface KeyInUse {
  id: string;
  secret: string;
}

/** The owner's keys for one provider, and what each refusal means for them. Paid work reaches them by the queue. */
export class KeyPool {
  #plain = new Map<string, string>();
  #probes = new SingleFlight<ProviderKey | undefined>();
  #fromSettings: Set<string>;
  #synced?: Promise<unknown>;

  constructor(private db: Database, private secrets: Secrets, readonly provider: Provider) {
    this.#fromSettings = new Set(provider.setting.keys.map((secret) => providerKeyId(provider.name, secret)));
  }

  async list(): Promise<ProviderKey[]> {
    await this.#sync();
    return await listProviderKeys(this.db, this.provider.name);
  }

  /** A page of the pool, in the order of ids. */
  async listAfter(id: string, limit: number): Promise<ProviderKey[]> {
    await this.#sync();
    return await providerKeysAfter(this.db, this.provider.name, id, limit);
  }

  async get(id: string): Promise<ProviderKey | undefined> {
    await this.#sync();
    return await getProviderKey(this.db, this.provider.name, id);
  }

  /** A key taken out of the settings gets no new work, while its assets stay reachable. */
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
    const usable = known && await this.secretOf(known) && (source === "settings" || this.takesNewWork(known));
    if (usable) return { id, added: false };
    const sealed = await this.secrets.seal("provider-key", secret);
    const fresh = { id, provider, masked: mask(secret), addedAt: this.db.clock.now(), holds: [] };
    await this.db.transact(async (tx) =>
      putProviderKey(tx, { ...fresh, ...await getProviderKey(tx, provider, id), source, sealed })
    );
    return { id, added: true };
  }

  async remove(id: string): Promise<void> {
    await this.#sync();
    await deleteProviderKey(this.db, this.provider.name, id);
  }

  setEnabled(id: string, enabled: boolean): Promise<ProviderKey | undefined> {
    return this.#update(id, (key) => {
      key.disabled = enabled ? undefined : { reason: "admin", at: this.db.clock.now() };
    });
  }

  /** Asks the provider about a key. `manual` also clears a throttle, and throws what the provider says. */
  refresh(id: string, manual = false): Promise<ProviderKey | undefined> {
    return manual ? this.#probe(id, true) : this.#probes.run(id, () => this.#probe(id, false));
  }

  /** Probes the rejected keys that are due, so that one which works again comes back. */
  async revive(): Promise<void> {
    await Promise.all(
      dueForRevival(await this.list(), this.db.clock.now()).map(({ id }) => this.refresh(id)),
    );
  }

  /** Records that a probe of the key succeeded. */
  recordProbe(id: string, balance: Balance | undefined, manual: boolean): Promise<ProviderKey | undefined> {
    const now = this.db.clock.now();
    return this.#update(id, (key) => {
      if (balance?.plan !== key.balance?.plan) key.slotLimit = undefined;
      Object.assign(key, { balance, probedAt: now, probeError: undefined });
      if (manual || (balance && key.cooldown?.reason === "empty")) key.cooldown = undefined;
      if (key.disabled?.reason === "rejected") key.disabled = undefined;
      const isEmpty = balance && balance.generations <= 0 && balance.credits <= 0;
      if (isEmpty) key.cooldown = { reason: "empty", since: now, until: refillTime(now) };
    });
  }

  recordFailedProbe(id: string, { message }: Failure): Promise<ProviderKey | undefined> {
    return this.#update(id, (key) => {
      key.probedAt = this.db.clock.now();
      key.probeError = { message, at: key.probedAt };
    });
  }

  /** `undefined` for a key that was sealed under another secret. */
  async secretOf(key: ProviderKey): Promise<string | undefined> {
    const secret = this.#plain.get(key.id) ??
      await this.secrets.open("provider-key", key.sealed).catch(() => undefined);
    if (secret) this.#plain.set(key.id, secret);
    return secret;
  }

  async opens(key: ProviderKey): Promise<boolean> {
    return await this.secretOf(key) !== undefined;
  }

  /** The key that some work was paid for on. It serves to follow that work even once it is disabled. */
  async keyOfWork(id: string): Promise<KeyInUse> {
    const secret = this.#plain.get(id);
    return secret ? { id, secret } : await this.#opened(await this.get(id));
  }

  /**
   * Makes a free call that is safe to repeat: on the one key that can reach an asset, or with no `keyId` on any
   * that works. A rejected key is tried last, and comes back if it is accepted.
   */
  call<T>(keyId: string | undefined, request: (key: KeyInUse) => Promise<T>): Promise<T> {
    const { clock } = this.db;
    const giveUpAt = clock.now() + FREE_RETRY_MS;
    return retry(clock, () => this.#callOnce(keyId, request), {
      maxMs: FREE_RETRY_MS,
      when: () => clock.now() < giveUpAt,
    });
  }

  /** Records what a refusal says about a key, if anything, and returns that. */
  async report(id: string, failure: Failure): Promise<Verdict | undefined> {
    const verdict = failure instanceof Refusal ? this.provider.classify(failure) : undefined;
    if (!verdict) return undefined;
    const now = this.db.clock.now();
    await this.#update(id, (key) => {
      key.lastError = { code: failure.code, message: failure.message, at: now };
      if (verdict.kind === "rejected") key.disabled ??= { reason: "rejected", at: now };
      if (verdict.kind === "busy") key.slotLimit = verdict.slotLimit ?? key.slotLimit;
      if (verdict.kind === "empty") {
        key.cooldown = { reason: "empty", since: now, until: verdict.until ?? refillTime(now) };
      }
      const restMs = verdict.kind === "busy"
        ? BUSY_MS
        : verdict.kind === "throttled"
        ? THROTTLE_MS
        : undefined;
      if (restMs && keyState(key, Infinity, now) !== "empty") {
        const until = now + Math.min(failure.retryAfterMs ?? restMs, LONGEST_THROTTLE_MS);
        key.cooldown = { reason: "throttled", since: now, until };
      }
    });
    if (verdict.kind === "empty" || failure.code === "provider_quota_exhausted") {
      await noteQuotaError(this.db, this.provider.name, failure);
    }
    // Only the balance tells "too little for this call" from "nothing left".
    if (verdict.kind === "unsuited" && this.provider.metered) await this.refresh(id);
    return verdict;
  }

  async #callOnce<T>(keyId: string | undefined, request: (key: KeyInUse) => Promise<T>): Promise<T> {
    const keys = await this.#keysFor(keyId);
    for (const key of keys) {
      try {
        const reply = await request(await this.#opened(key));
        if (key.disabled) await this.refresh(key.id);
        return reply;
      } catch (error) {
        const verdict = error instanceof Failure ? await this.report(key.id, error) : undefined;
        if (!verdict || (key === keys.at(-1) && verdict.kind !== "rejected")) throw error;
      }
    }
    const last = keys[0] && await this.get(keys[0].id);
    throw keyId ? keyIsGone(this.provider, last) : noKey(this.provider, last);
  }

  async #keysFor(keyId: string | undefined): Promise<ProviderKey[]> {
    if (keyId) {
      const key = await this.get(keyId);
      if (!key || key.disabled?.reason === "admin") throw keyIsGone(this.provider, key);
      return [key];
    }
    const keys = (await this.list()).filter((key) =>
      this.takesNewWork(key) && key.disabled?.reason !== "admin"
    );
    const opened = await Promise.all(keys.map((key) => this.opens(key)));
    if (keys.length > 0 && !opened.includes(true)) throw secretChanged();
    return keys.filter((_, at) => opened[at]).sort((a, b) => Number(!!a.disabled) - Number(!!b.disabled));
  }

  async #opened(key: ProviderKey | undefined): Promise<KeyInUse> {
    if (!key) throw keyIsGone(this.provider, key);
    const secret = await this.secretOf(key);
    if (!secret) throw secretChanged();
    return { id: key.id, secret };
  }

  #update(id: string, edit: (key: ProviderKey) => boolean | void): Promise<ProviderKey | undefined> {
    const name = { provider: this.provider.name, id, now: this.db.clock.now() };
    return this.db.transact((tx) => editProviderKey(tx, name, edit));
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

  async #probe(id: string, manual: boolean): Promise<ProviderKey | undefined> {
    const stored = this.#plain.has(id) ? undefined : await getProviderKey(this.db, this.provider.name, id);
    const secret = stored ? await this.secretOf(stored) : this.#plain.get(id);
    if (!secret) return stored;
    try {
      return await this.recordProbe(id, await this.provider.probe(secret), manual);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      if (this.provider.classify(error)?.kind === "rejected") await this.report(id, error);
      const probed = await this.recordFailedProbe(id, error);
      if (manual) throw error;
      return probed;
    }
  }
}
