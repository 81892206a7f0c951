/** Where clients depart from the specification in ways whose meaning is plain. */
import { CLIENT_CAPABILITIES_META_KEY, PROTOCOL_VERSION_META_KEY } from "@modelcontextprotocol/server";
import type { AuthFailure } from "../../common/errors.ts";
import { isRecord, parseJson } from "../../common/json.ts";

/** Mends a message in place: `null` for something left out, arguments as JSON text, a probe with no capabilities. */
export function tidyMessage(message: unknown): void {
  if (!isRecord(message)) return;
  if (message.params === null) delete message.params;
  const { params } = message;
  if (!isRecord(params)) return;
  if (typeof params.arguments === "string") {
    const parsed = parseJson(params.arguments.trim() || "{}");
    if (parsed !== undefined) params.arguments = parsed;
  }
  for (const name of ["arguments", "cursor", "_meta"]) if (params[name] === null) delete params[name];
  if (isRecord(params._meta) && params._meta.progressToken === null) delete params._meta.progressToken;
  if (
    message.method === "server/discover" && isRecord(params._meta) &&
    PROTOCOL_VERSION_META_KEY in params._meta
  ) {
    params._meta[CLIENT_CAPABILITIES_META_KEY] ??= {};
  }
}

/** Which reply types a client takes. The specification wants both named; many send one, a wildcard or nothing. */
export function accepted(headers: Headers): { json: boolean; stream: boolean } {
  const accept = headers.get("accept")?.toLowerCase() || "*/*";
  if (accept === "application/json, text/event-stream") return { json: true, stream: true };
  const takes = (pattern: RegExp): boolean =>
    accept.split(",").some((range) => pattern.test(range) && !/;\s*q=0(\.0*)?\s*$/.test(range));
  return {
    json: takes(/^\s*(\*\/\*|application\/(json|\*))\s*(;|$)/),
    stream: takes(/^\s*(\*\/\*|text\/(event-stream|\*))\s*(;|$)/),
  };
}

/** WorkBuddy opens the 2024 transport on `/mcp` itself. */
export function wantsLegacyStream(headers: Headers): boolean {
  return /workbuddy/i.test(headers.get("user-agent") ?? "") && !headers.has("mcp-session-id");
}

/**
 * Whether a credential problem is answered with an HTTP challenge, or as a tool result that carries one.
 * ChatGPT starts sign-in only from a result, Claude asks for more scope only on a 403, and every client
 * needs a 401 to refresh a token.
 */
export function needsHttpChallenge({ problem }: AuthFailure, headers: Headers): boolean {
  const agent = headers.get("user-agent") ?? "";
  if (problem === "scope") return agent.startsWith("Claude-User") && headers.has("authorization");
  return problem === "rejected" || !agent.startsWith("openai-mcp");
}
