import { z } from "zod";
import { DAY } from "../../common/clock.ts";
import { randomToken } from "../../common/secrets.ts";
import type { Database, Page, PageOptions } from "../../store/database.ts";
import { PROVIDERS } from "../keys/providers.ts";

const KEPT_MS = 400 * DAY;

const value = z.union([z.string(), z.number()]).optional();

const entry = z.object({
  at: z.number(),
  action: z.string(),
  via: z.enum(["api", "console", "command"]),
  /** The id of what was changed. */
  target: z.string().optional(),
  /** What it was called then, such as an access key's name or a masked provider key. Never a secret. */
  detail: z.string().optional(),
  provider: z.enum(PROVIDERS).optional(),
  changes: z.array(z.object({ field: z.string(), from: value, to: value })).optional(),
});

export type AuditEntry = z.infer<typeof entry>;

/** Keeps one process's entries in order within a millisecond. */
let sequence = 0;

export function recordAudit(db: Database, change: Omit<AuditEntry, "at">): Promise<void> {
  const at = db.clock.now();
  return db.set(["audit", at, sequence++, randomToken(6)], { ...change, at }, KEPT_MS);
}

/** Newest first. */
export function listAudit(db: Database, options: PageOptions): Promise<Page<AuditEntry>> {
  return db.page({ prefix: ["audit"] }, entry, { ...options, reverse: true });
}
