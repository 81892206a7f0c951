/** The admin API's replies, as far as the pages read them. */
import { z } from "zod";

// Zod otherwise tries `new Function`, which the content security policy forbids.
z.config({ jitless: true });

const text = z.string().optional();
const provider = z.enum(["pixellab", "ark"]);
const slots = z.object({ inUse: z.number(), limit: z.number() });
const quota = z.object({ generations: z.number(), credits: z.number() });
const limits = z.partialRecord(provider, z.number());
const costs = z.record(z.string(), z.number());
const problem = z.object({ code: z.string(), message: z.string() });
const keyState = z.enum(["ready", "busy", "throttled", "empty", "disabled", "retired", "locked"]);

export const refusal = z.object({ error: problem });
export const session = z.object({ csrfToken: z.string() });
export const anything = z.unknown();

export const status = z.object({
  version: z.string(),
  origin: z.string(),
  now: z.string(),
  toolsets: z.array(z.string()),
  assetKinds: z.array(z.string()),
  readOnly: z.boolean(),
  warnings: z.array(z.string()),
});

const pool = z.object({
  provider,
  total: z.number(),
  states: z.record(keyState, z.number()),
  unverified: z.number(),
  withoutBalance: z.number(),
  rejected: z.number(),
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
  inSettings: z.boolean(),
  state: keyState,
  unverified: text,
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
    outcome: z.enum(["added", "duplicate", "rejected", "skipped", "unchecked"]),
    message: text,
  })),
});

export const accessKey = z.object({
  id: z.string(),
  name: z.string(),
  label: z.string(),
  workspace: z.string(),
  toolsets: z.array(z.string()),
  dailyLimits: limits,
  monthlyLimits: limits,
  usedThisMonth: z.record(provider, z.number()),
  usedToday: z.record(provider, z.number()),
  state: z.enum(["active", "expired", "revoked"]),
  createdAt: z.string(),
  expiresAt: text,
  lastUsedAt: text,
});

export const issuedKey = accessKey.extend({
  token: z.string(),
  url: z.string(),
  configurations: z.array(
    z.object({ client: z.string(), label: z.string(), where: z.string(), text: z.string() }),
  ),
});

export const grant = z.object({
  id: z.string(),
  accessKeyLabel: text,
  clientName: text,
  redirectHost: text,
  resource: text,
  createdAt: z.string(),
  lastUsedAt: text,
});

const bill = z.object({
  billed: z.number(),
  perhapsBilled: z.number(),
  reserved: z.number(),
  tokens: z.number(),
  billedCost: costs,
  perhapsBilledCost: costs,
});

export const job = z.object({
  id: z.string(),
  tool: z.string(),
  state: z.enum(["queued", "running", "done", "failed", "unknown"]),
  what: z.string(),
  progress: text,
  workspace: text,
  accessKeyLabel: text,
  prompt: text,
  cancelled: z.boolean().optional(),
  provider: provider.optional(),
  bill: bill.optional(),
  asked: z.number(),
  made: z.number(),
  problems: z.array(problem.extend({ count: z.number().optional() })),
  assetIds: z.array(z.string()),
  error: problem.optional(),
  createdAt: z.string(),
  endedAt: text,
});

const usageTotal = bill.extend({ provider, requests: z.number(), refused: z.number(), used: z.number() });

export const usageSummary = z.object({
  month: z.string(),
  day: text,
  totals: z.array(usageTotal),
  byCaller: z.array(
    usageTotal.extend({ caller: z.string(), accessKeyId: text, monthlyLimit: z.number().optional() }),
  ),
  byTool: z.array(usageTotal.extend({ tool: z.string() })),
  byDay: z.array(usageTotal.extend({ day: z.string() })),
});

export const workspace = z.object({
  name: z.string(),
  accessKeys: z.array(z.string()),
  lastAssetAt: z.string().optional(),
});

export const asset = z.object({
  id: z.string(),
  workspace: z.string(),
  kind: z.string(),
  status: z.enum(["processing", "review", "completed", "failed", "unknown"]),
  title: z.string(),
  size: text,
  createdAt: z.string(),
});

export const assetDetail = asset.extend({
  description: z.string(),
  tags: z.array(z.string()),
  model: text,
  error: text,
  cost: z.object({
    count: z.number(),
    provider,
    money: z.object({ amount: z.number(), currency: z.string() }).optional(),
  }).optional(),
  keptUntil: text,
  canDownload: z.boolean(),
  isAtPixelLab: z.boolean(),
  parents: z.array(asset),
  deletedParents: z.number(),
  children: z.array(asset),
  moreChildren: z.boolean(),
});

export const picture = z.object({ image: text, isPixelArt: z.boolean().optional(), note: text });
export const importReport = z.object({
  workspace: z.string(),
  added: z.number(),
  known: z.number(),
  skipped: z.number(),
});
export const addedFile = z.object({ items: z.array(asset), warnings: z.array(z.string()) });

const value = z.union([z.string(), z.number()]).optional();

export const auditEntry = z.object({
  at: z.string(),
  action: z.string(),
  via: z.string(),
  target: text,
  detail: text,
  provider: provider.optional(),
  accessKeyLabel: text,
  changes: z.array(z.object({ field: z.string(), from: value, to: value })).optional(),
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
export type UsageTotal = z.infer<typeof usageTotal>;
export type UsageSummary = z.infer<typeof usageSummary>;
export type Workspace = z.infer<typeof workspace>;
export type Asset = z.infer<typeof asset>;
export type AssetDetail = z.infer<typeof assetDetail>;
export type Picture = z.infer<typeof picture>;
export type AuditEntry = z.infer<typeof auditEntry>;
