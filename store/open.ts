import { join } from "node:path";
import { z } from "zod";
import type { Clock } from "../common/clock.ts";
import { Failure } from "../common/errors.ts";
import { randomToken, Secrets } from "../common/secrets.ts";
import type { Settings } from "../common/settings.ts";
import { Database } from "./database.ts";
import { scratchKv } from "./scratch_kv.ts";

export const FORMAT_VERSION = 1;

const formatRecord = z.object({ version: z.number(), secretCheck: z.string().optional() });

export interface Store {
  db: Database;
  secrets: Secrets;
  /** Absent only on Deploy before it is set, and then nobody is an admin. */
  adminToken?: string;
  /** The database was first used with another secret, so what was sealed then does not open. */
  secretChanged: boolean;
  /** Why nothing may be stored or paid for yet. Deploy boots an app to warm it up before it is set up. */
  notReady?: string;
}

/** Linking a finished file into place lets two first starts agree on one value. */
function generated(folder: string, name: string): string {
  const path = join(folder, name);
  try {
    const value = Deno.readTextFileSync(path).trim();
    if (value) return value;
    throw new Failure("bad_setting", `${path} is empty. Restore it, or delete it to have a new one made.`);
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound)) throw error;
  }
  const draft = `${path}.${crypto.randomUUID()}`;
  Deno.writeTextFileSync(draft, randomToken() + "\n", { mode: 0o600 });
  try {
    Deno.linkSync(draft, path);
  } catch (error) {
    if (!(error instanceof Deno.errors.AlreadyExists)) throw error;
  } finally {
    Deno.removeSync(draft);
  }
  return generated(folder, name);
}

function secretCheckOf(secrets: Secrets): string {
  return secrets.sign("secret-check", "");
}

/** Makes this the database's secret, once nothing that an earlier one sealed is still needed. */
export function adoptSecret({ db, secrets }: Pick<Store, "db" | "secrets">): Promise<void> {
  return db.set(["format"], { version: FORMAT_VERSION, secretCheck: secretCheckOf(secrets) });
}

async function openDatabase(location: string | undefined, clock: Clock): Promise<Database> {
  return await Database.open(location, clock).catch((cause: unknown) => {
    const reason = cause instanceof Error ? cause.message.replace(/\.$/, "") : cause;
    const message = `The database does not open: ${reason}. Check ATELIER_DATA_DIR or ATELIER_KV_URL.`;
    throw new Failure("database_unavailable", message, { cause });
  });
}

async function checked(db: Database, secret: string, adminToken: string | undefined): Promise<Store> {
  const secrets = new Secrets(secret);
  const secretCheck = secretCheckOf(secrets);
  const format = await db.transact(async (tx) => {
    const stored = await tx.get(["format"], formatRecord);
    if (!stored) tx.set(["format"], { version: FORMAT_VERSION, secretCheck });
    return stored;
  });
  if (format && format.version !== FORMAT_VERSION) {
    db.close();
    throw new Failure(
      "database_too_new",
      `The database has format ${format.version} and this Atelier reads format ${FORMAT_VERSION}. Upgrade Atelier.`,
    );
  }
  return {
    db,
    secrets,
    adminToken,
    secretChanged: format !== undefined && format.secretCheck !== secretCheck,
  };
}

/** With none assigned, Deploy's `openKv` is missing, or throws, or silently opens one instance's own store. */
async function deployDatabase(settings: Settings, clock: Clock): Promise<Database | string> {
  const { ATELIER_KV_URL: url, DENO_KV_PATH_PREFIX: prefix = "", DENO_KV_DEFAULT_PATH: path = "" } = settings;
  const isShared = url !== undefined || /^https?:/.test(prefix + path) ||
    settings.DENO_KV_REQUIRES_DISTRIBUTED_DATABASE === "error";
  const opened = isShared ? await Database.open(url, clock).catch(() => undefined) : undefined;
  return opened ?? (url ? "check ATELIER_KV_URL and its token" : "assign it a Deno KV database");
}

async function openOnDeploy(settings: Settings, clock: Clock): Promise<Store> {
  const { ATELIER_SECRET: secret, ATELIER_ADMIN_TOKEN: adminToken } = settings;
  const db = await deployDatabase(settings, clock);
  if (secret && db instanceof Database) return await checked(db, secret, adminToken);
  if (db instanceof Database) db.close();
  const steps = [!secret && "set ATELIER_SECRET", typeof db === "string" && db].filter(Boolean).join(" and ");
  return {
    db: new Database(scratchKv(), clock),
    secrets: new Secrets(randomToken()),
    adminToken,
    secretChanged: false,
    notReady: `This server cannot keep paid work safe yet, so it refuses it. Its owner should ${steps}.`,
  };
}

/** Opens the database and the secrets that go with it, making both on a first local start. */
export async function openStore(settings: Settings, clock: Clock): Promise<Store> {
  const { ATELIER_SECRET: secret, ATELIER_ADMIN_TOKEN: adminToken, ATELIER_DATA_DIR: folder } = settings;
  if (settings.DENO_DEPLOY) return await openOnDeploy(settings, clock);
  if (settings.ATELIER_KV_URL) {
    if (!secret || !adminToken) {
      throw new Failure(
        "bad_setting",
        "ATELIER_SECRET and ATELIER_ADMIN_TOKEN must be set with ATELIER_KV_URL, the same on every instance.",
      );
    }
    return await checked(await openDatabase(settings.ATELIER_KV_URL, clock), secret, adminToken);
  }
  const file = join(folder, "atelier.sqlite");
  try {
    Deno.mkdirSync(folder, { recursive: true, mode: 0o700 });
    // Made here so that it is private even in a folder that is not.
    Deno.openSync(file, { create: true, append: true, mode: 0o600 }).close();
  } catch (error) {
    throw new Failure("bad_setting", `ATELIER_DATA_DIR must be a folder that can be written: ${error}`);
  }
  const ownSecret = secret ?? generated(folder, "secret");
  const ownToken = adminToken ?? generated(folder, "admin-token");
  return await checked(await openDatabase(file, clock), ownSecret, ownToken);
}
