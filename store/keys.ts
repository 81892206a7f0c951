import { Buffer } from "node:buffer";
import { z } from "zod";
import { type Failure, invalidArgument } from "../common/errors.ts";
import { parseJson } from "../common/json.ts";

/** Deno KV allows 2,048, of which the engine takes a few. */
const MAX_KEY_BYTES = 2000;

/** Keys sort part by part: texts by their UTF-8 bytes, then numbers by size. */
export type Key = readonly (string | number)[];

export const keySchema = z.array(z.union([z.string(), z.number()]));

/** From `start` up to, but not including, `end`. */
export interface Range {
  start: Key;
  end: Key;
}

/** A prefix selects the longer keys that begin with it. */
export type Selector = { prefix: Key; start?: Key } | Range;

/** A key as the key of a `Map`. */
export function nameOf(key: Key): string {
  return JSON.stringify(key);
}

function partBytes(part: string | number): Buffer {
  if (typeof part === "string") {
    if (!part.includes("\0")) return Buffer.from(`\x02${part}\0`);
    const escaped = Buffer.from(part).toString("latin1").replaceAll("\0", "\0\xff");
    return Buffer.from(`\x02${escaped}\0`, "latin1");
  }
  const bytes = Buffer.allocUnsafe(9);
  bytes[0] = 0x21;
  bytes.writeDoubleBE(part, 1);
  // Floats sort as bytes once a negative one has every bit flipped, and any other its sign bit.
  const [high, low] = [bytes.readInt32BE(1), bytes.readInt32BE(5)];
  bytes.writeInt32BE(high < 0 ? ~high : high ^ (1 << 31), 1);
  bytes.writeInt32BE(high < 0 ? ~low : low, 5);
  return bytes;
}

/** Bytes that sort as the keys do. */
export function keyBytes(key: Key): Buffer {
  return Buffer.concat(key.map(partBytes));
}

/** The key whose `keyBytes` these are. */
export function keyFromBytes(stored: Uint8Array): Key {
  const bytes = Buffer.from(stored.buffer, stored.byteOffset, stored.length);
  const key: (string | number)[] = [];
  for (let at = 0; at < bytes.length;) {
    if (bytes[at] === 0x21) {
      const [bits, number] = [bytes.readBigUInt64BE(at + 1), Buffer.alloc(8)];
      number.writeBigUInt64BE(bits ^ (bits >> 63n ? 2n ** 63n : 2n ** 64n - 1n));
      key.push(number.readDoubleBE());
      at += 9;
      continue;
    }
    let end = bytes.indexOf(0, at);
    while (end >= 0 && bytes[end + 1] === 0xff) end = bytes.indexOf(0, end + 1);
    if (bytes[at] !== 0x02 || end < 0) throw new Error("A stored key is malformed");
    key.push(
      Buffer.from(bytes.toString("latin1", at + 1, end).replaceAll("\0\xff", "\0"), "latin1").toString(),
    );
    at = end + 1;
  }
  return key;
}

export function compareKeys(a: Key, b: Key): number {
  return Buffer.compare(keyBytes(a), keyBytes(b));
}

/** The length of `keyBytes`, without making them. */
export function keySize(key: Key): number {
  const sizeOf = (text: string): number => Buffer.byteLength(text) + text.split("\0").length + 1;
  return key.reduce<number>((sum, part) => sum + (typeof part === "string" ? sizeOf(part) : 9), 0);
}

export function isStorable(key: Key): boolean {
  return key.length > 0 && keySize(key) <= MAX_KEY_BYTES &&
    key.every((part) => typeof part === "string" || Number.isFinite(part));
}

/** The first key that sorts after this one. */
export function keyAfter(key: Key): Key {
  return [...key, ""];
}

export function rangeOf(selector: Selector): Range {
  if (!("prefix" in selector)) return selector;
  return { start: selector.start ?? keyAfter(selector.prefix), end: [...selector.prefix, Infinity] };
}

function sharedPrefix({ start, end }: Range): Key {
  const length = start.findIndex((part, index) => part !== end[index]);
  return length < 0 ? start : start.slice(0, length);
}

/** Names the last key of a page, without the parts that the whole range shares. */
export function cursorAt(range: Range, key: Key): string {
  return Buffer.from(nameOf(key.slice(sharedPrefix(range).length))).toString("base64url");
}

/** What is left of a range after a cursor. */
export function rangeAfter(range: Range, cursor: string, reverse: boolean): Range {
  const rest = keySchema.safeParse(parseJson(Buffer.from(cursor, "base64url").toString()));
  if (!rest.success) throw badCursor();
  const key = [...sharedPrefix(range), ...rest.data];
  if (!isStorable(key) || compareKeys(key, range.start) < 0 || compareKeys(key, range.end) >= 0) {
    throw badCursor();
  }
  return reverse ? { start: range.start, end: key } : { start: keyAfter(key), end: range.end };
}

export function badCursor(): Failure {
  return invalidArgument("That cursor is not one from this list. Start again without it.");
}
