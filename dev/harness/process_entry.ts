/** The real server as a process of its own, on a clock that follows the test's. */
import { flushLog } from "../../common/log.ts";
import { readSettings } from "../../common/settings.ts";
import { loadTools } from "../../server/catalogue/load.ts";
import { runServer, runWorker } from "../../server/run.ts";
import { FollowingClock } from "./clock.ts";

const [role, clockFile = ""] = Deno.args;
const settings = readSettings(Deno.env.toObject());
const options = { clock: new FollowingClock(clockFile), workerEntry: [import.meta.url, "worker", clockFile] };
if (role === "worker") await runWorker(settings, options);
else await runServer(role === "stdio" ? "stdio" : "http", settings, await loadTools(), options);
flushLog();
Deno.exit(0);
