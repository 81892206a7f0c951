/** A person with a chat client: it resends lost calls, signs in again when told to, and polls its jobs. */
import { MINUTE, SECOND, sleep } from "../../common/clock.ts";
import type { IssuedKey } from "../../core/accounts/access_keys.ts";
import type { Account } from "../simulators/studio/mod.ts";
import type { Args, Loose } from "../harness/client.ts";
import type { World } from "../harness/world.ts";
import type { Chance, Tally } from "./chance.ts";
import { type Belongings, type Kind, KINDS } from "./kinds.ts";

/** Well inside the 2 minutes in which the server takes an identical call for a resend. */
const RESEND_MS = MINUTE;
/** Past the longest deadline of any job. */
export const LONGEST_JOB_MS = 75 * MINUTE;
const IMPATIENT_SHARE = 0.05;
const TOKEN_MS = 4 * MINUTE;
/** A third of the work for each upstream. */
const MIX: Kind[] = [...Object.values(KINDS), KINDS.images, KINDS.images, KINDS.animation];

export interface Reply {
  /** The structured result. With neither this nor `code`, the reply was lost. */
  result?: Loose;
  code?: string;
  message?: string;
  retryable?: boolean;
}

export interface Order {
  label: string;
  kind: Kind;
  tool: string;
  args: Args;
  most: number;
  user: User;
  /** The Studio tokens that it may have been accepted under. */
  tokens: Set<string>;
  /** Its client lost patience, and sent it again while the server still had the first. */
  isSentTwice: boolean;
  /** What the call that placed it was told. Absent if the client gave up without an answer. */
  answer?: Reply;
  /** What each poll said once the job had ended. */
  endings: Loose[];
}

export interface Setting {
  world: World;
  proxy: { url: string };
  faults: Tally;
  /** Aborts when the run is out of time. */
  over: AbortSignal;
}

export function isOpen({ state }: Loose): boolean {
  return state === "queued" || state === "running";
}

export class User {
  /** When it first sent the call that it has no answer to yet. */
  waitingSince?: number;
  #token: string;
  #own: Belongings = { characters: [], drafts: [] };

  constructor(
    private setting: Setting,
    private chance: Chance,
    readonly access: IssuedKey,
    readonly account: Account,
  ) {
    this.#token = this.#signIn();
  }

  plan(number: number): Order {
    const label = `order ${String(number).padStart(6, "0")}`;
    while (true) {
      const kind = this.chance.pick(MIX);
      const asked = kind.ask(label, this.chance, this.#own);
      const isSentTwice = this.chance.happens(IMPATIENT_SHARE);
      if (asked) return { ...asked, label, kind, isSentTwice, user: this, tokens: new Set(), endings: [] };
    }
  }

  async carryOut(order: Order): Promise<void> {
    const { world: { clock }, over } = this.setting;
    order.answer = await this.#place(order);
    const jobId = order.answer?.result?.jobId;
    for (const giveUp = clock.now() + LONGEST_JOB_MS; jobId && clock.now() < giveUp && !over.aborted;) {
      const { result } = await this.call("check_generation", { jobId, wait_seconds: 20 });
      if (result && !isOpen(result)) {
        order.endings.push(result);
        return order.kind.keep?.(result, this.#own);
      }
      await sleep(clock, 2 * SECOND, over);
    }
  }

  /** One call. A 401 is followed by a new sign-in and the same call, as an OAuth client does by itself. */
  async call(name: string, args: Args, tokens?: Set<string>): Promise<Reply> {
    const { world, proxy: server, faults } = this.setting;
    const connection = { server, key: this.access.token, headers: { accept: "application/json" } };
    while (true) {
      const [params, bearer] = [{ name, arguments: args }, this.#token];
      const response = await world.post("tools/call", params, { ...connection, bearer });
      const text = await response.text();
      if (response.status !== 401) tokens?.add(bearer);
      if (response.status === 502 || response.status === 503) return {};
      if (response.status !== 401) {
        const { result, error } = JSON.parse(text);
        if (error) return { code: `HTTP ${response.status}`, message: error.message };
        return result.isError
          ? { ...result._meta, message: result.content[0].text }
          : { result: result.structuredContent };
      }
      if (bearer !== this.#token) continue;
      faults.add("Studio token expired");
      this.#token = this.#signIn();
    }
  }

  async #place(order: Order): Promise<Reply | undefined> {
    const { world: { clock, studio }, faults, over } = this.setting;
    const since = this.waitingSince = clock.now();
    const send = () => this.call(order.tool, order.args, order.tokens);
    const twin = order.isSentTwice && send();
    if (twin) faults.add("call sent twice at once");
    try {
      while (clock.now() < since + RESEND_MS && !over.aborted) {
        const reply = await send();
        if (reply.result || reply.code && !reply.retryable) return reply;
        if (!reply.code) faults.add("call resent");
        await sleep(clock, this.chance.between(1, 12) * SECOND, over);
        // The worst moment for a token to expire, which chance alone would seldom pick.
        if (!reply.code && this.chance.happens(1 / 3)) studio.expireToken(this.#token);
      }
    } finally {
      await twin;
      this.waitingSince = undefined;
    }
  }

  #signIn(): string {
    const ttlMs = this.chance.between(TOKEN_MS / 4, TOKEN_MS);
    return this.setting.world.studio.issueToken("write", { account: this.account, ttlMs });
  }
}
