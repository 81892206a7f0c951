import type { Clock } from "../../common/clock.ts";

interface Timer {
  due: number;
  isLimit: boolean;
  action: () => void;
  handle?: ReturnType<typeof setTimeout>;
}

interface Jumps {
  total: number;
  skipped: number;
  /** How far the clocks that follow this one have been set back. */
  followersBehind: number;
}

/** Real time plus an offset that a test moves forward. */
export class TestClock implements Clock {
  #timers = new Set<Timer>();

  protected jumps: Jumps = { total: 0, skipped: 0, followersBehind: 0 };

  /** With a `file`, other processes can follow this clock. */
  constructor(private file?: string) {
    this.#publish();
  }

  now = (): number => Date.now() + this.jumps.total;
  after = (ms: number, action: () => void) => this.#add({ due: this.now() + ms, isLimit: false, action });
  limit = (ms: number, action: () => void) => this.#add({ due: this.now() + ms, isLimit: true, action });

  /** Jumps forward. Every pause and time limit that falls due ends, so a stalled request times out. */
  advance(ms: number): void {
    this.jumps.total += ms;
    this.#publish();
    for (const timer of [...this.#timers].sort((a, b) => a.due - b.due)) this.#arm(timer);
  }

  /** Jumps forward without using up time limits, so that a request in flight is not cut off. */
  skip(ms: number): void {
    for (const timer of this.#timers) if (timer.isLimit) timer.due += ms;
    this.jumps.skipped += ms;
    this.advance(ms);
  }

  /** Sets the time of day back, in this process only. As with real timers, pauses and limits keep their length. */
  setBack(ms: number): void {
    this.jumps.total -= ms;
    for (const timer of this.#timers) timer.due -= ms;
  }

  /** Sets back the clocks of the other processes, while this one and the simulators keep the right time. */
  setFollowersBack(ms: number): void {
    this.jumps.followersBehind += ms;
    this.#publish();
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

  #publish(): void {
    if (!this.file) return;
    Deno.writeTextFileSync(`${this.file}.next`, JSON.stringify(this.jumps));
    Deno.renameSync(`${this.file}.next`, this.file);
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

/** Makes the same jumps as a `TestClock` in another process. */
export class FollowingClock extends TestClock {
  constructor(file: string) {
    super();
    let isFollowing = false;
    const follow = () => {
      if (isFollowing) return;
      isFollowing = true;
      const { total, skipped, followersBehind }: Jumps = JSON.parse(Deno.readTextFileSync(file));
      if (followersBehind > this.jumps.followersBehind) {
        this.setBack(followersBehind - this.jumps.followersBehind);
        this.jumps.followersBehind = followersBehind;
      }
      if (skipped > this.jumps.skipped) this.skip(skipped - this.jumps.skipped);
      const lagMs = total - followersBehind - this.jumps.total;
      if (lagMs > 0) this.advance(lagMs);
      isFollowing = false;
    };
    this.now = () => (follow(), Date.now() + this.jumps.total);
    setInterval(follow, 25);
  }
}
