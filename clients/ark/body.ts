import { Buffer } from "node:buffer";
import type { RequestBody } from "../../common/runtime/fetch.ts";
import type { Reference } from "./references.ts";

/** JSON in parts: text, and bytes that are sent as base64. */
export type Body = (string | Uint8Array)[];

/** A multiple of 3, so that the pieces' base64 joins up without padding. */
const PIECE_BYTES = 3 * 2 ** 15;

const WHOLE_BODY_BYTES = 4_000_000;

function* pieces(body: Body): Generator<Uint8Array> {
  for (const part of body) {
    if (typeof part === "string") {
      yield Buffer.from(part);
      continue;
    }
    const bytes = Buffer.from(part.buffer, part.byteOffset, part.length);
    for (let start = 0; start < bytes.length; start += PIECE_BYTES) {
      yield Buffer.from(bytes.toString("base64", start, start + PIECE_BYTES), "latin1");
    }
  }
}

/**
 * A body of the usual size goes whole, with its length stated. A large one is encoded while it is sent, so that
 * parallel requests share one copy of its images.
 */
export function encodeBody(body: Body): RequestBody {
  const isLarge = body.reduce((sum, part) => sum + part.length, 0) > WHOLE_BODY_BYTES;
  return isLarge ? ReadableStream.from(pieces(body)) : Buffer.concat([...pieces(body)]);
}

/** A reference as a JSON string. */
export function referenceJson(reference: Reference): Body {
  if ("url" in reference) return [JSON.stringify(reference.url)];
  return [`"data:image/${reference.format};base64,`, reference.bytes, '"'];
}
