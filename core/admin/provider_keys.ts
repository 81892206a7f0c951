import pLimit from "p-limit";
import { z } from "zod";
import { isoTime } from "../../common/clock.ts";
import { expectedFailure, Failure, invalidArgument } from "../../common/errors.ts";
import { counted } from "../../common/plural.ts";
import { sameSecret, secretChanged } from "../../common/secrets.ts";
import { ACCESS_KEY_PREFIX } from "../accounts/access_keys.ts";
import { keyState, slotLimit, slotsInUse } from "../keys/choice.ts";
import type { KeyPool } from "../keys/pool.ts";
import { badCursor } from "../../store/database.ts";
import { adoptSecret } from "../../store/open.ts";
import { mask, type ProviderKey, providerKeyId } from "../keys/records.ts";
import type { ProviderName } from "../keys/providers.ts";
import { countAssetsOfKey } from "../library/records.ts";
import { type Admin, audit, optionalTime } from "./admin.ts";
import { fields, paging, parseInput, providerName } from "./input.ts";
import { MIN_KEY_LENGTH, pastedKeys } from "./pasted_keys.ts";
import type {
  AddedKey,
  AddedKeys,
  ChangeView,
  HealthView,
  PageOf,
  PoolHealth,
  ProviderKeyView,
} from "./views.ts";

const MAX_KEYS_AT_ONCE = 100;
const KEY_LENGTH = { min: MIN_KEY_LENGTH, max: 512 };
export const CHECKS_AT_ONCE = 6;
/** Ark's free check passes for an account that is unpaid or blocked. */
const UNSEEN_BY_PROBES = ["provider_quota_exhausted", "account_blocked"];

const newKeys = fields({
  provider: providerName,
  keys: z.union([z.string(), z.array(z.string())], "is required, as text or a list of texts"),
});
const keysQuery = fields({ ...paging, provider: providerName.optional() });

/** Worked out once for a pool, since each id is a hash. */
const idsInSettings = new WeakMap<KeyPool, Set<string>>();

function isInSettings(pool: KeyPool, id: string): boolean {
  const { name, setting } = pool.provider;
  const ids = idsInSettings.get(pool) ?? new Set(setting.keys.map((secret) => providerKeyId(name, secret)));
  idsInSettings.set(pool, ids);
  return ids.has(id);
}

/** Work that was billed since outweighs any doubt, as it shows that the key pays. */
function whyUnverified({ provider }: KeyPool, key: ProviderKey): string | undefined {
  const { probedAt, probeError, lastError, workEndedAt = 0 } = key;
  if (
    !provider.metered && lastError && UNSEEN_BY_PROBES.includes(lastError.code) && lastError.at > workEndedAt
  ) {
    return `Its last paid call was refused, and only another can show whether that is mended. ${lastError.message}`;
  }
  if (probeError && probeError.at > workEndedAt) return `Its last check failed. ${probeError.message}`;
  return probedAt === undefined && !workEndedAt ? "It has not been checked or used yet." : undefined;
}

/** A locked key is called locked, whatever its provider last said. */
function isRejected({ state, disabledReason }: ProviderKeyView): boolean {
  return state === "disabled" && disabledReason === "rejected";
}

function auditKey(
  admin: Admin,
  verb: string,
  key: Pick<ProviderKeyView, "id" | "provider" | "masked">,
  changes?: ChangeView[],
): Promise<void> {
  return audit(admin, `provider_key.${verb}`, {
    target: key.id,
    detail: key.masked,
    provider: key.provider,
    changes,
  });
}

async function view({ db }: Admin, pool: KeyPool, key: ProviderKey): Promise<ProviderKeyView> {
  const { id, provider, masked, source, balance, lastError } = key;
  const { defaultSlots } = pool.provider;
  const now = db.clock.now();
  const inService = key.disabled || pool.takesNewWork(key) ? keyState(key, defaultSlots, now) : "retired";
  const state = await pool.opens(key) ? inService : "locked";
  return {
    id,
    provider,
    masked,
    source,
    inSettings: isInSettings(pool, id),
    state,
    unverified: state === "ready" ? whyUnverified(pool, key) : undefined,
    disabledReason: key.disabled?.reason,
    cooldownUntil: state === "empty" || state === "throttled" ? optionalTime(key.cooldown?.until) : undefined,
    balance: balance && { generations: balance.generations, credits: balance.credits, plan: balance.plan },
    checkedAt: optionalTime(key.probedAt),
    slots: { inUse: slotsInUse(key, now), limit: slotLimit(key, defaultSlots) },
    addedAt: isoTime(key.addedAt),
    lastUsedAt: optionalTime(key.lastUsedAt),
    lastError: lastError && { ...lastError, at: isoTime(lastError.at) },
  };
}

export async function keysOf(admin: Admin, pool: KeyPool): Promise<ProviderKeyView[]> {
  return await Promise.all((await pool.list()).map((key) => view(admin, pool, key)));
}

export async function anyLocked({ pools }: Admin): Promise<boolean> {
  const opened = pools.map(async (pool) =>
    await Promise.all((await pool.list()).map((key) => pool.opens(key)))
  );
  return (await Promise.all(opened)).flat().includes(false);
}

function providerPool({ pools }: Admin, provider: ProviderName): KeyPool {
  const pool = pools.find((pool) => pool.provider.name === provider);
  if (pool) return pool;
  throw invalidArgument(`The toolset that uses ${provider} keys is off. Add it to ATELIER_TOOLSETS first.`);
}

async function find(admin: Admin, id: string): Promise<{ pool: KeyPool; key: ProviderKeyView }> {
  const key = (await Promise.all(admin.pools.map((pool) => pool.get(id)))).find(Boolean);
  if (!key) throw new Failure("resource_not_found", "No provider key has that id. List the keys to find it.");
  const pool = providerPool(admin, key.provider);
  return { pool, key: await view(admin, pool, key) };
}

/** The pools as one list, by id. The cursor is the last id of the page. */
export async function list(admin: Admin, input: unknown): Promise<PageOf<ProviderKeyView>> {
  const { provider, limit, cursor = "" } = parseInput(keysQuery, input);
  if (cursor && !/^pk_[\da-f]{16}$/.test(cursor)) throw badCursor();
  const pools = admin.pools.filter((pool) => !provider || pool.provider.name === provider);
  const keys = await Promise.all(pools.map((pool) => pool.listAfter(cursor, limit + 1)));
  const rest = keys.flat().sort((a, b) => a.id < b.id ? -1 : 1);
  const items = await Promise.all(
    rest.slice(0, limit).map((key) => view(admin, providerPool(admin, key.provider), key)),
  );
  return { items, cursor: rest.length > limit ? items.at(-1)?.id : undefined };
}

/** Why a word must not even be shown to the provider. */
async function notForProvider(admin: Admin, pool: KeyPool, secret: string): Promise<string | undefined> {
  if (secret.length < KEY_LENGTH.min) return "It is too short to be a key.";
  if (secret.length > KEY_LENGTH.max) return "It is too long to be a key.";
  if (secret.startsWith(ACCESS_KEY_PREFIX)) return "It is one of this server's own access keys.";
  if (sameSecret(secret, admin.adminToken ?? "")) return "It is this server's admin token.";
  for (const other of admin.pools.filter((other) => other !== pool)) {
    const key = await other.get(providerKeyId(other.provider.name, secret));
    if (key && key.disabled?.reason !== "rejected") return `It is in the ${other.provider.label} pool.`;
  }
  return undefined;
}

async function addOne(admin: Admin, pool: KeyPool, secret: string): Promise<AddedKey> {
  const masked = mask(secret);
  const id = providerKeyId(pool.provider.name, secret);
  const known = await pool.get(id);
  const state = known && (await view(admin, pool, known)).state;
  if (state && state !== "locked" && state !== "retired") return { masked, id, outcome: "duplicate" };
  const objection = await notForProvider(admin, pool, secret);
  if (objection) return { masked, outcome: "rejected", message: objection };
  const probed = await pool.provider.probe(secret).catch(expectedFailure);
  if (probed instanceof Failure && pool.provider.classify(probed)?.kind === "rejected") {
    return { masked, outcome: "rejected", message: probed.message };
  }
  if (!(await pool.add(secret)).added) return { masked, id, outcome: "duplicate" };
  await auditKey(admin, "add", { id, masked, provider: pool.provider.name });
  if (probed instanceof Failure) {
    await pool.recordFailedProbe(id, probed);
    return { masked, id, outcome: "unchecked", message: probed.message };
  }
  await pool.recordProbe(id, probed, true);
  return { masked, id, outcome: "added" };
}

export async function add(admin: Admin, input: unknown): Promise<AddedKeys> {
  const { provider, keys } = parseInput(newKeys, input);
  const pool = providerPool(admin, provider);
  const { keys: secrets, skipped } = pastedKeys([keys].flat().join("\n"), provider);
  if (secrets.length + skipped.length === 0) {
    throw invalidArgument(`No ${pool.provider.label} key was found. Give one a line, as plain UTF-8 text.`);
  }
  if (secrets.length > MAX_KEYS_AT_ONCE) {
    throw invalidArgument(`Add at most ${MAX_KEYS_AT_ONCE} keys at a time.`);
  }
  const results = await pLimit(CHECKS_AT_ONCE).map(secrets, (secret) => addOne(admin, pool, secret));
  if (admin.secretChanged && !await anyLocked(admin)) await adoptSecret(admin);
  return {
    added: results.filter(({ outcome }) => outcome === "added" || outcome === "unchecked").length,
    results: [
      ...results,
      ...skipped.map(({ word, reason }): AddedKey => ({
        masked: mask(word),
        outcome: "skipped",
        message: reason,
      })),
    ],
  };
}

export async function show(admin: Admin, id: string): Promise<ProviderKeyView & { resources: number }> {
  return { ...(await find(admin, id)).key, resources: await countAssetsOfKey(admin.db, id) };
}

/** Returns the key as it is now. */
async function auditState(admin: Admin, verb: string, before: ProviderKeyView): Promise<ProviderKeyView> {
  const { key } = await find(admin, before.id);
  const [from, to] = [before, key].map((one) =>
    isRejected(one) ? "rejected" : one.unverified ? "unverified" : one.state
  );
  await auditKey(admin, verb, key, from === to ? undefined : [{ field: "state", from, to }]);
  return key;
}

/** A key that is enabled is checked at once, since it may have been rejected before or since it was disabled. */
export async function setEnabled(admin: Admin, id: string, enabled: boolean): Promise<ProviderKeyView> {
  const { pool, key } = await find(admin, id);
  await pool.setEnabled(id, enabled);
  if (enabled) await pool.refresh(id);
  return await auditState(admin, enabled ? "enable" : "disable", key);
}

/** Asks the provider again. That it now rejects the key is a result, shown in the key's state. */
export async function refresh(admin: Admin, id: string): Promise<ProviderKeyView> {
  const { pool, key } = await find(admin, id);
  if (key.state === "locked") throw secretChanged();
  const probed = await pool.refresh(id, true).catch(expectedFailure);
  if (probed instanceof Failure && pool.provider.classify(probed)?.kind !== "rejected") {
    throw new Failure("check_failed", probed.message);
  }
  return await auditState(admin, "refresh", key);
}

export async function remove(
  admin: Admin,
  id: string,
  force: boolean,
): Promise<{ id: string; resources: number }> {
  const { resources, ...key } = await show(admin, id);
  const pool = providerPool(admin, key.provider);
  if (key.inSettings) {
    const message =
      `${pool.provider.setting.name} would bring this key back. Take it out of that setting first, or disable it.`;
    throw new Failure("key_in_settings", message);
  }
  if (!force && (resources > 0 || key.slots.inUse > 0)) {
    const loss = resources > 0
      ? `Only this key can reach ${counted(resources, "resource")}.`
      : "Work is running on this key.";
    throw new Failure(
      "key_in_use",
      `${loss} Use force to remove it anyway. Adding it again restores access.`,
    );
  }
  await pool.remove(id);
  await auditKey(admin, "remove", key);
  return { id, resources };
}

async function poolHealth(admin: Admin, pool: KeyPool): Promise<PoolHealth> {
  const { name: provider, label, setting } = pool.provider;
  const keys = await keysOf(admin, pool);
  const states = { ready: 0, busy: 0, throttled: 0, empty: 0, disabled: 0, retired: 0, locked: 0 };
  for (const { state } of keys) states[state]++;
  const inService = keys.filter(({ state }) => !["disabled", "retired", "locked"].includes(state));
  const sum = (of: (key: ProviderKeyView) => number | undefined): number =>
    inService.reduce((total, key) => total + (of(key) ?? 0), 0);
  const quota = {
    generations: sum(({ balance }) => balance?.generations),
    credits: Math.round(sum(({ balance }) => balance?.credits) * 100) / 100,
  };
  return {
    provider,
    label,
    setting: setting.name,
    total: keys.length,
    states,
    unverified: keys.filter(({ unverified }) => unverified).length,
    withoutBalance: keys.filter(({ state, balance }) => state === "ready" && !balance).length,
    rejected: keys.filter(isRejected).length,
    quota: inService.some(({ balance }) => balance) ? quota : undefined,
    slots: { inUse: sum(({ slots }) => slots.inUse), limit: sum(({ slots }) => slots.limit) },
    cooldowns: keys.flatMap(({ id, masked, state: reason, cooldownUntil: until }) =>
      until && (reason === "empty" || reason === "throttled") ? { id, masked, reason, until } : []
    ),
  };
}

export async function health(admin: Admin): Promise<HealthView> {
  const providers = await Promise.all(admin.pools.map((pool) => poolHealth(admin, pool)));
  return { now: isoTime(admin.db.clock.now()), providers };
}
