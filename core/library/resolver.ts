/** Reads every image argument of every tool, and makes the image fit the upstream that is being called. */
import { Buffer } from "node:buffer";
import { hash } from "node:crypto";
import { HOUR } from "../../common/clock.ts";
import { Failure, invalidArgument } from "../../common/errors.ts";
import { Mutex } from "../../common/exclusive.ts";
import { findFile } from "../../store/files/local.ts";
import { service } from "../app.ts";
import type { ToolContext } from "../context.ts";
import { pathsRefused } from "../local_paths.ts";
import { freshSprite } from "../pixellab/refresh.ts";
import type { Asset, AssetFile } from "./asset.ts";
import { checkLength, fitImage, fitsAsItIs, type FittedImage, MAX_IMAGE_BYTES } from "./fitting.ts";
import type { ImageFit, ResolvedImage } from "./image_input.ts";
import { checkUsable, partName, pickFile, readPart, stillsOf } from "./parts.ts";
import { assetNotFound, findAsset } from "./records.ts";
import { assetIdOfCopy } from "./storage.ts";

type Caller = Pick<ToolContext, "app" | "caller">;

const MAX_URL_LENGTH = 8192;
const MAX_PATH_LENGTH = 4096;
const IMAGES_AT_ONCE = 2;
/** A link that is passed on must outlive any wait in the queue. */
const LINK_MARGIN_MS = 12 * HOUR;
/** How JPEG, PNG, GIF, WebP, TIFF, BMP and HEIC begin in base64, which models often send with no `data:` before it. */
const BARE_BASE64 = /^(\/9j\/|iVBORw0KGgo|R0lGOD|UklGR|SUkqA|TU0AK|Qk[0-3]|AAAA.GZ0eX)[\w+/\s-]{36}[^.]*$/;
const ASSET_REFERENCE =
  /^(?:(?:character|object):\s*)?(img_[0-9a-z]{10,40}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})(?::([\w -]{1,40}))?$/i;
/** Where ChatGPT and Claude put an attachment, out of any server's reach. */
const SANDBOX_PATH = /^["']?(sandbox:|chat_upload:|file-service:|\/mnt\/(user-)?data\/|\/home\/claude\/)/i;

/** The network that callers' URLs are fetched from. Tests replace its methods. */
export const publicNetwork = service(async () =>
  (await import("../../clients/public_fetch.ts")).systemNetwork()
);
/** Images are read a few at a time, and one at a time for each workspace, so that none can take all the memory. */
const readLimit = service(async () => (await import("p-limit")).default(IMAGES_AT_ONCE));
const workspaceTurns = service(() => new Mutex());

/** The asset that `text` names, if it has the form of an id, with any part after it. */
export function assetReference(text: string): { id: string; part?: string } | undefined {
  const [, id, part] = ASSET_REFERENCE.exec(text.trim()) ?? [];
  return id ? { id: id.toLowerCase(), part: part && partName(part) } : undefined;
}

function fromBase64(label: string, data: string): Uint8Array {
  const text = data.includes("%") ? unescape(data) : data;
  checkLength(label, Buffer.byteLength(text, "base64"));
  return Buffer.from(text, "base64");
}

function fromDataUrl(label: string, text: string): Uint8Array {
  const head = /^data:[^,]{0,200};\s*base64\s*,/i.exec(text)?.[0];
  if (head) return fromBase64(label, text.slice(head.length));
  throw invalidArgument(`${label} must be a base64 data URL, starting like data:image/png;base64,`);
}

async function fromPath({ caller }: Caller, label: string, text: string): Promise<Uint8Array> {
  if (/^(upload|job|gallery):/i.test(text)) {
    throw invalidArgument(
      `${label} names an image inside a PixelLab account, which cannot be read from here. Give its URL or the file.`,
    );
  }
  if (text === "" || text.length > MAX_PATH_LENGTH) {
    throw invalidArgument(`${label} is not an asset id, URL, path or base64 image. Give one of those.`);
  }
  const upload =
    "For a file that the user has or attached, call add_asset with no source and give them its upload_url.";
  if (!caller.local) throw pathsRefused(`${label} is not an asset id, URL or base64 image`, upload);
  const file = await findFile(label, text).catch((error: unknown) => {
    if (!SANDBOX_PATH.test(text)) throw error;
    throw invalidArgument(
      `${label} is a path in your own sandbox, which this server cannot read. ` +
        "Ask the user for the file's full path on their computer.",
    );
  });
  checkLength(label, file.bytes);
  return await file.read();
}

function withDigest(image: FittedImage, summary: string): ResolvedImage {
  return { ...image, digest: hash("sha256", image.bytes, "hex"), summary };
}

function inTurn<T>({ app }: Pick<Caller, "app">, workspace: string, read: () => Promise<T>): Promise<T> {
  return workspaceTurns(app).run(workspace, async () => (await readLimit(app))(read));
}

/** Ark's own link to an image that it drew, which saves sending the bytes back to it. */
function lastingLink(asset: Asset, file: AssetFile, fit: ImageFit, now: number): string | undefined {
  const { width = 0, height = 0 } = asset;
  const { format = "jpeg", bytes = 0 } = file.copy ?? {};
  const isUsable = fit.takesUrls && asset.kind === "image" && (file.urlsExpireAt ?? 0) - now > LINK_MARGIN_MS;
  return isUsable && width > 0 && fitsAsItIs({ width, height, format }, bytes, fit)
    ? file.urls?.[0]
    : undefined;
}

async function fromAsset(
  context: Caller,
  label: string,
  asset: Asset,
  part: string | undefined,
  fit: ImageFit,
): Promise<ResolvedImage> {
  const { id, width, height } = asset;
  const summary = part ? `${id}:${part}` : id;
  // It stays the same when the asset is finished or its link dies, so that a repeated call is still recognised.
  const known = { digest: hash("sha256", `${summary} ${asset.revision}`, "hex"), summary, parent: id };
  checkUsable(label, asset);
  if (asset.status === "processing") return { assetId: id, part, fit, width, height, ...known };
  const url = lastingLink(asset, pickFile(label, asset, part), fit, context.app.clock.now());
  if (url) return { url, width, height, ...known };
  return {
    ...await inTurn(context, asset.workspace, () => readPart(context.app, label, asset, part, fit)),
    ...known,
  };
}

/** Our own links are taken as ids, because an upstream may have no way to reach this server. */
async function fromOwnLink(
  context: Caller,
  workspace: string,
  label: string,
  url: URL,
  fit: ImageFit,
): Promise<ResolvedImage | undefined> {
  const name = /^\/files\/images\/([\w-]+)\.\w+$/.exec(url.pathname)?.[1];
  const asset = name && await findAsset(context.app.db, workspace, assetIdOfCopy(name));
  if (!asset) return undefined;
  const [part] = [...stillsOf(asset)].find(([, { copy }]) => copy?.name === name) ?? [];
  if (!part && asset.files.length > 1) return undefined;
  return await fromAsset(context, label, asset, part === "image" ? undefined : part, fit);
}

async function fromUrl(
  context: Caller,
  workspace: string,
  label: string,
  text: string,
  fit: ImageFit,
): Promise<ResolvedImage> {
  const url = text.length <= MAX_URL_LENGTH && URL.parse(text);
  if (!url) {
    throw invalidArgument(`${label} is not a valid URL of up to ${MAX_URL_LENGTH} characters. Correct it.`);
  }
  const own = await fromOwnLink(context, workspace, label, url, fit);
  if (own) return own;
  const summary = (url.origin + url.pathname).slice(0, 200);
  if (fit.takesUrls) return { url: url.href, digest: hash("sha256", url.href, "hex"), summary };
  const { app } = context;
  // A slow host holds up only its caller's workspace.
  return await workspaceTurns(app).run(workspace, async () => {
    const { fetchPublic } = await import("../../clients/public_fetch.ts");
    const bytes = await fetchPublic(app.clock, await publicNetwork(app), url, MAX_IMAGE_BYTES).catch(
      (error: unknown) => {
        throw error instanceof Failure ? new Failure(error.code, `${label}: ${error.message}`) : error;
      },
    );
    return withDigest(await (await readLimit(app))(() => fitImage(label, bytes, fit)), summary);
  });
}

/** Fits bytes that reached us in some other way than as an argument. */
export function fitInTurn(
  context: Pick<Caller, "app">,
  workspace: string,
  label: string,
  bytes: Uint8Array,
  fit: ImageFit,
): Promise<FittedImage> {
  return inTurn(context, workspace, () => fitImage(label, bytes, fit));
}

function isInline(text: string): boolean {
  return /^data:/i.test(text) || BARE_BASE64.test(text);
}

/** The bytes of a data URL, of base64 or of a file, before they are made to fit. */
export async function givenBytes(context: Caller, label: string, text: string): Promise<Uint8Array> {
  if (!isInline(text)) return await fromPath(context, label, text);
  return /^data:/i.test(text) ? fromDataUrl(label, text) : fromBase64(label, text);
}

/** `label` names the argument in messages. An asset that is still being made gives a `PendingImage`. */
export async function resolveImage(
  context: Caller,
  workspace: string,
  label: string,
  given: string,
  fit: ImageFit,
): Promise<ResolvedImage> {
  const text = given.trim();
  const reference = assetReference(text);
  if (reference) {
    const asset = await findAsset(context.app.db, workspace, reference.id);
    // A sprite that an older release recorded has no files until PixelLab is asked.
    const current = asset?.files.length === 0 ? await freshSprite(context.app, asset) : asset;
    if (current) return await fromAsset(context, label, current, reference.part, fit);
    throw assetNotFound(reference.id);
  }
  if (/^https?:\/\//i.test(text)) return await fromUrl(context, workspace, label, text, fit);
  const read = async (): Promise<FittedImage> =>
    await fitImage(label, await givenBytes(context, label, text), fit);
  return withDigest(
    await inTurn(context, workspace, read),
    isInline(text) ? "(data URL)" : text.slice(0, 200),
  );
}
