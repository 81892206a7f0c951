import assert from "node:assert/strict";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { createParser } from "eventsource-parser";
import * as fc from "fast-check";
import { z } from "zod";
import { Failure } from "../../common/errors.ts";
import { startWorld } from "../../dev/harness/world.ts";
import { Catalogue } from "../../server/catalogue/catalogue.ts";
import { answerPlainCall, plainCallOf } from "../../server/mcp/plain_call.ts";
import { EndpointServer, MODERN_VERSION } from "../../server/mcp/protocol.ts";
import { anyone } from "../../tools/_access.ts";
import { defineTool } from "../../tools/_tool.ts";

const KEY = "io.modelcontextprotocol/";

/** It uses every part of a result. */
const echo = defineTool({
  name: "echo",
  title: "Echo",
  description: "Call to hear it again.",
  input: z.object({ text: z.string().default("") }),
  output: z.object({ text: z.string() }),
  hints: { readOnly: true, destructive: false, idempotent: true, openWorld: false },
  access: anyone,
  run({ text }, context) {
    context.progress("Listening");
    context.progress("Speaking");
    if (text === "fail") throw new Failure("upstream_error", "It failed.");
    if (text === "card") context.meta({ card: { text } });
    if (text === "picture") context.attach({ type: "image", data: "AAAA", mimeType: "image/png" });
    return { text };
  },
});

/** Mostly what a client would send, and now and then absent or any JSON at all. */
function usually(...values: unknown[]) {
  const odd = fc.oneof(fc.constant(undefined), fc.jsonValue({ maxDepth: 1 }));
  return fc.oneof({ weight: 16, arbitrary: fc.constantFrom(...values) }, { weight: 1, arbitrary: odd });
}

function usualHeader(...values: (string | undefined)[]) {
  const odd = fc.constantFrom(undefined, "other", "2025-06-18", "2031-01-01", MODERN_VERSION);
  return fc.oneof({ weight: 8, arbitrary: fc.constantFrom(...values) }, { weight: 1, arbitrary: odd });
}

function requests(isModern: boolean) {
  const ifModern = (...values: unknown[]) => isModern ? usually(...values) : usually(undefined);
  const name = isModern ? ["echo"] : ["echo", "unlisted"];
  return fc.record({
    headers: fc.record({
      "mcp-protocol-version": isModern ? usualHeader(MODERN_VERSION) : usualHeader(undefined, "2025-11-25"),
      "mcp-method": usualHeader(isModern ? "tools/call" : undefined),
      "mcp-name": usualHeader(isModern ? "echo" : undefined),
    }),
    body: fc.record({
      jsonrpc: usually("2.0"),
      id: usually(0, 7, "", "a", 1.5),
      method: fc.constant("tools/call"),
      result: usually(undefined),
      params: fc.record({
        name: usually(...name),
        arguments: usually(
          undefined,
          { txet: 1 },
          ...["a", "fail", "card", "picture"].map((text) => ({ text })),
        ),
        requestState: usually(undefined),
        task: usually(undefined),
        _meta: fc.record({
          progressToken: usually(undefined, 0, "token"),
          "openai/locale": usually(undefined, "id-ID"),
          [`${KEY}protocolVersion`]: ifModern(MODERN_VERSION),
          [`${KEY}clientCapabilities`]: ifModern({}, { elicitation: { form: {} } }, { roots: 1 }),
          [`${KEY}clientInfo`]: ifModern(undefined, { name: "test", version: "1" }),
          [`${KEY}logLevel`]: usually(undefined),
          [`${KEY}related-task`]: usually(undefined),
        }),
      }),
    }),
  });
}

async function messagesIn(response: Response) {
  const text = await response.text();
  if (!response.headers.get("content-type")?.includes("event-stream")) return [JSON.parse(text)];
  const messages: unknown[] = [];
  createParser({ onEvent: ({ data }) => messages.push(JSON.parse(data)) }).feed(text);
  return messages;
}

Deno.test("a call that is answered without the SDK gets the very messages that the SDK would send", async () => {
  await using world = await startWorld();
  const { app } = world.server;
  const endpoint = new Catalogue([{ tool: echo }], app.settings).whole;
  const scope = { caller: { local: false }, sender: "test", signal: () => app.closing };
  const sdk = createMcpHandler(() => new EndpointServer(app, endpoint, () => scope));
  const seen = { legacy: 0, modern: 0, left: 0 };
  await fc.assert(
    fc.asyncProperty(fc.oneof(requests(true), requests(false)), async (request) => {
      const types = { "content-type": "application/json", accept: "application/json, text/event-stream" };
      const headers = new Headers({ ...types, ...JSON.parse(JSON.stringify(request.headers)) });
      const body = JSON.stringify(request.body);
      const plain = plainCallOf(headers, JSON.parse(body));
      seen[plain?.era ?? "left"]++;
      if (!plain) return;
      const ours: string[] = [];
      const reply = await answerPlainCall(app, endpoint, plain, scope, (notice) => ours.push(notice));
      const theirs = await sdk.fetch(new Request("http://localhost/mcp", { method: "POST", headers, body }));
      assert.deepEqual([...ours, reply].map((text) => JSON.parse(text)), await messagesIn(theirs));
    }),
    { seed: 20270104, numRuns: 2000 },
  );
  assert.ok(Object.values(seen).every((count) => count > 100), JSON.stringify(seen));
});

Deno.test("a modern call that is left to the SDK is challenged, and answered in the type it accepts", async () => {
  await using world = await startWorld({ env: { MCP_SSE_RESPONSES: "true" } });
  const _meta = {
    [`${KEY}protocolVersion`]: MODERN_VERSION,
    [`${KEY}clientCapabilities`]: {},
    [`${KEY}logLevel`]: "debug",
  };
  async function call(bearer: string, accept: string) {
    const name = "get_credits";
    const routing = { "mcp-protocol-version": MODERN_VERSION, "mcp-method": "tools/call", "mcp-name": name };
    const response = await world.post("tools/call", { name, _meta }, {
      bearer,
      headers: { ...routing, accept },
    });
    await response.text();
    return [response.status, response.headers.get("content-type")];
  }
  assert.deepEqual(await call("expired", "application/json, text/event-stream"), [401, "application/json"]);
  assert.deepEqual(await call(world.studio.issueToken(), "application/json"), [200, "application/json"]);
});
