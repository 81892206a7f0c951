/** The admin API's replies, as far as the pages read them. */
import { z } from "zod";

// Zod otherwise tries `new Function`, which the content security policy forbids.
z.config({ jitless: true });

const text = z.string().optional();
const provider = z.enum(["pixellab", "ark"]);
const slots = z.object({ inUse: z.number(), limit: z.number() });
const quota = z.object({ generations: z.number(), credits: z.number() });
const problem = z.object({ code: z.string(), message: z.string() });
export const keyState = z.enum(["ready", "busy", "throttled", "empty", "disabled", "retired", "locked"]);

export const refusal = z.object({ error: problem });
export const session = z.object({ csrfToken: z.string() });
export const anything = z.unknown();

export const status = z.object({
  version: z.string(),
  origin: z.string(),
  toolsets: z.array(z.string()),
  readOnly: z.boolean(),
  warnings: z.array(z.string()),
});

const pool = z.object({
  provider,
  total: z.number(),
  states: z.record(keyState, z.number()),
  quota: quota.optional(),
  slots,
  cooldowns: z.array(
    z.object({ id: z.string(), masked: z.string(), reason: keyState, until: z.string() }),
  ),
});

export const health = z.object({ providers: z.array(pool) });

export const providerKey = z.object({
  id: z.string(),
  provider,
  masked: z.string(),
  source: z.enum(["settings", "admin"]),
  state: keyState,
  disabledReason: text,
  cooldownUntil: text,
  balance: quota.extend({ plan: text }).optional(),
  slots,
  addedAt: z.string(),
  lastUsedAt: text,
  lastError: problem.extend({ at: z.string() }).optional(),
});

export const keyWithDependants = providerKey.extend({ resources: z.number() });

export const addedKeys = z.object({
  added: z.number(),
  results: z.array(z.object({
    masked: z.string(),
    outcome: z.enum(["added", "duplicate", "rejected", "unchecked"]),
    message: text,
  })),
});

export const accessKey = z.object({
  id: z.string(),
  name: z.string(),
  workspace: z.string(),
  toolsets: z.array(z.string()),
  dailyLimits: z.partialRecord(provider, z.number()),
  usedToday: z.record(provider, z.number()),
  state: z.enum(["active", "expired", "revoked"]),
  createdAt: z.string(),
  expiresAt: text,
  lastUsedAt: text,
});

export const issuedKey = accessKey.extend({
  token: z.string(),
  configurations: z.array(
    z.object({ client: z.string(), label: z.string(), where: z.string(), text: z.string() }),
  ),
});

export const grant = z.object({
  id: z.string(),
  accessKeyName: text,
  clientName: text,
  redirectHost: text,
  resource: text,
  createdAt: z.string(),
  lastUsedAt: text,
});

export const job = z.object({
  id: z.string(),
  tool: z.string(),
  state: z.enum(["queued", "running", "done", "failed", "unknown"]),
  what: z.string(),
  progress: text,
  workspace: text,
  accessKeyName: text,
  spent: z.number(),
  error: problem.optional(),
  createdAt: z.string(),
  endedAt: text,
});

export const usage = z.object({
  day: z.string(),
  workspace: z.string(),
  accessKeyId: text,
  accessKeyName: text,
  tool: z.string(),
  provider,
  calls: z.number(),
  refused: z.number(),
  count: z.number(),
  unknownCount: z.number(),
  cost: z.record(z.string(), z.number()),
});

export const auditEntry = z.object({
  at: z.string(),
  action: z.string(),
  via: z.string(),
  target: text,
  detail: text,
});

export type Provider = z.infer<typeof provider>;
export type KeyState = z.infer<typeof keyState>;
export type Status = z.infer<typeof status>;
export type Pool = z.infer<typeof pool>;
export type ProviderKey = z.infer<typeof providerKey>;
export type AddedKeys = z.infer<typeof addedKeys>;
export type AccessKey = z.infer<typeof accessKey>;
export type IssuedKey = z.infer<typeof issuedKey>;
export type Grant = z.infer<typeof grant>;
export type Job = z.infer<typeof job>;
export type Usage = z.infer<typeof usage>;
export type AuditEntry = z.infer<typeof auditEntry>;
