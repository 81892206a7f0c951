/**
 * Nearly every request is one well-formed `tools/call`. The SDK would check it several times over, which is a third of
 * the call's time, so it is checked once and answered here. Anything else, and so every refusal, is the SDK's.
 */
import {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  isSpecType,
  LOG_LEVEL_META_KEY,
  PROTOCOL_VERSION_META_KEY,
  RELATED_TASK_META_KEY,
  SERVER_INFO_META_KEY,
  SUPPORTED_PROTOCOL_VERSIONS,
} from "@modelcontextprotocol/server";
import { z } from "zod";
import { isRecord } from "../../common/json.ts";
import type { App } from "../../core/app.ts";
import type { Endpoint } from "../catalogue/catalogue.ts";
import { callTool, type RequestScope } from "./call_tool.ts";
import { type Era, headersAgree, MODERN_VERSION, progressReporter, SERVER_INFO } from "./protocol.ts";

const textOrInteger = z.union([z.string(), z.int()]);

const plainCall = z.strictObject({
  jsonrpc: z.literal("2.0"),
  id: textOrInteger,
  method: z.literal("tools/call"),
  params: z.strictObject({
    name: z.string(),
    arguments: z.record(z.string(), z.unknown()).optional(),
    _meta: z.object({
      progressToken: textOrInteger.optional(),
      [PROTOCOL_VERSION_META_KEY]: z.literal(MODERN_VERSION).optional(),
      [CLIENT_CAPABILITIES_META_KEY]: z.custom(isSpecType.ClientCapabilities).optional(),
      [CLIENT_INFO_META_KEY]: z.custom(isSpecType.Implementation).optional(),
      [LOG_LEVEL_META_KEY]: z.never().optional(),
      [RELATED_TASK_META_KEY]: z.never().optional(),
    }).optional(),
  }),
});

type PlainRequest = z.infer<typeof plainCall>;

export interface PlainCall {
  era: Era;
  request: PlainRequest;
}

/** `undefined` unless the headers agree with the body. */
function eraOf(headers: Headers, request: PlainRequest): Era | undefined {
  const { _meta } = request.params;
  if (_meta?.[PROTOCOL_VERSION_META_KEY]) {
    return _meta[CLIENT_CAPABILITIES_META_KEY] && headersAgree(headers, request) ? "modern" : undefined;
  }
  const version = headers.get("mcp-protocol-version");
  return version === null || SUPPORTED_PROTOCOL_VERSIONS.includes(version) ? "legacy" : undefined;
}

export function plainCallOf(headers: Headers, body: unknown): PlainCall | undefined {
  const request = isRecord(body) && body.method === "tools/call" ? plainCall.safeParse(body).data : undefined;
  const era = request && eraOf(headers, request);
  return era && { era, request };
}

/** The serialised reply, as the SDK would have made it. */
export async function answerPlainCall(
  app: App,
  endpoint: Endpoint,
  { era, request: { jsonrpc, id, params } }: PlainCall,
  scope: RequestScope,
  notify?: (notification: string) => void,
): Promise<string> {
  const progress = progressReporter(
    params._meta?.progressToken,
    (notice) => notify?.(JSON.stringify({ ...notice, jsonrpc })),
  );
  const result = await callTool(app, endpoint, {
    id,
    name: params.name,
    args: params.arguments,
    scope,
    progress,
  });
  if (era === "legacy") return JSON.stringify({ result, jsonrpc, id });
  const _meta = { ...result._meta, [SERVER_INFO_META_KEY]: SERVER_INFO };
  return JSON.stringify({ result: { ...result, resultType: "complete", _meta }, jsonrpc, id });
}
