import { Buffer } from "node:buffer";
import { ProtocolErrorCode } from "@modelcontextprotocol/server";
import { MINUTE, SECOND } from "../../common/clock.ts";
import { countValues, MAX_NESTING, MAX_VALUES, nestsDeeperThan, parseJson } from "../../common/json.ts";
import { type App, service } from "../../core/app.ts";
import { Budget } from "../budget.ts";
import { HttpError } from "./http_error.ts";
import { MAX_BATCH, MAX_BODY_BYTES, MAX_KEYED_BODY_BYTES, tooLarge } from "./limits.ts";
import { tidyMessage } from "./quirks.ts";

export const ID_WINDOW = 1024;
const LEADING_ID = /^\s*\{(?:\s*"\w+"\s*:\s*"[^"]*"\s*,)*\s*"id"\s*:\s*(-?\d+|"[^"\\]*")/;
const TRAILING_ID = /,\s*"id"\s*:\s*(-?\d+|"[^"\\]*")\s*(?:,\s*"\w+"\s*:\s*"[^"]*"\s*)*\}\s*$/;
/** How long the rest of a refused body is passed over, in search of its id. */
const SKIP_MS = 3 * SECOND;
/** Nearly every request. It is too short to hold `MAX_VALUES`, and is never turned away for lack of memory. */
const SMALL_BYTES = 16 * 1024;
/** Each chunk costs time and memory whatever its size, so beyond the first ones they must average this much. */
const CHUNK_BYTES = 256;
const FREE_CHUNKS = 1000;
const UPLOAD_MS = 2 * MINUTE;

export interface Body {
  /** `undefined` if it is not JSON. Of a refused body, only the id. */
  json: unknown;
  refusal?: HttpError;
  /** Gives back the memory budget that a large body takes. Call it once the request is answered. */
  release?(): void;
}

/** Whose body it is: an access key's, or else an address's. */
export interface Uploader {
  isKeyed: boolean;
  /** A function, because only a large body needs it. */
  name(): string;
}

/**
 * The bytes of all the large bodies that are being read or answered. One caller may hold half. Callers with an
 * access key have a budget of their own, which nobody else can fill.
 */
const memoryBudgets = service(() => ({
  open: new Budget(4 * MAX_BODY_BYTES, 2 * MAX_BODY_BYTES),
  keyed: new Budget(2 * MAX_KEYED_BODY_BYTES, MAX_KEYED_BODY_BYTES),
}));

/** The id of a request too large to parse. It stands before the parameters or, from the official clients, after. */
export function idAtEnds(start: string, end = start): unknown {
  const found = LEADING_ID.exec(start.slice(0, ID_WINDOW)) ?? TRAILING_ID.exec(end.slice(-ID_WINDOW));
  return parseJson(found?.[1] ?? "");
}

/** The last bytes of a body, with none of the rest kept. Empty if they do not come soon. */
async function skipToEnd(
  app: App,
  reader: ReadableStreamDefaultReader<Uint8Array>,
  read: Uint8Array[],
): Promise<string> {
  let end = read;
  const cancelLimit = app.clock.limit(SKIP_MS, () => {
    end = [];
    reader.cancel().catch(() => {});
  });
  while (true) {
    const { value } = await reader.read().catch(() => ({ value: undefined }));
    if (!value) break;
    end = [Buffer.concat(end).subarray(-ID_WINDOW), value.subarray(-ID_WINDOW)];
  }
  cancelLimit();
  return Buffer.concat(end).toString();
}

export function parseBody(text: string): Body {
  if (text.length <= MAX_VALUES || countValues(text) <= MAX_VALUES) return { json: parseJson(text) };
  const refusal = new HttpError(400, `A request may hold ${MAX_VALUES} values at most.`);
  return { json: { id: idAtEnds(text) }, refusal };
}

const OVER_BUDGET = {
  over_share: "Too many large requests of yours are under way. Send this one when another has been answered.",
  over_total: "The server is taking in too many large requests. Try again shortly.",
};

/** The budget is charged for the bytes that have come, since a length costs nothing to announce. */
async function readLarge(
  app: App,
  stream: ReadableStream<Uint8Array>,
  length: number,
  uploader: Uploader,
): Promise<Body> {
  const limit = uploader.isKeyed ? MAX_KEYED_BODY_BYTES : MAX_BODY_BYTES;
  const budget = memoryBudgets(app)[uploader.isKeyed ? "keyed" : "open"];
  const caller = uploader.name();
  const reader = stream.getReader();
  // Unlike a list of chunks, which would wait for the garbage collector, it can be freed at once.
  const buffer = new ArrayBuffer(0, { maxByteLength: limit });
  const bytes = new Uint8Array(buffer);
  let last: Uint8Array[] = [];
  let [size, taken, chunks] = [0, 0, 0];
  let refusal: HttpError | undefined;
  const cancelLimit = app.clock.limit(UPLOAD_MS, () => {
    refusal = new HttpError(408, "The request took too long to arrive. Send it again.");
    reader.cancel().catch(() => {});
  });
  while (!refusal) {
    const { value } = await reader.read().catch(() => ({ value: undefined }));
    if (!value) break;
    last = [...last.slice(-1), value];
    size += value.length;
    const from = bytes.length;
    buffer.resize(Math.min(size, limit));
    bytes.set(value.subarray(0, bytes.length - from), from);
    const needed = Math.max(0, size - SMALL_BYTES) - taken;
    if (size > limit || length > limit) refusal = new HttpError(413, tooLarge(limit));
    else if (++chunks > FREE_CHUNKS + size / CHUNK_BYTES) {
      refusal = new HttpError(400, "The request came in too many small pieces. Send it in larger ones.");
    } else {
      const outcome = budget.take(caller, needed);
      if (outcome === "taken") taken += needed;
      else refusal = new HttpError(503, OVER_BUDGET[outcome], { headers: { "retry-after": "2" } });
    }
  }
  cancelLimit();
  const text = new TextDecoder().decode(bytes.subarray(0, refusal ? ID_WINDOW : size));
  buffer.resize(0);
  const release = (): void => budget.release(caller, taken);
  if (!refusal) return { ...parseBody(text), release };
  // At once, so that of several bodies that compete for the budget, some get through.
  release();
  const end = refusal.status === 413 && idAtEnds(text, "") === undefined
    ? await skipToEnd(app, reader, last)
    : "";
  return { json: { id: idAtEnds(text, end) }, refusal };
}

/** A client that hangs up half way has sent something that is not JSON. */
export async function readBody(app: App, request: Request, uploader: Uploader): Promise<Body> {
  const length = Number(request.headers.get("content-length") ?? NaN);
  // With a length, which the HTTP server enforces, the runtime reads the body without making a stream.
  if (length <= SMALL_BYTES || !request.body) {
    return { json: parseJson(await request.text().catch(() => "")) };
  }
  return await readLarge(app, request.body, length, uploader);
}

/** Refuses parsed input that is past a limit, and tidies the rest in place. */
export function checkMessages(json: unknown): void {
  if (json === undefined) {
    throw new HttpError(400, "The request is not valid JSON.", { code: ProtocolErrorCode.ParseError });
  }
  if (nestsDeeperThan(json, MAX_NESTING)) {
    throw new HttpError(400, `A request may nest ${MAX_NESTING} levels at most.`);
  }
  if (!Array.isArray(json)) return tidyMessage(json);
  if (json.length > MAX_BATCH) throw new HttpError(400, `A batch may hold ${MAX_BATCH} messages at most.`);
  json.forEach(tidyMessage);
}
