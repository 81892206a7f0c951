/** Checks on arguments that a schema cannot express. */
import { Buffer } from "node:buffer";
import { demand } from "../faults.ts";
import { ownAsset, type Visit } from "../world.ts";

export type Maybe<T> = T | null | undefined;

export interface Size {
  width: number;
  height: number;
}

export interface PaletteArgs {
  palette: Maybe<string[]>;
  palette_name: Maybe<string>;
  max_colors: Maybe<number>;
}

export function checkDescription(description: string): void {
  demand(description.length >= 1 && description.length <= 2000, "description must be 1-2000 characters");
}

export function checkPalette({ palette, palette_name, max_colors }: PaletteArgs, isAllowed = true): void {
  demand(isAllowed || !(palette || palette_name || max_colors), "palettes need mode='pro'");
  demand((palette ?? []).every((colour) => /^#?[0-9a-f]{6}$/i.test(colour)), "palette must hold hex colours");
}

/** The size of a whole PNG in bare base64. A path, a data URL or a truncated image is refused. */
export function pngSize(base64: string, largest = 256): Size {
  const bytes = Buffer.from(/^[A-Za-z0-9+/]+={0,2}$/.test(base64) ? base64 : "", "base64");
  const isWhole = bytes.toString("latin1", 1, 4) === "PNG" && bytes.length > 32 && bytes.includes("IEND");
  demand(isWhole, "could not decode image: expected base64 PNG data");
  const size = { width: bytes.readUInt32BE(16), height: bytes.readUInt32BE(20) };
  demand(Math.max(size.width, size.height) <= largest, `image must be at most ${largest}x${largest}`);
  return size;
}

/** An image given by address. Nothing is fetched, but a reference must be to the caller's own asset. */
export function checkImageUrl(visit: Visit, url: string): Size | undefined {
  const [scheme, id = ""] = url.split(":");
  if (scheme === "character" || scheme === "object") return ownAsset(visit, id, scheme);
  demand(!["upload", "job", "gallery"].includes(scheme ?? ""), `${scheme} ${id} not found`);
  demand(/^(https?:\/\/|data:image\/)/.test(url), "image URL must be https, a data URL or a reference");
}

/** An image that comes either inline or by address. */
export function checkImage(visit: Visit, base64: Maybe<string>, url: Maybe<string>): Size | undefined {
  demand(!(base64 && url), "give an image as base64 or as a URL, not both");
  if (base64) return pngSize(base64);
  return url ? checkImageUrl(visit, url) : undefined;
}

export function jsonArgument(name: string, json: string): Record<string, unknown> {
  let value;
  try {
    value = JSON.parse(json);
  } catch {
    // Refused below.
  }
  demand(typeof value?.type === "string", `${name} must be a JSON object with a type`);
  return value;
}

/** The price of the tools in the Pro class. */
export function proPrice({ width, height }: Size): number {
  const side = Math.max(width, height);
  return side <= 64 ? 10 : side <= 128 ? 15 : 25;
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
