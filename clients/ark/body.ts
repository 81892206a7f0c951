import { Buffer } from "node:buffer";
import { bodyOfParts, type RequestBody } from "../../common/runtime/fetch.ts";
import type { Reference } from "./references.ts";

/** JSON in parts: text, and bytes that are sent as base64. */
export type Body = (string | Uint8Array)[];

/** A multiple of 3, so that the pieces' base64 joins up without padding. */
const PIECE_BYTES = 3 * 2 ** 14;

const WHOLE_BODY_BYTES = 4_000_000;

const encoder = new TextEncoder();
const encodedImages = new WeakMap<Uint8Array, Uint8Array<ArrayBuffer>>();

/** A piece at a time, since the whole as a string would take as much memory again. */
function toBase64(image: Uint8Array): Uint8Array<ArrayBuffer> {
  const bytes = Buffer.from(image.buffer, image.byteOffset, image.length);
  const encoded = new Uint8Array(4 * Math.ceil(bytes.length / 3));
  for (let start = 0; start < bytes.length; start += PIECE_BYTES) {
    encoder.encodeInto(bytes.toString("base64", start, start + PIECE_BYTES), encoded.subarray(start / 3 * 4));
  }
  return encoded;
}

function sharedBase64(image: Uint8Array): Uint8Array<ArrayBuffer> {
  const encoded = encodedImages.get(image) ?? toBase64(image);
  encodedImages.set(image, encoded);
  return encoded;
}

/**
 * Ark is not known to take a body of unstated length. A large one is not joined, so that parallel requests share one
 * copy of its images.
 */
export function encodeBody(body: Body): RequestBody {
  const parts = body.map((part) => typeof part === "string" ? encoder.encode(part) : sharedBase64(part));
  const isLarge = parts.reduce((sum, part) => sum + part.length, 0) > WHOLE_BODY_BYTES;
  return isLarge ? bodyOfParts(parts) : Buffer.concat(parts);
}

/** A reference as a JSON string. */
export function referenceJson(reference: Reference): Body {
  if ("url" in reference) return [JSON.stringify(reference.url)];
  return [`"data:image/${reference.format};base64,`, reference.bytes, '"'];
}
