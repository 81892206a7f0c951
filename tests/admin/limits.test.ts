import assert from "node:assert/strict";
import { DAY, isoTime, MINUTE, nextUtcMidnight, SECOND } from "../../common/clock.ts";
import type { Loose } from "../../dev/harness/client.ts";
import { eventually, startWorld } from "../../dev/harness/world.ts";
import { adminApi } from "./_api.ts";

Deno.test("100 calls at once on two processes are admitted up to the daily limit and no further", async (t) => {
  await using world = await startWorld({
    env: ({ pixellab }) => ({ PIXELLAB_API_KEYS: pixellab.addAccount({ slots: 30 }).key }),
  });
  world.clock.skip(nextUtcMidnight(world.clock.now()) - world.clock.now() + 10 * MINUTE);
  const admin = adminApi(world.server);
  const { token: key } = await admin.call("POST /mcp-keys", {
    name: "capped",
    dailyLimits: { ark: 7, pixellab: 9 },
  });
  const clients = [await world.connect({ key }), await world.connect({ key, server: await world.spawn() })];
  const tools = [
    ["generate_images", (text: string) => ({ prompt: text }), 7, () => world.ark.ledger],
    [
      "create_character",
      (text: string) => ({ description: text, mode: "standard" }),
      9,
      () => world.pixellab.ledger,
    ],
  ] as const;

  for (const [tool, argumentsOf, limit, billed] of tools) {
    await t.step(tool, async () => {
      const results: Loose[] = await Promise.all(
        Array.from(
          { length: 100 },
          (_, index) => clients[index % 2]?.raw(tool, argumentsOf(`knight ${index}`)),
        ),
      );
      const refusals = results.filter(({ isError }) => isError).map(({ content }) => content[0].text);
      assert.equal(refusals.length, 100 - limit);
      const resets = isoTime(nextUtcMidnight(world.clock.now()));
      for (const text of refusals) {
        assert.match(text, new RegExp(`^daily_limit_reached: .* resets at ${resets}`));
      }
      await eventually(async () => (await admin.call("GET /jobs?open=true")).items.length === 0);
      assert.equal(billed().length, limit);
    });
  }
  assert.deepEqual((await admin.call("GET /mcp-keys")).items[0].usedToday, { pixellab: 9, ark: 7 });
  world.clock.skip(DAY);
  await clients[0]?.call("generate_images", { prompt: "the next day" });
});

Deno.test("a limit counts what was billed, and what may have been", async () => {
  await using world = await startWorld();
  const client = await world.connect({ key: await world.accessKey({ dailyLimits: { ark: 2 } }) });
  world.ark.failNext("InputTextSensitiveContentDetected");
  await client.fail("generate_images", { prompt: "refused, so free" });
  world.ark.network.inject("POST /api/v3/images", { kind: "lose-reply" });
  await client.raw("generate_images", { prompt: "lost on the way back" });
  await client.call("generate_images", { prompt: "made" });
  assert.equal(
    (await client.fail("generate_images", { prompt: "one too many" })).code,
    "daily_limit_reached",
  );
  assert.equal(world.ark.ledger.length, 2);
});

Deno.test("revoking a key closes its open stream on another instance, and no other stream", async () => {
  await using world = await startWorld();
  const admin = adminApi(world.server);
  const other = await world.start();
  const key = await admin.call("POST /mcp-keys", { name: "streaming" });
  const bystander = await world.connect({ kind: "sse", server: other, key: await world.accessKey() });
  const stream = await fetch(`${other.url}/sse`, { headers: { authorization: `Bearer ${key.token}` } });
  let received: string | undefined;
  stream.text().then((text) => received = text);

  await admin.call(`POST /mcp-keys/${key.id}/revoke`);
  await eventually(() => (world.clock.skip(SECOND), received), "the stream to end");
  assert.match(received ?? "", /^event: endpoint/);
  await bystander.call("list_images");
});

Deno.test("revoking a key stops its queued job before it is paid for", async () => {
  await using world = await startWorld({
    pixellab: { durations: { create: 2 * MINUTE, animate: 0 } },
    env: ({ pixellab }) => ({ PIXELLAB_API_KEYS: pixellab.addAccount({ slots: 1 }).key }),
  });
  const admin = adminApi(await world.start());
  const key = await admin.call("POST /mcp-keys", { name: "queueing" });
  const client = await world.connect({ key: key.token });
  await client.call("create_character", { description: "the first knight" });
  const queued = await world.clock.race(
    client.call("create_character", { description: "the second knight" }),
  );
  assert.equal(queued.status, "queued");

  await admin.call(`POST /mcp-keys/${key.id}/revoke`);
  world.pixellab.finishJobs();
  const job = await eventually(async () => {
    world.clock.skip(2 * SECOND);
    return (await admin.call("GET /jobs")).items.find(({ id, endedAt }: Loose) =>
      id === queued.jobId && endedAt
    );
  });
  assert.deepEqual([job.state, job.error.code, job.spent], ["failed", "access_revoked", 0]);
  assert.equal(world.pixellab.ledger.length, 1);
});
