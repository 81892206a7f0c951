import type { Clock } from "../common/clock.ts";
import { Failure, StorageFailure } from "../common/errors.ts";
import type { Log } from "../common/log.ts";
import { IS_DENO } from "../common/runtime/deno.ts";
import { randomToken, Secrets } from "../common/secrets.ts";
import type { Settings } from "../common/settings.ts";
import { backUpFormat1, databaseFile, generatedSecret, openFileEngine, snapshotOf } from "./data_folder.ts";
import { Database } from "./database.ts";
import { type Engine, type EngineWrapper, failureDetail, overriding } from "./engine.ts";
import { openKv } from "./engines/kv.ts";
import { scratchEngine } from "./engines/scratch.ts";
import { checkFormat, FORMAT_KEY, FORMAT_VERSION } from "./format.ts";
import type { Converters } from "./migration/converter.ts";

export interface Store {
  db: Database;
  secrets: Secrets;
  /** Absent only on Deploy before it is set, and then nobody is an admin. */
  adminToken?: string;
  /** The database was first used with another secret, so what was sealed then does not open. */
  secretChanged: boolean;
  /** Why nothing may be stored or paid for yet. Deploy boots an app to warm it up before it is set up. */
  notReady?: string;
  /** Converts what a process of the older release has written since the migration, if a look is due or `now`. */
  catchUp(now?: boolean): Promise<void>;
}

export interface StoreOptions {
  wrapEngine?: EngineWrapper;
  /** Lets a test open the data folder's file with the other runtime's engine. */
  openFile?: typeof openFileEngine;
  /** Called only when there is something of format 1 to convert, so it can load its code then. */
  converters?(store: Pick<Store, "db" | "secrets">): Promise<Converters>;
  log?: Log;
  /** Opens a database whose restore has not finished, which is otherwise refused. */
  isRestoring?: boolean;
}

/** The engine that the settings name, and the secrets that go with it. */
interface Connection extends Pick<Store, "adminToken" | "notReady"> {
  engine: Engine;
  secret: string;
  file?: string;
}

export function secretCheckOf(secrets: Secrets): string {
  return secrets.sign("secret-check", "");
}

/** Makes this the database's secret, once nothing that an earlier one sealed is still needed. */
export function adoptSecret({ db, secrets }: Pick<Store, "db" | "secrets">): Promise<void> {
  return db.set(FORMAT_KEY, { version: FORMAT_VERSION, secretCheck: secretCheckOf(secrets) });
}

function doesNotOpen(setting: string): (error: unknown) => never {
  return (error) => {
    const message = `The database does not open${failureDetail(error)}. Check ${setting}.`;
    throw new StorageFailure("database_unavailable", message);
  };
}

/** With none assigned, Deploy's `openKv` is missing, or throws, or silently opens one instance's own store. */
async function deployEngine(settings: Settings): Promise<Engine | undefined> {
  const { ATELIER_KV_URL: url, DENO_KV_PATH_PREFIX: prefix = "", DENO_KV_DEFAULT_PATH: path = "" } = settings;
  const isShared = url !== undefined || /^https?:/.test(prefix + path) ||
    settings.DENO_KV_REQUIRES_DISTRIBUTED_DATABASE === "error";
  return isShared ? await openKv(url).catch(() => undefined) : undefined;
}

async function connectOnDeploy(settings: Settings): Promise<Connection> {
  const { ATELIER_SECRET: secret, ATELIER_ADMIN_TOKEN: adminToken, ATELIER_KV_URL: url } = settings;
  const engine = await deployEngine(settings);
  if (secret && engine) return { engine, secret, adminToken };
  await engine?.close();
  const steps = [
    !secret && "set ATELIER_SECRET",
    !engine && (url ? "check ATELIER_KV_URL and its token" : "assign it a Deno KV database"),
  ].filter(Boolean).join(" and ");
  return {
    engine: scratchEngine(),
    secret: randomToken(),
    adminToken,
    notReady: `This server cannot keep paid work safe yet, so it refuses it. Its owner should ${steps}.`,
  };
}

/** For a database that several machines share, so that they cannot each generate their own. */
function sharedSecrets(settings: Settings, setting: string): Pick<Connection, "secret" | "adminToken"> {
  const { ATELIER_SECRET: secret, ATELIER_ADMIN_TOKEN: adminToken } = settings;
  if (secret && adminToken) return { secret, adminToken };
  throw new Failure(
    "bad_setting",
    `ATELIER_SECRET and ATELIER_ADMIN_TOKEN must be set with ${setting}, the same on every instance.`,
  );
}

async function connect(settings: Settings, openFile = openFileEngine): Promise<Connection> {
  const { ATELIER_DATABASE_URL: postgresUrl, ATELIER_KV_URL: kvUrl, ATELIER_DATA_DIR: folder } = settings;
  if (postgresUrl && kvUrl) {
    throw new Failure("bad_setting", "Set ATELIER_DATABASE_URL or ATELIER_KV_URL, not both.");
  }
  if (postgresUrl) {
    const secrets = sharedSecrets(settings, "ATELIER_DATABASE_URL");
    const { openPostgres } = await import("./engines/postgres/engine.ts");
    return { ...secrets, engine: await openPostgres(postgresUrl).catch(doesNotOpen("ATELIER_DATABASE_URL")) };
  }
  if (settings.DENO_DEPLOY) return await connectOnDeploy(settings);
  if (kvUrl) {
    if (!IS_DENO) {
      throw new Failure("bad_setting", "ATELIER_KV_URL needs Deno. Under Node, use ATELIER_DATABASE_URL.");
    }
    const secrets = sharedSecrets(settings, "ATELIER_KV_URL");
    return { ...secrets, engine: await openKv(kvUrl).catch(doesNotOpen("ATELIER_KV_URL and its token")) };
  }
  const file = await databaseFile(folder);
  const secret = settings.ATELIER_SECRET ?? await generatedSecret(folder, "secret");
  const adminToken = settings.ATELIER_ADMIN_TOKEN ?? await generatedSecret(folder, "admin-token");
  const engine = await openFile(file).catch(doesNotOpen("ATELIER_DATA_DIR"));
  return { file, secret, adminToken, engine: overriding(engine, { snapshot: () => snapshotOf(file) }) };
}

/** Opens the database and the secrets that go with it. A first local start makes both; format 1 is migrated. */
export async function openStore(
  settings: Settings,
  clock: Clock,
  options: StoreOptions = {},
): Promise<Store> {
  const { wrapEngine = (engine) => engine, converters = () => Promise.resolve({}), log = () => {} } = options;
  const { engine: bare, secret, file, adminToken, notReady } = await connect(settings, options.openFile);
  const engine = wrapEngine(bare);
  const secrets = new Secrets(secret);
  const secretCheck = secretCheckOf(secrets);
  try {
    const plain = new Database(engine, clock);
    const format = await checkFormat(plain, secretCheck, () => file && backUpFormat1(file));
    if (format.restoring && !options.isRestoring) {
      throw new Failure(
        "restore_unfinished",
        "A restore into this database has not finished. If it was interrupted, run it again with the same file.",
      );
    }
    const store = { secrets, adminToken, notReady, secretChanged: format.secretCheck !== secretCheck };
    if (!format.wasFormat1) return { ...store, db: plain, catchUp: () => Promise.resolve() };
    const { Migration, withWithdrawals } = await import("./migration/migration.ts");
    const db = new Database(withWithdrawals(engine), clock);
    const migration = new Migration(db, { file, log, converters: () => converters({ db, secrets }) });
    await migration.catchUp();
    return { ...store, db, catchUp: (now) => migration.catchUp(now) };
  } catch (error) {
    await engine.close();
    throw error;
  }
}
