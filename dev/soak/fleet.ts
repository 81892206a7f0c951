/** Real server processes on one database, behind a round-robin proxy that loses replies. */
import { setTimeout as delay } from "node:timers/promises";
import { type ServerProcess, spawnServer } from "../harness/process.ts";
import type { World } from "../harness/world.ts";
import { Chance, type Tally } from "./chance.ts";
import { supervise } from "./launch.ts";

/** In real time, between SIGINT and the kill that a platform follows it with. */
const GRACE_MS = 1000;
const DROPPED_SHARE = 0.06;

export class Fleet {
  /** Every process that there has been, for its log. */
  readonly processes: ServerProcess[] = [];
  readonly url: string;
  dropsReplies = true;
  #serving: ServerProcess[] = [];
  #frozen?: ServerProcess;
  #turn = 0;
  #starts = 0;
  #chance: Chance;
  #checking?: Promise<unknown>;
  #proxy: Deno.HttpServer<Deno.NetAddr>;

  constructor(private world: World, private seed: string, private faults: Tally) {
    this.#chance = new Chance(seed, "proxy");
    this.#proxy = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, (sent) => this.#relay(sent));
    this.url = `http://127.0.0.1:${this.#proxy.addr.port}`;
  }

  async add(): Promise<void> {
    const server = await supervise(this.world, "http", `${this.seed} ${this.#starts++}`, spawnServer);
    this.processes.push(server);
    this.#serving.push(server);
  }

  /** Stops the oldest process in the middle of whatever it is doing, and starts another. */
  async replaceOne(signal: "SIGKILL" | "SIGINT"): Promise<void> {
    const victim = this.#serving.shift();
    if (!victim) return;
    const stopped = Promise.race([victim.kill(signal), delay(GRACE_MS)]).then(() => victim.kill());
    await Promise.all([stopped, this.add()]);
  }

  /** Suspends a process until `thaw` resolves. It wakes to find its leases gone and its replies still to record. */
  async freezeOne(thaw: Promise<void>): Promise<void> {
    const victim = this.#frozen = this.#serving[0];
    if (!victim) return;
    await this.#checking;
    Deno.kill(victim.pid, "SIGSTOP");
    await thaw;
    Deno.kill(victim.pid, "SIGCONT");
    this.#frozen = undefined;
  }

  /** Resolves once every process has had a turn. Throws if one has died by itself. */
  async keptUp(): Promise<void> {
    const awake = this.#serving.filter((server) => server !== this.#frozen);
    await (this.#checking = Promise.all(awake.map(async (server) => {
      try {
        await (await fetch(`${server.url}/health`)).arrayBuffer();
      } catch (cause) {
        if (!this.#serving.includes(server)) return;
        throw new Error(`A server died by itself:\n${server.stderr().slice(-2000)}`, { cause });
      }
    })));
  }

  [Symbol.asyncDispose](): Promise<void> {
    const killed = this.processes.map((server) => server.kill());
    this.#serving = [];
    return Promise.all(killed).then(() => this.#proxy.shutdown());
  }

  async #relay(request: Request): Promise<Response> {
    const { pathname, search } = new URL(request.url);
    const { method, headers } = request;
    try {
      const body = method === "POST" ? await request.bytes() : undefined;
      const server = this.#serving[this.#turn++ % this.#serving.length];
      const reply = await fetch(new URL(pathname + search, server?.url), { method, headers, body });
      const bytes = await reply.bytes();
      if (!this.dropsReplies || !this.#chance.happens(DROPPED_SHARE)) {
        return new Response(bytes, { status: reply.status, headers: reply.headers });
      }
      this.faults.add("reply to a client dropped");
    } catch {
      // The process died with the request.
    }
    return new Response("Bad gateway", { status: 502 });
  }
}
