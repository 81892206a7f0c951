/** One fault run: users place orders while processes, storage and upstreams fail, and then all is judged. */
import { setTimeout as delay } from "node:timers/promises";
import pLimit from "p-limit";
import { HOUR, nextUtcMidnight, SECOND } from "../../common/clock.ts";
import { readSettings } from "../../common/settings.ts";
import { createAccessKey } from "../../core/accounts/access_keys.ts";
import type { Database } from "../../store/database.ts";
import { openFileStorage } from "../../store/files/open.ts";
import { openStore } from "../../store/open.ts";
import { World } from "../harness/world.ts";
import { judgeBooks, type Totals } from "./books.ts";
import { Chance, Tally } from "./chance.ts";
import { Chaos } from "./chaos.ts";
import { type AccessKey, Desktop, Remote } from "./connections.ts";
import { Fleet } from "./fleet.ts";
import { type Incident, processIncidents, serviceIncidents } from "./incidents.ts";
import { Judge } from "./judge.ts";
import { stored, unsettled } from "./records.ts";
import type { Breach } from "./rules.ts";
import { startStorage, type Storage, type StorageOptions } from "./storage.ts";
import { LONGEST_JOB_MS, type Order, User, withParts } from "./user.ts";

const REMOTE_USERS = 32;
const LOCAL_USERS = 4;
const ACCESS_KEYS = 8;
const TICK_MS = 25;
/** Once a call has gone unanswered this long, the clock moves only so much a tick. */
const [UNANSWERED_MS, CRAWL_MS] = [90 * SECOND, 100];

export interface SoakOptions extends StorageOptions {
  seed: string;
  jobs: number;
  processes: number;
  /** About once in this many jobs a process is stopped, and as often something else goes wrong for a while. */
  jobsPerIncident: number;
  /** In real time. What is unfinished by then is a breach. */
  limitMs: number;
}

export interface SoakResult {
  orders: Order[];
  faults: Tally;
  breaches: Breach[];
  totals: Totals;
}

function openWorld(): World {
  const quiet = { recordRequests: false };
  const world = new World({
    studio: { ...quiet, latencyMs: 150 },
    ark: { ...quiet, latencyMs: 100, imagesPerMinute: Infinity },
    pixellab: { ...quiet, durations: { queue: 3 * SECOND, create: 8 * SECOND, animate: 5 * SECOND } },
    env: ({ ark, pixellab }) => ({
      ATELIER_POLL_SECONDS: "2",
      ARK_API_KEY: [ark.addKey(), ark.addKey()].join(),
      // Fewer slots than an animation has directions, so that some are sent in parts.
      PIXELLAB_API_KEYS: [8, 8, 6].map((slots) => pixellab.addAccount({ slots, generations: 40_000 }).key)
        .join(),
    }),
  });
  // The whole run falls in one UTC day, also on a clock that is set back, so that one day's limits cover it.
  world.clock.skip(nextUtcMidnight(world.clock.now()) + 2 * HOUR - world.clock.now());
  return world;
}

/** Two keys share each workspace. The first has limits low enough to be reached. */
function issueKeys(db: Database, jobs: number): Promise<AccessKey[]> {
  return Promise.all(Array.from({ length: ACCESS_KEYS }, (_, index) => {
    const limit = index === 0 ? Math.ceil(jobs / 20) : 10 * jobs;
    const dailyLimits = { ark: limit, pixellab: limit };
    return createAccessKey(db, { name: `key ${index}`, workspace: `team-${index >> 1}`, dailyLimits });
  }));
}

class Run {
  readonly faults = new Tally();
  readonly orders: Order[] = [];
  readonly users: User[] = [];
  readonly fleet: Fleet;
  readonly desktop: Desktop;

  constructor(
    private options: SoakOptions,
    private world: World,
    private db: Database,
    private over: AbortSignal,
  ) {
    this.fleet = new Fleet(world, options.seed, this.faults);
    this.desktop = new Desktop(world, options.seed);
  }

  addUsers(keys: AccessKey[]): void {
    const { options: { seed, jobs }, world, faults, over } = this;
    const remote = Array.from({ length: REMOTE_USERS }, (_, index) => {
      const account = world.studio.addAccount();
      account.limits = { framesPerDay: jobs, draftsPerHour: jobs };
      const chance = new Chance(seed, `tokens ${index}`);
      return new Remote(
        { world, proxy: this.fleet, faults },
        chance,
        keys[index % keys.length] as AccessKey,
        account,
      );
    });
    for (const [index, connection] of [...remote, ...Array(LOCAL_USERS).fill(this.desktop)].entries()) {
      this.users.push(
        new User({ clock: world.clock, faults, over }, new Chance(seed, `user ${index}`), connection),
      );
    }
  }

  async placeOrders(storage: Storage, chaos: Chaos): Promise<void> {
    const { world, fleet, orders, options: { seed } } = this;
    const work = async (user: User): Promise<void> => {
      while (this.#hasMore) {
        const order = user.plan(orders.length);
        orders.push(order);
        await user.carryOut(order);
      }
    };
    storage.database.state = "flaky";
    const [ofProcesses, ofServices] = [new Chance(seed, "processes"), new Chance(seed, "services")];
    const everyone = Promise.all([
      ...this.users.map(work),
      this.#inflict(processIncidents(world, fleet, this.desktop), ofProcesses),
      this.#inflict(serviceIncidents(world, chaos, storage, ofServices), ofServices),
    ]);
    await this.#hurry(everyone, () => this.#hasMore ? SECOND : 4 * SECOND);
    chaos.end();
    fleet.dropsReplies = false;
    storage.database.state = "sound";
    for (const point of storage.database.failedCommits()) this.faults.add(`commit failed ${point} landing`);
  }

  /** Jobs that nobody polls must end by themselves, and missing copies and rejected keys must come back. */
  async settle(): Promise<void> {
    const { world: { clock }, db, over } = this;
    const until = clock.now() + LONGEST_JOB_MS;
    const wait = async (): Promise<void> => {
      while (clock.now() < until && !over.aborted && (await unsettled(db)).length > 0) {
        await delay(8 * TICK_MS);
      }
    };
    await this.#hurry(wait(), () => 10 * SECOND);
  }

  /** The ids of each order's jobs, those too whose answer never reached their user. */
  async jobsOfOrders(): Promise<Map<Order, string[]>> {
    const labelled = Map.groupBy(await stored(this.db, "job"), ({ what }) => what);
    return new Map(
      withParts(this.orders).map((order) => {
        const ids = labelled.get(order.label)?.filter(({ tool }) =>
          order.isPart || tool === order.tool
        ).map(({ id }) => id) ??
          [];
        return [order, [...new Set([order.answer?.result?.jobId ?? [], ids].flat())]];
      }),
    );
  }

  /** A poll makes an unknown job look again, which must be over before the books are read. */
  async pollEveryJob(): Promise<void> {
    const polls = pLimit(8).map(await this.jobsOfOrders(), async ([{ user, endings }, jobIds]) => {
      const isCertain = jobIds.length === 1 && ["done", "failed"].includes(endings[0]?.state) &&
        endings[0].status !== "partial";
      if (jobIds.length > 0 && !isCertain) await user.connection.call("check_generation", { jobIds });
    });
    await this.#hurry(polls, () => SECOND / 4);
  }

  get #hasMore(): boolean {
    return this.orders.length < this.options.jobs && !this.over.aborted;
  }

  async #inflict(incidents: Incident[], chance: Chance): Promise<void> {
    const { orders, options: { jobs, jobsPerIncident } } = this;
    let due = this.users.length;
    while (true) {
      for (const [name, happen] of incidents) {
        due += chance.between(1, 2 * jobsPerIncident - 1);
        if (due > jobs) return;
        while (orders.length < due && this.#hasMore) await delay(TICK_MS);
        if (this.over.aborted) return;
        await delay(chance.between(0, 200));
        if (await happen() !== false) this.faults.add(name);
      }
    }
  }

  /**
   * Runs the clock fast until `work` is done, so that leases lapse and stalled requests time out. It moves only
   * when every process has kept up, and slows before a call still on its way would count as a new one.
   */
  async #hurry(work: Promise<unknown>, step: () => number): Promise<void> {
    const { clock } = this.world;
    let isDone = false;
    const done = work.finally(() => isDone = true);
    done.catch(() => {});
    while (!isDone) {
      await Promise.all([this.fleet.keptUp(), this.desktop.ready, delay(TICK_MS)]);
      const oldest = Math.min(...this.users.map(({ waitingSince }) => waitingSince ?? Infinity));
      clock.advance(Math.max(CRAWL_MS, Math.min(step(), oldest + UNANSWERED_MS - clock.now())));
    }
    await done;
  }
}

export async function soak(options: SoakOptions): Promise<SoakResult> {
  await using stack = new AsyncDisposableStack();
  const world = stack.use(openWorld());
  const storage = await startStorage(world, options, stack);
  const settings = readSettings(world.env);
  const { db } = await openStore(settings, world.clock);
  stack.defer(() => db.close());
  const stop = new AbortController();
  const limit = setTimeout(() => stop.abort(), options.limitMs);
  stack.defer(() => (clearTimeout(limit), stop.abort()));

  const run = new Run(options, world, db, stop.signal);
  const { fleet, orders, users, faults } = run;
  stack.use(fleet);
  stack.use(run.desktop);
  await Promise.all(Array.from({ length: options.processes }, () => fleet.add()));
  const keys = await issueKeys(db, options.jobs);
  run.addUsers(keys);
  const chaos = new Chaos(world, options.seed, faults);
  await run.placeOrders(storage, chaos);
  await run.settle();
  await run.pollEveryJob();
  await run.settle();

  const files = openFileStorage(settings, world.clock);
  const judge = new Judge({ world, fleet, db, files, polledJobs: chaos.polledJobs });
  await pLimit(8).map(await run.jobsOfOrders(), async ([order, jobIds]) => {
    await judge.order(order, jobIds);
    await judge.snoop(order, users[(users.indexOf(order.user) + 2) % REMOTE_USERS] as User);
  });
  judge.witnesses();
  const { breaches, totals } = await judgeBooks(db, judge.costs, keys);
  return { orders, faults, totals, breaches: [...judge.breaches, ...breaches] };
}
