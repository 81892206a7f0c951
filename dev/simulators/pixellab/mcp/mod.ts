/** The stateless MCP endpoint. */
import { Hono } from "hono";
import { z } from "zod";
import { httpFailure, type Injected, Refusal, refusalFor, refusals } from "../faults.ts";
import type { Call, Reply } from "../model.ts";
import type { Switches } from "../switches.ts";
import * as account from "./tools/account.ts";
import * as animate from "./tools/animate.ts";
import * as create from "./tools/create.ts";
import * as getters from "./tools/getters.ts";
import * as manage from "./tools/manage.ts";
import { bearerOf, type Visit, type World } from "../world.ts";

const VERSIONS = ["2025-06-18", "2025-03-26", "2024-11-05"];

/** Each handler declares the arguments that its schema lets through. */
const HANDLERS: Record<string, (visit: Visit, args: never) => Reply> = {
  ...account.tools,
  ...animate.tools,
  ...create.tools,
  ...getters.tools,
  ...manage.tools,
};

const Message = z.object({
  jsonrpc: z.literal("2.0"),
  id: z.union([z.string(), z.number()]).optional(),
  method: z.string(),
  params: z.object({
    name: z.string().optional(),
    arguments: z.record(z.string(), z.unknown()).optional(),
    protocolVersion: z.string().optional(),
  }).optional(),
});

export function callTool(world: World, call: Call, injected?: Injected): Reply {
  const { key, tool } = call;
  try {
    const handler = world.catalogue.offers(tool, world.switches) && HANDLERS[tool];
    if (!handler) throw new Refusal(`Unknown tool: ${tool}`, { isError: true });
    const args = world.catalogue.validate(tool, call.args);
    if (key === undefined) throw refusals.noToken(tool);
    const account = world.authenticate(key);
    if (!account) throw refusals.badKey(tool);
    const refusal = injected && refusalFor(injected.fault, call, account);
    if (refusal) throw refusal;
    const reply = handler({ world, account, call, injected }, args as never);
    return injected?.fault === "garbled" ? { text: "Your request is on its way." } : reply;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { text: error.message, isError: error.isError ?? world.switches.flagRefusals };
  }
}

export function mcpRoutes(world: World): Hono {
  const app = new Hono();
  app.post("/mcp", async (c) => {
    if (!c.req.header("content-type")?.startsWith("application/json")) {
      return c.json(protocolError("Content-Type must be application/json"), 415);
    }
    const { data } = Message.safeParse(await c.req.json().catch(() => undefined));
    if (!data) return c.json(protocolError("Not a JSON-RPC message"), 400);
    const { id, method, params = {} } = data;
    if (id === undefined) return c.body(null, 202);
    if (method !== "tools/call") {
      return framed(world.switches, { id, ...answer(world, method, params.protocolVersion) });
    }

    const key = bearerOf(c.req.header("authorization"));
    const call = { key, tool: params.name ?? "", args: params.arguments ?? {} };
    if (world.recordsCalls) world.calls.push(call);
    if (call.tool === "get_balance") world.countProbe(key);
    const injected = world.faults.take(call);
    if (typeof injected?.fault === "number") return httpFailure(injected.fault, injected.retryAfter);
    return framed(world.switches, { id, result: resultOf(callTool(world, call, injected), world.switches) });
  });
  app.all("/mcp", (c) => c.json(protocolError("Method Not Allowed"), 405));
  return app;
}

function answer(world: World, method: string, wantedVersion = ""): object {
  switch (method) {
    case "initialize": {
      const protocolVersion = VERSIONS.includes(wantedVersion) ? wantedVersion : VERSIONS[0];
      const serverInfo = { name: "PixelLab MCP Server", version: "0.2.0" };
      return { result: { protocolVersion, capabilities: { tools: {}, resources: {} }, serverInfo } };
    }
    case "tools/list":
      return { result: { tools: world.catalogue.list(world.switches) } };
    case "resources/list":
      return { result: { resources: [] } };
    case "ping":
      return { result: {} };
    default:
      return { error: { code: -32601, message: "Method not found" } };
  }
}

function resultOf({ text, images = [], isError = false }: Reply, { imagesFirst }: Switches): object {
  const pictures = images.map((data) => ({ type: "image", data, mimeType: "image/png" }));
  const words = { type: "text", text };
  return { content: imagesFirst ? [...pictures, words] : [words, ...pictures], isError };
}

function framed({ framing }: Switches, message: object): Response {
  const json = JSON.stringify({ jsonrpc: "2.0", ...message });
  if (framing === "json") return new Response(json, { headers: { "content-type": "application/json" } });
  const headers = { "content-type": "text/event-stream" };
  const event = `event: message\ndata: ${json}\n\n`;
  if (framing === "sse") return new Response(event, { headers });
  const notice = {
    jsonrpc: "2.0",
    method: "notifications/message",
    params: { level: "info", data: "working" },
  };
  const noise = `: ping\n\nevent: message\ndata: ${JSON.stringify(notice)}\n\n`;
  return new Response((noise + event).replaceAll("\n", "\r\n"), { headers });
}

function protocolError(message: string): object {
  return { jsonrpc: "2.0", id: "server-error", error: { code: -32600, message } };
}
