import { request } from "node:http";
import { text } from "node:stream/consumers";

export const JSON_TYPE = { "content-type": "application/json" };
export const PING = JSON.stringify({ jsonrpc: "2.0", id: "ping-1", method: "ping" });
export const HANDSHAKE = {
  protocolVersion: "2025-06-18",
  capabilities: {},
  clientInfo: { name: "test", version: "1" },
};
/** Through node:http, because fetch sets Host and Accept itself. */
export function send(
  world: { server: { url: string } },
  headers: Record<string, string>,
  body = PING,
  path = "/mcp",
  method = "POST",
) {
  return new Promise<{ status?: number; headers: Record<string, unknown>; body: string }>(
    (resolve, reject) => {
      request(world.server.url + path, { method, headers, agent: false }, async (response) => {
        resolve({ status: response.statusCode, headers: response.headers, body: await text(response) });
      }).on("error", reject).end(method === "POST" ? body : undefined);
    },
  );
}
