import type { Engine, Entry } from "../engine.ts";
import { type Key, nameOf } from "../keys.ts";

const MAX_ENTRIES = 10_000;

/**
 * Holds the counters of a deployment that is not set up and so keeps nothing else. Deno's own in-memory KV is
 * missing or refuses to open there. It lists nothing, and forgets its oldest entries when it is full.
 */
export function scratchEngine(): Engine {
  const entries = new Map<string, Entry>();
  const read = (key: Key): Entry => entries.get(nameOf(key)) ?? { key };
  let commits = 0;
  return {
    maxChecks: 100,
    read: (keys) => Promise.resolve(keys.map(read)),
    list: () => Promise.resolve([]),
    commit({ checks, writes }) {
      if (checks.some(({ key, version }) => read(key).version !== version)) return Promise.resolve(undefined);
      const version = String(++commits).padStart(20, "0");
      for (const { key, bytes } of writes) {
        entries.delete(nameOf(key));
        if (bytes) entries.set(nameOf(key), { key, bytes, version });
      }
      for (const name of entries.keys().take(Math.max(0, entries.size - MAX_ENTRIES))) entries.delete(name);
      return Promise.resolve(version);
    },
    close: () => Promise.resolve(),
  };
}
