/** Images that callers give: URLs, data URLs, ids of earlier results, and paths on a local caller's machine. */
import { Buffer } from "node:buffer";
import { hash } from "node:crypto";
import { checkInlineBytes, inlineImage, type Reference } from "../../clients/ark/references.ts";
import { MINUTE } from "../../common/clock.ts";
import { Failure, invalidArgument } from "../../common/errors.ts";
import { findFile, type LocalFile } from "../../store/files/local.ts";
import { getImage, IMAGE_ID, type ImageRecord } from "../../store/images.ts";
import type { App } from "../_app.ts";
import { downloadImage, fileStorage } from "./_copies.ts";

const MAX_URL_LENGTH = 8192;
/** A link must outlive any wait for a free key. */
const LINK_MARGIN_MS = 15 * MINUTE;

export interface Asker {
  app: App;
  workspace: string;
  local: boolean;
}

export interface Given {
  /** The argument's name in messages. */
  label: string;
  text: string;
  /** Gives an earlier result as bytes even while Ark's link to it lives. */
  asBytes?: boolean;
}

type Found = { url: string } | LocalFile;

export function pathsRefused(what: string, instead: string): Failure {
  return new Failure(
    "local_only",
    `${what}: only a caller on the server's own machine (stdio) may name paths. ${instead}`,
  );
}

function inMemory(bytes: Uint8Array): LocalFile {
  return { bytes: bytes.length, read: () => Promise.resolve(bytes) };
}

function fromDataUrl({ label, text }: Given): LocalFile {
  const head = /^data:[^,]{0,200};\s*base64\s*,/i.exec(text)?.[0];
  if (!head) {
    throw invalidArgument(`${label} must be a base64 data URL, starting like data:image/png;base64,`);
  }
  const data = text.slice(head.length);
  return inMemory(Buffer.from(data.includes("%") ? unescape(data) : data, "base64"));
}

async function fromEarlier({ app, local }: Asker, given: Given, image: ImageRecord): Promise<Found> {
  const linkLeftMs = image.urlExpiresAt - app.clock.now();
  if (linkLeftMs > LINK_MARGIN_MS && !given.asBytes) return { url: image.url };
  const saved = local && image.path && await findFile(given.label, image.path).catch(() => undefined);
  if (saved) return saved;
  const kept = image.kept && image.kept.until > app.clock.now() && await fileStorage(app).get(image.id);
  if (kept) return inMemory(kept);
  if (linkLeftMs > 0) return inMemory((await downloadImage(app, image.url)).bytes);
  throw new Failure(
    "image_expired",
    `${given.label} has expired and no copy of it is left. Give the image itself.`,
  );
}

async function find(asker: Asker, given: Given): Promise<Found> {
  const { label, text } = given;
  if (/^data:/i.test(text)) return fromDataUrl(given);
  const url = /^https?:\/\//i.test(text) && text.length <= MAX_URL_LENGTH ? URL.parse(text) : undefined;
  // Our own links are taken as ids, because Ark may have no way to reach this server.
  const id = url ? /^\/files\/images\/(\w+)\./.exec(url.pathname)?.[1] ?? "" : text.toLowerCase();
  const earlier = IMAGE_ID.test(id) && await getImage(asker.app.db, { workspace: asker.workspace, id });
  if (earlier) return await fromEarlier(asker, given, earlier);
  if (url) return { url: url.href };
  if (/^img_[0-9a-z]{10,40}$/.test(id)) {
    throw new Failure(
      "image_not_found",
      `${label} is not the id of one of your images. Find it with list_images.`,
    );
  }
  const accepted = "Give an http(s) URL, a data URL or the id of an earlier image.";
  if (text.length > MAX_URL_LENGTH / 2) {
    throw invalidArgument(`${label} is too long for a path or URL. ${accepted}`);
  }
  if (!asker.local) throw pathsRefused(`${label} looks like a path`, accepted);
  return await findFile(label, text);
}

async function load(label: string, input: Found): Promise<Reference> {
  if ("url" in input) return input;
  checkInlineBytes(label, input.bytes);
  return await inlineImage(label, await input.read());
}

export async function readInput(asker: Asker, given: Given): Promise<Reference> {
  return await load(given.label, await find(asker, given));
}

/** Files are measured before any is read, so a call that is over the limit takes no memory. */
export async function readInputs(asker: Asker, inputs: Given[]): Promise<Reference[]> {
  const found: [label: string, Found][] = [];
  let total = 0;
  for (const given of inputs) {
    const input = await find(asker, given);
    if ("bytes" in input) checkInlineBytes(given.label, input.bytes, total += input.bytes);
    found.push([given.label, input]);
  }
  return await Promise.all(found.map(([label, input]) => load(label, input)));
}

/** What makes two calls' images the same: the content, since a file can change under one path. */
export function fingerprintOf(reference: Reference): string {
  return "url" in reference ? reference.url : hash("sha256", reference.bytes, "hex");
}

/** An input in a few words, for the history. */
export function summaryOf(text: string): string {
  const start = text.slice(0, 200);
  if (/^data:/i.test(start)) return "(data URL)";
  const url = /^https?:/i.test(start) && URL.parse(start);
  return url ? url.origin + url.pathname : start;
}
