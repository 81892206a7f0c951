import type { Clock } from "../common/clock.ts";
import type { Log } from "../common/log.ts";
import type { Settings } from "../common/settings.ts";
import type { Store } from "../store/open.ts";

/** What one running server shares between its calls. */
export interface App extends Store {
  settings: Settings;
  clock: Clock;
  log: Log;
  transport: "http" | "stdio";
  /** It runs a stdio server's jobs, and has no client of its own. */
  isWorker: boolean;
  startedAt: number;
  /** Aborts when the server starts to shut down. */
  closing: AbortSignal;
  /** Runs work that no caller waits for. A failure is logged, and shutdown waits for it. */
  background(name: string, work: () => Promise<unknown>): void;
}

/** Something made once for each app, on first use: a client, a pool, a cache. */
export function service<T>(make: (app: App) => T): (app: App) => T {
  const made = new WeakMap<App, { value: T }>();
  return (app) => {
    const known = made.get(app);
    if (known) return known.value;
    const value = make(app);
    made.set(app, { value });
    return value;
  };
}
