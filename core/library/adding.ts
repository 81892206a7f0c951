/** What `add_asset` does with each kind of source. */
import { z } from "zod";
import { isoTime } from "../../common/clock.ts";
import { Failure, invalidArgument } from "../../common/errors.ts";
import { pastedPath } from "../../store/files/local.ts";
import { coversProvider } from "../accounts/access_keys.ts";
import type { ToolContext } from "../context.ts";
import { type ProviderName, PROVIDERS } from "../keys/providers.ts";
import { adoptPixelLabAsset } from "../pixellab/adoption.ts";
import type { Asset } from "./asset.ts";
import type { attachment } from "./attachment.ts";
import { relabelAsset } from "./changes.ts";
import { assetNotFound, findAsset } from "./records.ts";
import { assetReference, resolveImage } from "./resolver.ts";
import { assetSummary, summaryOf } from "./summary.ts";
import { addUpload, expectUpload, UPLOAD_FIT } from "./uploads.ts";

export const addedAsset = assetSummary.partial().extend({
  id: z.string().describe("Pass it wherever a tool takes an image."),
  upload_url: z.string().optional(),
  expires_at: z.string().optional().describe("When upload_url stops working."),
  others: z.array(assetSummary).optional().describe("The further states in a ZIP."),
  note: z.string().optional(),
});
type Added = z.infer<typeof addedAsset>;

export interface Addition {
  source?: string;
  file?: z.infer<typeof attachment>;
  name?: string;
}

/** A key that may make nothing has no use for files, so it may store none. */
function checkMayStore({ caller: { accessKey } }: ToolContext): void {
  if (!accessKey) return;
  const maySpend = (provider: ProviderName): boolean =>
    coversProvider(accessKey, provider) && accessKey.dailyLimits[provider] !== 0 &&
    accessKey.monthlyLimits[provider] !== 0;
  if (PROVIDERS.some(maySpend)) return;
  throw new Failure(
    "upload_limit",
    "This access key's limits are 0, so it cannot add files. Ask the server's owner for a higher one.",
  );
}

async function offerUpload({ app, caller }: ToolContext, workspace: string, name?: string): Promise<Added> {
  if (!caller.origin) {
    throw invalidArgument(
      "This server runs on the user's own computer and reads their files directly. Ask them for the file's " +
        "full path, which they can copy from their file manager, and give that as source.",
    );
  }
  const { id, url, expiresAt } = await expectUpload(app, workspace, caller.origin, name);
  const note =
    "No file yet. Give upload_url to the user, or PUT the file's bytes to it. The id works once that is done.";
  return { id, upload_url: url, expires_at: isoTime(expiresAt), note };
}

/** Only the owner may reach into the pool's PixelLab accounts, which hold every workspace's assets. */
async function knownOrAdopted(context: ToolContext, workspace: string, id: string): Promise<Asset> {
  const known = await findAsset(context.app.db, workspace, id);
  if (known) return known;
  if (!context.caller.local || id.startsWith("img_")) throw assetNotFound(id);
  return await adoptPixelLabAsset(context.app, workspace, id);
}

function isZipPath(source: string): boolean {
  return !/^\s*(https?|data):/i.test(source) && /\.zip$/i.test(pastedPath(source));
}

async function addZip(context: ToolContext, workspace: string, path: string, name?: string): Promise<Added> {
  const { addArchiveAt } = await import("./archives.ts");
  const { assets: [first, ...others], warnings: [note] } = await addArchiveAt(context.app, workspace, path);
  if (!first) throw new Error("An archive that was read has a state");
  const summary = name ? await relabelAsset(context, first, { name }) : summaryOf(first);
  return { ...summary, others: others.length > 0 ? others.map(summaryOf) : undefined, note };
}

function fileNameIn(summary: string): string {
  return summary.startsWith("(") ? "" : summary.replace(/^.*[\\/]|["']$/g, "");
}

export async function addToLibrary(
  context: ToolContext,
  workspace: string,
  { source, file, name }: Addition,
): Promise<Added> {
  if (source && file) throw invalidArgument("Give either source or file, and call again for the other.");
  const reference = assetReference(source ?? "");
  if (reference && !reference.part) {
    const asset = await knownOrAdopted(context, workspace, reference.id);
    return name ? await relabelAsset(context, asset, { name }) : summaryOf(asset);
  }
  if (source && context.caller.local && isZipPath(source)) {
    return await addZip(context, workspace, source, name);
  }
  checkMayStore(context);
  const text = source ?? file?.download_url;
  if (!text) return await offerUpload(context, workspace, name);
  const image = await resolveImage(
    context,
    workspace,
    file ? "The attachment" : "source",
    text,
    UPLOAD_FIT,
  )
    .catch((error: unknown) => {
      if (error instanceof Failure && error.code === "local_only") return undefined;
      throw error;
    });
  if (!image) {
    const offer = await offerUpload(context, workspace, name);
    return { ...offer, note: `This server cannot read that path. ${offer.note}` };
  }
  if (!("bytes" in image)) {
    throw invalidArgument("That asset is still being made. Wait for it with check_generation.");
  }
  const description = (file?.file_name ?? fileNameIn(image.summary)).slice(0, 200).toWellFormed();
  const asset = await addUpload(context, workspace, image, {
    name,
    description,
    parents: image.parent ? [image.parent] : [],
  });
  return { ...summaryOf(asset), note: image.note };
}
