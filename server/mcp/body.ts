import { ProtocolErrorCode, readRequestBody } from "@modelcontextprotocol/server";
import { MAX_NESTING, nestsDeeperThan, parseJson } from "../../common/json.ts";
import { MAX_BATCH } from "./limits.ts";
import { tidyMessage } from "./quirks.ts";
import { Refusal } from "./refusal.ts";

const ID_WINDOW = 1024;
const LEADING_ID = /^\s*\{(?:\s*"\w+"\s*:\s*"[^"]*"\s*,)*\s*"id"\s*:\s*(-?\d+|"[^"\\]*")/;

export type Body = { tooLarge: false; json: unknown } | { tooLarge: true; json: { id: unknown } };

/** The id of a request too large to read, if its client wrote the id before the parameters. */
export function leadingId(start: string): unknown {
  return parseJson(LEADING_ID.exec(start.slice(0, ID_WINDOW))?.[1] ?? "");
}

async function firstChunk(request: Request): Promise<string> {
  const chunk = await request.body?.getReader().read().catch(() => undefined);
  return new TextDecoder().decode(chunk?.value);
}

/** Reads at most `limit` bytes. `json` is `undefined` if they are not JSON. */
export async function readBody(request: Request, limit: number): Promise<Body> {
  const length = Number(request.headers.get("content-length") ?? NaN);
  if (length > limit) return { tooLarge: true, json: { id: leadingId(await firstChunk(request)) } };
  // With a length, which the HTTP server enforces, the runtime reads the body without making a stream.
  if (length >= 0) return { tooLarge: false, json: parseJson(await request.text()) };
  const read = await readRequestBody(request, limit);
  return read.tooLarge
    ? { tooLarge: true, json: { id: null } }
    : { tooLarge: false, json: parseJson(read.text) };
}

/** Refuses parsed input that is past a limit, and tidies the rest in place. */
export function checkMessages(json: unknown): void {
  if (json === undefined) {
    throw new Refusal(400, "The request is not valid JSON.", { code: ProtocolErrorCode.ParseError });
  }
  if (nestsDeeperThan(json, MAX_NESTING)) {
    throw new Refusal(400, `A request may nest ${MAX_NESTING} levels at most.`);
  }
  if (!Array.isArray(json)) return tidyMessage(json);
  if (json.length > MAX_BATCH) throw new Refusal(400, `A batch may hold ${MAX_BATCH} messages at most.`);
  json.forEach(tidyMessage);
}
