/** Images that callers give: URLs, data URLs, ids of earlier results, and paths on a local caller's machine. */
import assert from "node:assert";
import { Buffer } from "node:buffer";
import { hash } from "node:crypto";
import {
  checkInlineBytes,
  inlineImage,
  MAX_REFERENCE_BYTES,
  type Reference,
} from "../../clients/ark/references.ts";
import { MINUTE } from "../../common/clock.ts";
import { Failure, invalidArgument } from "../../common/errors.ts";
import { findFile } from "../../store/files/local.ts";
import { getImage, IMAGE_ID, type ImageRecord } from "./images.ts";
import type { App } from "../app.ts";
import { downloadImage, fileStorage } from "./copies.ts";
import { makeRoom } from "./handoff.ts";

const MAX_URL_LENGTH = 8192;
/** A link must outlive any wait for a free key. */
const LINK_MARGIN_MS = 15 * MINUTE;
/** How JPEG, PNG, GIF and WebP begin in base64, which models often send with no `data:` before it. */
const BARE_BASE64 = /^(\/9j\/|iVBORw0KGgo|R0lGOD|UklGR)[A-Za-z0-9+/]{36}/;

export interface Asker {
  app: App;
  workspace: string;
  local: boolean;
  /** Holds the memory that the images take. */
  room: DisposableStack;
}

interface Given {
  /** The argument's name in messages. */
  label: string;
  text: string;
  /** Gives an earlier result as bytes even while Ark's link to it lives. */
  asBytes?: boolean;
}

/** An image that has been measured and not yet read. */
interface Source {
  bytes: number;
  open(): Promise<AsyncIterable<Uint8Array> | Iterable<Uint8Array>>;
}

type Found = { url: string } | Source;

export function pathsRefused(what: string, instead: string): Failure {
  return new Failure(
    "local_only",
    `${what}: only a caller on the server's own machine (stdio) may name paths. ${instead}`,
  );
}

function fromBase64(data: string): Source {
  const text = data.includes("%") ? unescape(data) : data;
  return {
    bytes: Buffer.byteLength(text, "base64"),
    open: () => Promise.resolve([Buffer.from(text, "base64")]),
  };
}

function fromDataUrl({ label, text }: Given): Source {
  const head = /^data:[^,]{0,200};\s*base64\s*,/i.exec(text)?.[0];
  if (head) return fromBase64(text.slice(head.length));
  throw invalidArgument(`${label} must be a base64 data URL, starting like data:image/png;base64,`);
}

async function readEarlier(app: App, label: string, image: ImageRecord): Promise<Uint8Array> {
  const now = app.clock.now();
  const kept = image.kept && image.kept.until > now && await fileStorage(app).get(image.id);
  if (kept) return kept;
  if (image.urlExpiresAt > now) return (await downloadImage(app, image.url)).bytes;
  throw new Failure(
    "image_expired",
    `${label} has expired and no copy of it is left. Give the image itself.`,
  );
}

async function fromEarlier(
  { app, local }: Asker,
  { label, asBytes }: Given,
  image: ImageRecord,
): Promise<Found> {
  if (image.urlExpiresAt - app.clock.now() > LINK_MARGIN_MS && !asBytes) return { url: image.url };
  const saved = local && image.path && await findFile(label, image.path).catch(() => undefined);
  return saved || { bytes: image.bytes ?? 0, open: async () => [await readEarlier(app, label, image)] };
}

async function find(asker: Asker, given: Given): Promise<Found> {
  const { label, text } = given;
  if (/^data:/i.test(text)) return fromDataUrl(given);
  if (BARE_BASE64.test(text)) return fromBase64(text);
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
  if (!asker.local) throw pathsRefused(`${label} is not a URL or an image id`, accepted);
  return await findFile(label, text);
}

/** A resizable buffer is the one kind whose memory can be given back at once, so finished calls leave none behind. */
async function load({ room }: Asker, label: string, input: Found): Promise<Reference> {
  if ("url" in input) return input;
  const buffer = new ArrayBuffer(0, { maxByteLength: MAX_REFERENCE_BYTES });
  room.defer(() => buffer.resize(0));
  for await (const chunk of await input.open()) {
    const [start, end] = [buffer.byteLength, buffer.byteLength + chunk.length];
    checkInlineBytes(label, end, end);
    buffer.resize(end);
    new Uint8Array(buffer).set(chunk, start);
  }
  return await inlineImage(label, new Uint8Array(buffer, 0, buffer.byteLength));
}

export async function readInput(asker: Asker, given: Given): Promise<Reference> {
  const [reference] = await readInputs(asker, [given]);
  assert(reference);
  return reference;
}

/** Images are measured before any is read, so a call that is over a limit takes no memory. */
export async function readInputs(asker: Asker, inputs: Given[]): Promise<Reference[]> {
  const found: [label: string, Found][] = [];
  let total = 0;
  for (const given of inputs) {
    const input = await find(asker, given);
    if ("bytes" in input) checkInlineBytes(given.label, input.bytes, total += input.bytes);
    found.push([given.label, input]);
  }
  makeRoom(asker.app, asker.room, total);
  return await Array.fromAsync(found, ([label, input]) => load(asker, label, input));
}

/** What makes two calls' images the same: the content, since a file can change under one path. */
export function fingerprintOf(reference: Reference): string {
  return "url" in reference ? reference.url : hash("sha256", reference.bytes, "hex");
}

/** An input in a few words, for the history. */
export function summaryOf(text: string): string {
  const start = text.slice(0, 200);
  if (/^data:/i.test(start) || BARE_BASE64.test(start)) return "(data URL)";
  const url = /^https?:/i.test(start) && URL.parse(start);
  return url ? url.origin + url.pathname : start;
}
