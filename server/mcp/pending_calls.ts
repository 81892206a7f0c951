/** The tool calls that this process has yet to answer, so that a client can cancel one of its own. */
import type { RequestId } from "@modelcontextprotocol/server";
import { SECOND, sleep } from "../../common/clock.ts";
import { digest } from "../../common/secrets.ts";
import { type App, service } from "../../core/app.ts";
import { asFailure } from "../../core/failures.ts";

/** A client may hang up first and then say that it has cancelled. Its call can still be named for this long. */
const AFTER_HANG_UP_MS = 10 * SECOND;

/** A request that is sent again while the first is pending has the same name. */
const pendingByName = service(() => new Map<string, Set<PendingCall>>());

function nameOf(sender: string, id: RequestId): string {
  return `${JSON.stringify(id)}\n${sender}`;
}

export class PendingCall {
  readonly #name: string;
  #drops: (() => void)[] = [];
  #cancelled = new AbortController();
  #signal?: AbortSignal;

  constructor(private app: App, sender: string, id: RequestId, private connection: () => AbortSignal) {
    this.#name = nameOf(sender, id);
    const pending = pendingByName(app);
    pending.set(this.#name, (pending.get(this.#name) ?? new Set<PendingCall>()).add(this));
  }

  /** A digest, because it gets stored and the sender is a secret. */
  get requestId(): string {
    return digest(this.#name);
  }

  get signal(): AbortSignal {
    return this.#signal ??= AbortSignal.any([this.connection(), this.#cancelled.signal]);
  }

  onCancelled(drop: () => void): void {
    if (this.#cancelled.signal.aborted) drop();
    else this.#drops.push(drop);
  }

  cancel(): void {
    for (const drop of this.#drops.splice(0)) {
      try {
        drop();
      } catch (error) {
        asFailure(this.app, error);
      }
    }
    this.#cancelled.abort();
  }

  end(): void {
    const isAnswerLost = this.#drops.length > 0 && this.connection().aborted && !this.app.closing.aborted;
    if (!isAnswerLost) return this.#forget();
    this.app.background("await_cancellation", async () => {
      await sleep(this.app.clock, AFTER_HANG_UP_MS, this.app.closing);
      this.#forget();
    });
  }

  #forget(): void {
    const pending = pendingByName(this.app);
    const namesakes = pending.get(this.#name);
    namesakes?.delete(this);
    if (namesakes?.size === 0) pending.delete(this.#name);
  }
}

export function cancelCall(app: App, sender: string, id: RequestId): void {
  pendingByName(app).get(nameOf(sender, id))?.forEach((call) => call.cancel());
}
