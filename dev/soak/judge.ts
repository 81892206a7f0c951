/** Compares what users were told, and what we recorded, with what the simulators billed. */
import { utcDay } from "../../common/clock.ts";
import { usedToday } from "../../core/spending/limits.ts";
import type { Database, Page } from "../../store/database.ts";
import { listJobs } from "../../core/jobs/records.ts";
import { listLedger, listUsage } from "../../core/spending/ledger.ts";
import type { World } from "../harness/world.ts";
import type { Fleet } from "./fleet.ts";
import type { Bill } from "./kinds.ts";
import { isOpen, type Order, type User } from "./user.ts";

export const RULES = {
  once: "nothing is billed twice",
  ends: "every acknowledged job ends",
  delivered: "what is billed is delivered or reported unknown",
  failed: "failed means that nothing was made",
  final: "done and failed never change",
  apart: "nothing crosses accounts or workspaces",
  books: "our ledger and daily limits agree with the bills",
  quiet: "no process logs an internal error",
} as const;

export interface Breach {
  rule: keyof typeof RULES;
  detail: string;
}

function sum<T>(items: T[], amount: (item: T) => number): number {
  return items.reduce((total, item) => total + amount(item), 0);
}

async function everything<T>(list: (cursor?: string) => Promise<Page<T>>): Promise<T[]> {
  const all: T[] = [];
  let cursor: string | undefined;
  do {
    const page = await list(cursor);
    all.push(...page.items);
    cursor = page.cursor;
  } while (cursor);
  return all;
}

export class Judge {
  readonly breaches: Breach[] = [];
  /** Studio work that was accepted again because its resend came under a new token. */
  madeUnderTwoTokens = 0;

  constructor(private world: World, private fleet: Fleet, private db: Database) {}

  /** Polls the job once more, and holds all that its user was told against the bills. */
  async order(order: Order): Promise<void> {
    const { kind, user, answer, endings, most, tokens } = order;
    const breach = (rule: Breach["rule"], what: string) => this.#classify(rule, order, what);
    const jobId = answer?.result?.jobId;
    if (jobId) {
      const { result, message } = await user.call("check_generation", { jobId, wait_seconds: 0 });
      if (!result || isOpen(result) || result.errorCode === "job_not_found") {
        return breach("ends", `${jobId} is ${result?.errorCode ?? result?.state ?? message}`);
      }
      endings.push(result);
    }
    const identify = (items: string[]) =>
      Promise.all(items.map((item) => kind.identify?.(item, this.fleet.url) ?? item));
    const bills = this.#bills(order);
    const billed = await identify(bills.map(({ item }) => item));
    if (bills.some(({ account = user.account.email }) => account !== user.account.email)) {
      breach("apart", "another account paid");
    }
    // Studio does not say whose a token is, so copies that race under two tokens count as two calls.
    const mayRace = order.isSentTwice && kind.upstream === "studio" && order.tool !== "create_booth";
    const callers = mayRace ? tokens.size : 1;
    if (callers > 1 && billed.length <= callers) {
      if (billed.length > 1) this.madeUnderTwoTokens++;
      return;
    }
    if (billed.length > most || new Set(billed).size < billed.length) breach("once", `billed ${billed}`);
    // Of two copies of a call, one may fail and the other then count as a retry, so only one speaks for the bill.
    if (order.isSentTwice && (answer?.code || endings[0]?.state === "failed")) return;
    if (answer?.code && answer.code !== "outcome_unknown" && billed.length > 0) {
      breach("failed", `billed, but told "${answer.message}"`);
    }
    for (const [index, job] of endings.entries()) {
      const made = await identify(kind.made(job));
      const missing = billed.filter((item) => !made.includes(item));
      const doubted = kind.doubted?.(job) ?? (job.state === "unknown" ? Infinity : 0);
      if (job.state === "failed" && billed.length > 0) breach("failed", `billed, but told "${job.error}"`);
      else if (missing.length > doubted) breach("delivered", `${job.state} without ${missing}`);
      const foreign = made.filter((item) => !billed.includes(item));
      if (foreign.length > 0) breach("apart", `was given ${foreign}, which was not made for it`);
      const before = endings[index - 1]?.state ?? "unknown";
      if (before !== "unknown" && before !== job.state) breach("final", `${before} became ${job.state}`);
    }
  }

  /** Someone from another workspace and account asks for the job, and for what it made, by id. */
  async snoop(order: Order, stranger: User): Promise<void> {
    const { jobId, id, kind, draftId } = order.endings.at(-1) ?? {};
    // The id of a Studio job with no draft is itself the proof, since a token that is renewed has no other.
    if (!jobId || order.kind.upstream === "studio" && !draftId) return;
    const { result } = await stranger.call("check_generation", { jobId, wait_seconds: 0 });
    if (result?.errorCode !== "job_not_found") this.#classify("apart", order, "a stranger read the job");
    if (!id) return;
    const { code } = await stranger.call(`get_${kind}`, { [`${kind}_id`]: id });
    if (code !== "resource_not_found") this.#classify("apart", order, "a stranger read the asset");
  }

  async books(orders: Order[], users: User[]): Promise<void> {
    const { db } = this;
    const now = db.clock.now();
    const rows = await everything((cursor) => listLedger(db, { limit: 500, cursor }));
    const totals = await everything((cursor) => listUsage(db, utcDay(now), { limit: 500, cursor }));
    const jobs = await everything((cursor) => listJobs(db, { limit: 500, cursor }));
    const rowsOf = Map.groupBy(rows, ({ prompt }) => prompt);
    for (const job of jobs.filter(isOpen)) this.#note("ends", `${job.what}, ${job.tool}: still ${job.state}`);
    for (const order of orders.filter(({ kind }) => kind.upstream !== "studio")) {
      const own = rowsOf.get(order.label) ?? [];
      const counted = (outcome: string) => sum(own, (row) => row.outcome === outcome ? row.count : 0);
      const [sure, billed] = [counted("billed"), this.#units([order])];
      const unsure = counted("unknown") + sum(own, ({ perhapsMore = 0 }) => perhapsMore);
      if (billed < sure || billed > sure + unsure) {
        this.#classify("books", order, `billed ${billed}, but we have ${sure} and ${unsure} unknown`);
      }
      const { id, workspace } = order.user.access.key;
      if (own.some((row) => row.accessKeyId !== id || row.workspace !== workspace)) {
        this.#classify("apart", order, "entered under another key");
      }
    }
    for (const key of new Set(users.map(({ access }) => access.key))) {
      for (const provider of ["ark", "pixellab"] as const) {
        const isOurs = (entry: { accessKeyId?: string; provider: string }) =>
          entry.accessKeyId === key.id && entry.provider === provider;
        const billed = this.#units(
          orders.filter(({ user, kind }) => user.access.key === key && kind.upstream === provider),
        );
        const entered = sum(rows.filter(isOurs), ({ count, perhapsMore = 0 }) => count + perhapsMore);
        const totalled = sum(totals.filter(isOurs), ({ count, unknownCount }) => count + unknownCount);
        // A job whose outcome is unknown keeps all that it set aside.
        const setAside = sum(
          jobs,
          ({ state, reservation, spent }) =>
            state === "unknown" && reservation && isOurs(reservation) ? reservation.amount - spent : 0,
        );
        const [used, limit = 0] = [await usedToday(db, key.id, provider, now), key.dailyLimits[provider]];
        if (totalled !== entered || used !== entered + setAside || billed > used || billed > limit) {
          const figures = JSON.stringify({ billed, entered, totalled, setAside, used, limit });
          this.#note("books", `${key.name}, ${provider}: ${figures}`);
        }
      }
    }
  }

  /** What the simulators and the servers' own logs say went wrong. */
  witnesses(): void {
    const { pixellab, studio } = this.world;
    for (const { tool } of pixellab.wrongKeyCalls) this.#note("apart", `${tool} went to the wrong key`);
    for (const violation of studio.violations) this.#note("apart", violation);
    const lines = this.fleet.processes.flatMap((server) => server.stderr().split("\n"));
    for (const line of lines.filter((line) => /"event":"internal_error"|Uncaught/.test(line))) {
      this.#note("quiet", line);
    }
  }

  #bills({ kind, label }: Order): Bill[] {
    return kind.bills(this.world, label);
  }

  #units(orders: Order[]): number {
    return sum(orders.flatMap((order) => this.#bills(order)), ({ units }) => units);
  }

  #classify(rule: Breach["rule"], { label, tool }: Order, what: string): void {
    this.#note(rule, `${label}, ${tool}: ${what}`);
  }

  #note(rule: Breach["rule"], detail: string): void {
    this.breaches.push({ rule, detail });
  }
}
