import { Buffer } from "node:buffer";
import type { Reference } from "./references.ts";

/** JSON in parts: text, and bytes that are sent as base64. */
export type Body = (string | Uint8Array)[];

/** A multiple of 3, so that the pieces' base64 joins up without padding. */
const PIECE_BYTES = 3 * 2 ** 15;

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

/** Images are encoded while they are sent, so parallel requests share one copy of them. */
export function encodeBody(body: Body): BodyInit {
  return body.every((part) => typeof part === "string") ? body.join("") : ReadableStream.from(pieces(body));
}

/** A reference as a JSON string. */
export function referenceJson(reference: Reference): Body {
  if ("url" in reference) return [JSON.stringify(reference.url)];
  return [`"data:image/${reference.format};base64,`, reference.bytes, '"'];
}
