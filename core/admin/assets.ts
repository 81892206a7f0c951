/** Bringing what the pool's PixelLab accounts hold into a workspace. */
import { z } from "zod";
import { Failure, invalidArgument } from "../../common/errors.ts";
import type { App } from "../app.ts";
import { assetIdOfUpstream } from "../library/records.ts";
import { adoptPixelLabAsset, importPixelLabKey, type ImportReport } from "../pixellab/adoption.ts";
import { type Admin, audit } from "./admin.ts";
import { fields, parseInput, workspaceName } from "./input.ts";
import { show } from "./provider_keys.ts";

const id = z.string("must be text").max(100, "is too long").optional();
const request = fields({ id, key: id, workspace: workspaceName.default("local") });

async function importOne(app: App, workspace: string, id: string): Promise<ImportReport> {
  const wasKnown = await assetIdOfUpstream(app.db, "pixellab", id) !== undefined;
  await adoptPixelLabAsset(app, workspace, id);
  return { added: Number(!wasKnown), known: Number(wasKnown), skipped: 0 };
}

async function importKey(app: App, admin: Admin, workspace: string, keyId: string): Promise<ImportReport> {
  const key = await show(admin, keyId);
  if (key.provider !== "pixellab") {
    throw new Failure("not_found", "That is not a PixelLab key. List the keys to find one.");
  }
  return await importPixelLabKey(app, workspace, key.id);
}

export async function importAssets(
  app: App,
  admin: Admin,
  input: unknown,
): Promise<ImportReport & { workspace: string }> {
  const { id, key, workspace } = parseInput(request, input);
  const target = id ?? key;
  if (!target || (id && key)) {
    throw invalidArgument("Give either the id of one character or object, or a PixelLab key's id.");
  }
  const report = id ? await importOne(app, workspace, id) : await importKey(app, admin, workspace, target);
  await audit(admin, "assets.import", target, workspace);
  return { workspace, ...report };
}
