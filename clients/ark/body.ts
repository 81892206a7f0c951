import { Buffer } from "node:buffer";
import type { RequestBody } from "../../common/runtime/fetch.ts";
import type { Reference } from "./references.ts";

/** JSON in parts: text, and bytes that are sent as base64. */
export type Body = (string | Uint8Array)[];

/** A multiple of 3, so that the pieces' base64 joins up without padding. */
const PIECE_BYTES = 3 * 2 ** 15;

const WHOLE_BODY_BYTES = 4_000_000;

const encodedImages = new WeakMap<Uint8Array, Blob>();

function* base64Pieces(image: Uint8Array): Generator<Uint8Array<ArrayBuffer>> {
  const bytes = Buffer.from(image.buffer, image.byteOffset, image.length);
  for (let start = 0; start < bytes.length; start += PIECE_BYTES) {
    yield Buffer.from(bytes.toString("base64", start, start + PIECE_BYTES), "latin1");
  }
}

/** A `Blob` of blobs refers to them without a copy, and is read one of them at a time. */
function sharedBase64(image: Uint8Array): Blob {
  const blob = encodedImages.get(image) ??
    new Blob(Array.from(base64Pieces(image), (piece) => new Blob([piece])));
  encodedImages.set(image, blob);
  return blob;
}

/**
 * Ark is not known to take a body of unstated length, which is how Deno sends any stream. So a large body is a
 * `Blob`, through which parallel requests share one copy of its images. A small one is not, since the garbage
 * collector does not count a blob's bytes, and many small ones would pile up.
 */
export function encodeBody(body: Body): RequestBody {
  if (body.reduce((sum, part) => sum + part.length, 0) > WHOLE_BODY_BYTES) {
    return new Blob(body.map((part) => typeof part === "string" ? part : sharedBase64(part)));
  }
  return Buffer.concat(
    body.flatMap((part) => typeof part === "string" ? [Buffer.from(part)] : [...base64Pieces(part)]),
  );
}

/** A reference as a JSON string. */
export function referenceJson(reference: Reference): Body {
  if ("url" in reference) return [JSON.stringify(reference.url)];
  return [`"data:image/${reference.format};base64,`, reference.bytes, '"'];
}
