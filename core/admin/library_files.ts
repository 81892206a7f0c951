/** The pictures and files of assets, on their way to and from the owner. */
import { Buffer } from "node:buffer";
import pLimit from "p-limit";
import { z } from "zod";
import { Failure } from "../../common/errors.ts";
import { readImageHeader } from "../../common/image_header.ts";
import { LOCAL_WORKSPACE } from "../accounts/workspaces.ts";
import { type App, service } from "../app.ts";
import { whyEmpty } from "../export/build.ts";
import { linkTo } from "../export/link.ts";
import { stemOf } from "../export/names.ts";
import { exportOptions } from "../export/options.ts";
import { addArchive } from "../library/archives.ts";
import { type Asset, isFromArk } from "../library/asset.ts";
import { openImage } from "../library/bitmaps.ts";
import { contactSheet } from "../library/contact_sheet.ts";
import { readFile } from "../library/files.ts";
import { mainFile, stillsOf } from "../library/parts.ts";
import { fitInTurn } from "../library/resolver.ts";
import { addUpload, UPLOAD_FIT } from "../library/uploads.ts";
import type { Admin } from "./admin.ts";
import { auditImport } from "./assets.ts";
import { fields, parseInput, workspaceName } from "./input.ts";
import { requireAsset, viewAsset } from "./library.ts";
import type { AssetView, PictureView } from "./library_views.ts";

const THUMBNAIL_SIDE = 384;
const PREVIEW_SIDE = 1280;

const decoding = service(() => pLimit(4));

const fileQuery = fields({
  workspace: workspaceName.default(LOCAL_WORKSPACE),
  name: z.string().max(300, "is too long").default(""),
});

/** A small picture keeps its pixels, for the browser to enlarge. */
async function scaledDown(app: App, asset: Asset, side: number): Promise<PictureView> {
  const file = mainFile(asset) ?? stillsOf(asset).values().next().value;
  if (!file) return {};
  const bytes = await readFile(app, asset, file);
  const { width = Infinity, height = Infinity } = await readImageHeader(bytes) ?? {};
  const isPixelArt = !isFromArk(asset) && Math.max(width, height) <= THUMBNAIL_SIDE;
  const scaled = await (await openImage(bytes)).resize(side, side, {
    fit: "inside",
    withoutEnlargement: true,
  })
    .webp({ lossless: isPixelArt }).toBuffer().catch(() => undefined);
  if (!scaled) return { note: "Its picture is damaged." };
  return { image: `data:image/webp;base64,${Buffer.from(scaled).toString("base64")}`, isPixelArt };
}

function picture(app: App, asset: Asset, side: number): Promise<PictureView> {
  return decoding(app)(() => scaledDown(app, asset, side)).catch((error: unknown) => {
    if (error instanceof Failure && error.code === "image_expired") {
      return { note: "Its picture is no longer kept." };
    }
    throw error;
  });
}

export async function thumbnail(app: App, id: string): Promise<PictureView> {
  return await picture(app, await requireAsset(app.db, id), THUMBNAIL_SIDE);
}

/** A lone picture by itself, and anything with parts as a contact sheet. */
export async function preview(app: App, id: string): Promise<PictureView> {
  const asset = await requireAsset(app.db, id);
  if (asset.files.length <= 1 && asset.kind !== "tileset") return await picture(app, asset, PREVIEW_SIDE);
  const { image } = await contactSheet(app, [asset]);
  return { image: image && `data:${image.mimeType};base64,${image.data}` };
}

export type Download = { fileName: string; bytes: Uint8Array } | { path: string };

/** A lone picture as it is. Anything else is the ZIP that `export_asset` makes, by a link on this server. */
export async function download(app: App, id: string): Promise<Download> {
  const asset = await requireAsset(app.db, id);
  const problem = whyEmpty(asset);
  if (problem) throw new Failure("nothing_to_export", problem);
  const name = stemOf(asset);
  const file = asset.files.length === 1 && asset.kind !== "tileset" ? mainFile(asset) : undefined;
  if (!file) {
    return { path: (await linkTo(app, "", asset, { ...exportOptions.parse({}), name })).download_url };
  }
  const bytes = await readFile(app, asset, file);
  return { fileName: `${name}.${(await readImageHeader(bytes))?.format ?? "png"}`, bytes };
}

async function addImage(
  app: App,
  workspace: string,
  bytes: Uint8Array,
  description: string,
): Promise<{ assets: Asset[]; warnings: string[] }> {
  const image = await fitInTurn({ app }, workspace, "The file", bytes, UPLOAD_FIT);
  // The owner's files, like a local caller's, are not counted against the workspace's daily allowance.
  const asset = await addUpload({ app, caller: { local: true } }, workspace, image, { description });
  return { assets: [asset], warnings: image.note ? [image.note] : [] };
}

/** An image, or a ZIP from PixelLab's website. */
export async function addFile(
  app: App,
  admin: Admin,
  input: unknown,
  bytes: Uint8Array,
): Promise<{ items: AssetView[]; warnings: string[] }> {
  const { workspace, name } = parseInput(fileQuery, input);
  const isZip = new TextDecoder().decode(bytes.subarray(0, 2)) === "PK";
  const { assets, warnings } =
    await (isZip ? addArchive(app, workspace, bytes) : addImage(app, workspace, bytes, name));
  await auditImport(admin, assets[0]?.id, name || "A file", workspace, assets.length);
  return { items: assets.map(viewAsset), warnings };
}
