import { z } from "zod";
import { type Commit, type Engine, overriding, type Write } from "../engine.ts";
import { format1Key, receiptKey } from "../format.ts";
import { nameOf } from "../keys.ts";
import { writeOf } from "../transactions/attempt.ts";
import { valueOf } from "../values.ts";

const CREDENTIALS: unknown[] = ["admin_session", "grant", "provider_key", "sign_in"];

const accessKey = z.looseObject({ tokenHash: z.string(), revokedAt: z.number().optional() });

/** Revokes or rotates the older release's copy of an access key along with ours. */
async function accessKeyChange(engine: Engine, write: Write): Promise<Commit[]> {
  const [entry, receipt] = await engine.read([format1Key(write.key), receiptKey(write.key)]);
  const theirs = entry && valueOf(entry, accessKey);
  const converted = receipt && valueOf(receipt, z.object({ value: accessKey }))?.value;
  const ours = valueOf(write, accessKey);
  if (!entry || !theirs || !converted || !ours) return [];
  const tokenHash = ours.tokenHash === converted.tokenHash ? theirs.tokenHash : ours.tokenHash;
  const revokedAt = theirs.revokedAt ?? ours.revokedAt;
  return [{ checks: [entry], writes: [writeOf(entry.key, { ...theirs, tokenHash, revokedAt })] }];
}

/**
 * A process of the older release reads credentials from format 1. This takes one that is revoked, rotated or removed
 * away from it too, in the same commit.
 */
export function withWithdrawals(engine: Engine): Engine {
  return overriding(engine, {
    async commit(commit) {
      const parts = [commit];
      for (const write of commit.writes) {
        const { key, bytes } = write;
        const isRemoval = !bytes && CREDENTIALS.includes(key[0]);
        if (!isRemoval && key[0] !== "access_key") continue;
        const isConversion = commit.writes.some((other) => nameOf(other.key) === nameOf(receiptKey(key)));
        if (isConversion) continue;
        if (isRemoval) {
          parts.push({ checks: [], writes: [{ key: format1Key(key) }, { key: receiptKey(key) }] });
        } else parts.push(...await accessKeyChange(engine, write));
      }
      return await engine.commit({
        checks: parts.flatMap(({ checks }) => checks),
        writes: parts.flatMap(({ writes }) => writes),
      });
    },
  });
}
