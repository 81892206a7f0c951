/** The entry point on Deno Deploy. It stands apart so that no other way of starting registers a cron job. */
import process from "node:process";
import { flushLog } from "../../common/log.ts";
import { everyMinute } from "../../common/runtime/deno.ts";
import { readSettings } from "../../common/settings.ts";
import type { App } from "../../core/app.ts";
import { loadTools } from "../catalogue/load.ts";
import { runHttp } from "../run.ts";
import { carryOnJobs } from "./cron.ts";

const started = Promise.withResolvers<App>();

everyMinute("Carry on jobs", async () => await carryOnJobs(await started.promise));

const { app, ended } = await runHttp(readSettings(process.env), await loadTools());
started.resolve(app);
// Not awaited, in case Deploy waits for the top-level code to finish.
ended.then(() => {
  flushLog();
  process.exit(0);
});
