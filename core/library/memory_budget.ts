/** Shares out a number of bytes in the order of asking. Whoever asks for more than there is gets all of it. */
export class MemoryBudget {
  #free: number;
  #waiting: { bytes: number; grant(): void }[] = [];

  constructor(private total: number) {
    this.#free = total;
  }

  /** Resolves, once the bytes are free, with the function that gives them back. */
  async reserve(wanted: number): Promise<() => void> {
    const bytes = Math.min(wanted, this.total);
    if (bytes > 0) {
      await new Promise<void>((grant) => {
        this.#waiting.push({ bytes, grant });
        this.#serve();
      });
    }
    return () => {
      this.#free += bytes;
      this.#serve();
    };
  }

  #serve(): void {
    for (let next = this.#waiting[0]; next && next.bytes <= this.#free; next = this.#waiting[0]) {
      this.#waiting.shift();
      this.#free -= next.bytes;
      next.grant();
    }
  }
}
