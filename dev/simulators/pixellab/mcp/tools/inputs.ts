/** Checks on arguments that a schema cannot express. */
import { demand } from "../../faults.ts";
import { imageSize } from "../../images.ts";
import type { Maybe, Size } from "../../model.ts";
import { ownAsset, type Visit } from "../../world.ts";

export interface PaletteArgs {
  palette: Maybe<string[]>;
  palette_name: Maybe<string>;
  max_colors: Maybe<number>;
}

export function checkPalette({ palette, palette_name, max_colors }: PaletteArgs, isAllowed = true): void {
  demand(isAllowed || !(palette || palette_name || max_colors), "palettes need mode='pro'");
  demand((palette ?? []).every((colour) => /^#?[0-9a-f]{6}$/i.test(colour)), "palette must hold hex colours");
}

/** An image given by address. Nothing is fetched, but a reference must be to the caller's own asset. */
export function checkImageUrl(visit: Visit, url: string): Size | undefined {
  const [scheme, id = ""] = url.split(":");
  if (scheme === "character" || scheme === "object") return ownAsset(visit, id, scheme);
  if (["upload", "job", "gallery"].includes(scheme ?? "")) {
    const { world, account, call } = visit;
    const reference = world.references.get(url);
    const owner = (scheme === "job" ? world.jobs.get(id) : reference)?.account;
    if (owner && owner !== account) world.wrongKeyCalls.push(call);
    demand(owner === account, `${scheme} ${id} not found`);
    return reference;
  }
  demand(/^(https?:\/\/|data:image\/)/.test(url), "image URL must be https, a data URL or a reference");
}

/** An image that comes either inline or by address. */
export function checkImage(visit: Visit, base64: Maybe<string>, url: Maybe<string>): Size | undefined {
  demand(!(base64 && url), "give an image as base64 or as a URL, not both");
  if (base64) return imageSize(base64);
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

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
