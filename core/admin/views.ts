/** What the admin operations return. Times are ISO strings. This file imports nothing, so the console can share it. */

export type Provider = "pixellab" | "ark";

export interface PageOf<T> {
  items: T[];
  /** Present when more may follow. */
  cursor?: string;
}

export interface StatusView {
  version: string;
  origin: string;
  now: string;
  toolsets: ("studio" | "pixellab" | "seedream")[];
  assetKinds: string[];
  readOnly: boolean;
  warnings: string[];
}

export interface AccessKeyView {
  id: string;
  name: string;
  /** The name, with the start of the id if another key has the same name. */
  label: string;
  workspace: string;
  toolsets: ("pixellab" | "seedream")[];
  dailyLimits: Partial<Record<Provider, number>>;
  monthlyLimits: Partial<Record<Provider, number>>;
  /** What counts against the limits: billed, perhaps billed and reserved. */
  usedToday: Record<Provider, number>;
  usedThisMonth: Record<Provider, number>;
  state: "active" | "expired" | "revoked";
  createdAt: string;
  expiresAt?: string;
  revokedAt?: string;
  lastUsedAt?: string;
}

export interface Configuration {
  client: "claude-code" | "claude-desktop" | "cursor" | "vscode" | "codex" | "opencode" | "gemini";
  label: string;
  /** One sentence on where the text goes. */
  where: string;
  language: "shell" | "json" | "toml";
  text: string;
}

/** The only view that holds a token. */
export interface IssuedKeyView extends AccessKeyView {
  token: string;
  /** The endpoint that fits its toolsets. */
  url: string;
  configurations: Configuration[];
}

/** The access key behind a row. Stdio callers and Studio's users have none. */
export interface KeyNames {
  accessKeyId?: string;
  accessKeyName?: string;
  accessKeyLabel?: string;
}

export interface GrantView extends KeyNames {
  id: string;
  /** As the client named itself. */
  clientName?: string;
  redirectHost: string;
  resource: string;
  createdAt: string;
  expiresAt: string;
  /** When its token was last renewed. */
  lastUsedAt: string;
}

/** `retired` was taken out of the settings. `locked` was sealed under another ATELIER_SECRET. */
export type ProviderKeyState = "ready" | "busy" | "throttled" | "empty" | "disabled" | "retired" | "locked";

export interface Slots {
  inUse: number;
  limit: number;
}

export interface ProviderKeyView {
  id: string;
  provider: Provider;
  masked: string;
  source: "settings" | "admin";
  /** A setting names it now, so it cannot be removed. */
  inSettings: boolean;
  state: ProviderKeyState;
  /** Why a `ready` key is not known to work. It is given work all the same. */
  unverified?: string;
  disabledReason?: "admin" | "rejected";
  cooldownUntil?: string;
  balance?: { generations: number; credits: number; plan?: string };
  checkedAt?: string;
  slots: Slots;
  addedAt: string;
  lastUsedAt?: string;
  lastError?: { code: string; message: string; at: string };
}

export interface AddedKey {
  masked: string;
  /** `rejected` was not stored, and `skipped` was not even tried. `unchecked` was stored although the provider could not be asked. */
  outcome: "added" | "duplicate" | "rejected" | "skipped" | "unchecked";
  id?: string;
  message?: string;
}

export interface AddedKeys {
  added: number;
  results: AddedKey[];
}

export interface PoolHealth {
  provider: Provider;
  label: string;
  setting: string;
  total: number;
  states: Record<ProviderKeyState, number>;
  /** Of the ready keys, those that are unverified, and those whose balance is not known. */
  unverified: number;
  withoutBalance: number;
  /** Of the disabled keys, those that the provider rejects. */
  rejected: number;
  quota?: { generations: number; credits: number };
  slots: Slots;
  cooldowns: { id: string; masked: string; reason: "empty" | "throttled"; until: string }[];
}

export interface HealthView {
  now: string;
  providers: PoolHealth[];
}

/** Amounts by currency, which are never added across currencies. */
export type Costs = Record<string, number>;

/** In the provider's units: generations or images. */
export interface BillView {
  billed: number;
  /** The upper estimate of requests whose outcome or bill was lost. */
  perhapsBilled: number;
  /** The upper estimate of work that is queued or being drawn. */
  reserved: number;
  /** Of descriptions, whose price is not known. */
  tokens: number;
  /** Ark's list prices, or the credits that PixelLab billed. */
  billedCost: Costs;
  perhapsBilledCost: Costs;
}

export interface JobView extends KeyNames {
  id: string;
  kind: string;
  tool: string;
  state: "queued" | "running" | "done" | "failed" | "unknown";
  what: string;
  /** In a list, its first 2,000 characters. For one job, the whole of every prompt. */
  prompt?: string;
  progress?: string;
  cancelled?: boolean;
  /** Absent for a Studio user's job. */
  workspace?: string;
  provider?: Provider;
  spent: number;
  bill?: BillView;
  /** How many things it was asked for, and how many of them exist. */
  asked: number;
  made: number;
  /** Why the others do not, each cause once. */
  problems: { code: string; message: string; count?: number }[];
  /** What it made or added to. */
  assetIds: string[];
  error?: { code: string; message: string };
  createdAt: string;
  endedAt?: string;
}

export interface UsageView extends KeyNames {
  day: string;
  workspace: string;
  tool: string;
  provider: Provider;
  calls: number;
  refused: number;
  count: number;
  unknownCount: number;
  tokens?: number;
  cost: Costs;
  /** The part of `cost` that may not have been billed. */
  unknownCost?: Costs;
}

export interface UsageTotal extends BillView {
  provider: Provider;
  requests: number;
  refused: number;
  /** Billed, perhaps billed and reserved together, which is what a limit counts. */
  used: number;
}

export interface CallerUsage extends UsageTotal, KeyNames {
  /** The access key's label, or else the workspace. */
  caller: string;
  /** Only for the month that is under way, since limits change. */
  monthlyLimit?: number;
}

export interface ToolUsage extends UsageTotal {
  tool: string;
}

export interface DayUsage extends UsageTotal {
  day: string;
}

/** One UTC calendar month, or one day of it. */
export interface UsageSummary {
  month: string;
  day?: string;
  totals: UsageTotal[];
  byCaller: CallerUsage[];
  byTool: ToolUsage[];
  /** Always the whole month. */
  byDay: DayUsage[];
}

/** One paid request. */
export interface LedgerView {
  at: string;
  jobId: string;
  step: string;
  tool: string;
  workspace: string;
  accessKeyId?: string;
  provider: Provider;
  providerKeyId?: string;
  outcome: "billed" | "unknown" | "refused";
  count: number;
  prompt?: string;
  durationMs?: number;
  cost?: { amount: number; currency: string };
  errorCode?: string;
}

/** A value that is absent was not set. */
export interface ChangeView {
  field: string;
  from?: string | number;
  to?: string | number;
}

export interface AuditView {
  at: string;
  action: string;
  via: "api" | "console" | "command";
  target?: string;
  detail?: string;
  /** Of a provider key. */
  provider?: Provider;
  /** Of an access key, as it is called now. */
  accessKeyLabel?: string;
  changes?: ChangeView[];
}
