/** Converting a database of format 1. */
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { z } from "zod";
import { DAY, HOUR, MINUTE, utcDay } from "../../common/clock.ts";
import { StorageFailure } from "../../common/errors.ts";
import { atelier } from "../../dev/harness/process.ts";
import { startWorld } from "../../dev/harness/world.ts";
import { openSqlite } from "../../store/data_folder.ts";
import type { Key } from "../../store/database.ts";
import { keyBytes } from "../../store/keys.ts";
import { type Converters, NOT_YET } from "../../store/migration/converter.ts";
import { any, format1, job, PLACES } from "./_format_1.ts";

/** Counts how often each resource was converted. */
const counting: Converters = {
  async resource({ key }, tx) {
    tx.set(["asset", ...key], (await tx.get(["asset", ...key], z.number()) ?? 0) + 1);
    tx.set(["assets"], (await tx.get(["assets"], z.number()) ?? 0) + 1);
  },
};

for (const [place, env] of Object.entries(PLACES)) {
  Deno.test(`on ${place}, values and expiries are kept, and the older release can no longer start`, async () => {
    await using t = await format1(env);
    const now = Date.now();
    const entries: [Key, unknown, number?][] = [
      [["provider_key", "ark", "pk_1"], { sealed: Uint8Array.of(0, 10, 255), masked: "…é" }],
      [["blob", "b", 0], new Uint8Array(60_000).fill(7), 2 * HOUR],
      [["grant", "g"], { expiresAt: now + 5 * DAY }, 5 * DAY],
      [["audit", now - 100 * DAY, 0, "x"], { action: "keys.add" }, 300 * DAY],
      [["job", "j"], job({ state: "done", endedAt: now - DAY }), 6 * DAY],
    ];
    for (const [key, value] of entries) await t.old.set(key, value);
    await t.old.set(["sign_in", "lapsed"], { until: now - 1 });

    const { db, secretChanged } = await t.open();
    assert.equal(secretChanged, false);
    using sqlite = openSqlite(`${t.folder}/atelier.sqlite`);
    for (const [key, value, keptMs] of entries) {
      assert.deepEqual(await db.get(key, any), value);
      assert.deepEqual(await t.oldValue(key), value);
      const row = sqlite.prepare("select expiration_ms as at from kv where k = ?").get(keyBytes([2, ...key]));
      assert.ok(Math.abs(Number(row?.at) - (keptMs ? now + keptMs : -1)) < MINUTE, String(key));
    }
    assert.equal(await db.get(["sign_in", "lapsed"], any), undefined);
    assert.equal((await t.oldValue(["format"])).version, 2);
    assert.equal(existsSync(`${t.folder}/atelier-format-1.sqlite`), place === "a file");

    await t.old.set(["format"], { version: 1 });
    await t.sweep(await t.open());
    assert.equal((await t.oldValue(["format"])).version, 2);
  });

  Deno.test(`on ${place}, late writes of the older process are merged with ours`, async () => {
    await using t = await format1(env);
    const usage = ["usage", utcDay(Date.now()), "ws", "", "tool"];
    const grant = { expiresAt: Date.now() + DAY };
    await t.old.set(usage, { tool: "tool", count: 3, cost: { USD: 0.1 } });
    await t.old.set(["access_key", "k"], { name: "first", tokenHash: "h" });
    await t.old.set(["resource", "deleted here"], { status: "processing" });
    await t.old.set(["grant", "ended there"], grant);
    await t.old.set(["sign_in", "expires there"], { until: Date.now() + MINUTE / 2 });
    const store = await t.open();
    const { db } = store;

    await db.set(usage, { tool: "tool", count: 5, cost: { USD: 0.3 } });
    await db.set(["access_key", "k"], { name: "renamed", tokenHash: "h" });
    await db.delete(["resource", "deleted here"]);
    await db.set(["sign_in", "expires there"], { until: Date.now() + DAY });
    await t.old.set(usage, { tool: "tool", count: 4, cost: { USD: 0.2, CNY: 1 } });
    await t.old.set(["access_key", "k"], { name: "first", tokenHash: "h", revokedAt: 1 });
    await t.old.set(["resource", "deleted here"], { status: "completed" });
    await t.old.set(["resource", "late"], { status: "completed" });
    await t.old.delete(["grant", "ended there"]);
    await t.old.delete(["sign_in", "expires there"]);
    await t.sweep(store);
    await t.sweep(store);

    assert.deepEqual(await db.get(usage, any), { tool: "tool", count: 6, cost: { USD: 0.4, CNY: 1 } });
    assert.deepEqual(await db.get(["access_key", "k"], any), {
      name: "renamed",
      tokenHash: "h",
      revokedAt: 1,
    });
    assert.equal(await db.get(["resource", "deleted here"], any), undefined);
    assert.deepEqual(await db.get(["resource", "late"], any), { status: "completed" });
    assert.equal(await db.get(["grant", "ended there"], any), undefined);
    assert.ok(await db.get(["sign_in", "expires there"], any));
  });

  Deno.test(`on ${place}, two first starts at once convert each entry once`, async () => {
    await using t = await format1(env);
    await Promise.all(Array.from({ length: 210 }, (_, n) => t.old.set(["resource", `r${n}`], { n })));
    for (const { db } of await Promise.all([t.open(counting), t.open(counting)])) {
      assert.equal(await db.get(["assets"], any), 210);
    }
  });
}

Deno.test("a migration that is cut off at any commit goes on at the next start", async () => {
  for (const point of ["before", "after"] as const) {
    for (let nth = 1;; nth++) {
      await using t = await format1();
      const allowance = ["allowance", "k", "ark", utcDay(Date.now())];
      await t.old.set(allowance, 4);
      await t.old.set(["job", "j"], job({}));
      for (const id of ["a", "b"]) await t.old.set(["resource", id], {});
      t.probe.failCommit(nth, point);
      await t.open(counting).catch((error) => assert.ok(error instanceof StorageFailure));
      if (t.probe.failures === 0) {
        assert.ok(nth > 5);
        break;
      }
      const { db } = await t.open(counting);
      const values = await Promise.all([allowance, ["assets"], ["job", "j"]].map((key) => db.get(key, any)));
      assert.deepEqual([values[0], values[1], values[2].state, values[2].lease], [4, 2, "queued", undefined]);
      using backup = openSqlite(`${t.folder}/atelier-format-1.sqlite`);
      assert.equal(backup.prepare("select count(*) as n from kv").get()?.n, 5);
    }
  }
});

Deno.test("an entry whose converter fails or waits holds up no other, and is tried again", async () => {
  await using t = await format1();
  for (const id of ["fails", "waits", "works"]) await t.old.set(["resource", id], id);
  let isMended = false;
  const store = await t.open({
    resource({ value }, tx) {
      tx.set(["asset", String(value)], value);
      if (!isMended && value === "fails") throw new Error("unreadable");
      if (!isMended && value === "waits") return NOT_YET;
    },
  });
  const assets = () => Array.fromAsync(store.db.scan({ prefix: ["asset"] }, any));
  assert.deepEqual(await assets(), ["works"]);
  assert.deepEqual(t.logs[0], { event: "migration_failed", type: "resource", entries: 1 });
  isMended = true;
  await t.sweep(store);
  assert.deepEqual(await assets(), ["fails", "waits", "works"]);
});

Deno.test("a new database refuses the older release, and one of a later format is not migrated", async () => {
  await using t = await format1();
  await t.old.set(["format"], { version: 3 });
  await assert.rejects(t.open(), /format 3.*Upgrade Atelier/);
  await t.old.delete(["format"]);
  await t.open();
  assert.equal((await t.oldValue(["format"])).version, 2);
  assert.ok(!existsSync(`${t.folder}/atelier-format-1.sqlite`));
});

Deno.test("commands that start together, with only the server's permissions, migrate a file", async () => {
  await using world = await startWorld();
  await using t = await format1();
  const key = {
    id: "k",
    name: "laptop",
    workspace: "ws",
    toolsets: [],
    dailyLimits: {},
    tokenHash: "h",
    createdAt: 1,
  };
  await t.old.set(["access_key", "k"], key);
  const env = { ...world.env, ATELIER_DATA_DIR: t.folder };
  for (const run of await Promise.all([1, 2].map(() => atelier(env, "access-keys list")))) {
    assert.match(run.stdout, /laptop/, run.stderr);
  }
  const backups = [...Deno.readDirSync(t.folder)].filter(({ name }) => name.includes("format-1"));
  assert.deepEqual(backups.map(({ name }) => name), ["atelier-format-1.sqlite"]);
  assert.equal((Deno.statSync(`${t.folder}/atelier-format-1.sqlite`).mode ?? 0) & 0o077, 0);
});
