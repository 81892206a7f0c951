import { Buffer } from "node:buffer";
import type { Reference } from "./references.ts";

/** Text, or bytes that are sent as base64. */
export type BodyPart = string | Uint8Array;

/** A multiple of 3, so that the pieces' base64 joins up without padding. */
const PIECE_BYTES = 3 * 2 ** 15;

function* pieces(parts: BodyPart[]): Generator<Uint8Array<ArrayBuffer>> {
  for (const part of parts) {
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
 * A request body that encodes its images while it is sent, so that parallel requests share one copy of them. It is
 * a `Blob` because `fetch` states the length of no other stream. A plain `Blob` will not do: its bytes are out of
 * the garbage collector's sight, and those of finished calls pile up.
 */
export class RequestBody extends Blob {
  #parts: BodyPart[];

  constructor(parts: BodyPart[]) {
    super();
    this.#parts = parts;
  }

  override get size(): number {
    const length = (part: BodyPart): number =>
      typeof part === "string" ? Buffer.byteLength(part) : Math.ceil(part.length / 3) * 4;
    return this.#parts.reduce((sum, part) => sum + length(part), 0);
  }

  override stream(): ReadableStream<Uint8Array<ArrayBuffer>> {
    return ReadableStream.from(pieces(this.#parts));
  }
}

/** A reference as a JSON string. */
export function referenceJson(reference: Reference): BodyPart[] {
  if ("url" in reference) return [JSON.stringify(reference.url)];
  return [`"data:image/${reference.format};base64,`, reference.bytes, '"'];
}
