/** Everything the service remembers: accounts, their assets, running jobs and what was billed. */
import { Faults, type Injected, problem, refusals } from "./faults.ts";
import { Catalogue } from "./mcp/schemas/catalogue.ts";
import type {
  Account,
  Artwork,
  Asset,
  Call,
  Charge,
  Durations,
  Job,
  PixelLabOptions,
  Size,
  StoredFile,
} from "./model.ts";
import { defaultSwitches, type Switches } from "./switches.ts";

const JOB_LIFETIME_MS = 8 * 3_600_000;

/** One authenticated call. */
export interface Visit {
  world: World;
  account: Account;
  call: Call;
  injected?: Injected;
}

export class World {
  origin = "";
  imageOrigin = "";
  clockSkew: number;
  balanceProbes = 0;
  durations: Durations;
  readonly now: () => number;
  readonly recordsCalls: boolean;
  readonly switches: Switches;
  readonly catalogue = new Catalogue();
  readonly faults = new Faults();
  readonly accounts = new Map<string, Account>();
  readonly assets = new Map<string, Asset>();
  readonly artworks = new Map<string, Artwork>();
  /** By base tile id. */
  readonly terrains = new Map<string, { account: Account; description: string }>();
  /** What the image host has besides characters and objects, by path. */
  readonly files = new Map<string, StoredFile>();
  readonly jobs = new Map<string, Job>();
  /** Images that MCP tools take as `upload:<id>` or `gallery:<id>`, by that text. */
  readonly references = new Map<string, Size & { account: Account }>();
  readonly ledger: Charge[] = [];
  readonly calls: Call[] = [];
  readonly wrongKeyCalls: Call[] = [];
  #running = new Map<Account, Job[]>();

  constructor(options: PixelLabOptions) {
    this.now = options.now ?? Date.now;
    this.clockSkew = options.clockSkew ?? 0;
    this.recordsCalls = options.recordRequests ?? true;
    this.durations = { create: 120_000, animate: 45_000, ...options.durations };
    this.switches = { ...defaultSwitches(), ...options.switches };
  }

  addAccount(settings: Partial<Account> = {}): Account {
    const generations = settings.generations ?? 2000;
    const account: Account = {
      key: settings.key ?? crypto.randomUUID(),
      userId: crypto.randomUUID(),
      generations,
      total: settings.total ?? Math.max(2000, generations),
      usd: settings.usd ?? 0,
      slots: settings.slots ?? 8,
      status: settings.status ?? "active",
      plan: settings.plan === undefined ? "Tier 1: Pixel Apprentice" : settings.plan,
      resetsOn: settings.resetsOn ?? dayOf(this.now() + 20 * 86_400_000),
      revoked: settings.revoked ?? false,
      balanceProbes: 0,
      peakSlots: 0,
    };
    this.accounts.set(account.key, account);
    return account;
  }

  authenticate(key: string): Account | undefined {
    const account = this.accounts.get(key);
    return account?.revoked ? undefined : account;
  }

  countProbe(key: string | undefined): void {
    this.balanceProbes++;
    const account = this.accounts.get(key ?? "");
    if (account) account.balanceProbes++;
  }

  stateOf(job: Job): "processing" | "failed" | "completed" {
    if (this.now() < job.endsAt) return "processing";
    return job.failure ? "failed" : "completed";
  }

  statusOf(asset: Asset): "processing" | "failed" | "review" | "completed" {
    const state = this.stateOf(asset.job);
    return state === "completed" && asset.candidates ? "review" : state;
  }

  progressOf(job: Job): { percent: number; eta: number } {
    const elapsed = Math.max(0, this.now() - job.startsAt);
    const percent = elapsed >= job.expectedMs ? 95 : Math.floor(95 * elapsed / job.expectedMs);
    return { percent, eta: Math.max(0, Math.ceil((job.expectedMs - elapsed) / 1000)) };
  }

  runningJobs(account: Account): Job[] {
    const now = this.now();
    const running = (this.#running.get(account) ?? []).filter((job) => now < job.endsAt && !job.isCancelled);
    this.#running.set(account, running);
    return running;
  }

  hasExpired(job: Job): boolean {
    return this.now() >= job.endsAt + (job.fault === "expired" ? 0 : JOB_LIFETIME_MS);
  }

  finish(job: Job): void {
    job.startsAt = Math.min(job.startsAt, this.now());
    job.endsAt = Math.min(job.endsAt, this.now());
  }

  finishJobs(): void {
    for (const job of this.jobs.values()) this.finish(job);
  }

  /** The 423 for something whose jobs are still running. */
  stillDrawing(jobs: Job[]): Response {
    const seconds = Math.min(30, Math.max(1, ...jobs.map((job) => this.progressOf(job).eta)));
    return problem(423, "Still being generated", { "retry-after": String(seconds) });
  }

  /** A time by the service's own clock, as Python writes it. */
  timestamp(time: number): string {
    return new Date(time + this.clockSkew).toISOString().replace("Z", "000+00:00");
  }

  /** Newest first. */
  assetsOf(account: Account, kind: Asset["kind"]): Asset[] {
    return [...this.assets.values()].filter((one) => one.account === account && one.kind === kind).reverse();
  }

  add(asset: Asset): Asset {
    asset.group.states.push(asset);
    this.assets.set(asset.id, asset);
    return asset;
  }

  remove(asset: Asset): void {
    asset.group.states = asset.group.states.filter((state) => state !== asset);
    this.assets.delete(asset.id);
  }
}

export function dayOf(time: number): string {
  return new Date(time).toISOString().slice(0, 10);
}

export function bearerOf(header: string | undefined): string | undefined {
  return /^Bearer (.+)$/i.exec(header ?? "")?.[1];
}

/** The caller's own asset. Another account's looks exactly like one that does not exist. */
export function ownAsset({ world, account, call }: Visit, id: string, kind?: Asset["kind"]): Asset {
  const asset = world.assets.get(id);
  if (asset && asset.account !== account) world.wrongKeyCalls.push(call);
  if (asset?.account !== account || (kind && asset.kind !== kind)) {
    throw refusals.notFound(kind ?? "character");
  }
  return asset;
}
