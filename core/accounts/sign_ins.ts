/** Where Studio sign-ins are kept: sealed in the database, or in memory alone. */
import { z } from "zod";
import { DAY, HOUR, isAhead, MINUTE, SECOND } from "../../common/clock.ts";
import { Mutex } from "../../common/exclusive.ts";
import { digest } from "../../common/secrets.ts";
import type { Database, Transaction } from "../../store/database.ts";
import { withLock } from "../../store/locks.ts";
import type { Store } from "../../store/open.ts";

const IDLE_MS = 30 * MINUTE;
/** Use is written down at most this often, so that most calls only read. */
const TOUCH_MS = 30 * SECOND;
/** As long as Studio's refresh token lasts. */
const CONNECTION_MS = 30 * DAY;
const ATTEMPT_MS = 10 * MINUTE;
const LOCK = { holdMs: 25 * SECOND, waitMs: 26 * SECOND };

/** When holders are next checked for having ended, which one that merely expires gives no sign of. */
const NEXT_REVIEW = ["sign_in_review"];
const REVIEW_MS = HOUR;

const sealedRecord = z.object({
  sealed: z.instanceof(Uint8Array),
  until: z.number(),
  holder: z.string().optional(),
});

/** Holds one value of a sign-in. */
export interface SignInStore<T> {
  read(): Promise<T | undefined>;
  write(value: T | undefined): Promise<void>;
  /** For read, ask Studio, write: Studio hands out a device token once, and may accept a refresh token once. */
  exclusively<Result>(work: () => Promise<Result>): Promise<Result>;
}

type Vault = Pick<Store, "db" | "secrets">;

function sealedStore<T>(
  { db, secrets }: Vault,
  purpose: string,
  schema: z.ZodType<T>,
  { keepMs, sliding, holder }: { keepMs: number; sliding?: boolean; holder?: string },
): SignInStore<T> {
  const name = holder ?? digest(purpose);
  const key = ["sign_in", name];
  const touch = (): Promise<void> =>
    db.transact(async (tx) => {
      const record = await tx.get(key, sealedRecord);
      if (record) tx.set(key, { ...record, until: db.clock.now() + keepMs }, keepMs);
    });
  return {
    async read() {
      const record = await db.get(key, sealedRecord);
      const leftMs = (record?.until ?? 0) - db.clock.now();
      if (!record || leftMs <= 0) return undefined;
      if (sliding && leftMs < keepMs - TOUCH_MS) await touch();
      // What another secret sealed is left in place, and its owner is asked to sign in again.
      const text = await secrets.open(purpose, record.sealed).catch(() => undefined);
      return text === undefined ? undefined : schema.parse(JSON.parse(text));
    },
    async write(value) {
      if (value === undefined) return await db.delete(key);
      const sealed = await secrets.seal(purpose, JSON.stringify(value));
      await db.set(key, { sealed, until: db.clock.now() + keepMs, holder }, keepMs);
    },
    exclusively: (work) => withLock(db, name, LOCK, work),
  };
}

/** Sealed under the session id, which is not stored. It lapses after 30 idle minutes. */
export function sessionStore<T>(vault: Vault, sessionId: string, schema: z.ZodType<T>): SignInStore<T> {
  return sealedStore(vault, `sign-in\n${sessionId}`, schema, { keepMs: IDLE_MS + TOUCH_MS, sliding: true });
}

/** The holder of the one connection that desktop apps on this database share. */
export const DESKTOP = "desktop";

export function grantHolder(grantId: string): string {
  return `grant.${grantId}`;
}

/** A holder's Studio connection. It opens only for the Studio that issued it. */
export function connectionStore<T>(
  vault: Vault,
  holder: string,
  origin: string,
  schema: z.ZodType<T>,
): SignInStore<T> {
  // The first release stored the desktop's under this purpose, which cannot change without unsealing it.
  if (holder === DESKTOP) return sealedStore(vault, `grant\n${origin}`, schema, { keepMs: CONNECTION_MS });
  return sealedStore(vault, `connection\n${holder}\n${origin}`, schema, { keepMs: CONNECTION_MS, holder });
}

/** A grant or key has ended, so the next sweep looks for connections to revoke. */
export function requestReview(tx: Transaction): void {
  tx.delete(NEXT_REVIEW);
}

/** Every grant and key that has a connection, or none if it is not yet time to check them. */
export async function* holdersDueForReview(db: Database): AsyncGenerator<string> {
  const now = db.clock.now();
  if (isAhead(await db.get(NEXT_REVIEW, z.number()) ?? 0, now, REVIEW_MS)) return;
  let hasBegun = false;
  for (const kind of ["grant", "key"]) {
    // "/" is the character after ".".
    const range = { start: ["sign_in", `${kind}.`], end: ["sign_in", `${kind}/`] };
    for await (const { holder } of db.scan(range, sealedRecord)) {
      // Written before any is checked, so that a request made during this review leads to another.
      if (!hasBegun) await db.set(NEXT_REVIEW, now + REVIEW_MS);
      hasBegun = true;
      if (holder) yield holder;
    }
  }
}

/** A holder's waiting link, and how its last one ended. */
export function statusStore<T>(
  vault: Vault,
  holder: string,
  origin: string,
  schema: z.ZodType<T>,
): SignInStore<T> {
  return sealedStore(vault, `status\n${holder}\n${origin}`, schema, { keepMs: CONNECTION_MS });
}

/** Sealed under the OAuth `state`, which only the browser carries. */
export function attemptStore<T>(vault: Vault, state: string, schema: z.ZodType<T>): SignInStore<T> {
  return sealedStore(vault, `attempt\n${state}`, schema, { keepMs: ATTEMPT_MS });
}

export function memoryStore<T>(): SignInStore<T> {
  let held: T | undefined;
  const mutex = new Mutex();
  return {
    read: () => Promise.resolve(held),
    write(value) {
      held = value;
      return Promise.resolve();
    },
    exclusively: (work) => mutex.run("store", work),
  };
}
