import { Buffer } from "node:buffer";
import { readRequestBody } from "@modelcontextprotocol/server";
import { parseJson } from "../../common/json.ts";

const ID_WINDOW = 1024;
const LEADING_ID = /^\s*\{(?:\s*"\w+"\s*:\s*"[^"]*"\s*,)*\s*"id"\s*:\s*(-?\d+|"[^"\\]*")/;

export type Body = { tooLarge: false; json: unknown } | { tooLarge: true; json: { id: unknown } };

/** The id of a request too large to read, if its client wrote the id before the parameters. */
async function leadingId(request: Request): Promise<unknown> {
  const chunk = await request.body?.getReader().read().catch(() => undefined);
  return parseJson(
    LEADING_ID.exec(Buffer.from(chunk?.value?.subarray(0, ID_WINDOW) ?? []).toString())?.[1] ?? "",
  );
}

/** Reads at most `limit` bytes. `json` is `undefined` if they are not JSON. */
export async function readBody(request: Request, limit: number): Promise<Body> {
  const length = Number(request.headers.get("content-length") ?? NaN);
  if (length > limit) return { tooLarge: true, json: { id: await leadingId(request) } };
  // With a length, which the HTTP server enforces, the runtime reads the body without making a stream.
  if (length >= 0) return { tooLarge: false, json: parseJson(await request.text()) };
  const read = await readRequestBody(request, limit);
  return read.tooLarge
    ? { tooLarge: true, json: { id: null } }
    : { tooLarge: false, json: parseJson(read.text) };
}
