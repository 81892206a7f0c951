import assert from "node:assert/strict";
import { startWorld } from "../support/world.ts";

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
