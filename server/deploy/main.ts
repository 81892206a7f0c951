/** The entry point on Deno Deploy. It stands apart so that no other way of starting registers a cron job. */
import { flushLog } from "../../common/log.ts";
import { readSettings } from "../../common/settings.ts";
import type { App } from "../../core/app.ts";
import { loadTools } from "../catalogue/load.ts";
import { runHttp } from "../run.ts";
import { carryOnJobs } from "./cron.ts";

const started = Promise.withResolvers<App>();

// Deploy finds only the cron jobs that top-level code registers before the server listens.
Deno.cron("Carry on jobs", "* * * * *", async () => await carryOnJobs(await started.promise));

const { app, ended } = await runHttp(readSettings(Deno.env.toObject()), await loadTools());
started.resolve(app);
// Not awaited, in case Deploy waits for the top-level code to finish.
ended.then(() => {
  flushLog();
  Deno.exit(0);
});
