import { z } from "zod";
import { HOUR, MINUTE } from "../../common/clock.ts";
import { Secrets } from "../../common/secrets.ts";
import { readSettings } from "../../common/settings.ts";
import { TestClock } from "../../dev/harness/clock.ts";
import { EngineProbe } from "../../dev/harness/engine_probe.ts";
import type { Key } from "../../store/database.ts";
import type { Converters } from "../../store/migration/converter.ts";
import { openStore, type Store } from "../../store/open.ts";

const SECRET = "the-secret-of-the-older-release";
export const any = z.any();

export const PLACES = {
  "a file": {},
  "KV Connect": { ATELIER_KV_URL: "http://127.0.0.1:1" },
  "Deploy": { DENO_DEPLOY: "true", DENO_KV_REQUIRES_DISTRIBUTED_DATABASE: "error" },
};

/** A database of format 1 that the older process, `old`, keeps open. A file stands in for a hosted one. */
export async function format1(env = {}) {
  const folder = Deno.makeTempDirSync();
  const file = `${folder}/atelier.sqlite`;
  const { openKv } = Deno;
  const old = await openKv(file);
  Object.defineProperty(Deno, "openKv", { value: () => openKv(file) });
  await old.set(["format"], { version: 1, secretCheck: new Secrets(SECRET).sign("secret-check", "") });
  const settings = readSettings({
    ATELIER_DATA_DIR: folder,
    ATELIER_SECRET: SECRET,
    ATELIER_ADMIN_TOKEN: SECRET,
    ...env,
  });
  const [clock, probe] = [new TestClock(), new EngineProbe()];
  const stores: Store[] = [];
  const logs: unknown[] = [];
  return {
    folder,
    old,
    clock,
    probe,
    logs,
    oldValue: async (key: Key) => any.parse((await old.get(key)).value),
    async open(converters: Converters = {}) {
      const store = await openStore(settings, clock, {
        wrapEngine: probe.wrap,
        converters: () => Promise.resolve(converters),
        log: (event, fields) => logs.push({ event, ...fields }),
      });
      stores.push(store);
      return store;
    },
    /** A minute passes, and a sweep runs. */
    sweep: (store: Store) => (clock.skip(MINUTE), store.catchUp()),
    async [Symbol.asyncDispose]() {
      Object.defineProperty(Deno, "openKv", { value: openKv });
      old.close();
      await Promise.all(stores.map(({ db }) => db.close()));
      Deno.removeSync(folder, { recursive: true });
    },
  };
}

export function job(fields: object) {
  return { state: "queued", steps: {}, lateReplies: 0, deadline: Date.now() + HOUR, ...fields };
}
