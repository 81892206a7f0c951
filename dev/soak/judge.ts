/** Compares what users were told with what the simulators made and billed. */
import type { Database } from "../../store/database.ts";
import type { FileStorage } from "../../store/files/storage.ts";
import type { Loose } from "../harness/client.ts";
import { workerLog } from "../harness/workers.ts";
import type { World } from "../harness/world.ts";
import type { Cost } from "./books.ts";
import type { Fleet } from "./fleet.ts";
import type { Bill, Viewer } from "./kinds.ts";
import { storedAt } from "./records.ts";
import { type Breach, sum } from "./rules.ts";
import { isOpen, type Order, type User } from "./user.ts";

/** The errors that tell a caller to look before asking again. */
const IN_DOUBT = ["outcome_unknown", "repeat_needed"];

export interface Evidence {
  world: World;
  fleet: Fleet;
  db: Database;
  files: FileStorage;
  /** The PixelLab jobs that a server has asked about. */
  polledJobs: Set<string>;
}

export class Judge {
  readonly breaches: Breach[] = [];
  readonly costs: Cost[] = [];

  constructor(private evidence: Evidence) {}

  /** `jobIds` are all that the order led to: a resend after a failure makes another, and an answer may be lost. */
  async order(order: Order, jobIds: string[]): Promise<void> {
    const { kind, user: { connection }, label } = order;
    const viewer: Viewer = { call: (...call) => connection.call(...call), proxy: this.evidence.fleet.url };
    const jobs: Loose[] = [];
    for (const jobId of jobIds) {
      const { result, message } = await connection.call("check_generation", { jobId, wait_seconds: 0 });
      if (!result || isOpen(result) || result.errorCode === "job_not_found") {
        return this.#breach("ends", order, `${jobId} is ${result?.errorCode ?? result?.state ?? message}`);
      }
      jobs.push(result);
      if (jobId === order.answer?.result?.jobId) order.endings.push(result);
    }
    const bills = await kind.bills(this.evidence.world, label);
    if (bills.some(({ account }) => account && account !== connection.account?.email)) {
      this.#breach("apart", order, "another account paid");
    }
    const made = bills.filter(({ isUnmade }) => !isUnmade).map(({ item }) => item);
    // Only a job that has failed may be followed by another.
    const failedJobs =
      jobs.filter(({ state, status }) => state === "failed" || (order.isPart && status === "partial")).length;
    if (
      made.length > order.most || new Set(made).size < made.length ||
      bills.length > order.most * (failedJobs + 1)
    ) {
      this.#breach("once", order, `billed ${bills.map(({ item }) => item)}`);
    }
    const delivered = await this.#delivery(order, jobs, made, viewer);
    await this.#history(order, made, viewer);
    for (const job of jobs.filter(({ state }) => state === "done")) await this.#copies(order, job);
    if (kind.parts) await this.#builds(order, jobs);
    else if (kind.upstream !== "studio") this.costs.push(this.#costOf(order, jobs, bills, delivered));
  }

  /** Someone from another workspace and account asks for the job, and for what it made, by id. */
  async snoop(order: Order, { connection: stranger }: User): Promise<void> {
    const { jobId, id, kind } = order.endings.at(-1) ?? {};
    if (!jobId) return;
    const { result } = await stranger.call("check_generation", { jobId, wait_seconds: 0 });
    if (result?.errorCode !== "job_not_found") this.#breach("apart", order, "a stranger read the job");
    if (!id) return;
    const { code } = await stranger.call(`get_${kind}`, { [`${kind}_id`]: id });
    if (code !== "resource_not_found") this.#breach("apart", order, "a stranger read the asset");
  }

  /** What the simulators and the servers' own logs say went wrong. */
  witnesses(): void {
    const { world: { pixellab, studio, folder }, fleet } = this.evidence;
    const note = (rule: Breach["rule"], detail: string) => this.breaches.push({ rule, detail });
    for (const { tool } of pixellab.wrongKeyCalls) note("apart", `${tool} went to the wrong key`);
    for (const violation of studio.violations) note("apart", violation);
    const lines = [
      ...fleet.processes.flatMap((server) => server.stderr().split("\n")),
      ...workerLog(`${folder}/data`).map((entry) => JSON.stringify(entry)),
    ];
    for (const line of lines) if (/"event":"internal_error"|Uncaught/.test(line)) note("quiet", line);
  }

  /** What the order's jobs deliver between them, now that everything has ended. */
  async #delivery(order: Order, jobs: Loose[], made: string[], viewer: Viewer): Promise<string[]> {
    const { kind, answer } = order;
    const delivered = (await Promise.all(jobs.map((job) => kind.made(job, viewer)))).flat();
    const missing = made.filter((item) => !delivered.includes(item));
    const doubted = sum(jobs, (job) => kind.doubted?.(job) ?? (job.state === "unknown" ? Infinity : 0));
    const told = jobs.map(({ state, error }) => `${state} ${error ?? ""}`).join("; ");
    // A Studio job whose answer was lost is not always found by its label.
    if (missing.length > doubted && (jobs.length > 0 || kind.upstream !== "studio")) {
      const hasFailed = jobs.every(({ state }) => state === "failed");
      this.#breach(hasFailed ? "failed" : "delivered", order, `${missing} was made, but it is ${told}`);
    }
    if (answer?.code && !IN_DOUBT.includes(answer.code) && made.length > 0 && !order.isSentTwice) {
      this.#breach("failed", order, `made, but told "${answer.message}"`);
    }
    const foreign = delivered.filter((item) => !made.includes(item));
    if (foreign.length > 0) this.#breach("apart", order, `was given ${foreign}, which was not made for it`);
    return delivered;
  }

  /** What its user was told along the way must still be true. */
  async #history(order: Order, made: string[], viewer: Viewer): Promise<void> {
    const { kind, endings: [first, last], cancellation, isSentTwice } = order;
    if (first && last && first.state !== "unknown") {
      if (first.state !== last.state) this.#breach("final", order, `${first.state} became ${last.state}`);
      const [before, after] = await Promise.all([kind.made(first, viewer), kind.made(last, viewer)]);
      const doubted = kind.doubted?.(first) ?? 0;
      if (before.some((item) => !after.includes(item)) || after.length > before.length + doubted) {
        this.#breach("final", order, `it had made [${before}], and now [${after}]`);
      }
    }
    const unsent = cancellation && !isSentTwice ? kind.unsent?.(cancellation) : undefined;
    const unwanted = made.filter((item) => unsent === "all" || unsent?.includes(item));
    if (unwanted.length > 0) this.#breach("cancelled", order, `${unwanted} was made afterwards`);
  }

  /** A build that names no problem has made every part, and if all of a pack's builds failed, it has none. */
  async #builds(order: Order, builds: Loose[]): Promise<void> {
    const isWhole = builds.some(({ state, problems, counts }) =>
      state === "done" && !problems && !counts.skipped
    );
    const hasFailed = builds.every(({ state }) => state === "failed");
    for (const { kind, label, most } of order.kind.parts?.(order.label) ?? []) {
      const made = (await kind.bills(this.evidence.world, label)).filter(({ isUnmade }) => !isUnmade).length;
      if (isWhole && made < most) this.#breach("delivered", order, `done without ${label}`);
      if (hasFailed && made > 0) this.#breach("failed", order, `${label} was made`);
    }
  }

  async #copies(order: Order, job: Loose): Promise<void> {
    const { db, files } = this.evidence;
    for (const { id, path } of order.kind.files?.(job) ?? []) {
      const file = (await storedAt(db, "asset", id))?.files.find((file: Loose) => file.path.endsWith(path));
      const bytes = file?.copy && await files.get(file.copy.name);
      if (!bytes || bytes.length !== file.copy.bytes) {
        this.#breach("stored", order, `no copy of ${id} ${path}`);
      }
    }
  }

  /** Ark's bill comes with each image. PixelLab's is in a job, which only its receipt names. */
  #costOf(order: Order, jobs: Loose[], bills: Bill[], delivered: string[]): Cost {
    const units = (bills: Bill[]) => sum(bills, ({ units }) => units);
    const isReadable = ({ item, jobId }: Bill) =>
      jobId ? this.evidence.polledJobs.has(jobId) : delivered.includes(item);
    const mostUnread = sum(jobs, (job) => job.unknowns?.length ?? job.estimated_cost?.max ?? 0);
    return { order, billed: units(bills), readable: units(bills.filter(isReadable)), mostUnread };
  }

  #breach(rule: Breach["rule"], { label, tool }: Order, what: string): void {
    this.breaches.push({ rule, detail: `${label}, ${tool}: ${what}` });
  }
}
