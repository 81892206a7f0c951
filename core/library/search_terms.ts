/** How text becomes the terms of the search index. Terms are short runs of letters, so parts of words match. */
import { crc32 } from "node:zlib";
import { utcDay } from "../../common/clock.ts";
import type { Asset } from "./asset.ts";

/** Scripts in which one or two characters make a word. */
const DENSE = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Hangul}";
const RUNS = new RegExp(`([${DENSE}]+)|[^${DENSE}]+`, "gu");
const ID = /^(img_[0-9a-z]{22}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})$/;
const SIGNATURE_BITS = 512;

/** Without case or accents. */
export function fold(text: string): string {
  return text.toWellFormed().normalize("NFKD").replace(/[\u0300-\u036f]/g, "").normalize("NFC").toLowerCase();
}

export function wordsOf(text: string): string[] {
  return [...new Set(fold(text).split(/[\s,;、。"“”]+/).filter(Boolean))];
}

/** What a person wrote about an asset, which the assets made from it inherit. */
export function writtenText({ name, tags, description }: Asset): string {
  return [name ?? "", ...tags, description].join(" ");
}

/** All that finds an asset by itself. */
export function ownText(asset: Asset): string {
  const day = asset.kind === "image" ? utcDay(asset.createdAt) : "";
  return [asset.id, asset.jobId ?? "", asset.model ?? "", day, writtenText(asset)].join(" ");
}

/** An id matches only whole, and any other word anywhere. */
export function hasWords(text: string, wanted: string[]): boolean {
  const words = wordsOf(text);
  const prose = words.filter((word) => !ID.test(word)).join(" ");
  return wanted.every((word) => ID.test(word) ? words.includes(word) : prose.includes(word));
}

function slices(letters: string[], length: number): string[] {
  return letters.slice(length - 1).map((_, start) => letters.slice(start, start + length).join(""));
}

function termsOfWord(word: string, longestOnly: boolean): string[] {
  if (ID.test(word)) return [word];
  return [...word.matchAll(RUNS)].flatMap(([run, dense]) => {
    const letters = [...run];
    const shortest = dense ? 1 : 3;
    const [short, long] = [slices(letters, shortest), slices(letters, shortest + 1)];
    return longestOnly && long.length > 0 ? long : [...short, ...long];
  });
}

export function indexTerms(text: string): string[] {
  return [...new Set(wordsOf(text).flatMap((word) => termsOfWord(word, false)))];
}

/** Terms that every match has, taken from each word in turn. A word of one or two Latin letters has none. */
export function queryTerms(words: string[]): string[] {
  const ranked = words.flatMap((word) => termsOfWord(word, true).map((term, rank) => ({ term, rank })));
  return [...new Set(ranked.sort((a, b) => a.rank - b.rank).map(({ term }) => term))];
}

/** A Bloom filter of terms. It rules out most assets that lack a word without their being read. */
export function signatureOf(terms: string[]): bigint {
  return terms.reduce((bits, term) => bits | 1n << BigInt(crc32(term) % SIGNATURE_BITS), 0n);
}
