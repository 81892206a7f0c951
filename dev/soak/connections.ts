/** How a user's calls reach a server: over HTTP with a key and a Studio token, or over a desktop client's stdio. */
import { join } from "node:path";
import { MINUTE } from "../../common/clock.ts";
import { type Args, connectStdio, type Loose } from "../harness/client.ts";
import { killWorkers, runningWorkers } from "../harness/workers.ts";
import type { World } from "../harness/world.ts";
import type { Account } from "../simulators/studio/mod.ts";
import type { Chance, Tally } from "./chance.ts";
import { supervise } from "./launch.ts";

const TOKEN_MS = 4 * MINUTE;

export interface Reply {
  /** The structured result. With neither this nor `code`, the reply was lost. */
  result?: Loose;
  code?: string;
  message?: string;
  retryable?: boolean;
}

export interface AccessKey {
  token: string;
  key: { id: string; name: string; workspace: string; dailyLimits: Record<string, number | undefined> };
}

export interface Connection {
  /** A local caller has no access key, and in this run no Studio account. */
  access?: AccessKey;
  account?: Account;
  call(name: string, args: Args): Promise<Reply>;
  expireToken?(): void;
}

function replyOf({ isError, _meta, content, structuredContent }: Loose): Reply {
  return isError ? { ..._meta, message: content[0].text } : { result: structuredContent };
}

export class Remote implements Connection {
  #token: string;

  constructor(
    private setting: { world: World; proxy: { url: string }; faults: Tally },
    private chance: Chance,
    readonly access: AccessKey,
    readonly account: Account,
  ) {
    this.#token = this.#signIn();
  }

  /** A 401 is followed by a new sign-in and the same call, as an OAuth client does by itself. */
  async call(name: string, args: Args): Promise<Reply> {
    const { world, proxy: server, faults } = this.setting;
    const connection = { server, key: this.access.token, headers: { accept: "application/json" } };
    while (true) {
      const [params, bearer] = [{ name, arguments: args }, this.#token];
      const response = await world.post("tools/call", params, { ...connection, bearer });
      const text = await response.text();
      if (response.status === 502 || response.status === 503) return {};
      if (response.status !== 401) {
        const { result, error } = JSON.parse(text);
        return error ? { code: `HTTP ${response.status}`, message: error.message } : replyOf(result);
      }
      if (bearer !== this.#token) continue;
      faults.add("Studio token expired");
      this.#token = this.#signIn();
    }
  }

  expireToken(): void {
    this.setting.world.studio.expireToken(this.#token);
  }

  #signIn(): string {
    const ttlMs = this.chance.between(TOKEN_MS / 4, TOKEN_MS);
    return this.setting.world.studio.issueToken("write", { account: this.account, ttlMs });
  }
}

/** The official client with a stdio server of its own, which starts a background worker. */
export class Desktop implements Connection {
  #client: ReturnType<typeof connectStdio>;
  #starts = 0;

  constructor(private world: World, private seed: string) {
    this.#client = this.#start();
  }

  get ready(): Promise<unknown> {
    return this.#client;
  }

  async call(name: string, args: Args): Promise<Reply> {
    const client = await this.#client;
    try {
      return replyOf(await client.raw(name, args));
    } catch (error) {
      if (/Connection closed|Not connected|timed out|EPIPE/i.test(String(error))) return {};
      return { code: "protocol error", message: String(error) };
    }
  }

  /** Kills the server, as a client that quits does, and starts another. */
  async restart(): Promise<void> {
    Deno.kill((await this.#client).pid, "SIGKILL");
    await (this.#client = this.#start());
  }

  /** False if none was running. */
  async killWorkers(): Promise<boolean> {
    const data = join(this.world.folder, "data");
    const hasWorkers = runningWorkers(data).length > 0;
    await killWorkers(data);
    return hasWorkers;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    Deno.kill((await this.#client).pid, "SIGKILL");
  }

  #start(): ReturnType<typeof connectStdio> {
    const seed = `${this.seed} desktop ${this.#starts++}`;
    return supervise(this.world, "stdio", seed, (launch) => connectStdio(launch, "sdk1"));
  }
}
