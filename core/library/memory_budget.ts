interface Request {
  bytes: number;
  grant(): void;
}

/** Shares out a number of bytes. Owners take turns, and none holds more than `share`, so some is left for others. */
export class MemoryBudget {
  #free: number;
  #held = new Map<string, number>();
  /** By owner, in the order of their turns. */
  #waiting = new Map<string, Request[]>();

  constructor(total: number, private share: number) {
    this.#free = total;
  }

  /** Resolves, once the bytes are free, with the function that gives them back. */
  async reserve(owner: string, wanted: number): Promise<() => void> {
    const bytes = Math.min(wanted, this.share);
    if (bytes > 0) {
      await new Promise<void>((grant) => {
        this.#waiting.set(owner, [...this.#waiting.get(owner) ?? [], { bytes, grant }]);
        this.#serve();
      });
    }
    return () => {
      this.#count(owner, -bytes);
      this.#serve();
    };
  }

  #count(owner: string, bytes: number): void {
    const held = (this.#held.get(owner) ?? 0) + bytes;
    if (held > 0) this.#held.set(owner, held);
    else this.#held.delete(owner);
    this.#free -= bytes;
  }

  /** An owner who is served goes to the back, where this loop comes to them again. */
  #serve(): void {
    for (const [owner, [next, ...later]] of this.#waiting) {
      if (!next || (this.#held.get(owner) ?? 0) + next.bytes > this.share) continue;
      // Smaller requests wait behind it, or it might never be served.
      if (next.bytes > this.#free) return;
      this.#waiting.delete(owner);
      if (later.length > 0) this.#waiting.set(owner, later);
      this.#count(owner, next.bytes);
      next.grant();
    }
  }
}
