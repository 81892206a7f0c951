/** A stand-in for Deno Deploy: it routes requests, starts instances on demand, stops idle ones and fires cron. */
import { createInterface } from "node:readline";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { baseEnv, ROOT, type ServerProcess, spawnServer } from "../../dev/harness/process.ts";
import { eventually, startWorld, type World, type WorldOptions } from "../../dev/harness/world.ts";

export const IDLE_MS = 5000;
export const GRACE_MS = 5000;
const SECRET = "a-secret-for-the-deploy-tests";

type Env = Record<string, string>;

export interface Instance {
  process: ServerProcess;
  /** How it went, once it has: by itself after SIGINT, or by SIGKILL. */
  end?: "exited" | "killed";
  /** Platform time of its last request or response bytes, and of SIGINT. */
  activeAt: number;
  interruptedAt?: number;
  crons: { name: string; schedule: string }[];
  /** Resolves with whether the handler succeeded. */
  fireCron(): Promise<boolean>;
}

export class Platform {
  readonly instances: Instance[] = [];
  readonly url: string;
  /** Chooses among the instances that are up. */
  route = (up: Instance[], _request: Request): Instance | undefined => up[0];
  /** Only `pass` moves it, so a slow machine never makes an instance look idle. */
  #time = 0;
  #starting?: Promise<Instance>;
  #isClosed = false;
  #edge = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, (request) => this.#forward(request));

  constructor(readonly world: World, private env: Env = {}) {
    this.url = `http://127.0.0.1:${this.#edge.addr.port}`;
  }

  get up(): Instance[] {
    return this.instances.filter(({ end, interruptedAt }) => !end && interruptedAt === undefined);
  }

  /** Deno hands its cron jobs to a socket, as it does on Deploy. */
  async start(): Promise<Instance> {
    const crons: Instance["crons"] = [];
    let socket: Socket | undefined;
    let result = Promise.withResolvers<boolean>();
    const scheduler = createServer((connection) => {
      socket = connection;
      scheduler.close();
      createInterface(connection).on("error", () => {}).on("line", (line) => {
        const message = JSON.parse(line);
        if (message.kind === "register") crons.push(...message.crons);
        else result.resolve(message.success);
      });
    });
    await new Promise<void>((resolve) => scheduler.listen(0, "127.0.0.1", resolve));
    const process = await spawnServer({
      command: Deno.execPath(),
      args: ["run", "-A", "tests/deploy/_instance.ts"],
      cwd: ROOT,
      env: {
        ...baseEnv(),
        ...this.world.env,
        HOST: "127.0.0.1",
        PUBLIC_HOST: this.url,
        DENO_DEPLOY: "true",
        DENO_KV_DEFAULT_PATH: this.url,
        DENO_UNSTABLE_CRON_SOCK: `tcp:127.0.0.1:${(scheduler.address() as AddressInfo).port}`,
        TEST_FOLDER: this.world.folder,
        TEST_KV: "assigned",
        ...this.env,
      },
    });
    const fireCron = async () => {
      const { name } = await eventually(() => crons[0], "a cron job");
      result = Promise.withResolvers();
      instance.activeAt = Infinity;
      socket?.write(JSON.stringify({ kind: "invoke", name }) + "\n");
      return await result.promise.finally(() => instance.activeAt = this.#time);
    };
    const instance: Instance = { process, activeAt: this.#time, crons, fireCron };
    this.instances.push(instance);
    return instance;
  }

  async fireCron(): Promise<boolean> {
    return (this.up[0] ?? await this.#startOnDemand()).fireCron();
  }

  /** Sends SIGINT, as for an idle instance or an eviction. `pass` sends SIGKILL when the grace is over. */
  async interrupt(instance: Instance): Promise<void> {
    instance.interruptedAt = this.#time;
    if (await instance.process.kill("SIGINT") === 0) instance.end ??= "exited";
  }

  async pass(ms: number): Promise<void> {
    this.#time += ms;
    this.world.clock.skip(ms);
    for (const instance of this.instances.filter(({ end }) => !end)) {
      if (instance.interruptedAt === undefined) {
        if (this.#time - instance.activeAt >= IDLE_MS) this.interrupt(instance);
      } else if (this.#time - instance.interruptedAt >= GRACE_MS) await this.kill(instance);
    }
  }

  /** Lets time pass in steps shorter than the idle period. After each, `instance` must show some activity. */
  async outlast(instance: Instance, ms: number): Promise<void> {
    for (const end = this.#time + ms; this.#time < end;) {
      await this.pass(IDLE_MS / 2);
      await eventually(() => instance.activeAt >= this.#time, "a sign of life");
    }
  }

  /** Lets time pass until every instance has been found idle and has gone. */
  async drain(): Promise<void> {
    await eventually(async () => {
      if (this.up.length > 0) await this.pass(IDLE_MS);
      return this.instances.every(({ end }) => end);
    }, "the instances to stop");
  }

  async kill(instance: Instance): Promise<void> {
    instance.end ??= "killed";
    await instance.process.kill();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#isClosed = true;
    await this.#starting;
    await Promise.all(this.instances.map((instance) => this.kill(instance)));
    await this.#edge.shutdown();
    await this.world[Symbol.asyncDispose]();
  }

  #startOnDemand(): Promise<Instance> {
    return this.#starting ??= this.start().finally(() => this.#starting = undefined);
  }

  async #forward(request: Request): Promise<Response> {
    if (this.#isClosed) return new Response(null, { status: 503 });
    const instance = this.route(this.up, request) ?? await this.#startOnDemand();
    const noteActivity = () => instance.activeAt = Math.max(instance.activeAt, this.#time);
    noteActivity();
    const { method, headers, signal } = request;
    const url = request.url.replace(this.url, instance.process.url);
    const reply = await fetch(url, { method, headers, signal, body: request.body }).catch(() => undefined);
    if (!reply) return new Response(null, { status: 502 });
    async function* watched(body: AsyncIterable<Uint8Array>) {
      try {
        for await (const chunk of body) yield (noteActivity(), chunk);
      } catch { /* The instance was killed in mid-reply. */ }
    }
    return new Response(reply.body && ReadableStream.from(watched(reply.body)), reply);
  }
}

/** A deployment, an access key for it, and its database, to look at without sending it a request. */
export async function deploy(env: Env = {}, pixellab?: WorldOptions["pixellab"]) {
  const world = await startWorld({ pixellab, env: { ATELIER_SECRET: SECRET } });
  // Or the world's own server would sweep up the jobs that the deployment is meant to find.
  world.server.app.beginClosing();
  return Object.assign(new Platform(world, env), { key: await world.accessKey(), db: world.server.app.db });
}
