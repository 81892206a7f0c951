/** Console sign-ins. */
import { z } from "zod";
import { HOUR } from "../../common/clock.ts";
import { randomToken } from "../../common/secrets.ts";
import type { Key } from "../../store/database.ts";
import type { Store } from "../../store/open.ts";

export const SESSION_MS = 12 * HOUR;

/**
 * Both halves are needed. Other sites cannot read the CSRF token, and scripts cannot read the cookie. Browsers
 * send a cookie to every port of a host, so on localhost it must be worth nothing alone.
 */
export interface Session {
  cookie: string;
  csrfToken: string;
}

/** The admin token is part of the name, so changing it ends every session. */
function keyOf({ secrets, adminToken }: Store, { cookie, csrfToken }: Session): Key {
  return ["admin_session", secrets.sign("admin-session", JSON.stringify([adminToken, cookie, csrfToken]))];
}

export async function startAdminSession(store: Store): Promise<Session & { expiresAt: number }> {
  const session = { cookie: randomToken(), csrfToken: randomToken() };
  const expiresAt = store.db.clock.now() + SESSION_MS;
  await store.db.set(keyOf(store, session), expiresAt, SESSION_MS);
  return { ...session, expiresAt };
}

export async function isAdminSession(store: Store, session: Session): Promise<boolean> {
  return (await store.db.get(keyOf(store, session), z.number()) ?? 0) > store.db.clock.now();
}

export function endAdminSession(store: Store, session: Session): Promise<void> {
  return store.db.delete(keyOf(store, session));
}
