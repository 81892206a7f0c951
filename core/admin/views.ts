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
  readOnly: boolean;
  warnings: string[];
}

export interface AccessKeyView {
  id: string;
  name: string;
  workspace: string;
  toolsets: ("pixellab" | "seedream")[];
  dailyLimits: Partial<Record<Provider, number>>;
  usedToday: Record<Provider, number>;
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
  configurations: Configuration[];
}

export interface GrantView {
  id: string;
  /** Absent for a sign-in to Studio alone. */
  accessKeyId?: string;
  accessKeyName?: string;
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
  state: ProviderKeyState;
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
  /** `rejected` was not stored. `unchecked` was stored although the provider could not be asked. */
  outcome: "added" | "duplicate" | "rejected" | "unchecked";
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
  quota?: { generations: number; credits: number };
  slots: Slots;
  cooldowns: { id: string; masked: string; reason: "empty" | "throttled"; until: string }[];
}

export interface HealthView {
  now: string;
  providers: PoolHealth[];
}

export interface JobView {
  id: string;
  kind: string;
  tool: string;
  state: "queued" | "running" | "done" | "failed" | "unknown";
  what: string;
  progress?: string;
  /** Absent for a Studio user's job. */
  workspace?: string;
  accessKeyId?: string;
  accessKeyName?: string;
  spent: number;
  error?: { code: string; message: string };
  createdAt: string;
  endedAt?: string;
}

export interface UsageView {
  day: string;
  workspace: string;
  accessKeyId?: string;
  accessKeyName?: string;
  tool: string;
  provider: Provider;
  calls: number;
  refused: number;
  count: number;
  unknownCount: number;
  cost: Record<string, number>;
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

export interface AuditView {
  at: string;
  action: string;
  via: "api" | "console" | "command";
  target?: string;
  detail?: string;
}
