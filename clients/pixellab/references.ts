import { echoesOf } from "./text.ts";
import type { Arguments } from "./vocabulary.ts";

const ID_ARGUMENT = /(?:^|_)(?:character|object)_id$/;
const IMAGE_ARGUMENT = /image|frame|_url$|_base64$/;
const IMAGE_REFERENCE = /^\s*(character|object|upload|job|gallery):([^:\s]+)/i;

export interface References {
  /** Characters and objects, the call's own subject first. */
  assets: string[];
  /** An upload, job or gallery image, which belongs to an account that no record of ours names. */
  untraceable?: string;
}

/** What a call's arguments point at inside one PixelLab account. Going by name covers arguments added later. */
export function referencesIn(args: Arguments): References {
  const assets = [args.character_id, args.object_id].flatMap(echoesOf);
  let untraceable: string | undefined;
  for (const [name, value] of Object.entries(args)) {
    if (ID_ARGUMENT.test(name)) assets.push(...echoesOf(value));
    else if (IMAGE_ARGUMENT.test(name)) {
      for (const image of echoesOf(value)) {
        const [reference, type = "", id = ""] = IMAGE_REFERENCE.exec(image) ?? [];
        if (/character|object/i.test(type)) assets.push(id);
        else untraceable ??= reference?.trim();
      }
    }
  }
  return { assets: [...new Set(assets.map((id) => id.trim().toLowerCase()))].filter(Boolean), untraceable };
}
