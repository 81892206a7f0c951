import { createHash, randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { DocsPage } from "./docs.ts";
import type { Faults, StudioOptions } from "./mod.ts";
import type { Account, LedgerEntry, Project, TokenKind } from "./types.ts";

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export const hex = (bytes: number): string => randomBytes(bytes).toString("hex");
export const objectId = (): string => hex(12);
export const digest = (text: string): string => createHash("sha256").update(text).digest("hex").slice(0, 24);
export const iso = (time: number): string => new Date(time).toISOString();

/** Numbers in [0, 1) that repeat for the same seed. */
export function seeded(seed: string): () => number {
  let state = parseInt(digest(seed).slice(0, 8), 16);
  return () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}

export function pick<const T>(items: readonly [T, ...T[]], random: () => number): T {
  return items[Math.floor(random() * items.length)] ?? items[0];
}

/** One approval on the consent page. */
export interface Grant {
  account: Account;
  clientId: string;
  scopes: string[];
  expiresAt: number;
}

export interface Token {
  kind: TokenKind;
  account: Account;
  expiresAt: number;
  grant?: Grant;
}

/** The state that all routes share. */
export class World {
  url = "";
  /** Whoever is signed in to Studio in the browser. */
  visitor?: Account;
  readonly now: () => number;
  readonly faults: Faults;
  readonly accounts: Account[] = [];
  readonly tokens = new Map<string, Token>();
  readonly refreshTokens = new Map<string, Grant>();
  readonly deviceFlows = new Map<string, { expiresAt: number; approvedBy?: Account }>();
  readonly images = new Map<string, { draw: () => string; bytes?: Promise<Uint8Array<ArrayBuffer>> }>();
  readonly ledger: LedgerEntry[] = [];
  readonly violations: string[] = [];
  readonly closing = new AbortController();

  constructor(private options: StudioOptions, readonly docs: Record<"en" | "id", DocsPage[]>) {
    this.now = options.now ?? Date.now;
    this.faults = { ...options.faults };
  }

  issueToken(
    kind: TokenKind,
    account: Account,
    { ttlMs, grant }: { ttlMs?: number; grant?: Grant } = {},
  ): string {
    const token = ["eyJhbGciOiJkaXIifQ", "", hex(8), hex(32), hex(8)].join(".");
    const expiresAt = this.now() + (ttlMs ?? (kind === "device" ? 365 * DAY : HOUR));
    this.tokens.set(token, { kind, account, expiresAt, grant });
    return token;
  }

  liveToken(token: string): Token | undefined {
    const found = this.tokens.get(token);
    return found && found.expiresAt > this.now() ? found : undefined;
  }

  record(account: Account, entry: Omit<LedgerEntry, "account" | "at" | "units"> & { units?: number }): void {
    this.ledger.push({ units: 1, ...entry, account: account.email, at: this.now() });
  }

  bySlug(slug: string): Project | undefined {
    return this.accounts.flatMap(({ projects }) => projects).find((project) => project.slug === slug);
  }

  freeSlug(base: string): string {
    const taken = new Set(this.accounts.flatMap(({ projects }) => projects.map(({ slug }) => slug)));
    let slug = base;
    for (let suffix = 2; taken.has(slug); suffix++) slug = `${base}-${suffix}`;
    return slug;
  }

  /** Gives a link to an SVG that is drawn and rasterised only if someone fetches it. */
  publish(folder: string, draw: () => string, name = objectId()): string {
    const path = `/images/${folder}/${name}.jpg`;
    if (!this.images.has(path)) this.images.set(path, { draw });
    return (this.options.imageOrigin ?? this.url) + path;
  }

  /** Takes this share of a generation's time. */
  async work(share = 1): Promise<void> {
    const ms = (this.options.latencyMs ?? 0) * share;
    if (ms > 0) await sleep(ms, undefined, { signal: this.closing.signal }).catch(() => {});
  }
}
