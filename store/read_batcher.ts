type Entry = Deno.KvEntryMaybe<unknown>;

/** The most keys that one `getMany` takes. */
const BATCH_KEYS = 10;

interface Waiting extends PromiseWithResolvers<Entry> {
  key: Deno.KvKey;
}

/**
 * Sends the reads that arrive while others are under way together, each key once, because the trip to the
 * database costs far more than the look-up. A read never joins one that has already left, so it sees every
 * write that came before it.
 */
export class ReadBatcher {
  #waiting = new Map<string, Waiting>();
  #isReading = false;

  constructor(private getMany: (keys: Deno.KvKey[]) => Promise<Entry[]>) {}

  read(key: Deno.KvKey): Promise<Entry> {
    const name = JSON.stringify(key);
    const waiting = this.#waiting.get(name) ?? { key, ...Promise.withResolvers<Entry>() };
    this.#waiting.set(name, waiting);
    if (!this.#isReading) this.#drain();
    return waiting.promise;
  }

  async #drain(): Promise<void> {
    this.#isReading = true;
    while (this.#waiting.size > 0) {
      // Lets the other requests of this turn of the event loop add theirs.
      await new Promise((resolve) => setImmediate(resolve));
      const all = [...this.#waiting.values()];
      this.#waiting.clear();
      const sent: Promise<void>[] = [];
      while (all.length > 0) sent.push(this.#send(all.splice(0, BATCH_KEYS)));
      await Promise.all(sent);
    }
    this.#isReading = false;
  }

  async #send(batch: Waiting[]): Promise<void> {
    try {
      const entries = await this.getMany(batch.map(({ key }) => key));
      entries.forEach((entry, index) => batch[index]?.resolve(entry));
    } catch (error) {
      // One caller's bad key must not fail the others.
      if (batch.length > 1) await Promise.all(batch.map((waiting) => this.#send([waiting])));
      else batch[0]?.reject(error);
    }
  }
}
