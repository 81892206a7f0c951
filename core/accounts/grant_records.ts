/** A grant is one client's sign-in at one endpoint, with an access key, a Studio connection or both. */
import { z } from "zod";
import type { Database, Page, PageOptions, Reader, Selector, Transaction } from "../../store/database.ts";
import { type AccessKey, activeAccessKey } from "./access_keys.ts";
import { requestReview } from "./sign_ins.ts";

export const MAX_GRANTS_PER_KEY = 100;
const GRANT_ID = /^[0-9a-f]{32}$/;

const grantRecord = z.object({
  /** Starts with the id of the access key that it was made with, so that one key's grants are one range. */
  id: z.string(),
  accessKeyId: z.string().optional(),
  /** The key's own hash at sign-in. Rotating the key changes it, which ends the grant. */
  accessKeyHash: z.string().optional(),
  /** Of the cookie of the browser that consented, which may later add what was skipped. */
  browserHash: z.string().optional(),
  clientHash: z.string(),
  clientName: z.string(),
  redirectHost: z.string(),
  endpoint: z.string(),
  createdAt: z.number(),
  refreshedAt: z.number(),
  expiresAt: z.number(),
  code: z.object({ hash: z.string(), challenge: z.string(), redirectUri: z.string(), spent: z.boolean() }),
  accessTokens: z.array(z.object({ hash: z.string(), expiresAt: z.number() })),
  /** Absent until the code is exchanged. */
  refresh: z.object({
    familyHash: z.string(),
    hash: z.string(),
    /** Of the latest exchange: the token given up, and the seed of those given for it. */
    exchangedHash: z.string(),
    seed: z.string(),
    /** Nothing shows yet that the client received the latest tokens. */
    unused: z.boolean().optional(),
  }).optional(),
});

export type Grant = z.infer<typeof grantRecord>;

export interface LiveGrant {
  grant: Grant;
  key?: AccessKey;
}

export type GrantSummary =
  & Pick<Grant, "id" | "accessKeyId" | "clientName" | "redirectHost" | "endpoint">
  & Pick<Grant, "createdAt" | "refreshedAt" | "expiresAt">
  & { keyName?: string };

function ofKey(accessKeyId: string): Selector {
  return { start: ["grant", accessKeyId], end: ["grant", `${accessKeyId}~`] };
}

export async function readGrant(reader: Reader, id: string): Promise<Grant | undefined> {
  return GRANT_ID.test(id) ? await reader.get(["grant", id], grantRecord) : undefined;
}

export function writeGrant(db: Database, tx: Transaction, grant: Grant): void {
  tx.set(["grant", grant.id], grant, grant.expiresAt - db.clock.now());
}

export function deleteGrant(tx: Transaction, id: string): void {
  tx.delete(["grant", id]);
  requestReview(tx);
}

/** A grant lasts only as long as its access key, if it has one. Never cached, so an end holds on every instance. */
export async function ifLive(db: Database, grant: Grant | undefined): Promise<LiveGrant | undefined> {
  if (!grant || grant.expiresAt <= db.clock.now()) return undefined;
  if (!grant.accessKeyId) return { grant };
  const key = await activeAccessKey(db, grant.accessKeyId);
  return key && key.tokenHash === grant.accessKeyHash ? { grant, key } : undefined;
}

export async function liveGrant(db: Database, id: string): Promise<LiveGrant | undefined> {
  return await ifLive(db, await readGrant(db, id));
}

/** Leaves space for one more grant: those from before a rotation go first, then those nearest their end. */
export async function evictSurplusGrants(db: Database, key: AccessKey): Promise<void> {
  const worth = (grant: Grant): number => grant.accessKeyHash === key.tokenHash ? grant.expiresAt : 0;
  const grants = await Array.fromAsync(db.scan(ofKey(key.id), grantRecord));
  const surplus = grants.sort((a, b) => worth(b) - worth(a)).slice(MAX_GRANTS_PER_KEY - 1);
  for (const { id } of surplus) await endGrant(db, id);
}

/** False if the grant has ended or has a key already. */
export function addKeyToGrant(db: Database, id: string, key: AccessKey): Promise<boolean> {
  return db.transact(async (tx) => {
    const grant = await readGrant(tx, id);
    if (!grant || grant.accessKeyId) return false;
    writeGrant(db, tx, { ...grant, accessKeyId: key.id, accessKeyHash: key.tokenHash });
    return true;
  });
}

/** False if there was no such grant. */
export function endGrant(db: Database, id: string): Promise<boolean> {
  return db.transact(async (tx) => {
    const exists = await readGrant(tx, id) !== undefined;
    if (exists) deleteGrant(tx, id);
    return exists;
  });
}

/** The grants that can be used now. With `accessKeyId`, those that were made with that key. */
export async function listGrants(
  db: Database,
  { accessKeyId, limit, cursor, reverse }: PageOptions & { accessKeyId?: string },
): Promise<Page<GrantSummary>> {
  const selector = accessKeyId ? ofKey(accessKeyId) : { prefix: ["grant"] };
  const items: GrantSummary[] = [];
  do {
    const page = await db.page(selector, grantRecord, { limit: limit - items.length, cursor, reverse });
    const summaries = await Promise.all(page.items.map((grant) => summarise(db, grant)));
    items.push(...summaries.filter((summary) => summary !== undefined));
    cursor = page.cursor;
  } while (cursor && items.length < limit);
  return { items, cursor };
}

async function summarise(db: Database, grant: Grant): Promise<GrantSummary | undefined> {
  const live = grant.refresh && await ifLive(db, grant);
  if (!live) return undefined;
  const { id, accessKeyId, clientName, redirectHost, endpoint, createdAt, refreshedAt, expiresAt } = grant;
  const keyName = live.key?.name;
  return { id, accessKeyId, keyName, clientName, redirectHost, endpoint, createdAt, refreshedAt, expiresAt };
}
