import assert from "node:assert/strict";
import { z } from "zod";
import { HOUR } from "../../common/clock.ts";
import type { Database, Key } from "../../store/database.ts";
import { storeTest } from "./_engines.ts";

/** Twenty watchers of one key. */
function watchers(db: Database, cached = false) {
  const stop = new AbortController();
  const options = { pollMs: () => HOUR, signal: stop.signal, cached };
  const all = Array.from({ length: 20 }, () => db.watch(["job"], z.number(), options));
  return {
    /** The different values that they yield next. */
    next:
      async () => [...new Set((await Promise.all(all.map((one) => one.next()))).map(({ value }) => value))],
    [Symbol.dispose]: () => stop.abort(),
  };
}

storeTest("watchers get a write made here with no read", async ({ db, probe }) => {
  await db.set(["job"], 1);
  using watching = watchers(db, true);
  assert.deepEqual(await watching.next(), [1]);
  const next = watching.next();
  await db.set(["job"], 2);
  assert.deepEqual(await next, [2]);
  await db.delete(["job"]);
  assert.deepEqual(await watching.next(), [undefined]);
  assert.equal(probe.trips.reads, 0);
});

storeTest("watchers share one read for another process's write", async ({ db, other, probe, clock }) => {
  using watching = watchers(db);
  assert.deepEqual(await watching.next(), [undefined]);
  const next = watching.next();
  await other.set(["job"], 1);
  clock.advance(HOUR);
  assert.deepEqual(await next, [1]);
  assert.equal(probe.trips.reads, 2);
});

storeTest("one process's onWrite, passed to another's notify, wakes its watchers", async ({ db, other }) => {
  const heard: Key[] = [];
  const stop = other.onWrite((keys) => keys.forEach((key) => (heard.push(key), db.notify(key))));
  using watching = watchers(db);
  await watching.next();
  await other.set(["job"], 1);
  assert.deepEqual(await watching.next(), [1]);
  stop();
  await other.set(["job"], 2);
  assert.deepEqual(heard, [["job"]]);
});
