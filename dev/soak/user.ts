/** A person with a chat client: it resends lost calls, polls its jobs, and now and then changes its mind. */
import { type Clock, MINUTE, SECOND, sleep } from "../../common/clock.ts";
import type { Args, Loose } from "../harness/client.ts";
import type { Chance, Tally } from "./chance.ts";
import type { Connection, Reply } from "./connections.ts";
import { type Belongings, type Kind, KINDS } from "./kinds.ts";
import { PACK } from "./pack.ts";

/** Well inside the 2 minutes in which the server takes an identical call for a resend. */
const RESEND_MS = MINUTE;
/** Past the longest deadline of any job, with the servers' clock set back an hour. */
export const LONGEST_JOB_MS = 140 * MINUTE;
const IMPATIENT_SHARE = 0.05;
const CANCELLED_SHARE = { queued: 0.3, other: 0.05 };
/** About a third of the work for each upstream. */
const MIX: Kind[] = [...Object.values(KINDS), KINDS.images, KINDS.images, KINDS.animation, PACK];

export interface Order {
  label: string;
  kind: Kind;
  tool: string;
  args: Args;
  most: number;
  user: User;
  /** Its client lost patience, and sent it again while the server still had the first. */
  isSentTwice: boolean;
  /** A pack asked for it, and may ask again for what a job left unmade. */
  isPart?: boolean;
  /** What the call that placed it was told. Absent if the client gave up without an answer. */
  answer?: Reply;
  /** How the job stood when its cancellation was acknowledged. */
  cancellation?: Loose;
  /** What each poll said once the job had ended. */
  endings: Loose[];
}

/** The orders themselves, and the parts of those that are packs. */
export function withParts(orders: Order[]): Order[] {
  return orders.flatMap((order) => {
    const { kind, label, tool, args, user } = order;
    const shared = { tool, args, user, isSentTwice: false, isPart: true };
    return [order, ...kind.parts?.(label).map((part) => ({ ...shared, ...part, endings: [] })) ?? []];
  });
}

export interface Setting {
  clock: Clock;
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
  #own: Belongings = { characters: [], drafts: [] };

  constructor(private setting: Setting, private chance: Chance, readonly connection: Connection) {}

  plan(number: number): Order {
    const label = `order ${String(number).padStart(6, "0")}`;
    while (true) {
      const kind = this.chance.pick(MIX);
      if (kind.upstream === "studio" && !this.connection.account) continue;
      const asked = kind.ask(label, this.chance, this.#own);
      const isSentTwice = this.chance.happens(IMPATIENT_SHARE);
      if (asked) return { ...asked, label, kind, isSentTwice, user: this, endings: [] };
    }
  }

  async carryOut(order: Order): Promise<void> {
    const { clock, over, faults } = this.setting;
    order.answer = await this.#place(order);
    const { jobId, status, state = status } = order.answer?.result ?? {};
    if (jobId && this.chance.happens(CANCELLED_SHARE[state === "queued" ? "queued" : "other"])) {
      faults.add("job cancelled");
      order.cancellation = (await this.connection.call("cancel_generation", { jobId })).result;
    }
    for (const giveUp = clock.now() + LONGEST_JOB_MS; jobId && clock.now() < giveUp && !over.aborted;) {
      const { result } = await this.connection.call("check_generation", { jobId, wait_seconds: 20 });
      if (result && !isOpen(result)) {
        order.endings.push(result);
        if (result.state === "done") order.kind.keep?.(result, this.#own);
        // A second build may pay only for what the first one left unmade.
        if (order.kind.parts) await this.connection.call(order.tool, order.args);
        return;
      }
      await sleep(clock, 2 * SECOND, over);
    }
  }

  async #place(order: Order): Promise<Reply | undefined> {
    const { clock, faults, over } = this.setting;
    const since = this.waitingSince = clock.now();
    const send = () => this.connection.call(order.tool, order.args);
    const twin = order.isSentTwice && send();
    if (twin) faults.add("call sent twice at once");
    try {
      while (clock.now() < since + RESEND_MS && !over.aborted) {
        const reply = await send();
        if (reply.result || reply.code && !reply.retryable) return reply;
        if (!reply.code) faults.add("call resent");
        await sleep(clock, this.chance.between(1, 12) * SECOND, over);
        // The worst moment for a token to expire, which chance alone would seldom pick.
        if (!reply.code && this.chance.happens(1 / 3)) this.connection.expireToken?.();
      }
    } finally {
      await twin;
      this.waitingSince = undefined;
    }
  }
}
