import { seeded } from "../simulators/studio/world.ts";

/** One seeded stream of choices. Each user and each source of faults has its own, so timing does not mix them. */
export class Chance {
  #random: () => number;

  constructor(seed: string, stream: string) {
    this.#random = seeded(`${seed} ${stream}`);
  }

  happens(probability: number): boolean {
    return this.#random() < probability;
  }

  between(least: number, most: number): number {
    return least + Math.floor(this.#random() * (most - least + 1));
  }

  pick<const T>(items: readonly T[]): T {
    return items[this.between(0, items.length - 1)] as T;
  }
}

/** How often each named thing happened. */
export class Tally extends Map<string, number> {
  add(name: string, count = 1): void {
    this.set(name, (this.get(name) ?? 0) + count);
  }
}
