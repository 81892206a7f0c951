import { z } from "zod";
import { DAY, MINUTE } from "../../common/clock.ts";
import { digest, randomToken } from "../../common/secrets.ts";
import { blobRef, deleteBlob, getBlob, putBlob } from "../../store/blobs.ts";
import type { Store } from "../../store/open.ts";
import type { Principal } from "../context.ts";

const ENDED_KEPT_MS = 90 * DAY;
const MAIL_KEPT_MS = 2 * MINUTE;
/** Messages waiting for one session's stream. So many pile up only if the stream's process has died. */
const MAX_MAIL = 500;
const MAX_VERIFIED = 5000;
const STREAM_MARK = "s";

type Sessions = Pick<Store, "db" | "secrets">;

const ended = z.boolean();
const mailbox = z.array(blobRef);

/**
 * Signed and not stored, so a handshake costs nothing. One issued to an access key works for no other. A client that
 * signs in keeps its session when it signs in again, perhaps with another key, so its session is tied to none.
 */
export function issueSession(
  { secrets }: Sessions,
  { accessKey, grantId }: Principal,
  { forStream = false } = {},
): string {
  const accessKeyId = grantId ? undefined : accessKey?.id;
  const name = (forStream ? STREAM_MARK : "") + (accessKeyId ? "k" : "a") + randomToken(18);
  return secrets.tokens("session").issue(name, accessKeyId ?? "");
}

/** Such a session ends with its stream and in no other way, so the process that holds the stream knows first. */
export function belongsToStream(id: string): boolean {
  return id.startsWith(STREAM_MARK);
}

/** Tells whether a session is ours, the caller's, and not ended. */
export class SessionChecker {
  /** The digests of sessions whose signature held, as checking one was a sixth of a quick call's time. */
  #verified = new Map<string, string>();

  constructor(private store: Sessions) {}

  async isLive(id: string, accessKeyId: string | undefined, { holdsStream = false } = {}): Promise<boolean> {
    const holder = id.startsWith("k", belongsToStream(id) ? 1 : 0) ? accessKeyId ?? "" : "";
    const hash = this.#verified.get(`${holder}\n${id}`) ?? this.#verify(id, holder);
    if (hash === undefined) return false;
    return holdsStream || await this.store.db.get(["session_ended", hash], ended) === undefined;
  }

  #verify(id: string, holder: string): string | undefined {
    if (!this.store.secrets.tokens("session").read(id, holder)) return undefined;
    if (this.#verified.size >= MAX_VERIFIED) this.#verified.clear();
    const hash = digest(id);
    this.#verified.set(`${holder}\n${id}`, hash);
    return hash;
  }
}

export function endSession({ db }: Sessions, id: string): Promise<void> {
  return db.set(["session_ended", digest(id)], true, ENDED_KEPT_MS);
}

/** Leaves a message for the process that holds the session's stream, sealed under the session id. */
export async function postToSession({ db, secrets }: Sessions, id: string, message: string): Promise<void> {
  const blob = await putBlob(db, await secrets.seal(`mail\n${id}`, message), MAIL_KEPT_MS);
  const key = ["session_mail", digest(id)];
  await db.transact(async (tx) => {
    tx.set(key, [...await tx.get(key, mailbox) ?? [], blob].slice(-MAX_MAIL), MAIL_KEPT_MS);
  });
}

/** The messages that other processes leave for a session, in order, until `signal` aborts. */
export async function* sessionMail(
  { db, secrets }: Sessions,
  id: string,
  options: { pollMs: () => number; signal: AbortSignal },
): AsyncGenerator<string> {
  const key = ["session_mail", digest(id)];
  for await (const waiting of db.watch(key, mailbox, options)) {
    if (!waiting) continue;
    const blobs = await db.transact(async (tx) => {
      const blobs = await tx.get(key, mailbox) ?? [];
      tx.delete(key);
      return blobs;
    });
    for (const blob of blobs) {
      const sealed = await getBlob(db, blob);
      if (sealed) yield await secrets.open(`mail\n${id}`, new Uint8Array(sealed));
      await deleteBlob(db, blob);
    }
  }
}
