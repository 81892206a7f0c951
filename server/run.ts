import process from "node:process";
import { stderrLog } from "../common/log.ts";
import { writeAll } from "../common/runtime/stdio.ts";
import type { Settings } from "../common/settings.ts";
import { asFailure } from "../core/failures.ts";
import type { AppOptions, Host } from "./app.ts";
import { banner } from "./banner.ts";
import type { LoadedTool } from "./catalogue/load.ts";
import { runStdio, startHttp } from "./start.ts";

/** Aborts on the first request to stop. Only a second Ctrl-C gives up on paid requests in flight. */
function stopSignal(): AbortSignal {
  const stop = new AbortController();
  process.on("SIGINT", () => stop.signal.aborted ? process.exit(130) : stop.abort());
  process.on(process.platform === "win32" ? "SIGBREAK" : "SIGTERM", () => stop.abort());
  return stop.signal;
}

/** By default a stray rejection ends the process, and with it every paid request in flight. */
function surviveRejections(options?: AppOptions): void {
  process.on("unhandledRejection", (reason) => asFailure({ log: options?.log ?? stderrLog }, reason));
}

/** Resolves once the server listens. `ended` resolves once a signal has stopped it. */
export async function runHttp(
  settings: Settings,
  tools: LoadedTool[],
  options?: AppOptions,
): Promise<{ app: Host; ended: Promise<void> }> {
  surviveRejections(options);
  const stopped = new Promise((resolve) => stopSignal().addEventListener("abort", resolve));
  const { app, url, stop } = await startHttp(settings, tools, options);
  writeAll("stderr", await banner(app, url));
  return { app, ended: stopped.then(stop) };
}

/** Runs a stdio server's worker as this process's main work. */
export async function runWorker(settings: Settings, options?: AppOptions): Promise<void> {
  const { work } = await import("./worker/work.ts");
  surviveRejections(options);
  await work(settings, stopSignal(), options);
}

/** Runs one transport as this process's main work, until it is told to stop. */
export async function runServer(
  transport: "http" | "stdio",
  settings: Settings,
  tools: LoadedTool[],
  options?: AppOptions,
): Promise<void> {
  if (transport === "http") return await (await runHttp(settings, tools, options)).ended;
  surviveRejections(options);
  await runStdio(settings, tools, stopSignal(), options);
}
