import { randomBytes } from "node:crypto";
import { z } from "zod";
import { Failure } from "../../common/errors.ts";
import { digest, randomToken } from "../../common/secrets.ts";
import type { Database, Page, PageOptions, Reader, Transaction } from "../../store/database.ts";
import { type ProviderName, PROVIDERS } from "../keys/providers.ts";
import { listAccessKeyIds, reindexAccessKey } from "./access_key_indexes.ts";
import { requestReview } from "./sign_ins.ts";

export const ACCESS_KEY_PREFIX = "plmcp_";
export const PAID_TOOLSETS = ["pixellab", "seedream"] as const;

const ID_LENGTH = 16;

const limits = z.partialRecord(z.enum(PROVIDERS), z.number());

const accessKey = z.object({
  id: z.string(),
  name: z.string(),
  workspace: z.string(),
  toolsets: z.array(z.enum(PAID_TOOLSETS)),
  /** Generations (PixelLab) or images (Ark) a UTC day. */
  dailyLimits: limits,
  /** The same for a UTC calendar month. */
  monthlyLimits: limits.default({}),
  tokenHash: z.string(),
  createdAt: z.number(),
  expiresAt: z.number().optional(),
  revokedAt: z.number().optional(),
});

export type AccessKey = z.infer<typeof accessKey>;
/** What the owner chooses about a key. */
export type KeyTerms = Pick<
  AccessKey,
  "name" | "workspace" | "toolsets" | "dailyLimits" | "monthlyLimits" | "expiresAt"
>;
export type NewAccessKey = Pick<KeyTerms, "name"> & Partial<KeyTerms>;

export interface IssuedKey {
  key: AccessKey;
  /** Shown once: only its hash is kept. */
  token: string;
}

/** A token starts with its key's id, so checking one takes a single read. */
function newToken(id: string): string {
  return ACCESS_KEY_PREFIX + id + randomToken();
}

function writeKey(tx: Transaction, before: AccessKey | undefined, key: AccessKey): Promise<void> {
  tx.set(["access_key", key.id], key);
  return reindexAccessKey(tx, before, key);
}

export async function createAccessKey(db: Database, options: NewAccessKey): Promise<IssuedKey> {
  const id = randomBytes(ID_LENGTH / 2).toString("hex");
  const token = newToken(id);
  const { name, workspace = `ws_${id}`, toolsets = [...PAID_TOOLSETS], expiresAt } = options;
  const { dailyLimits = {}, monthlyLimits = {} } = options;
  const terms = { name, workspace, toolsets, dailyLimits, monthlyLimits, expiresAt };
  const key = { id, ...terms, createdAt: db.clock.now(), tokenHash: digest(token) };
  await db.transact((tx) => writeKey(tx, undefined, key));
  return { key, token };
}

export function getAccessKey(reader: Reader, id: string): Promise<AccessKey | undefined> {
  return reader.get(["access_key", id], accessKey);
}

/** Leaves out an id that no key has. */
export async function getAccessKeys(reader: Reader, ids: string[]): Promise<AccessKey[]> {
  return (await Promise.all(ids.map((id) => getAccessKey(reader, id)))).filter((key) => key !== undefined);
}

/** Newest first, with the revoked ones last. */
export async function listAccessKeys(db: Database, options: PageOptions): Promise<Page<AccessKey>> {
  const { items, cursor } = await listAccessKeyIds(db, options);
  return { items: await getAccessKeys(db, items), cursor };
}

export function coversProvider({ toolsets }: AccessKey, provider: ProviderName): boolean {
  return toolsets.includes(provider === "ark" ? "seedream" : provider);
}

export function isActiveKey({ revokedAt, expiresAt = Infinity }: AccessKey, now: number): boolean {
  return revokedAt === undefined && expiresAt > now;
}

/** The key, unless it has been revoked or has expired. Never cached, so revoking holds on every instance. */
export async function activeAccessKey(db: Database, id: string): Promise<AccessKey | undefined> {
  const key = await getAccessKey(db, id);
  return key && isActiveKey(key, db.clock.now()) ? key : undefined;
}

export async function accessKeyOfToken(db: Database, token: string): Promise<AccessKey | undefined> {
  const key = await activeAccessKey(
    db,
    token.slice(ACCESS_KEY_PREFIX.length, ACCESS_KEY_PREFIX.length + ID_LENGTH),
  );
  return key?.tokenHash === digest(token) ? key : undefined;
}

async function requireKey(reader: Reader, id: string): Promise<AccessKey> {
  const key = id.length === ID_LENGTH ? await getAccessKey(reader, id) : undefined;
  if (!key) throw new Failure("resource_not_found", "No access key has that id. List the keys to find it.");
  return key;
}

interface KeyChange {
  before: AccessKey;
  after: AccessKey;
}

function change(db: Database, id: string, edit: (key: AccessKey) => AccessKey): Promise<KeyChange> {
  return db.transact(async (tx) => {
    const before = await requireKey(tx, id);
    const after = edit(before);
    await writeKey(tx, before, after);
    requestReview(tx);
    return { before, after };
  });
}

export async function revokeAccessKey(db: Database, id: string): Promise<AccessKey> {
  const { after } = await change(db, id, (key) => ({ ...key, revokedAt: key.revokedAt ?? db.clock.now() }));
  return after;
}

function keyEnded(how: "revoked" | "expired"): Failure {
  const next = how === "expired"
    ? "Give it a later expiry first."
    : "Create a new one in the same workspace instead.";
  return new Failure(`key_${how}`, `That key is ${how}. ${next}`);
}

/** The token stays, and so does the spending, which goes by the key's id. */
export function editAccessKey(
  db: Database,
  id: string,
  edit: (key: AccessKey) => KeyTerms,
): Promise<KeyChange> {
  return change(db, id, (key) => {
    if (key.revokedAt !== undefined) throw keyEnded("revoked");
    return { ...key, ...edit(key) };
  });
}

export async function rotateAccessKey(db: Database, id: string): Promise<IssuedKey> {
  const token = newToken(id);
  const { after: key } = await change(db, id, (key) => {
    if (key.revokedAt !== undefined) throw keyEnded("revoked");
    if (!isActiveKey(key, db.clock.now())) throw keyEnded("expired");
    return { ...key, tokenHash: digest(token) };
  });
  return { key, token };
}

/** Kept apart from the key, so that noting a use never races with revoking it. */
export function noteAccessKeyUse(db: Database, id: string): Promise<void> {
  return db.set(["access_key_use", id], db.clock.now());
}

export function lastAccessKeyUse(db: Database, id: string): Promise<number | undefined> {
  return db.get(["access_key_use", id], z.number());
}
