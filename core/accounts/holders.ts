/** A holder is whoever a Studio connection belongs to: this computer's desktop apps, a grant, or an access key. */
import { digest } from "../../common/secrets.ts";
import type { Database } from "../../store/database.ts";
import type { Principal } from "../context.ts";
import { type AccessKey, activeAccessKey } from "./access_keys.ts";
import { type LiveGrant, liveGrant } from "./grant_records.ts";
import { DESKTOP, grantHolder } from "./sign_ins.ts";

/** Rotating the key changes its name here, so the new token inherits nothing. */
export function keyHolder({ id, tokenHash }: AccessKey): string {
  return `key.${id}.${digest(tokenHash).slice(0, 8)}`;
}

/** `undefined` for a caller that we would not know again. */
export function holderOf({ local, grantId, accessKey }: Principal): string | undefined {
  if (local) return DESKTOP;
  if (grantId) return grantHolder(grantId);
  return accessKey && keyHolder(accessKey);
}

/** The grant and key behind a holder, or `undefined` once either has ended. */
export async function liveHolder(db: Database, holder: string): Promise<Partial<LiveGrant> | undefined> {
  if (holder === DESKTOP) return {};
  const [, id = ""] = /^\w+\.(\w{1,32})(\.|$)/.exec(holder) ?? [];
  if (holder === grantHolder(id)) return await liveGrant(db, id);
  const key = id ? await activeAccessKey(db, id) : undefined;
  return key && holder === keyHolder(key) ? { key } : undefined;
}
