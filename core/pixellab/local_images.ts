/** Clients cut long arguments short, so a caller on this machine may give a path wherever base64 is taken. */
import { Buffer } from "node:buffer";
import type { Arguments } from "../../clients/pixellab/vocabulary.ts";
import { invalidArgument } from "../../common/errors.ts";
import { readImageHeader } from "../../common/image_header.ts";
import { isRecord, parseJson } from "../../common/json.ts";
import type { Principal } from "../context.ts";

const MAX_FILE_BYTES = 10 * 1024 * 1024;
const MAX_FILES = 16;
const TAKES_BASE64 = /(?:^|[._])base64$|\.mask_image$|^direction_images\./;
const JSON_ARGUMENTS = ["background_image", "inpainting"];

/** Base64 has no dot, tilde or backslash, and of images only a JPEG's starts with a slash. */
function isPath(value: string): boolean {
  if (value.length > 4096) return false;
  const text = value.trim();
  if (/^[a-z]{2,}:/i.test(text)) return /^file:/i.test(text);
  return /[.~\\]/.test(text) || (text.startsWith("/") && !text.startsWith("/9j/"));
}

/** The bytes are checked, so that a path cannot be used to send some other file away. */
async function readImage(place: string, path: string): Promise<string> {
  const { findFile } = await import("../../store/files/local.ts");
  const file = await findFile(place, path);
  if (file.bytes > MAX_FILE_BYTES) throw invalidArgument(`${place} is over 10 MB. Give a smaller image.`);
  const bytes = await file.read();
  const format = (await readImageHeader(bytes))?.format;
  if (format !== "png" && format !== "jpeg") throw invalidArgument(`${place} must be a PNG or JPEG file.`);
  return Buffer.from(bytes).toString("base64");
}

/** The arguments with each path replaced by its file's base64, and all else as it was. */
export async function withLocalImages(args: Arguments, { local }: Principal): Promise<Arguments> {
  let files = 0;

  async function inText(text: string, place: string): Promise<string> {
    if (JSON_ARGUMENTS.includes(place)) {
      const [before, parsed] = [files, parseJson(text)];
      const filled = isRecord(parsed) && await inRecord(parsed, `${place}.`);
      return files > before ? JSON.stringify(filled) : text;
    }
    if (!TAKES_BASE64.test(place) || !isPath(text)) return text;
    if (!local) {
      throw invalidArgument(`${place} looks like a path, which a remote server cannot read. Send base64.`);
    }
    if (++files > MAX_FILES) throw invalidArgument(`A call may name at most ${MAX_FILES} files.`);
    return await readImage(place, text);
  }

  async function inValue(value: unknown, place: string): Promise<unknown> {
    if (typeof value === "string") return await inText(value, place);
    if (Array.isArray(value)) {
      return await Promise.all(value.map((item, i) => inValue(item, `${place}.${i}`)));
    }
    return isRecord(value) ? await inRecord(value, `${place}.`) : value;
  }

  async function inRecord(record: Arguments, prefix: string): Promise<Arguments> {
    const entries: [string, unknown][] = [];
    for (const [name, value] of Object.entries(record)) {
      entries.push([name, await inValue(value, prefix + name)]);
    }
    return Object.fromEntries(entries);
  }

  return await inRecord(args, "");
}
