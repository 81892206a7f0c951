/** Keeps the keys of one run evenly busy, although each family is bound to one of them. */
import type { Clock } from "../../common/clock.ts";
import { keyState, slotLimit } from "../keys/choice.ts";
import type { KeyPool } from "../keys/pool.ts";
import { sumOf } from "../spending/amounts.ts";
import type { Step } from "./steps.ts";

export class Placement {
  /** By family: its key, and its work in seconds of a slot. */
  #placed = new Map<string, { keyId: string; seconds: number }>();

  constructor(private clock: Clock) {}

  /** `keyId` is the key that the step is bound to. The first of a family has none, and is given one to prefer. */
  async place(
    pool: KeyPool,
    { family, priority }: Step,
    keyId: string | undefined,
  ): Promise<{ priority: number; preferredKeyId?: string }> {
    if (!family) return { priority };
    const { defaultSlots } = pool.provider;
    const now = this.clock.now();
    this.#placed.delete(family.name);
    const others = Map.groupBy(this.#placed.values(), (one) => one.keyId);
    const keys = (await pool.list())
      .filter((key) =>
        pool.takesNewWork(key) && !["disabled", "empty"].includes(keyState(key, defaultSlots, now))
      )
      .map((key) => ({
        id: key.id,
        slots: slotLimit(key, defaultSlots),
        load: sumOf(others.get(key.id) ?? [], ({ seconds }) => seconds),
        canPay: (key.balance?.generations ?? Infinity) >= family.cost,
      }));
    const secondsOn = (some: typeof keys): number =>
      (family.seconds + sumOf(some, ({ load }) => load)) / sumOf(some, ({ slots }) => slots);
    const [key] = keys.filter(({ id, canPay }) => keyId ? id === keyId : canPay)
      .sort((a, b) => secondsOn([a]) - secondsOn([b]));
    if (!key) return { priority };
    this.#placed.set(family.name, { keyId: key.id, seconds: family.seconds });
    // Left to itself, the pool would put every family on the key with the most generations, to queue there.
    if (!keyId) return { priority, preferredKeyId: key.id };
    // What a key has beyond its share holds up the end like a longer chain, so work that any key can do gives way.
    return { priority: priority + Math.max(0, secondsOn([key]) - secondsOn(keys)) };
  }
}
