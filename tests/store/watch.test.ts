import assert from "node:assert/strict";
import { z } from "zod";
import { HOUR } from "../../common/clock.ts";
import { Database, type Key } from "../../store/database.ts";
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

/** These tests are about polling, which an engine that reports changes falls back on. */
function polled(db: Database): Database {
  return new Database({ ...db.engine, listen: undefined }, db.clock);
}

storeTest("watchers get a write made here with no read", async (bench) => {
  const [db, { probe }] = [polled(bench.db), bench];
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

storeTest("watchers share one read for another process's write", async (bench) => {
  const [db, { other, probe, clock }] = [polled(bench.db), bench];
  using watching = watchers(db);
  assert.deepEqual(await watching.next(), [undefined]);
  const next = watching.next();
  await other.set(["job"], 1);
  clock.advance(HOUR);
  assert.deepEqual(await next, [1]);
  assert.equal(probe.trips.reads, 2);
});

storeTest("one process's onWrite, passed to another's notify, wakes its watchers", async (bench) => {
  const [db, { other }] = [polled(bench.db), bench];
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
