/** What a tool is told about its request, on a made-up tool that waits until it is told to stop. */
import assert from "node:assert/strict";
import { InMemoryTransport } from "@modelcontextprotocol/client";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";
import { HOUR, SECOND, sleep } from "../../common/clock.ts";
import { readSettings } from "../../common/settings.ts";
import { createAccessKey } from "../../core/accounts/access_keys.ts";
import { connectCurrent, type Loose } from "../../dev/harness/client.ts";
import { type Connection, credentialHeaders, eventually, startWorld } from "../../dev/harness/world.ts";
import { Catalogue } from "../../server/catalogue/catalogue.ts";
import { localServer } from "../../server/mcp/stdio.ts";
import { startHttp } from "../../server/start.ts";
import { anyone } from "../../tools/_access.ts";
import { defineTool } from "../../tools/_tool.ts";

const MODERN = "2026-07-28";

async function setUp() {
  const world = await startWorld();
  const calls: { requestId: string; drops: number; hasEnded: boolean }[] = [];
  const tool: Loose = defineTool({
    name: "hold",
    title: "Hold",
    description: "Waits.",
    input: z.object({ wait: z.boolean().default(true) }),
    output: z.object({}),
    hints: { readOnly: true, destructive: false, idempotent: true, openWorld: false },
    access: anyone,
    async run({ wait }, context) {
      const call = { requestId: context.requestId, drops: 0, hasEnded: false };
      calls.push(call);
      context.onCancelled(() => call.drops++);
      if (wait) await sleep(world.clock, HOUR, AbortSignal.any([context.signal, context.app.closing]));
      call.hasEnded = true;
      return {};
    },
  });
  const settings = readSettings(world.env);
  const server = await startHttp(settings, [{ tool }], { clock: world.clock, log() {} });

  async function send(message: Loose, connection: Connection, signal?: AbortSignal) {
    const isModern = connection.kind === "modern";
    const _meta = {
      "io.modelcontextprotocol/protocolVersion": MODERN,
      "io.modelcontextprotocol/clientCapabilities": {},
    };
    const response = await fetch(`${server.url}/mcp`, {
      method: "POST",
      headers: {
        "content-type": "application/json",
        accept: "application/json, text/event-stream",
        ...isModern && { "mcp-protocol-version": MODERN, "mcp-method": message.method },
        ...isModern && message.params.name && { "mcp-name": "hold" },
        ...credentialHeaders(connection),
      },
      body: JSON.stringify({
        jsonrpc: "2.0",
        ...message,
        params: { ...message.params, ...isModern && { _meta } },
      }),
      signal,
    });
    const text = await response.text();
    assert.ok(response.ok, text);
  }

  return {
    world,
    server,
    call: (id: unknown, connection: Connection, wait = true, signal?: AbortSignal) =>
      send({ id, method: "tools/call", params: { name: "hold", arguments: { wait } } }, connection, signal),
    cancel: (requestId: unknown, connection: Connection) =>
      send({ method: "notifications/cancelled", params: { requestId } }, connection),
    /** The next call to reach the tool. */
    next: () => eventually(() => calls.shift()),
    async session(key: string): Promise<Connection> {
      const { sessionId = "" } = await world.connect({ server, key });
      return { key, headers: { "mcp-session-id": sessionId } };
    },
    local(era: "legacy" | "modern") {
      const [near, far] = InMemoryTransport.createLinkedPair();
      const { whole } = new Catalogue([{ tool }], settings);
      serveStdio(() => localServer(server.app, whole), { transport: far });
      return connectCurrent(near, era);
    },
    async [Symbol.asyncDispose]() {
      await server.stop();
      await world[Symbol.asyncDispose]();
    },
  };
}

Deno.test("a request id is the same for a resend, and differs by id, session and credential", async () => {
  await using rig = await setUp();
  const [key, otherKey] = [await rig.world.accessKey(), await rig.world.accessKey()];
  const idOf = async (id: unknown, connection: Connection) => {
    await rig.call(id, connection, false);
    return (await rig.next()).requestId;
  };
  const callers: Connection[] = [
    await rig.session(key),
    await rig.session(key),
    { key },
    { key: otherKey, kind: "modern" },
    { bearer: "one" },
    { bearer: "two", kind: "modern" },
  ];
  const seen = [await idOf(1, {}), await idOf(1, {})];
  for (const caller of callers) {
    const first = await idOf(1, caller);
    assert.equal(await idOf(1, caller), first);
    seen.push(first, await idOf("1", caller), await idOf(2, caller));
  }
  assert.equal(new Set(seen).size, seen.length);
});

Deno.test("a caller whose header only spells an access key's id is not that key", async () => {
  await using rig = await setUp();
  const { key: { id }, token: key } = await createAccessKey(rig.server.app.db, { name: "Ann" });
  const answered = rig.call(0, { key });
  const call = await rig.next();
  for (const authorization of [id, `Bearer ${id}`]) await rig.cancel(0, { headers: { authorization } });
  const { drops } = call;
  await rig.cancel(0, { key });
  await answered;
  assert.deepEqual([drops, call.drops], [0, 1]);
});

Deno.test("a cancellation reaches the same caller's pending call and no other", async () => {
  await using rig = await setUp();
  const key = await rig.world.accessKey();
  const callers: Connection[] = [
    await rig.session(key),
    await rig.session(key),
    { key },
    { key: await rig.world.accessKey(), kind: "modern" },
  ];
  for (const caller of callers) {
    const answered = rig.call(0, caller);
    const call = await rig.next();
    for (const other of [{}, ...callers]) await rig.cancel(other === caller ? 1 : 0, other);
    assert.deepEqual([call.drops, call.hasEnded], [0, false]);
    await rig.cancel(0, caller);
    await answered;
    assert.equal(call.drops, 1);

    await rig.call(5, caller, false);
    await rig.cancel(5, caller);
    assert.equal((await rig.next()).drops, 0, "An answered call is past cancelling");
  }
});

Deno.test("a dropped connection ends the wait and cancels nothing, unless the client then says so", async () => {
  await using rig = await setUp();
  const key = await rig.world.accessKey();
  for (const caller of [await rig.session(key), { key, kind: "modern" } as const]) {
    const hangUp = new AbortController();
    const lost = assert.rejects(rig.call(3, caller, true, hangUp.signal));
    const call = await rig.next();
    hangUp.abort();
    await lost;
    await eventually(() => call.hasEnded);
    assert.equal(call.drops, 0);
    await rig.cancel(3, caller);
    assert.equal(call.drops, 1);
  }
});

Deno.test("the official clients cancel on every transport, and closing one cancels nothing", async () => {
  await using rig = await setUp();
  const { world, server } = rig;
  const key = await world.accessKey();
  const clients = [
    await rig.local("legacy"),
    await rig.local("modern"),
    ...await Promise.all(
      (["http", "sdk1", "sse"] as const).map((kind) => world.connect({ server, key, kind })),
    ),
  ];
  for (const client of clients) {
    const stop = new AbortController();
    const stopped = assert.rejects(client.raw("hold", {}, { signal: stop.signal }));
    const cancelled = await rig.next();
    stop.abort();
    await stopped;
    await eventually(() => cancelled.drops === 1 && cancelled.hasEnded);

    const closed = assert.rejects(client.raw("hold"));
    const abandoned = await rig.next();
    await client.close();
    await closed;
    await eventually(() => abandoned.hasEnded);
    assert.equal(abandoned.drops, 0);
  }
});

Deno.test("a large call that waits counts against its own key's memory budget and no other's", async () => {
  await using rig = await setUp();
  const { world, server } = rig;
  const [key, otherKey] = [await world.accessKey(), await world.accessKey()];
  const large = { _meta: { padding: "x".repeat(30 * 1024 * 1024) } };
  const statusFor = async (key: string) => {
    const response = await world.post("ping", large, { server, key }).catch(() => undefined);
    await response?.text();
    // A refusal may close the connection while the body is still being sent.
    return response?.status ?? 503;
  };
  // On this transport the POST is answered while the call goes on.
  const { sdk } = await world.connect({ server, key, kind: "sse" });
  const stop = new AbortController();
  const stopped = assert.rejects(
    (sdk as Loose).callTool({ name: "hold", ...large }, undefined, { signal: stop.signal }),
  );
  await rig.next();
  world.clock.skip(2 * SECOND);
  assert.deepEqual([await statusFor(otherKey), await statusFor(key)], [200, 503]);
  stop.abort();
  await stopped;
  await eventually(async () => await statusFor(key) === 200);
});
