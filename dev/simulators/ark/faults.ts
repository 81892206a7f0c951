import type { ArkErrorCode } from "./errors.ts";

/** Which requests a fault applies to. */
export interface Scope {
  /** How many requests: 1 by default, `Infinity` for all until `clearFaults()`. */
  times?: number;
  /** Only requests made with this key. */
  key?: string;
  /** Only requests whose prompt contains this. */
  prompt?: string;
}

export interface Pause {
  /** Resolves once the request has stopped, with the images before that point in the ledger. */
  reached: Promise<void>;
  /** Lets it go on. Closing the simulator also ends the pause. */
  release(): void;
}

export class Gate {
  readonly reached = Promise.withResolvers<void>();
  readonly released = Promise.withResolvers<void>();
  readonly pause: Pause = { reached: this.reached.promise, release: this.released.resolve };

  async wait(closed: Promise<void>): Promise<void> {
    this.reached.resolve();
    await Promise.race([this.released.promise, closed]);
  }
}

export interface Faults {
  refuse: { code: ArkErrorCode; message?: string; retryAfter?: number };
  errorIn200: { code: ArkErrorCode };
  failImages: { indexes: number[]; code: ArkErrorCode };
  cut: { after: number; cleanly: boolean; billRest: boolean };
  hold: { after: number; gate: Gate };
  hang: { gate: Gate };
  download: { how: number | "cut" | "html" };
}

export class FaultQueue {
  #queues: { [Kind in keyof Faults]: (Faults[Kind] & Scope & { times: number })[] } = {
    refuse: [],
    errorIn200: [],
    failImages: [],
    cut: [],
    hold: [],
    hang: [],
    download: [],
  };

  add<Kind extends keyof Faults>(kind: Kind, fault: Faults[Kind], scope: Scope): void {
    this.#queues[kind].push({ ...scope, ...fault, times: scope.times ?? 1 });
  }

  /** Uses up the oldest fault of this kind that applies. */
  take<Kind extends keyof Faults>(kind: Kind, key = "", prompt = ""): Faults[Kind] | undefined {
    const fault = this.#queues[kind].find((fault) =>
      fault.times > 0 && (fault.key ?? key) === key && prompt.includes(fault.prompt ?? "")
    );
    if (fault) fault.times--;
    return fault;
  }

  clear(): void {
    for (const queue of Object.values(this.#queues)) queue.length = 0;
  }
}
