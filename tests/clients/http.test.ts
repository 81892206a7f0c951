import assert from "node:assert/strict";
import { gzipSync } from "node:zlib";
import { download } from "../../clients/download.ts";
import { exchange, send } from "../../clients/http.ts";
import { MINUTE, systemClock } from "../../common/clock.ts";
import { Network } from "../../dev/simulators/kit.ts";

const MEGABYTE = 1024 * 1024;

function upstream(handler: (request: Request) => Response) {
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, handler);
  const request = { service: "Upstream", url: `http://127.0.0.1:${server.addr.port}`, timeoutMs: MINUTE };
  return { request, [Symbol.asyncDispose]: () => server.shutdown() };
}

Deno.test("a 300 MB reply is given up early, and leaves a paid request's outcome unknown", async () => {
  for (const headers of [new Headers(), new Headers({ "content-length": String(300 * MEGABYTE) })]) {
    let mostSent = 0;
    await using huge = upstream(() => {
      const megabytes = Array.from({ length: 300 }).keys().map((sent) => {
        mostSent = Math.max(mostSent, sent);
        return new Uint8Array(MEGABYTE);
      });
      return new Response(ReadableStream.from(megabytes), { headers });
    });
    const { request } = huge;
    await assert.rejects(send(systemClock, request), { code: "reply_too_large", retryable: false });
    await assert.rejects(send(systemClock, { ...request, write: true }), { name: "UnknownOutcome" });
    await assert.rejects(
      exchange(
        systemClock,
        { ...request, write: true },
        async ({ body }) => await body?.pipeTo(new WritableStream()),
      ),
      { name: "UnknownOutcome", message: /over the limit of 16 MB/ },
    );
    await assert.rejects(download(systemClock, { ...request, allowed: () => true, maxBytes: MEGABYTE }), {
      code: "download_too_large",
    });
    assert.ok(mostSent < 60, `${mostSent} MB were sent`);
  }
});

Deno.test("the cap counts a reply's bytes once decompressed, to the byte", async () => {
  const body = new Uint8Array(gzipSync("x".repeat(100_000)));
  await using packed = upstream(({ method }) =>
    new Response(body, { status: 202, headers: { "content-encoding": "gzip", "x-method": method } })
  );
  const reply = await send(systemClock, { ...packed.request, method: "DELETE", maxBytes: 100_000 });
  assert.deepEqual([reply.status, reply.headers.get("x-method"), reply.text.length], [
    202,
    "DELETE",
    100_000,
  ]);
  await assert.rejects(send(systemClock, { ...packed.request, maxBytes: 99_999 }), {
    code: "reply_too_large",
  });
});

Deno.test("a reply comes back whole at any length, wherever its pieces cut a character", async () => {
  let text = "";
  await using pieces = upstream(() => {
    const bytes = new TextEncoder().encode(text);
    const starts = Array.from({ length: Math.ceil(bytes.length / 1001) }, (_, index) => index * 1001);
    return new Response(ReadableStream.from(starts.map((start) => bytes.subarray(start, start + 1001))));
  });
  for (const length of [0, 1, 1023, 1024, 1025, 4096, 4097, 300_000]) {
    text = "勇".repeat(Math.floor(length / 3)) + "x".repeat(length % 3);
    assert.equal((await send(systemClock, pieces.request)).text, text);
    assert.equal((await send(systemClock, { ...pieces.request, maxBytes: length })).text, text);
  }
});

Deno.test("a stalled body meets its time limit even after a garbage collection", async () => {
  const stalled = new Network(() => new Response());
  await using _stop = { [Symbol.asyncDispose]: () => stalled.close() };
  stalled.inject("GET", { kind: "stall" });
  const script = `
    import { send } from "${import.meta.resolve("../../clients/http.ts")}";
    import { systemClock } from "${import.meta.resolve("../../common/clock.ts")}";
    setInterval(gc, 20);
    setTimeout(() => Deno.exit(1), 10_000);
    const request = { service: "Upstream", url: "${stalled.url}", timeoutMs: 500 };
    console.log(await send(systemClock, request).catch(({ message }) => message));
    Deno.exit(0);`;
  const args = ["eval", "--v8-flags=--expose-gc", script];
  const { stdout } = await new Deno.Command(Deno.execPath(), { args }).output();
  assert.match(new TextDecoder().decode(stdout), /did not answer within/);
});
