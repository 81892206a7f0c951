import { MINUTE, SECOND } from "../common/clock.ts";
import { codeOf, Failure } from "../common/errors.ts";
import { CAN_START_WORKER } from "../common/runtime/launch.ts";
import { listen, type Listener } from "../common/runtime/serve.ts";
import type { Settings } from "../common/settings.ts";
import { type Delegate, jobRunner } from "../core/jobs/runner.ts";
import { type AppOptions, type Host, openApp, startBackground } from "./app.ts";
import { Catalogue } from "./catalogue/catalogue.ts";
import type { LoadedTool } from "./catalogue/load.ts";

/** Deploy kills an instance 5 s after asking it to stop. */
const DEPLOY_DRAIN_MS = 4 * SECOND;
/** Longer than any paid request is given. A drain ends as soon as the last one has. */
const DRAIN_MS = 16 * MINUTE;

export interface HttpServer {
  app: Host;
  url: string;
  /** Sends nothing new, records the replies that are on their way, and leaves other jobs to other processes. */
  stop(): Promise<void>;
}

export async function startHttp(
  settings: Settings,
  tools: LoadedTool[],
  options?: AppOptions,
): Promise<HttpServer> {
  const [app, { httpHandler }] = await Promise.all([openApp(settings, "http", options), import("./http.ts")]);
  const catalogue = new Catalogue(tools, settings);
  startBackground(app);
  const hostname = settings.HOST ?? (settings.DENO_DEPLOY ? "0.0.0.0" : "127.0.0.1");
  const handler = settings.DENO_DEPLOY && !app.notReady
    ? (await import("./deploy/keep_alive.ts")).keptAlive(app, httpHandler(app, catalogue))
    : httpHandler(app, catalogue);
  let server: Listener;
  try {
    server = await listen({ hostname, port: settings.PORT }, handler);
  } catch (error) {
    await app.close();
    const reason = codeOf(error) === "EADDRINUSE" ? "it is in use" : String(error);
    throw new Failure(
      "bad_setting",
      `Cannot listen on ${hostname}:${settings.PORT}: ${reason}. Change PORT or HOST.`,
    );
  }
  const shown = ["0.0.0.0", "::"].includes(hostname)
    ? "127.0.0.1"
    : hostname.includes(":")
    ? `[${hostname}]`
    : hostname;
  const drainMs = settings.DENO_DEPLOY ? DEPLOY_DRAIN_MS : DRAIN_MS;
  let stopped: Promise<void> | undefined;
  const stop = async (): Promise<void> => {
    app.beginClosing();
    await Promise.all([jobRunner(app).handOver(drainMs), server.shutdown()]);
    await app.close();
  };
  return { app, url: `http://${shown}:${server.port}`, stop: () => stopped ??= stop() };
}

/** A client may kill its server at any moment, so jobs go to a worker. Its code is loaded by the first. */
export function delegateToWorker(app: Host, entry?: string[]): void {
  let loading: Promise<Delegate> | undefined;
  const link = (): Promise<Delegate> =>
    loading ??= import("./worker/link.ts").then(({ WorkerLink }) => new WorkerLink(app, entry));
  jobRunner(app).delegateTo({
    ready: async () => await (await link()).ready(),
    resume: async (jobId, options) => await (await link()).resume(jobId, options),
  });
}

/** Serves until stdin closes or `stop` aborts. The worker carries on with what is under way, where there is one. */
export async function runStdio(
  settings: Settings,
  tools: LoadedTool[],
  stop: AbortSignal,
  options?: AppOptions,
): Promise<void> {
  const stopped = new Promise((resolve) => stop.addEventListener("abort", resolve));
  const [app, { serveLocal }] = await Promise.all([
    openApp(settings, "stdio", options),
    import("./mcp/stdio.ts"),
  ]);
  if (CAN_START_WORKER) delegateToWorker(app, options?.workerEntry);
  const catalogue = new Catalogue(tools, settings);
  startBackground(app);
  await Promise.race([serveLocal(app, catalogue.whole, app.beginClosing), stopped]);
  app.beginClosing();
  if (!CAN_START_WORKER) await jobRunner(app).handOver(DRAIN_MS);
  await app.close();
}
