import { createParser } from "eventsource-parser";
import { z } from "zod";
import type { Clock } from "../../common/clock.ts";
import { parseJson } from "../../common/json.ts";
import { retryAfterMs, send } from "../http.ts";
import { failureOfStatus, Refusal, serverFault } from "./refusals.ts";
import { SERVICE } from "./vocabulary.ts";

/** PixelLab is stateless and each request has its own exchange, so one id serves them all. */
const REQUEST_ID = 1;
/** JSON-RPC's codes for a request that was rejected unread: unparsable, invalid, unknown method, bad params. */
const REJECTED = [-32700, -32600, -32601, -32602];

const rpcResponse = z.object({
  id: z.literal(REQUEST_ID),
  result: z.unknown().optional(),
  error: z.object({ code: z.number(), message: z.string() }).optional(),
});

export interface RpcRequest {
  url: string;
  key?: string;
  method: string;
  params: object;
  timeoutMs: number;
  paid: boolean;
  signal?: AbortSignal;
}

/** The response among the messages of a body that is an event stream or plain JSON. */
export function findResponse(body: string): z.infer<typeof rpcResponse> | undefined {
  const messages: string[] = [];
  if (body.trimStart().startsWith("{")) messages.push(body);
  else createParser({ onEvent: ({ data }) => messages.push(data) }).feed(body + "\n\n");
  for (const message of messages) {
    const { data } = rpcResponse.safeParse(parseJson(message));
    if (data?.result !== undefined || data?.error) return data;
  }
}

/** One JSON-RPC exchange with PixelLab's MCP endpoint, which needs no handshake. */
export async function rpc(clock: Clock, request: RpcRequest): Promise<unknown> {
  const { url, key, method, params, timeoutMs, paid, signal } = request;
  const headers: Record<string, string> = {
    "content-type": "application/json",
    accept: "application/json, text/event-stream",
  };
  if (key) headers.authorization = `Bearer ${key}`;
  const body = JSON.stringify({ jsonrpc: "2.0", id: REQUEST_ID, method, params });
  const reply = await send(clock, {
    service: SERVICE,
    url,
    method: "POST",
    headers,
    body,
    timeoutMs,
    write: paid,
    signal,
  });
  if (!reply.ok) throw failureOfStatus(reply.status, paid, retryAfterMs(clock, reply.headers));
  // The key is taken out before anything can quote the reply.
  const response = findResponse(key ? reply.text.replaceAll(key, "[key]") : reply.text);
  if (!response) throw serverFault("its reply was not readable", paid);
  if (!response.error) return response.result;
  const { code, message } = response.error;
  if (!REJECTED.includes(code)) throw serverFault(message, paid);
  throw new Refusal(/^unknown tool/i.test(message) ? "unknown_tool" : "argument", message);
}
