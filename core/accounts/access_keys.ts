import { randomBytes } from "node:crypto";
import { z } from "zod";
import { Failure } from "../../common/errors.ts";
import { digest, randomToken } from "../../common/secrets.ts";
import type { Database, Page, PageOptions, Reader } from "../../store/database.ts";
import { PROVIDERS } from "../keys/providers.ts";
import { requestReview } from "./sign_ins.ts";

export const ACCESS_KEY_PREFIX = "plmcp_";
export const PAID_TOOLSETS = ["pixellab", "seedream"] as const;

const ID_LENGTH = 16;

const accessKey = z.object({
  id: z.string(),
  name: z.string(),
  workspace: z.string(),
  toolsets: z.array(z.enum(PAID_TOOLSETS)),
  /** Generations (PixelLab) or images (Ark) a UTC day. */
  dailyLimits: z.partialRecord(z.enum(PROVIDERS), z.number()),
  tokenHash: z.string(),
  createdAt: z.number(),
  expiresAt: z.number().optional(),
  revokedAt: z.number().optional(),
});

export type AccessKey = z.infer<typeof accessKey>;
export type NewAccessKey =
  & Pick<AccessKey, "name">
  & Partial<Pick<AccessKey, "workspace" | "toolsets" | "dailyLimits" | "expiresAt">>;

export interface IssuedKey {
  key: AccessKey;
  /** Shown once: only its hash is kept. */
  token: string;
}

/** A token starts with its key's id, so checking one takes a single read. */
function newToken(id: string): string {
  return ACCESS_KEY_PREFIX + id + randomToken();
}

export async function createAccessKey(db: Database, options: NewAccessKey): Promise<IssuedKey> {
  const id = randomBytes(ID_LENGTH / 2).toString("hex");
  const token = newToken(id);
  const { name, workspace = `ws_${id}`, toolsets = [...PAID_TOOLSETS], dailyLimits = {}, expiresAt } =
    options;
  const createdAt = db.clock.now();
  const key = { id, name, workspace, toolsets, dailyLimits, expiresAt, createdAt, tokenHash: digest(token) };
  await db.set(["access_key", id], key);
  return { key, token };
}

export function getAccessKey(reader: Reader, id: string): Promise<AccessKey | undefined> {
  return reader.get(["access_key", id], accessKey);
}

export function listAccessKeys(db: Database, options: PageOptions): Promise<Page<AccessKey>> {
  return db.page({ prefix: ["access_key"] }, accessKey, options);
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

function change(db: Database, id: string, edit: (key: AccessKey) => AccessKey): Promise<AccessKey> {
  return db.transact(async (tx) => {
    const key = id.length === ID_LENGTH ? await getAccessKey(tx, id) : undefined;
    if (!key) throw new Failure("not_found", "No access key has that id. List the keys to find it.");
    const changed = edit(key);
    tx.set(["access_key", id], changed);
    requestReview(tx);
    return changed;
  });
}

export function revokeAccessKey(db: Database, id: string): Promise<AccessKey> {
  return change(db, id, (key) => ({ ...key, revokedAt: key.revokedAt ?? db.clock.now() }));
}

export async function rotateAccessKey(db: Database, id: string): Promise<IssuedKey> {
  const token = newToken(id);
  const key = await change(db, id, (key) => {
    const ended = key.revokedAt !== undefined
      ? "revoked"
      : (key.expiresAt ?? Infinity) <= db.clock.now() && "expired";
    if (!ended) return { ...key, tokenHash: digest(token) };
    throw new Failure(
      `key_${ended}`,
      `That key is ${ended}. Create a new one in the same workspace instead.`,
    );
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
