import type { Clock } from "../../common/clock.ts";

interface Timer {
  due: number;
  isLimit: boolean;
  action: () => void;
  handle?: ReturnType<typeof setTimeout>;
}

/** Real time plus an offset that a test moves forward. */
export class TestClock implements Clock {
  #timers = new Set<Timer>();

  constructor(private offset = 0) {}

  now = (): number => Date.now() + this.offset;
  after = (ms: number, action: () => void) => this.#add({ due: this.now() + ms, isLimit: false, action });
  limit = (ms: number, action: () => void) => this.#add({ due: this.now() + ms, isLimit: true, action });

  /** Jumps forward. Every pause and time limit that falls due ends, so a stalled request times out. */
  advance(ms: number): void {
    this.offset += ms;
    for (const timer of [...this.#timers].sort((a, b) => a.due - b.due)) this.#arm(timer);
  }

  /** Jumps forward without using up time limits, so that a request in flight is not cut off. */
  skip(ms: number): void {
    for (const timer of this.#timers) if (timer.isLimit) timer.due += ms;
    this.advance(ms);
  }

  /** Lets time race, `stepMs` at a time, until `work` settles. */
  async race<T>(work: Promise<T>, stepMs = 500): Promise<T> {
    const ticker = setInterval(() => this.skip(stepMs), 5);
    try {
      return await work;
    } finally {
      clearInterval(ticker);
    }
  }

  #add(timer: Timer): () => void {
    this.#timers.add(timer);
    this.#arm(timer);
    return () => {
      clearTimeout(timer.handle);
      this.#timers.delete(timer);
    };
  }

  #arm(timer: Timer): void {
    clearTimeout(timer.handle);
    timer.handle = setTimeout(() => {
      this.#timers.delete(timer);
      timer.action();
    }, Math.max(0, timer.due - this.now()));
  }
}
