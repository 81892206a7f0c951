/** A link to an export. Only the request is stored: the files are built again for each download. */
import { z } from "zod";
import { DAY, isoTime } from "../../common/clock.ts";
import { Failure } from "../../common/errors.ts";
import { randomToken } from "../../common/secrets.ts";
import type { App } from "../app.ts";
import type { Asset } from "../library/asset.ts";
import { getAsset } from "../library/records.ts";
import { signedLink } from "../links.ts";
import { sealedExport } from "../migration/export_links.ts";
import { freshSprite } from "../pixellab/refresh.ts";
import { buildFiles } from "./build.ts";
import { type Bundle, type ExportOptions, exportOptions } from "./options.ts";

const LINK_LIFE = DAY;
const TOKEN_BYTES = 12;
const TOKEN_LENGTH = TOKEN_BYTES * 4 / 3;

const linkedExport = exportOptions.extend({ id: z.union([z.string(), z.array(z.string())]) });

export async function linkTo(
  app: App,
  origin: string,
  assets: Asset | Asset[],
  options: ExportOptions & { name: string },
): Promise<{ download_url: string; expires_at: string }> {
  const token = randomToken(TOKEN_BYTES);
  const id = Array.isArray(assets) ? assets.map(({ id }) => id) : assets.id;
  await app.db.set(["export_link", token], { ...options, id }, LINK_LIFE);
  const expiresAt = app.clock.now() + LINK_LIFE;
  return {
    download_url: signedLink(app, origin, ["exports", token, `${options.name}.zip`], expiresAt),
    expires_at: isoTime(expiresAt),
  };
}

function gone(): Failure {
  return new Failure("resource_not_found", "An asset of this export has been deleted. Ask for a new export.");
}

/** `token` is from a link whose signature has been checked. */
export async function buildLinked(app: App, token: string, signal: AbortSignal): Promise<Bundle> {
  const request = token.length > TOKEN_LENGTH
    ? linkedExport.parse(await sealedExport(app, token))
    : await app.db.get(["export_link", token], linkedExport);
  if (!request) throw gone();
  const find = async (id: string): Promise<Asset> => {
    const asset = await getAsset(app.db, id);
    if (!asset) throw gone();
    return asset.files.length === 0 ? await freshSprite(app, asset) : asset;
  };
  const assets = Array.isArray(request.id) ? await Promise.all(request.id.map(find)) : await find(request.id);
  return await buildFiles(app, assets, request, signal);
}
