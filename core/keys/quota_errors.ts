import { z } from "zod";
import { DAY } from "../../common/clock.ts";
import type { Database } from "../../store/database.ts";
import type { ProviderName } from "./providers.ts";

const quotaError = z.object({ code: z.string(), message: z.string(), at: z.number() });
export type QuotaError = z.infer<typeof quotaError>;

/** Kept apart from a key's last error, which any passing throttle replaces. */
export function noteQuotaError(
  db: Database,
  provider: ProviderName,
  error: Omit<QuotaError, "at">,
): Promise<void> {
  const { code, message } = error;
  return db.set(["quota_error", provider], { code, message, at: db.clock.now() }, 31 * DAY);
}

export function lastQuotaError(db: Database, provider: ProviderName): Promise<QuotaError | undefined> {
  return db.get(["quota_error", provider], quotaError);
}
