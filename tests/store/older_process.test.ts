/** Sharing a converted database with a process of the older release. */
import assert from "node:assert/strict";
import { DAY, HOUR } from "../../common/clock.ts";
import { any, format1, job, PLACES } from "./_format_1.ts";

Deno.test("a job belongs to one release at a time, and its late reply still arrives", async () => {
  await using t = await format1();
  const lease = { holder: "older", until: Date.now() + HOUR };
  await t.old.set(["job", "queued"], job({}));
  await t.old.set(["job", "held"], job({ state: "running", lease }));
  const store = await t.open();
  const ours = (id: string) => store.db.get(["job", id], any);
  assert.equal(await ours("held"), undefined);
  assert.deepEqual((await t.oldValue(["job", "held"])).lease, lease);
  assert.equal((await ours("queued")).lease, undefined);
  assert.ok((await t.oldValue(["job", "queued"])).lease.until > Date.now() + 1000 * DAY);

  t.clock.skip(HOUR);
  await t.sweep(store);
  await store.db.set(["job", "held"], { ...await ours("held"), state: "unknown" });
  const steps = { send: { state: "done", paid: true, value: "receipt" } };
  await t.old.set(["job", "held"], { ...await t.oldValue(["job", "held"]), steps });
  await t.sweep(store);
  const held = await ours("held");
  assert.deepEqual([held.state, held.steps, held.lease], ["unknown", steps, undefined]);
});

Deno.test("a job that the older process claims during its conversion is left to it", async () => {
  await using t = await format1();
  await t.old.set(["job", "j"], job({}));
  const { wrap } = t.probe;
  t.probe.wrap = (engine) => ({
    ...wrap(engine),
    async commit(commit) {
      if (commit.writes.some(({ key }) => key[0] === "job")) {
        await t.old.set(["job", "j"], job({ lease: { holder: "older", until: Date.now() + HOUR } }));
      }
      return await engine.commit(commit);
    },
  });
  assert.equal(await (await t.open()).db.get(["job", "j"], any), undefined);
  assert.equal((await t.oldValue(["job", "j"])).lease.holder, "older");
});

Deno.test("a credential that is withdrawn here stops working in the older process at once", async () => {
  await using t = await format1();
  await t.old.set(["access_key", "k"], { tokenHash: "first" });
  await t.old.set(["provider_key", "ark", "p"], { masked: "first" });
  await t.old.set(["grant", "g"], { expiresAt: Date.now() + DAY });
  const store = await t.open();
  const { db } = store;
  await db.set(["access_key", "k"], { tokenHash: "rotated" });
  assert.equal((await t.oldValue(["access_key", "k"])).tokenHash, "rotated");
  await db.set(["access_key", "k"], { tokenHash: "rotated", revokedAt: 5 });
  assert.equal((await t.oldValue(["access_key", "k"])).revokedAt, 5);
  for (const key of [["grant", "g"], ["provider_key", "ark", "p"]]) {
    await db.delete(key);
    assert.equal(await t.oldValue(key), null);
  }
  await db.set(["provider_key", "ark", "p"], { masked: "added again" });
  await t.sweep(store);
  assert.deepEqual(await db.get(["provider_key", "ark", "p"], any), { masked: "added again" });
  assert.deepEqual(await db.get(["access_key", "k"], any), { tokenHash: "rotated", revokedAt: 5 });
});

Deno.test("a quiet file is not read again, and a quiet hosted database ever less", async () => {
  for (const [env, most] of [[PLACES["a file"], 1], [PLACES.Deploy, 45]] as const) {
    await using t = await format1(env);
    await t.old.set(["resource", "r"], {});
    const store = await t.open();
    const passes: number[] = [];
    for (let hour = 0; hour < 40 * 24; hour += 4) {
      t.probe.reset();
      t.clock.skip(4 * HOUR);
      await store.catchUp();
      if (t.probe.trips.lists > 0) passes.push(hour);
    }
    assert.ok(passes.length <= most && passes.every((hour) => hour <= 32 * 24), String(passes));
  }
});
