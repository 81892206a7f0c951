import assert from "node:assert/strict";
import { join } from "node:path";
import { InMemoryTransport } from "@modelcontextprotocol/client";
import type { LogFields } from "../../common/log.ts";
import { readSettings } from "../../common/settings.ts";
import { openApp, startBackground } from "../../server/app.ts";
import { Catalogue } from "../../server/catalogue/catalogue.ts";
import { loadTools } from "../../server/catalogue/load.ts";
import { localServer } from "../../server/mcp/stdio.ts";
import { type HttpServer, startHttp } from "../../server/start.ts";
import { createAccessKey, type NewAccessKey } from "../../core/accounts/access_keys.ts";
import { jobRunner } from "../../core/jobs/runner.ts";
import type { EngineWrapper } from "../../store/engine.ts";
import { startArk } from "../simulators/ark/mod.ts";
import { startPixelLab } from "../simulators/pixellab/mod.ts";
import { startStudio } from "../simulators/studio/mod.ts";
import { connectCurrent, connectHttp, connectStdio, type HttpKind, type TestClient } from "./client.ts";
import { TestClock } from "./clock.ts";
import { type Postgres, postgresEnv } from "./postgres.ts";
import { launch, type ServerProcess, spawnServer } from "./process.ts";
import { killWorkers, workerLog } from "./workers.ts";

type Env = Record<string, string>;

export interface WorldOptions {
  /** Settings over the defaults. `""` unsets one. A function can use the simulators, to add keys. */
  env?: Env | ((world: World) => Env);
  studio?: Parameters<typeof startStudio>[0];
  /** Jobs take no time unless `durations` says so. */
  pixellab?: Parameters<typeof startPixelLab>[0];
  ark?: Parameters<typeof startArk>[0];
  /** For every server in this process. See `EngineProbe`. */
  wrapEngine?: EngineWrapper;
  /** Runs on a new PostgreSQL database, on this server or a shared one. Give the test `ignore: skipPostgres`. */
  postgres?: boolean | Postgres;
}

export interface Connection {
  /** Default: the world's own server. */
  server?: { url: string };
  path?: string;
  kind?: HttpKind;
  /** An access key. */
  key?: string;
  /** A Studio token. With `key` too, the key goes in `X-Api-Key`. */
  bearer?: string;
  headers?: Env;
}

export const ADMIN_TOKEN = "admin-token-for-the-tests";

export function credentialHeaders({ key, bearer, headers }: Connection): Env {
  return {
    ...(bearer ?? key) && { authorization: `Bearer ${bearer ?? key}` },
    ...bearer && key && { "x-api-key": key },
    ...headers,
  };
}

/** The three simulators, one database and one clock, and any number of servers and clients on them. */
export class World {
  readonly folder = Deno.makeTempDirSync({ prefix: "atelier-test-" });
  readonly clock = new TestClock(join(this.folder, "clock"));
  readonly studio;
  readonly pixellab;
  readonly ark;
  /** The one account of each provider that the default settings name. */
  readonly pixellabAccount;
  readonly arkKey: string;
  readonly env: Env;
  /** What servers in this process have logged. */
  readonly logs: ({ event: string } & LogFields)[] = [];
  /** The first server. It runs in this process. */
  server!: HttpServer;
  #clients: TestClient[] = [];
  #stops: (() => Promise<unknown>)[] = [];

  #wrapEngine?: EngineWrapper;

  constructor(options: WorldOptions) {
    this.#wrapEngine = options.wrapEngine;
    const { now } = this.clock;
    this.studio = startStudio({ now, ...options.studio });
    this.pixellab = startPixelLab({ now, durations: { create: 0, animate: 0 }, ...options.pixellab });
    this.ark = startArk({ now, ...options.ark });
    this.pixellabAccount = this.pixellab.addAccount();
    this.arkKey = this.ark.addKey();
    this.env = {
      PORT: "0",
      ATELIER_DATA_DIR: join(this.folder, "data"),
      ATELIER_OUTPUT_DIR: join(this.folder, "output"),
      ATELIER_ADMIN_TOKEN: ADMIN_TOKEN,
      ATELIER_RATE_LIMIT: "0",
      ATELIER_POLL_SECONDS: "0.05",
      DREAMBOOTH_API_URL: this.studio.url,
      MCP_UPSTREAM_URL: this.pixellab.mcpUrl,
      PIXELLAB_API_KEYS: this.pixellabAccount.key,
      ARK_BASE_URL: this.ark.baseUrl,
      ARK_API_KEY: this.arkKey,
      ...options.postgres && postgresEnv(options.postgres === true ? undefined : options.postgres),
    };
    Object.assign(this.env, typeof options.env === "function" ? options.env(this) : options.env);
  }

  get #options() {
    return {
      clock: this.clock,
      wrapEngine: this.#wrapEngine,
      log: (event: string, fields?: LogFields) => void this.logs.push({ event, ...fields }),
    };
  }

  /** Another HTTP server in this process, with a database connection and a job runner of its own. */
  async start(env: Env = {}, onlyTool?: string): Promise<HttpServer> {
    const tools = (await loadTools()).filter(({ tool }) => tool.name === (onlyTool ?? tool.name));
    const server = await startHttp(readSettings({ ...this.env, ...env }), tools, this.#options);
    this.#stops.push(server.stop);
    return server;
  }

  /** Stops the first server and starts another in its place. */
  async restart(env: Env = {}): Promise<void> {
    await this.server.stop();
    this.server = await this.start(env);
  }

  /** An HTTP server as a real process, to kill. It follows this world's clock. */
  async spawn(env: Env = {}): Promise<ServerProcess> {
    const server = await spawnServer(this.launch("http", env));
    this.#stops.push(() => server.kill());
    return server;
  }

  launch(transport: "http" | "stdio", env: Env = {}): ReturnType<typeof launch> {
    return launch("dev/harness/process_entry.ts", [transport, join(this.folder, "clock")], {
      ...this.env,
      ...env,
    });
  }

  /** Makes an access key and returns its token. */
  async accessKey(options: Partial<NewAccessKey> = {}): Promise<string> {
    return (await createAccessKey(this.server.app.db, { name: "test", ...options })).token;
  }

  async connect(connection: Connection = {}): Promise<TestClient> {
    const { server = this.server, kind = "http", path = kind === "sse" ? "/sse" : "/mcp" } = connection;
    return this.#keep(await connectHttp(new URL(path, server.url), kind, credentialHeaders(connection)));
  }

  /** A local caller with a server of its own, as a desktop client has, without the cost of a process. */
  async local(env: Env = {}): Promise<TestClient> {
    const settings = readSettings({ ...this.env, ...env });
    const app = await openApp(settings, "stdio", this.#options);
    const catalogue = new Catalogue(await loadTools(), settings);
    startBackground(app);
    this.#stops.push(async () => {
      app.beginClosing();
      await jobRunner(app).handOver(0);
      await app.close();
    });
    const [near, far] = InMemoryTransport.createLinkedPair();
    // Through JSON, as on the wire, where an undefined property does not exist.
    const send = far.send.bind(far);
    far.send = (message, options) => send(JSON.parse(JSON.stringify(message)), options);
    await localServer(app, catalogue.whole).connect(far);
    return this.#keep(await connectCurrent(near, "legacy"));
  }

  /** A local caller over real stdio, to a process of its own. */
  async stdio(kind: "sdk1" | "modern" = "sdk1", env: Env = {}): ReturnType<typeof connectStdio> {
    return this.#keep(await connectStdio(this.launch("stdio", env), kind));
  }

  /** One JSON-RPC request with no client, for looking at statuses and headers. */
  post(method: string, params?: unknown, connection: Connection = {}): Promise<Response> {
    const { server = this.server, path = "/mcp" } = connection;
    const accept = "application/json, text/event-stream";
    return fetch(new URL(path, server.url), {
      method: "POST",
      headers: { "content-type": "application/json", accept, ...credentialHeaders(connection) },
      body: JSON.stringify({ jsonrpc: "2.0", id: "request-1", method, params }),
    });
  }

  async [Symbol.asyncDispose](): Promise<void> {
    const dataFolder = this.env.ATELIER_DATA_DIR ?? this.folder;
    const crashes = [...this.logs, ...workerLog(dataFolder)].filter(({ event }) =>
      event === "internal_error"
    );
    await Promise.allSettled(this.#clients.map((client) => client.close()));
    await killWorkers(dataFolder);
    // Closing the simulators ends their stalled replies, which the servers would otherwise wait for.
    const simulators = [this.studio, this.pixellab, this.ark].map((simulator) => simulator.close());
    await this.clock.race(Promise.all([...this.#stops.map((stop) => stop()), ...simulators]));
    await Deno.remove(this.folder, { recursive: true });
    assert.deepEqual(crashes, [], "No test may cause an unexpected error");
  }

  #keep<T extends TestClient>(client: T): T {
    this.#clients.push(client);
    return client;
  }
}

/** Use as `await using world = await startWorld()`. */
export async function startWorld(options: WorldOptions = {}): Promise<World> {
  const world = new World(options);
  world.server = await world.start();
  return world;
}

/** Resolves with the first truthy value of `check`, for an effect that has no event to wait on. */
export async function eventually<T>(
  check: () => T | Promise<T>,
  what = "the condition",
): Promise<NonNullable<T>> {
  for (const giveUp = Date.now() + 20_000; Date.now() < giveUp;) {
    const value = await check();
    if (value) return value;
    await new Promise((resolve) => setTimeout(resolve, 10));
  }
  assert.fail(`Gave up waiting for ${what}`);
}
