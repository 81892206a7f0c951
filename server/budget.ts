/** An amount that all callers draw on, such as memory or open streams, of which each may hold only a share. */
export class Budget {
  #used = 0;
  #usedBy = new Map<string, number>();

  constructor(private total: number, private share: number) {}

  /** Takes `amount`, or takes nothing and says which limit is in the way. */
  take(caller: string, amount: number): "taken" | "over_share" | "over_total" {
    if ((this.#usedBy.get(caller) ?? 0) + amount > this.share) return "over_share";
    if (this.#used + amount > this.total) return "over_total";
    this.#add(caller, amount);
    return "taken";
  }

  release(caller: string, amount: number): void {
    this.#add(caller, -amount);
  }

  #add(caller: string, amount: number): void {
    const used = (this.#usedBy.get(caller) ?? 0) + amount;
    if (used === 0) this.#usedBy.delete(caller);
    else this.#usedBy.set(caller, used);
    this.#used += amount;
  }
}
