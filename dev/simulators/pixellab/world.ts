/** Everything the service remembers: accounts, their assets, running jobs and what was billed. */
import { Faults, type Injected, JOB_FAILURES, refusals } from "./faults.ts";
import type { Account, Asset, Call, Charge, Durations, Job, PixelLabOptions, Switches } from "./model.ts";
import { Catalogue } from "./schemas/catalogue.ts";

const USD_PER_GENERATION = 0.005;

const DEFAULT_SWITCHES: Switches = {
  helpTool: "search_help",
  framing: "sse",
  prose: false,
  animationUrls: "template",
  reviewUrls: "listed",
  groupInReceipt: true,
  idInStateReceipt: true,
  sizeSign: "x",
  imagesFirst: false,
  flagRefusals: false,
  renumberCandidates: false,
  zipLayout: "states",
  hostileZipNames: false,
  largerFrames: false,
  emptyToolList: false,
};

/** One authenticated call. */
export interface Visit {
  world: World;
  account: Account;
  call: Call;
  injected?: Injected;
}

export class World {
  origin = "";
  balanceProbes = 0;
  durations: Durations;
  readonly now: () => number;
  readonly recordsCalls: boolean;
  readonly switches: Switches;
  readonly catalogue = new Catalogue();
  readonly faults = new Faults();
  readonly accounts = new Map<string, Account>();
  readonly assets = new Map<string, Asset>();
  readonly ledger: Charge[] = [];
  readonly calls: Call[] = [];
  readonly wrongKeyCalls: Call[] = [];
  #jobs = new Map<Account, Job[]>();

  constructor(options: PixelLabOptions) {
    this.now = options.now ?? Date.now;
    this.recordsCalls = options.recordRequests ?? true;
    this.durations = { create: 120_000, animate: 45_000, ...options.durations };
    this.switches = { ...DEFAULT_SWITCHES, ...options.switches };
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
    const running = (this.#jobs.get(account) ?? []).filter((job) => now < job.endsAt);
    this.#jobs.set(account, running);
    return running;
  }

  finishJobs(): void {
    for (const account of this.accounts.values()) {
      for (const job of this.runningJobs(account)) job.endsAt = this.now();
    }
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

/** Refuses unless the account has a slot for each job, all at once, and can pay. */
export function admit({ world, account, call }: Visit, jobs: number, price: number): void {
  const used = world.runningJobs(account).length;
  if (used + jobs > account.slots) {
    throw call.tool.startsWith("animate")
      ? refusals.animationSlots(jobs, used, account.slots)
      : refusals.createSlots(used, account.slots);
  }
  if (spendable(account) + Math.max(0, account.usd) / USD_PER_GENERATION < price) {
    throw refusals.quota(call.tool);
  }
}

export function startJob(visit: Visit, expectedMs: number, direction?: string, notBefore = 0): Job {
  const { world, account, call, injected } = visit;
  const fault = (injected?.direction ?? direction) === direction ? injected?.fault : undefined;
  if (fault) injected?.spend?.();
  const startsAt = Math.max(world.now(), notBefore);
  const endsAt = fault === "hang" ? Infinity : startsAt + expectedMs;
  const failure = fault && JOB_FAILURES[fault];
  const job = { id: crypto.randomUUID(), tool: call.tool, startsAt, endsAt, expectedMs, failure };
  account.peakSlots = Math.max(account.peakSlots, world.runningJobs(account).push(job));
  return job;
}

type Purchase = Omit<Charge, "account" | "tool" | "generations" | "usd" | "at">;

export function bill({ world, account, call }: Visit, price: number, purchase: Purchase): void {
  const generations = Math.min(price, spendable(account));
  const usd = rounded((price - generations) * USD_PER_GENERATION);
  account.generations = rounded(account.generations - generations);
  account.usd = rounded(account.usd - usd);
  world.ledger.push({
    account: account.key,
    tool: call.tool,
    ...purchase,
    generations,
    usd,
    at: world.now(),
  });
}

function spendable(account: Account): number {
  return account.status === "expired" ? 0 : Math.max(0, account.generations);
}

function rounded(amount: number): number {
  return Math.round(amount * 1e6) / 1e6;
}
