/** Work that must not overlap within one process. */

/** Runs the work given under one name one at a time, in the order of asking. */
export class Mutex {
  #last = new Map<string, Promise<unknown>>();

  run<T>(name: string, work: () => T | Promise<T>): Promise<T> {
    const result = Promise.resolve(this.#last.get(name)).then(work);
    const settled: Promise<unknown> = result.catch(() => {}).then(() => {
      if (this.#last.get(name) === settled) this.#last.delete(name);
    });
    this.#last.set(name, settled);
    return result;
  }
}

/** Lets all who ask for one name while its work is under way share that work's result. */
export class SingleFlight<T> {
  #running = new Map<string, Promise<T>>();

  run(name: string, work: () => Promise<T>): Promise<T> {
    const running = this.#running.get(name) ?? work().finally(() => this.#running.delete(name));
    this.#running.set(name, running);
    return running;
  }
}
