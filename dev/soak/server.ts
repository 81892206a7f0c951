/** The real server, or a stdio server's worker, on the run's clock and with a database that fails. */
import { appendFileSync } from "node:fs";
import { flushLog } from "../../common/log.ts";
import { readSettings } from "../../common/settings.ts";
import { loadTools } from "../../server/catalogue/load.ts";
import { runServer, runWorker } from "../../server/run.ts";
import { FollowingClock } from "../harness/clock.ts";
import { EngineProbe } from "../harness/engine_probe.ts";
import { Chance } from "./chance.ts";
import { DatabaseFaults } from "./database_faults.ts";

const FAILED_COMMIT_SHARE = 0.02;

const [role = "", folder = "", seed = ""] = Deno.args;
const faults = new DatabaseFaults(folder);
const chance = new Chance(seed, role);
const probe = new EngineProbe();
probe.chaos = () => {
  if (faults.state === "sound" || !chance.happens(FAILED_COMMIT_SHARE)) return undefined;
  const point = chance.pick(["before", "after"]);
  appendFileSync(faults.logFile, `${point}\n`);
  return point;
};
setInterval(() => probe.isDown = faults.state === "down", 25);

const settings = readSettings(Deno.env.toObject());
const options = {
  clock: new FollowingClock(`${folder}/clock`),
  wrapEngine: probe.wrap,
  workerEntry: [import.meta.url, "worker", folder, seed],
};
try {
  if (role === "worker") await runWorker(settings, options);
  else await runServer(role === "stdio" ? "stdio" : "http", settings, await loadTools(), options);
} finally {
  // A start that met a failing database ends the process too, and it is started again.
  flushLog();
  Deno.exit();
}
