/** Bringing what the pool's PixelLab accounts hold into a workspace. */
import { z } from "zod";
import { Failure, invalidArgument } from "../../common/errors.ts";
import { LOCAL_WORKSPACE } from "../accounts/workspaces.ts";
import type { App } from "../app.ts";
import { assetIdOfUpstream } from "../library/records.ts";
import { titleOf } from "../library/summary.ts";
import { adoptPixelLabAsset, importPixelLabKey, type ImportReport } from "../pixellab/adoption.ts";
import { type Admin, audit } from "./admin.ts";
import { fields, parseInput, workspaceName } from "./input.ts";
import { show } from "./provider_keys.ts";

const id = z.string("must be text").max(100, "is too long").optional();
const request = fields({ id, key: id, workspace: workspaceName.default(LOCAL_WORKSPACE) });

/** With what the audit trail calls the source. */
type Imported = ImportReport & { source: string };

async function importOne(app: App, workspace: string, id: string): Promise<Imported> {
  const wasKnown = await assetIdOfUpstream(app.db, "pixellab", id) !== undefined;
  const source = titleOf(await adoptPixelLabAsset(app, workspace, id));
  return { source, added: Number(!wasKnown), known: Number(wasKnown), skipped: 0 };
}

async function importKey(app: App, admin: Admin, workspace: string, keyId: string): Promise<Imported> {
  const key = await show(admin, keyId);
  if (key.provider !== "pixellab") {
    throw new Failure("resource_not_found", "That is not a PixelLab key. List the keys to find one.");
  }
  return { source: `PixelLab key ${key.masked}`, ...await importPixelLabKey(app, workspace, key.id) };
}

export function auditImport(
  admin: Admin,
  target: string | undefined,
  detail: string,
  workspace: string,
  added: number,
): Promise<void> {
  const changes = [{ field: "workspace", to: workspace }, { field: "added", to: added }];
  return audit(admin, "assets.import", { target, detail, changes });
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
  const { source, ...report } = id
    ? await importOne(app, workspace, id)
    : await importKey(app, admin, workspace, target);
  await auditImport(admin, target, source, workspace, report.added);
  return { workspace, ...report };
}
