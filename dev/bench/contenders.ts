/** The calls that are timed, and the ways in which they reach a server. */
import type { TestClient } from "../harness/client.ts";
import type { ServerProcess } from "../harness/process.ts";
import type { Contender } from "./measure.ts";
import { HANDSHAKE, HttpConnection, type HttpRequest, openSse, rpc } from "./wire.ts";

const CONNECTIONS = 16;
export const JSON_HEADERS = {
  "content-type": "application/json",
  accept: "application/json, text/event-stream",
};

export interface Call {
  method: string;
  params?: { name?: string; arguments?: object; uri?: string };
  /** Something that only the right reply holds. */
  expected: string;
}

export const tool = (name: string, args: object, expected: string): Call => ({
  method: "tools/call",
  params: { name, arguments: args },
  expected,
});
export const LIST: Call = { method: "tools/list", expected: '"inputSchema"' };
export const CREDITS = tool("get_credits", {}, '"credits":120');

function overHttp(url: string, request: () => HttpRequest | Promise<HttpRequest>): Contender {
  return {
    async open() {
      const connections = await Promise.all(
        Array.from({ length: CONNECTIONS }, () => HttpConnection.open(url)),
      );
      return {
        asks: await Promise.all(connections.map(async (each) => each.prepare(await request()))),
        close: () => connections.forEach((each) => each.close()),
      };
    },
  };
}

/** Each connection is a 2025 client of its own, which sends back the session id if the server issued one. */
export function legacy({ url }: ServerProcess, { method, params }: Call, token: string): Contender {
  return overHttp(url, async () => {
    const headers: Record<string, string> = { ...JSON_HEADERS, authorization: `Bearer ${token}` };
    const handshake = await fetch(`${url}/mcp`, { method: "POST", headers, body: HANDSHAKE });
    await handshake.text();
    const session = handshake.headers.get("mcp-session-id");
    if (session) headers["mcp-session-id"] = session;
    return { headers: { ...headers, "mcp-protocol-version": "2025-11-25" }, body: rpc(method, params) };
  });
}

export function modernRequest({ method, params }: Call, token: string): HttpRequest {
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
  };
  const headers = {
    ...JSON_HEADERS,
    authorization: `Bearer ${token}`,
    "mcp-protocol-version": "2026-07-28",
    "mcp-method": method,
  };
  const name = params?.name ?? params?.uri;
  return {
    headers: name ? { ...headers, "mcp-name": name } : headers,
    body: rpc(method, { ...params, _meta }),
  };
}

export function modern({ url }: ServerProcess, call: Call, token: string): Contender {
  return overHttp(url, () => modernRequest(call, token));
}

export function overSse({ url }: ServerProcess, { method, params }: Call, token: string): Contender {
  return {
    async open() {
      const stream = await openSse(url, { ...JSON_HEADERS, authorization: `Bearer ${token}` });
      await stream.prepare(HANDSHAKE)();
      return { asks: [stream.prepare(rpc(method, params))], close: stream.close };
    },
  };
}

/** Makes a character, and gives the call that gets it. */
export async function finishedCharacter(client: TestClient): Promise<{ id: string; get: Call }> {
  const { id } = await client.call("create_character", { description: "a knight" });
  await client.call("get_character", { character_id: id, wait_seconds: 45 });
  return { id, get: tool("get_character", { character_id: id, include_preview: false }, '"done":true') };
}
