/** What befalls the run as a whole, one incident after another, while each request has its own risks. */
import { HOUR, MINUTE, SECOND, sleep } from "../../common/clock.ts";
import type { World } from "../harness/world.ts";
import type { Chance } from "./chance.ts";
import type { Chaos } from "./chaos.ts";
import type { Desktop } from "./connections.ts";
import type { Fleet } from "./fleet.ts";
import type { Storage } from "./storage.ts";

/** Long enough for a lease to lapse and a sweep to find it. */
const FROZEN_MS = 32 * SECOND;

/** One that returns false could not happen just then, and is not counted. */
export type Incident = [name: string, happen: () => unknown];

export function processIncidents({ clock }: World, fleet: Fleet, desktop: Desktop): Incident[] {
  return [
    ["kill -9", () => fleet.replaceOne("SIGKILL")],
    ["stdio server killed", () => desktop.restart()],
    ["process frozen past its leases", () => fleet.freezeOne(sleep(clock, FROZEN_MS))],
    ["SIGINT", () => fleet.replaceOne("SIGINT")],
    ["background worker killed", () => desktop.killWorkers()],
    ["kill -9", () => fleet.replaceOne("SIGKILL")],
  ];
}

export function serviceIncidents(world: World, chaos: Chaos, storage: Storage, chance: Chance): Incident[] {
  const { ark, pixellab, clock } = world;
  const seconds = (): number => chance.between(10, 60);
  const { files, database, postgres } = storage;
  async function forAWhile(begin: () => unknown, end: () => unknown): Promise<void> {
    begin();
    await sleep(clock, chance.between(1, 25) * SECOND);
    end();
  }
  const skews = [-10 * MINUTE, -2 * SECOND, 2 * SECOND, 10 * MINUTE];
  let isSetBack = false;
  const setBack = (): boolean => {
    if (isSetBack) return false;
    clock.setFollowersBack(HOUR);
    return isSetBack = true;
  };
  const ofPostgres: Incident[] = !postgres ? [] : [
    ["PostgreSQL's connections cut", () => postgres.cutConnections()],
    ["PostgreSQL crashed and restarted", () => forAWhile(() => postgres.stop(), () => postgres.start())],
  ];
  return [
    ["PixelLab's clock moved", () => void (pixellab.clockSkew = chance.pick(skews))],
    ["outage of an upstream", () => chaos.outage("pixellab", seconds())],
    ["file store failed", () => forAWhile(() => files.fail(), () => files.mend())],
    ["run of 401s", () => ark.rejectKeys(seconds() * SECOND)],
    ["outage of POSTs only", () => chaos.outage("ark", seconds(), "POST")],
    ["database down", () => forAWhile(() => database.state = "down", () => database.state = "flaky")],
    ["outage of an upstream", () => chaos.outage("studio", seconds())],
    ["our clock set back an hour", setBack],
    ["run of 401s", () => pixellab.outage({ status: 401, ms: seconds() * SECOND })],
    ["outage of an upstream", () => chaos.outage("ark", seconds())],
    ["outage of POSTs only", () => chaos.outage("pixellab", seconds(), "POST")],
    ...ofPostgres,
  ];
}
