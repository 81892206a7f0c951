import { createMcpHandler, type JSONRPCRequest } from "@modelcontextprotocol/server";
import { belongsToStream, issueSession } from "../../core/accounts/sessions.ts";
import { type Admitted, withSession } from "./admission.ts";
import type { RequestScope } from "./call_tool.ts";
import { type EventStream, eventStream } from "./event_stream.ts";
import { HttpError } from "./http_error.ts";
import { closeSession, openIdleStream, openLegacyStream, postToLegacyStream } from "./legacy_sse.ts";
import { answer, applyCancellations, classify, requestsOf, scopeOf, throwChallenge } from "./messages.ts";
import { EndpointServer, headersAgree } from "./protocol.ts";
import { accepted, wantsLegacyStream } from "./quirks.ts";
import { countCall } from "./rate_limit.ts";

/** Whether a modern request lists or calls tools, with headers that repeat its body to the letter. */
function isRoutine(headers: Headers, request: JSONRPCRequest | undefined): boolean {
  return (request?.method === "tools/list" || request?.method === "tools/call") &&
    headersAgree(headers, request);
}

/** Every other modern request, and so every refusal of one, goes through the SDK's own entry point. */
async function serveThroughSdk(admitted: Admitted, scope: RequestScope): Promise<Response> {
  const { app, endpoint, context, body } = admitted;
  const handler = createMcpHandler(() => new EndpointServer(app, endpoint, () => scope), {
    responseMode: app.settings.MCP_SSE_RESPONSES ? "sse" : "auto",
  });
  const response = await handler.fetch(context.req.raw, { parsedBody: body });
  throwChallenge(admitted, scope);
  if (!response.body || !response.headers.get("content-type")?.includes("text/event-stream")) return response;
  // The call goes on for as long as its stream does.
  const { readable, writable } = new TransformStream<Uint8Array>();
  admitted.holdBody(response.body.pipeTo(writable).catch(() => {}));
  return new Response(readable, response);
}

async function post(admitted: Admitted): Promise<Response> {
  const { app, context } = admitted;
  const request = context.req.raw;
  const takes = accepted(request.headers);
  if (!takes.json && !takes.stream) {
    throw new HttpError(406, "Accept must allow application/json or text/event-stream.");
  }
  const classified = classify(admitted);
  const { era, opensSession } = classified;
  const sessionId = era === "legacy" && !opensSession ? request.headers.get("mcp-session-id") : null;
  const caller = await withSession(admitted, sessionId ?? undefined);
  const scope = scopeOf(admitted, caller, () => request.signal);
  applyCancellations(admitted, scope.sender);
  const requests = await requestsOf(admitted);
  if (era === "modern" && !isRoutine(request.headers, requests[0])) {
    return await serveThroughSdk(admitted, scope);
  }
  if (requests.length === 0) return new Response(null, { status: 202 });

  // No byte is sent before the reply or the first progress notice, so a refused credential can still be a 401.
  const early: string[] = [];
  const progressed = Promise.withResolvers<undefined>();
  let stream: EventStream | undefined;
  const notify = (notification: string): void => {
    if (stream) stream.send(notification);
    else early.push(notification);
    progressed.resolve(undefined);
  };
  const reply = answer(admitted, classified, requests, scope, takes.stream ? notify : undefined);
  admitted.holdBody(reply);
  const first = await Promise.race([reply, progressed.promise]);
  throwChallenge(admitted, scope);

  const headers: Record<string, string> = { "content-type": "application/json" };
  // An instance that is not set up signs with a secret of its own, which no other would accept.
  if (opensSession && !app.notReady) headers["mcp-session-id"] = issueSession(app, scope.caller);
  if (first !== undefined && takes.json && !(app.settings.MCP_SSE_RESPONSES && takes.stream)) {
    return new Response(first, { headers });
  }
  context.header("mcp-session-id", headers["mcp-session-id"]);
  return eventStream(app, context, admitted.recheck, async (opened) => {
    stream = opened;
    await Promise.all(early.map((notification) => opened.send(notification)));
    const wire = await Promise.race([reply, aborted(opened.ended)]);
    if (wire !== undefined) await opened.send(wire);
  });
}

function aborted(signal: AbortSignal): Promise<undefined> {
  return new Promise((resolve) => signal.addEventListener("abort", () => resolve(undefined)));
}

async function remove(admitted: Admitted, id: string): Promise<Response> {
  await withSession(admitted, id);
  if (belongsToStream(id)) {
    throw new HttpError(400, "That session belongs to an event stream. Close the stream to end it.");
  }
  await countCall(admitted);
  await closeSession(admitted.app, id);
  return new Response(null, { status: 200 });
}

/** `/mcp` and `/mcp/<toolset>`: Streamable HTTP in both protocol eras. */
export async function serveMcp(admitted: Admitted): Promise<Response> {
  const { app, context } = admitted;
  const { method, headers } = context.req.raw;
  if (method === "POST") {
    return await (context.env.url.searchParams.has("sessionId") ? postToLegacyStream : post)(admitted);
  }
  const sessionId = headers.get("mcp-session-id");
  if (method === "DELETE" && sessionId) return await remove(admitted, sessionId);
  if (method === "GET" && wantsLegacyStream(headers)) return await openLegacyStream(admitted);
  if (method === "GET" && app.settings.MCP_STANDALONE_SSE) return await openIdleStream(admitted);
  const message = method === "DELETE"
    ? "DELETE ends a session, and needs its Mcp-Session-Id."
    : "Send MCP requests with POST.";
  throw new HttpError(405, message, {
    headers: { allow: app.settings.MCP_STANDALONE_SSE ? "GET, POST, DELETE" : "POST, DELETE" },
  });
}
