import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { setTimeout as delay } from "node:timers/promises";
import * as fc from "fast-check";
import { MINUTE } from "../../common/clock.ts";
import { countValues } from "../../common/json.ts";
import { spawnServer } from "../../dev/harness/process.ts";
import { credentialHeaders, startWorld } from "../../dev/harness/world.ts";

const MEGABYTE = 1024 * 1024;
const HEAP_MEGABYTES = 192;

const ping = (value: string) => `{"jsonrpc":"2.0","id":7,"method":"ping","params":{"a":${value}}}`;
const padded = (megabytes: number) => ping(`"${"x".repeat(megabytes * MEGABYTE - 100)}"`);
const call = (name: string, args: object) =>
  JSON.stringify({ jsonrpc: "2.0", id: 7, method: "tools/call", params: { name, arguments: args } });
const times = <T>(count: number, make: () => Promise<T>) => Promise.all(Array.from({ length: count }, make));

Deno.test("a process with a small heap refuses input past its limits and keeps serving", async (t) => {
  await using world = await startWorld();
  const { args, ...launch } = world.launch("http", { ATELIER_RATE_LIMIT: "120" });
  const capped = args.toSpliced(1, 0, `--v8-flags=--max-old-space-size=${HEAP_MEGABYTES}`);
  const server = await spawnServer({ ...launch, args: capped });
  await using _stop = { [Symbol.asyncDispose]: async () => void await server.kill() };
  const key = await world.accessKey();

  /** A bare connection, which can send a body in any way and still read a refusal that comes half way. */
  async function open(framing: string, connection = {}) {
    const socket = await Deno.connect({ hostname: "127.0.0.1", port: Number(new URL(server.url).port) });
    const credentials = Object.entries(credentialHeaders(connection)).map((header) => header.join(": "));
    const head = ["POST /mcp HTTP/1.1", "host: 127.0.0.1", "content-type: application/json", framing];
    const write = async (data: string | Buffer) => {
      let left = typeof data === "string" ? Buffer.from(data) : data;
      // A refusal closes the connection, and the rest is dropped.
      while (left.length > 0) left = left.subarray(await socket.write(left).catch(() => left.length));
    };
    await write([...head, ...credentials, "", ""].join("\r\n"));
    const buffer = Buffer.alloc(4096);
    const reply = socket.read(buffer).then((size) => {
      const text = buffer.toString("utf8", 0, size ?? 0);
      return { status: Number(text.split(" ")[1]), text };
    }, (error) => ({ status: 0, text: String(error) }));
    return { write, reply, close: () => socket.close() };
  }

  async function send(body: Buffer, connection = {}) {
    const { write, reply, close } = await open(`content-length: ${body.length}`, connection);
    write(body);
    return await reply.finally(close);
  }

  const statuses = async (count: number, text: string, connection = {}) => {
    const body = Buffer.from(text);
    const replies = await times(count, () => send(body, connection));
    return [...new Set(replies.map(({ status }) => status))].sort();
  };
  const assertAmong = (seen: number[], needed: number, ...allowed: number[]) =>
    assert.deepEqual(
      seen.filter((status) => !allowed.includes(status)),
      [needed],
      server.stderr().slice(-1500),
    );

  await t.step("an oversized body is refused before it has been sent", async () => {
    for (const [megabytes, connection] of [[5, {}], [49, { key }], [10_000, { key }]] as const) {
      const { write, reply, close } = await open(`content-length: ${megabytes * MEGABYTE}`, connection);
      await write(ping('"x'));
      const { status, text } = await reply.finally(close);
      assert.equal(status, 413);
      assert.match(text, /"id":7/);
    }
  });

  await t.step("tiny objects and deep nesting are refused unparsed", async () => {
    const tiny = (megabytes: number) => ping(`[${"{},".repeat(megabytes * 349_000)}{}]`);
    assert.match((await send(Buffer.from(tiny(4)))).text, /400 .*"id":7.*20000 values at most/s);
    assertAmong(await statuses(20, tiny(4)), 400, 503);
    assertAmong(await statuses(2, tiny(47), { key }), 400, 503);
    assertAmong(await statuses(4, ping("[".repeat(2e6) + "]".repeat(2e6))), 400, 503);
    assert.match((await send(Buffer.from(ping("[".repeat(9000) + "]".repeat(9000))))).text, /32 levels/);
  });

  await t.step("so are tiny values inside a text argument", async () => {
    for (const directions of [`[${"{},".repeat(10e6)}{}]`, "a;".repeat(15e6)]) {
      const body = call("animate_character", { character_id: crypto.randomUUID(), directions });
      assert.match(
        (await send(Buffer.from(body), { key })).text,
        /invalid_arguments: .*20000 values at most/,
      );
    }
  });

  await t.step("of many large requests at once, some are served and the rest told to wait", async () => {
    assertAmong(await statuses(100, padded(4)), 200, 503);
    assertAmong(await statuses(12, padded(47), { key }), 200, 503);
  });

  await t.step("a body that comes a byte at a time is refused", async () => {
    const { write, reply, close } = await open("transfer-encoding: chunked");
    write("1\r\n \r\n".repeat(100_000) + "0\r\n\r\n");
    assert.match((await reply.finally(close)).text, /400 .*too many small pieces/s);
  });

  await t.step("stalled uploads hold up no small request and no key holder, and then time out", async () => {
    const start = Buffer.from(padded(4).slice(0, 3 * MEGABYTE));
    const uploads = await times(60, async () => {
      const upload = await open(`content-length: ${4 * MEGABYTE}`);
      upload.write(start);
      return upload;
    });
    const ended: number[] = [];
    const replies = uploads.map(({ reply, close }) =>
      reply.finally(close).then(({ status }) => ended.push(status))
    );
    // One address's share of the budget holds two of them.
    for (let waited = 0; ended.length < 58 && waited < 2000; waited++) await delay(10);
    assert.deepEqual([...new Set(ended)], [503]);
    assert.deepEqual(await statuses(20, ping("1")), [200]);
    assert.deepEqual(await statuses(1, padded(20), { key }), [200]);
    world.clock.advance(3 * MINUTE);
    await Promise.all(replies);
    assertAmong([...new Set(ended)], 408, 503);
    assert.deepEqual(await statuses(2, padded(4)), [200]);
  });

  await t.step("a key that stalls two uploads of the largest size leaves as much for another", async () => {
    const start = Buffer.from(padded(48).slice(0, 47 * MEGABYTE));
    const uploads = await times(2, () => open(`content-length: ${48 * MEGABYTE}`, { key }));
    for (const { write, reply } of uploads) await Promise.race([write(start), reply]);
    assert.deepEqual(await statuses(1, padded(48), { key: await world.accessKey() }), [200]);
    world.clock.advance(3 * MINUTE);
    await Promise.all(uploads.map(({ reply, close }) => reply.finally(close)));
  });

  await t.step("a client that hangs up half way is no error of ours", async () => {
    for (const length of [1000, MEGABYTE]) {
      const { write, reply, close } = await open(`content-length: ${length}`);
      await write(ping('"x'));
      await statuses(1, ping("1"));
      close();
      await reply;
    }
  });

  await t.step("calls past the rate limit are refused", async () => {
    const body = Buffer.from(call("list_images", {}));
    const connection = { key: await world.accessKey() };
    const seen = (await times(4, () => times(100, () => send(body, connection)))).flat();
    assert.deepEqual([200, 429].map((wanted) => seen.filter(({ status }) => status === wanted).length), [
      120,
      280,
    ]);
  });

  assert.equal(await server.kill("SIGINT"), 0);
  assert.doesNotMatch(server.stderr(), /internal_error/);
});

Deno.test("values are counted outside strings only, whatever the strings hold", async () => {
  const tricky = fc.string({ unit: fc.constantFrom('"', "\\", ",", "[", "{", "a") });
  await fc.assert(
    fc.property(fc.array(tricky, { minLength: 1 }), (texts) => {
      assert.equal(countValues(JSON.stringify(texts)), texts.length);
    }),
    { seed: 1 },
  );
});
