/** One fault run: users place orders while processes are killed and upstreams misbehave, then all is judged. */
import { setTimeout as delay } from "node:timers/promises";
import pLimit from "p-limit";
import { HOUR, nextUtcMidnight, SECOND, sleep } from "../../common/clock.ts";
import { readSettings } from "../../common/settings.ts";
import { createAccessKey, type IssuedKey } from "../../core/accounts/access_keys.ts";
import type { Database } from "../../store/database.ts";
import { listJobs } from "../../core/jobs/records.ts";
import { openStore } from "../../store/open.ts";
import { World } from "../harness/world.ts";
import { Chance, Tally } from "./chance.ts";
import { startChaos } from "./chaos.ts";
import { Fleet } from "./fleet.ts";
import { type Breach, Judge } from "./judge.ts";
import { LONGEST_JOB_MS, type Order, User } from "./user.ts";

const USERS = 32;
const ACCESS_KEYS = 8;
const TICK_MS = 25;
/** Once a call has gone unanswered this long, the clock moves only so much a tick. */
const [UNANSWERED_MS, CRAWL_MS] = [100 * SECOND, 150];
const FATES = ["SIGKILL", "freeze", "SIGINT", "SIGKILL"] as const;
/** Long enough for a lease to lapse and a sweep to find it. */
const FROZEN_MS = 32 * SECOND;

export interface SoakOptions {
  seed: string;
  jobs: number;
  processes: number;
  /** A process is stopped about once in this many jobs. */
  jobsPerKill: number;
  /** In real time. What is unfinished by then is a breach. */
  limitMs: number;
}

export interface SoakResult {
  orders: Order[];
  faults: Tally;
  breaches: Breach[];
  madeUnderTwoTokens: number;
}

function openWorld(): World {
  const quiet = { recordRequests: false };
  const world = new World({
    studio: { ...quiet, latencyMs: 150 },
    ark: { ...quiet, latencyMs: 100, imagesPerMinute: Infinity },
    pixellab: { ...quiet, durations: { create: 8 * SECOND, animate: 5 * SECOND } },
    env: ({ ark, pixellab }) => ({
      ARK_API_KEY: [ark.addKey(), ark.addKey()].join(),
      // Fewer slots than an animation has directions, so that some are sent in parts.
      PIXELLAB_API_KEYS: [8, 8, 6].map((slots) => pixellab.addAccount({ slots, generations: 4000 }).key)
        .join(),
    }),
  });
  // The whole run falls in one UTC day, so that one day's limits cover it.
  world.clock.skip(nextUtcMidnight(world.clock.now()) + HOUR - world.clock.now());
  return world;
}

/** Two keys share each workspace. The first has limits low enough to be reached. */
function issueKeys(db: Database, jobs: number): Promise<IssuedKey[]> {
  return Promise.all(Array.from({ length: ACCESS_KEYS }, (_, index) => {
    const limit = index === 0 ? Math.ceil(jobs / 20) : 10 * jobs;
    const dailyLimits = { ark: limit, pixellab: limit };
    return createAccessKey(db, { name: `key ${index}`, workspace: `team-${index >> 1}`, dailyLimits });
  }));
}

/**
 * Runs the clock fast until `work` is done, so that leases lapse and stalled requests time out. It moves only
 * when every process has kept up, and slows before a call still on its way would count as a new one.
 */
async function hurry(world: World, fleet: Fleet, users: User[], work: Promise<unknown>, step: () => number) {
  let isDone = false;
  const done = work.finally(() => isDone = true);
  done.catch(() => {});
  while (!isDone) {
    await Promise.all([fleet.keptUp(), delay(TICK_MS)]);
    const oldest = Math.min(...users.map(({ waitingSince }) => waitingSince ?? Infinity));
    world.clock.advance(Math.max(CRAWL_MS, Math.min(step(), oldest + UNANSWERED_MS - world.clock.now())));
  }
  await done;
}

export async function soak(options: SoakOptions): Promise<SoakResult> {
  const { seed, jobs, jobsPerKill } = options;
  const faults = new Tally();
  const orders: Order[] = [];
  await using stack = new AsyncDisposableStack();
  const world = stack.use(openWorld());
  const { db } = await openStore(readSettings(world.env), world.clock);
  stack.defer(() => db.close());
  const fleet = stack.use(new Fleet(world, new Chance(seed, "proxy"), faults));
  await Promise.all(Array.from({ length: options.processes }, () => fleet.add()));

  const stop = new AbortController();
  const limit = setTimeout(() => stop.abort(), options.limitMs);
  stack.defer(() => (clearTimeout(limit), stop.abort()));
  const setting = { world, proxy: fleet, faults, over: stop.signal };
  const keys = await issueKeys(db, jobs);
  const users = Array.from({ length: USERS }, (_, index) => {
    const account = world.studio.addAccount({ empty: true });
    account.limits = { framesPerDay: jobs, draftsPerHour: jobs };
    return new User(
      setting,
      new Chance(seed, `user ${index}`),
      keys[index % ACCESS_KEYS] as IssuedKey,
      account,
    );
  });

  const hasMore = (): boolean => orders.length < jobs && !stop.signal.aborted;
  const work = async (user: User): Promise<void> => {
    while (hasMore()) {
      const order = user.plan(orders.length);
      orders.push(order);
      await user.carryOut(order);
    }
  };
  const kill = async (): Promise<void> => {
    const chance = new Chance(seed, "kills");
    for (let round = 0; hasMore(); round++) {
      const due = Math.max(USERS, orders.length) + chance.between(1, jobsPerKill * 2);
      while (orders.length < Math.min(due, jobs) && hasMore()) await delay(TICK_MS);
      await delay(chance.between(0, 200));
      const fate = FATES[round % FATES.length] ?? "SIGKILL";
      if (fate === "freeze") await fleet.freezeOne(sleep(world.clock, FROZEN_MS));
      else await fleet.replaceOne(fate);
    }
  };
  const endChaos = startChaos(world, seed, faults);
  const everyone = Promise.all([...users.map(work), kill()]);
  await hurry(world, fleet, users, everyone, () => hasMore() ? SECOND : 4 * SECOND);
  endChaos();
  fleet.dropsReplies = false;

  // Jobs that nobody polls, as their acknowledgement was lost, must end by themselves.
  const drain = async (until = world.clock.now() + LONGEST_JOB_MS): Promise<void> => {
    const hasOpenJobs = async () => (await listJobs(db, { open: true, limit: 1 })).items.length > 0;
    while (world.clock.now() < until && !stop.signal.aborted && await hasOpenJobs()) await delay(TICK_MS);
  };
  await hurry(world, fleet, users, drain(), () => 10 * SECOND);

  const judge = new Judge(world, fleet, db);
  await pLimit(8).map(orders, async (order) => {
    await judge.order(order);
    await judge.snoop(order, users[(users.indexOf(order.user) + 2) % USERS] as User);
  });
  await judge.books(orders, users);
  judge.witnesses();
  return { orders, faults, breaches: judge.breaches, madeUnderTwoTokens: judge.madeUnderTwoTokens };
}
