/** PixelLab's MCP endpoint, for the few things that have no REST form. Its replies are unversioned text. */
import { createParser } from "eventsource-parser";
import { z } from "zod";
import type { Clock } from "../../common/clock.ts";
import type { Failure } from "../../common/errors.ts";
import { parseJson } from "../../common/json.ts";
import { retryAfterMs, send } from "../http.ts";
import { failureOfStatus, type RefusalReason, refused, serverFault } from "./refusals.ts";
import { type Arguments, SERVICE } from "./vocabulary.ts";

/** PixelLab is stateless and each request has its own exchange, so one id serves them all. */
const REQUEST_ID = 1;
/** JSON-RPC's codes for a request that was rejected unread: unparsable, invalid, unknown method, bad params. */
const REJECTED = [-32700, -32600, -32601, -32602];

const rpcResponse = z.object({
  id: z.literal(REQUEST_ID),
  result: z.object({
    content: z.array(z.object({ text: z.string().optional() })),
    isError: z.boolean().nullish(),
  }).optional(),
  error: z.object({ code: z.number(), message: z.string() }).optional(),
});

/** The response among the messages of a body that is an event stream or plain JSON. */
export function findResponse(body: string): z.infer<typeof rpcResponse> | undefined {
  const messages: string[] = [];
  if (body.trimStart().startsWith("{")) messages.push(body);
  else createParser({ onEvent: ({ data }) => messages.push(data) }).feed(body + "\n\n");
  for (const message of messages) {
    const { data } = rpcResponse.safeParse(parseJson(message));
    if (data?.result || data?.error) return data;
  }
}

const ERROR_PREFIX = /^(?:error calling tool '\w+':\s*|error:\s*|❌\s*)+/i;
const SERVER_FAULT = /^(?:5\d\d\b|internal (?:server )?error|(?:request |read |gateway )?time(?:d )?out)/i;

/** Anchored, because a refusal may quote the caller's words, and those must never count against a key. */
const REASONS: [RefusalReason, RegExp][] = [
  ["bad_key", /^(?:401\b|invalid api token)/i],
  ["slots", /^(?:429: )?(?:need \d+ job slots?|rate limit exceeded \(\d+\/\d+ jobs?\))/i],
  ["quota", /^(?:402\b|no generations or credits|insufficient resources|you have run out of generations)/i],
  ["throttled", /^(?:[45]29\b|rate limit exceeded|too many requests)/i],
  ["not_ready", /^(?:404: )?character rotation image not found/i],
  ["not_found", /^(?:40[34]: )?(?:source |style )?character(?: '?[0-9a-f-]{36}'?)? not found/i],
  ["unknown_tool", /^unknown tool/i],
];

/** The failure that a tool's reply stands for, if any: many refusals arrive as ordinary results. */
export function failureInReply(text: string, isError: boolean, paid: boolean): Failure | undefined {
  // A failed asset is an answer, whether or not PixelLab flags it.
  if (text.startsWith("status:")) return undefined;
  if (paid && /^already queued or complete/im.test(text) && !/^(?:id|directions):/m.test(text)) {
    return refused("argument", "it already has this animation. Delete it first, or describe another motion.");
  }
  const words = text.replace(ERROR_PREFIX, "");
  const reason = REASONS.find(([, pattern]) => pattern.test(words))?.[0];
  // Two refusals also come as one bare line. Anything else unflagged is an answer, such as help about a 401.
  const isBare = (reason === "not_found" || reason === "quota") && text.length < 200;
  if (!isError && words === text && !isBare) return undefined;
  if (reason) return refused(reason, words);
  // An exception inside a tool, with no client-error status, says nothing about how far the tool got.
  const crashed = /^error calling tool/i.test(text) && !/^4\d\d\b|validation error/i.test(words);
  if (crashed || words === "" || SERVER_FAULT.test(words)) {
    return serverFault(words || "no reason given", paid);
  }
  return refused("argument", words);
}

export interface ToolCall {
  url: string;
  key: string;
  tool: string;
  args: Arguments;
  timeoutMs: number;
  paid: boolean;
}

/** Calls a tool once, with no handshake, and gives the text of its reply. */
export async function callTool(clock: Clock, call: ToolCall): Promise<string> {
  const { url, key, tool, args, timeoutMs, paid } = call;
  const params = { name: tool, arguments: args };
  const reply = await send(clock, {
    service: SERVICE,
    url,
    method: "POST",
    headers: {
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
      authorization: `Bearer ${key}`,
    },
    body: JSON.stringify({ jsonrpc: "2.0", id: REQUEST_ID, method: "tools/call", params }),
    timeoutMs,
    write: paid,
  });
  if (!reply.ok) throw failureOfStatus(reply, paid, retryAfterMs(clock, reply.headers));
  const { result, error } = findResponse(reply.text) ?? {};
  if (error && REJECTED.includes(error.code)) {
    throw refused(/unknown tool/i.test(error.message) ? "unknown_tool" : "argument", error.message);
  }
  if (!result) throw serverFault(error?.message ?? "its reply was not readable", paid);
  const text = result.content.flatMap((block) => block.text ?? []).join("\n").trim();
  const failure = failureInReply(text, result.isError ?? false, paid);
  if (failure) throw failure;
  return text;
}

const UUID = "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}";

export interface McpReceipt {
  /** The character that a create made. */
  id?: string;
  /** The directions that an animate started. */
  directions: string[];
  group?: string;
  generations?: number;
}

/** Receipts echo the caller's words, so the id is read from the first line only. */
export function readReceipt(text: string): McpReceipt {
  const cost = /^(?:cost: |mode: \w+ \()(\d{1,6}(?:\.\d+)?) generations?\b/m.exec(text)?.[1];
  return {
    id: new RegExp(`^id: (${UUID})`).exec(text)?.[1],
    directions: /^directions: ([a-z, -]+) \(\d+ jobs?\)/m.exec(text)?.[1]?.split(/, */) ?? [],
    group: new RegExp(`^group: (${UUID})`, "m").exec(text)?.[1],
    generations: cost === undefined ? undefined : Number(cost),
  };
}

/** What only the MCP getter tells of a character. What is not recognised is left out, and so never decides. */
export interface CharacterNotes {
  templates: string[];
  /** Why the character itself failed. */
  error?: string;
  /** One row for each animation job that has ever failed. */
  failedJobs: string[];
}

export function readCharacterNotes(text: string): CharacterNotes {
  const section = (heading: string): string =>
    new RegExp(`^${heading}[^:\\n]*:?(.*(?:\\n[ \\t].*)*)`, "m").exec(text)?.[1] ?? "";
  return {
    templates: section("available_animations").match(/[a-z][a-z0-9-]*/g) ?? [],
    error: /^(?:error|reason): (.+)/m.exec(text)?.[1] ?? /^status: failed[^\w\n]+(.+)/.exec(text)?.[1],
    failedJobs: section("failed jobs").split("\n").map((row) => row.trim()).filter(Boolean),
  };
}
