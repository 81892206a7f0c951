/**
 * A stored value is one line of JSON, `{"value":…,"expiresAt":…,"extras":…}`. What JSON cannot hold is `null` there
 * and listed in `extras` by its path; byte arrays follow the line as they are. A large value is the byte 0 and then
 * all of that, compressed with Brotli.
 */
import { Buffer } from "node:buffer";
import { brotliCompressSync, brotliDecompressSync, constants } from "node:zlib";
import type { z } from "zod";
import { Failure } from "../common/errors.ts";
import { unlessEmpty } from "../common/lists.ts";
import { type Entry, LIMITS } from "./engine.ts";

const COMPRESS_ABOVE_BYTES = 61_000;
const COMPRESSED = 0;
const NEWLINE = 10;

type Path = (string | number)[];
/** A number is the length of a byte array. A text is `undefined`, `NaN`, `Infinity` or `-Infinity`. */
type Extra = [Path, number | string];

export interface Stored {
  value: unknown;
  /** Kept in the value because Deno KV does not say when a key expires, and a backup must. */
  expiresAt?: number;
}

export function encode(stored: Stored): Uint8Array {
  const bytes = serialize(stored);
  // A copy, because a small Buffer is a view of a shared pool, which the cache would keep alive.
  return new Uint8Array(bytes.length > COMPRESS_ABOVE_BYTES ? compressed(bytes) : bytes);
}

/** Like `encode`, with no compression and no limit. */
export function serialize({ value, expiresAt }: Stored): Uint8Array {
  const extras: Extra[] = [];
  const arrays: Uint8Array[] = [];
  const path: Path = [];
  function toJson(item: unknown, name: string | number): unknown {
    if (item === null || typeof item === "string" || typeof item === "boolean") return item;
    if (Number.isFinite(item)) return item;
    if (item instanceof Uint8Array) arrays.push(item);
    if (item instanceof Uint8Array || item === undefined || typeof item === "number") {
      extras.push([[...path, name], item instanceof Uint8Array ? item.length : String(item)]);
      return null;
    }
    const type = Object.prototype.toString.call(item);
    if (type !== "[object Object]" && type !== "[object Array]") throw new TypeError(`Cannot store ${type}`);
    path.push(name);
    const json = Array.isArray(item) ? Array.from(item, toJson) : Object.fromEntries(
      Object.entries(item).filter(([, field]) => field !== undefined)
        .map(([key, field]) => [key, toJson(field, key)]),
    );
    path.pop();
    return json;
  }
  const json = toJson(value, "value");
  const line = JSON.stringify({ value: json, expiresAt, extras: unlessEmpty(extras) });
  return Buffer.concat([Buffer.from(arrays.length > 0 ? `${line}\n` : line), ...arrays]);
}

/** Refuses a value that could not grow by `growthBytes`, once compressed, and still be stored. */
export function checkCanGrow(value: unknown, growthBytes: number): void {
  const bytes = serialize({ value });
  if (bytes.length + growthBytes > LIMITS.valueBytes) compressed(bytes, LIMITS.valueBytes - growthBytes);
}

function compressed(bytes: Uint8Array, limit: number = LIMITS.valueBytes): Uint8Array {
  const packed = brotliCompressSync(bytes, { params: { [constants.BROTLI_PARAM_QUALITY]: 5 } });
  if (packed.length < limit) return Buffer.concat([Uint8Array.of(COMPRESSED), packed]);
  throw new Failure(
    "too_large",
    `This record is too large to store: ${packed.length} bytes when compressed, and ${limit} fit. ` +
      "Ask for less in one call.",
  );
}

export function decode(stored: Uint8Array): Stored {
  const bytes = stored[0] === COMPRESSED
    ? brotliDecompressSync(stored.subarray(1))
    : Buffer.from(stored.buffer, stored.byteOffset, stored.length);
  const lineEnd = bytes.indexOf(NEWLINE);
  const record = JSON.parse(bytes.toString("utf8", 0, lineEnd < 0 ? bytes.length : lineEnd));
  const extras: Extra[] = record.extras ?? [];
  let offset = lineEnd + 1;
  for (const [path, extra] of extras) {
    const holder = path.slice(0, -1).reduce((parent, name) => ownField(parent, name), record);
    let value: unknown = extra === "undefined" ? undefined : Number(extra);
    if (typeof extra === "number") {
      value = new Uint8Array(bytes.subarray(offset, offset + extra));
      offset += extra;
    }
    Object.defineProperty(holder, String(path.at(-1)), { value });
  }
  return { value: record.value, expiresAt: record.expiresAt };
}

/** Never follows a path into a prototype. */
function ownField(parent: object, name: string | number): unknown {
  return Object.getOwnPropertyDescriptor(parent, name)?.value;
}

/** A new copy of an entry's value, checked against its schema. */
export function valueOf<T>({ bytes }: Pick<Entry, "bytes">, schema: z.ZodType<T>): T | undefined {
  const value = bytes && decode(bytes).value;
  return value === undefined || value === null ? undefined : schema.parse(value);
}
