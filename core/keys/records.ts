import { hash } from "node:crypto";
import { z } from "zod";
import type { Database, Reader, Transaction } from "../../store/database.ts";
import { type ProviderName, PROVIDERS } from "./providers.ts";

const balance = z.object({
  generations: z.number(),
  /** USD, spent once generations run out. */
  credits: z.number(),
  /** Concurrent jobs that the plan allows. */
  slots: z.number().optional(),
  plan: z.string().optional(),
});

/** Slots and quota set aside for one request's work on a key. It lapses by itself at `until`. */
const hold = z.object({
  id: z.string(),
  slots: z.number(),
  cost: z.number(),
  until: z.number(),
  /** While the request is unanswered, no other with this signature is sent on the key. */
  signature: z.string().optional(),
});

const providerKey = z.object({
  id: z.string(),
  provider: z.enum(PROVIDERS),
  sealed: z.instanceof(Uint8Array),
  masked: z.string(),
  source: z.enum(["settings", "admin"]),
  addedAt: z.number(),
  lastUsedAt: z.number().optional(),
  disabled: z.object({ reason: z.enum(["admin", "rejected"]), at: z.number() }).optional(),
  cooldown: z.object({
    reason: z.enum(["empty", "throttled"]),
    since: z.number().optional(),
    until: z.number(),
  }).optional(),
  balance: balance.optional(),
  /** When the balance was last asked for, whether or not that worked. */
  probedAt: z.number().optional(),
  /** Why the latest probe got no answer. */
  probeError: z.object({ message: z.string(), at: z.number() }).optional(),
  /** When work on the key was last seen to have ended. */
  workEndedAt: z.number().optional(),
  /** Concurrent jobs, as a refusal revealed them. */
  slotLimit: z.number().optional(),
  holds: z.array(hold),
  lastError: z.object({ code: z.string(), message: z.string(), at: z.number() }).optional(),
});

export type Balance = z.infer<typeof balance>;
export type Hold = z.infer<typeof hold>;
export type ProviderKey = z.infer<typeof providerKey>;

/** Follows from the key alone, so a key that is removed and added again finds its resources. */
export function providerKeyId(provider: ProviderName, secret: string): string {
  return `pk_${hash("sha256", `${provider}\n${secret}`, "hex").slice(0, 16)}`;
}

export function mask(secret: string): string {
  return secret.length < 16 ? "…" : `…${secret.slice(-4)}`;
}

export function getProviderKey(
  reader: Reader,
  provider: ProviderName,
  id: string,
): Promise<ProviderKey | undefined> {
  return reader.get(["provider_key", provider, id], providerKey);
}

export function listProviderKeys(db: Database, provider: ProviderName): Promise<ProviderKey[]> {
  return Array.fromAsync(db.scan({ prefix: ["provider_key", provider] }, providerKey));
}

/** The first `limit` keys whose ids sort after `afterId`. */
export async function providerKeysAfter(
  db: Database,
  provider: ProviderName,
  afterId: string,
  limit: number,
): Promise<ProviderKey[]> {
  const prefix = ["provider_key", provider];
  return (await db.page({ prefix, start: [...prefix, afterId, ""] }, providerKey, { limit })).items;
}

export function putProviderKey(tx: Transaction, key: ProviderKey): void {
  tx.set(["provider_key", key.provider, key.id], key);
}

/** Edits a key's record, unless `edit` returns false or the key has been removed. Lapsed holds are dropped. */
export async function editProviderKey(
  tx: Transaction,
  { provider, id, now }: { provider: ProviderName; id: string; now: number },
  edit: (key: ProviderKey) => boolean | void,
): Promise<ProviderKey | undefined> {
  const key = await getProviderKey(tx, provider, id);
  if (!key) return undefined;
  key.holds = liveHolds(key, now);
  if (edit(key) !== false) putProviderKey(tx, key);
  return key;
}

export function deleteProviderKey(db: Database, provider: ProviderName, id: string): Promise<void> {
  return db.delete(["provider_key", provider, id]);
}

export function liveHolds(key: ProviderKey, now: number): Hold[] {
  return key.holds.filter(({ until }) => until > now);
}
