import assert from "node:assert/strict";
import { HOUR, SECOND } from "../../common/clock.ts";
import { ADMIN_TOKEN, eventually, startWorld } from "../../dev/harness/world.ts";
import { withLock } from "../../store/locks.ts";

async function statusOf(reply: Promise<Response>): Promise<number> {
  const response = await reply;
  await response.text();
  return response.status;
}

Deno.test("with the clock set back an hour, the rate limit starts afresh and still holds", async () => {
  await using world = await startWorld({ env: { ATELIER_RATE_LIMIT: "2" } });
  const other = await world.start();
  const call = (server = world.server) =>
    statusOf(world.post("tools/call", { name: "connection_status" }, { server }));
  assert.deepEqual([await call(), await call(), await call(), await call(other)], [200, 200, 429, 429]);
  world.clock.setBack(HOUR);
  assert.deepEqual([await call(), await call(other), await call()], [200, 200, 429]);
});

Deno.test("with the clock set back an hour, wrong tokens do not shut the admin out", async () => {
  await using world = await startWorld();
  const signIn = (token: string) =>
    statusOf(
      fetch(`${world.server.url}/api/v1/admin/audit`, {
        headers: { authorization: `Bearer ${token}` },
      }),
    );
  for (let guess = 0; guess < 10; guess++) await signIn("wrong");
  assert.equal(await signIn(ADMIN_TOKEN), 429);
  world.clock.setBack(HOUR);
  assert.equal(await signIn(ADMIN_TOKEN), 200);
});

Deno.test("with the clock set back an hour, a lock is held for one more term and no longer", async () => {
  await using world = await startWorld();
  const { clock, server: { app: { db } } } = world;
  const options = { holdMs: 20 * SECOND, waitMs: 40 * SECOND };
  const stuck = Promise.withResolvers<void>();
  let isHeld = false;
  const holder = withLock(db, "name", options, () => (isHeld = true, stuck.promise));
  await eventually(() => isHeld);
  clock.setBack(HOUR);
  const askedAt = clock.now();
  const takenAt = await clock.race(withLock(db, "name", options, () => Promise.resolve(clock.now())));
  assert.ok(takenAt - askedAt >= options.holdMs);
  stuck.resolve();
  await holder;
});
