import { stderrLog } from "../common/log.ts";
import type { Settings } from "../common/settings.ts";
import { asFailure } from "../tools/_failures.ts";
import type { AppOptions } from "./app.ts";
import { banner } from "./banner.ts";
import type { LoadedTool } from "./catalogue/load.ts";
import { runStdio, startHttp } from "./start.ts";

/** Aborts on the first request to stop. Only a second Ctrl-C gives up on paid requests in flight. */
function stopSignal(): AbortSignal {
  const stop = new AbortController();
  Deno.addSignalListener("SIGINT", () => stop.signal.aborted ? Deno.exit(130) : stop.abort());
  Deno.addSignalListener(Deno.build.os === "windows" ? "SIGBREAK" : "SIGTERM", () => stop.abort());
  return stop.signal;
}

/** Runs one transport as this process's main work, until it is told to stop. */
export async function runServer(
  transport: "http" | "stdio",
  settings: Settings,
  tools: LoadedTool[],
  options?: AppOptions,
): Promise<void> {
  const stop = stopSignal();
  // By default a stray rejection ends the process, and with it every paid request in flight.
  addEventListener("unhandledrejection", (event) => {
    event.preventDefault();
    asFailure({ log: options?.log ?? stderrLog }, event.reason);
  });
  if (transport === "stdio") return await runStdio(settings, tools, stop, options);
  const stopped = new Promise((resolve) => stop.addEventListener("abort", resolve));
  const server = await startHttp(settings, tools, options);
  await Deno.stderr.write(new TextEncoder().encode(await banner(server.app, server.url)));
  await stopped;
  await server.stop();
}
