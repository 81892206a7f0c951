import assert from "node:assert/strict";
import { Failure } from "../../common/errors.ts";
import { startWorld } from "../../dev/harness/world.ts";
import { assertRefused } from "./_refusals.ts";

Deno.test("a client that hangs up half way through a body is no error of ours", async () => {
  await using world = await startWorld();
  const port = Number(new URL(world.server.url).port);
  for (const path of ["/mcp", "/api/v1/admin/session", "/oauth/register"]) {
    for (const framing of ["content-length: 100", "content-length: 100000", "transfer-encoding: chunked"]) {
      using socket = await Deno.connect({ hostname: "127.0.0.1", port });
      const head = `POST ${path} HTTP/1.1\r\nhost: localhost\r\ncontent-type: application/json\r\n${framing}`;
      await socket.write(new TextEncoder().encode(`${head}\r\n\r\n20\r\n{"a`));
      // A whole request to the same route, by whose end the cut one is being read.
      await (await fetch(world.server.url + path, { method: "POST", body: "{}" })).text();
    }
  }
  await world.server.stop();
  assert.deepEqual(world.logs.filter(({ event }) => event === "internal_error"), []);
});

Deno.test("a busy database is a 503 with the request's id, and never a rejected key", async () => {
  await using world = await startWorld();
  const key = await world.accessKey();
  const { db } = world.server.app;
  const get = db.get.bind(db);
  db.get = (name, schema) =>
    name[0] === "access_key"
      ? Promise.reject(new Failure("database_busy", "Busy.", { retryable: true }))
      : get(name, schema);
  assert.equal((await assertRefused(world.post("ping", {}, { key }), 503)).headers.get("retry-after"), "1");
});

Deno.test("a request that is too large is refused under its id, which the official clients write last", async () => {
  await using world = await startWorld();
  const padded = (megabytes: number) => ({ query: "x".repeat(megabytes * 1024 * 1024), id: 7 });
  const body = JSON.stringify({ method: "ping", params: padded(5), jsonrpc: "2.0", id: "last" });
  const headers = { "content-type": "application/json" };
  await assertRefused(fetch(`${world.server.url}/mcp`, { method: "POST", headers, body }), 413, "last");
  await assert.rejects((await world.stdio()).raw("search_docs", padded(49)), /48 MB at most/);
});
