import {
  classifyInboundRequest,
  type JSONRPCRequest,
  SUPPORTED_PROTOCOL_VERSIONS,
  UnsupportedProtocolVersionError,
} from "@modelcontextprotocol/server";
import { z } from "zod";
import { isRecord } from "../../common/json.ts";
import { service } from "../../core/app.ts";
import type { Principal } from "../../core/context.ts";
import type { Endpoint } from "../catalogue/catalogue.ts";
import { type Admitted, challenge } from "./admission.ts";
import type { RequestScope } from "./call_tool.ts";
import { wireText } from "./event_stream.ts";
import { Exchange, type Wire } from "./exchange.ts";
import { HttpError } from "./http_error.ts";
import { cancelCall } from "./pending_calls.ts";
import { answerPlainCall, type PlainCall, plainCallOf } from "./plain_call.ts";
import { type Era, MODERN_VERSION } from "./protocol.ts";
import { needsHttpChallenge } from "./quirks.ts";
import { countCall, countMessage } from "./rate_limit.ts";

export interface Classified {
  era: Era;
  /** It is the legacy `initialize`. */
  opensSession?: boolean;
  plain?: PlainCall;
}

const exchanges = service(() => new Map<Endpoint, Partial<Record<Era, Exchange>>>());

/** Which era a body and its headers speak. Throws the SDK's reason to refuse them, if it has one. */
export function classify({ context, body }: Admitted): Classified {
  const { headers } = context.req.raw;
  const plain = plainCallOf(headers, body);
  if (plain) return { era: plain.era, plain };
  const protocolVersionHeader = headers.get("mcp-protocol-version") ?? undefined;
  const mcpMethodHeader = headers.get("mcp-method") ?? undefined;
  const route = classifyInboundRequest({ httpMethod: "POST", protocolVersionHeader, mcpMethodHeader, body });
  if (route.kind === "reject") throw new HttpError(route.httpStatus, route.message, route);
  const opensSession = route.kind === "legacy" && route.reason === "initialize";
  const requested = route.kind === "legacy" && !opensSession ? protocolVersionHeader : undefined;
  if (requested && !SUPPORTED_PROTOCOL_VERSIONS.includes(requested)) {
    const error = new UnsupportedProtocolVersionError({
      supported: [MODERN_VERSION, ...SUPPORTED_PROTOCOL_VERSIONS],
      requested,
    });
    throw new HttpError(400, error.message, error);
  }
  return { era: route.kind, opensSession };
}

/** For a message that `classify` has already found to be valid JSON-RPC. */
function isRequest(message: unknown): message is JSONRPCRequest {
  return isRecord(message) && "method" in message && "id" in message;
}

/** The requests in a classified body, counted against the rate limit. Notifications need no answer. */
export async function requestsOf(admitted: Admitted, forStream = false): Promise<JSONRPCRequest[]> {
  const requests = [admitted.body].flat().filter(isRequest);
  for (const { method } of requests) {
    if (method === "tools/call") await countCall(admitted);
    else if (forStream || requests.length > 1) await countMessage(admitted);
  }
  return requests;
}

/** A session, or else the credential. A caller with neither cannot be told from the next, so shares nothing. */
function senderOf({ bearerDigest }: Admitted, { sessionId, accessKey, grantId }: Principal): string {
  if (sessionId) return `session ${sessionId} ${accessKey?.id}`;
  const ours = grantId ?? accessKey?.id;
  return ours || bearerDigest ? `credential ${ours} ${bearerDigest}` : crypto.randomUUID();
}

export function scopeOf(admitted: Admitted, caller: Principal, signal: RequestScope["signal"]): RequestScope {
  return { caller, bearerDigest: admitted.bearerDigest, sender: senderOf(admitted, caller), signal };
}

const cancellation = z.object({ requestId: z.union([z.string(), z.number()]) });

/** Acts on the `notifications/cancelled` in a classified body. */
export function applyCancellations({ app, body }: Admitted, sender: string): void {
  for (const message of [body].flat()) {
    if (!isRecord(message) || message.method !== "notifications/cancelled") continue;
    const named = cancellation.safeParse(message.params);
    if (named.success) cancelCall(app, sender, named.data.requestId);
  }
}

/** Throws the HTTP challenge that a call's credential problem asks for, if any. */
export function throwChallenge(admitted: Admitted, { authFailure }: RequestScope): void {
  if (authFailure && needsHttpChallenge(authFailure, admitted.context.req.raw.headers)) {
    throw challenge(admitted, authFailure);
  }
}

/** The reply to a body's requests: one message, or an array for a batch. */
export async function answer(
  { app, endpoint, body }: Admitted,
  { era, plain }: Classified,
  requests: JSONRPCRequest[],
  scope: RequestScope,
  notify?: (notification: string) => void,
): Promise<Wire> {
  if (plain) return await answerPlainCall(app, endpoint, plain, scope, notify);
  const known = exchanges(app).get(endpoint) ?? {};
  exchanges(app).set(endpoint, known);
  const exchange = known[era] ??= new Exchange(app, endpoint, era);
  const [only] = requests;
  if (only && !Array.isArray(body)) return await exchange.answer(only, scope, notify);
  const replies = await Promise.all(requests.map((request) => exchange.answer(request, scope, notify)));
  return `[${replies.map(wireText).join(",")}]`;
}
