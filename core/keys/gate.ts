/** How many paid requests may leave at once, so that an outage is met by one of them and not by all. */
import { Refusal, Unreachable } from "../../common/errors.ts";
import type { App } from "../app.ts";
import { asFailure } from "../failures.ts";
import { claimProbe, isProbeDue, noteFailedProbe, type Outage } from "./outage.ts";
import type { Provider } from "./provider.ts";

export class Gate {
  #inFlight = new Set<{ sentAt: number }>();
  /** A request has just been answered, so those that waited for that may all go. */
  #isOpen = false;

  constructor(private app: App, private provider: Provider) {}

  /** Notes a request that is leaving. Call the result when it is over, with whether it opens the gate. */
  depart(): (opens: boolean) => void {
    const flight = { sentAt: this.app.clock.now() };
    this.#inFlight.add(flight);
    return (opens) => {
      this.#inFlight.delete(flight);
      this.#isOpen ||= opens;
    };
  }

  /** How many may leave now, and the outage as it stands. `secret` is that of the first one's key. */
  async allowance(
    outage: Outage | undefined,
    secret: string | undefined,
  ): Promise<{ allowed: number; outage?: Outage }> {
    const { db, clock } = this.app;
    const { name, paceMs, probe } = this.provider;
    const isOpen = this.#isOpen;
    this.#isOpen = false;
    if (!outage) {
      if (!paceMs || isOpen) return { allowed: Infinity };
      const isAwaited = this.#inFlight.values().some(({ sentAt }) => Math.abs(clock.now() - sentAt) < paceMs);
      return { allowed: isAwaited ? 0 : 1 };
    }
    if (!secret || !isProbeDue(outage, clock.now()) || !await claimProbe(db, name)) {
      return { allowed: 0, outage };
    }
    const fault = await probe(secret).then(() => undefined, (error: unknown) => asFailure(this.app, error));
    // A refusal is an answer, so the upstream is there. The trial will meet it too, at no cost.
    if (!fault || (fault instanceof Refusal && !(fault instanceof Unreachable))) {
      return { allowed: 1, outage };
    }
    return { allowed: 0, outage: await noteFailedProbe(db, name, fault.message) };
  }
}
