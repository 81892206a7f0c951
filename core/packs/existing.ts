/** Files and library assets as nodes. They cost nothing, and the lock file has no need of them. */
import { hash } from "node:crypto";
import fs from "node:fs";
import { basename } from "node:path";
import { Failure } from "../../common/errors.ts";
import type { ToolContext } from "../context.ts";
import { isFromArk } from "../library/asset.ts";
import { checkLength } from "../library/fitting.ts";
import { changeAsset, findAsset, getAsset } from "../library/records.ts";
import { fitInTurn } from "../library/resolver.ts";
import { pathsRefused } from "../local_paths.ts";
import { deadlinesOf } from "../library/retention.ts";
import { addUpload, UPLOAD_FIT } from "../library/uploads.ts";
import { directionsOfSprite, isSprite } from "../pixellab/sprite.ts";
import type { Drawing } from "./drawings.ts";
import { ASSET, FILE } from "./kinds.ts";
import type { Manifest, Node } from "./manifest.ts";
import { fileInProject, type Project } from "./project.ts";
import type { Source } from "./source.ts";

export interface Existing {
  drawings: Map<string, Drawing>;
  /** The real path of each file, by the id that it has in the library once a build has added it. */
  files: Map<string, string>;
}

/** The same picture gets the same id in every clone, and is added only once. */
function idOfFile(bytes: Uint8Array): string {
  return hash("sha256", bytes, "hex").replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, "$1-$2-$3-$4-$5");
}

function readImage(path: string): Uint8Array {
  checkLength("The file", fs.statSync(path).size);
  return fs.readFileSync(path);
}

export async function findExisting(
  { app }: ToolContext,
  workspace: string,
  source: Source,
  { nodes }: Manifest,
  project: Project | undefined,
): Promise<Existing> {
  const existing: Existing = { drawings: new Map(), files: new Map() };
  const describe = async ({ kind, fields }: Node): Promise<Pick<Drawing, "id" | "assets" | "directions">> => {
    if (kind === ASSET) {
      const id = String(fields.id);
      const asset = await findAsset(app.db, workspace, id);
      const directions = asset && isSprite(asset) ? directionsOfSprite(asset) : undefined;
      return { id, assets: [{ id, pixellab: id.startsWith("img_") ? undefined : id }], directions };
    }
    if (!project) throw pathsRefused("A file cannot be read", "Add it with add_asset, and name its id.");
    const path = fileInProject(project, String(fields.path));
    const id = idOfFile(readImage(path));
    existing.files.set(id, path);
    return { id, assets: [{ id }] };
  };
  await Promise.all(
    nodes.values().filter(({ kind, isBroken }) => (kind === ASSET || kind === FILE) && !isBroken).map(
      async (node) => {
        try {
          const found = await describe(node);
          existing.drawings.set(node.name, {
            ...found,
            node: node.name,
            kind: node.kind,
            version: 1,
            rank: 1,
            recipe: "",
          });
        } catch (error) {
          if (!(error instanceof Failure) || error.retryable) throw error;
          source.report(node.path, error.message);
          node.isBroken = true;
        }
      },
    ),
  );
  return existing;
}

/** Puts the files in the library, so that the build needs them no more, and keeps Seedream's images from expiring. */
export async function keepExisting(
  context: ToolContext,
  workspace: string,
  pack: string,
  { drawings, files }: Existing,
): Promise<void> {
  const { app } = context;
  for (const [id, path] of files) {
    if (await getAsset(app.db, id)) continue;
    const bytes = readImage(path);
    if (idOfFile(bytes) !== id) throw new Failure("job_conflict", `${path} has just changed. Build again.`);
    const image = await fitInTurn(context, workspace, basename(path), bytes, UPLOAD_FIT);
    await addUpload(context, workspace, image, { id, description: basename(path) });
  }
  await Promise.all(
    drawings.values().filter(({ kind }) => kind === ASSET).map(async ({ id }) => {
      const asset = await findAsset(app.db, workspace, id);
      if (!asset || !isFromArk(asset) || deadlinesOf(asset).forgetAt === undefined) return;
      await changeAsset(app.db, asset.id, ({ tags }) => tags.push(pack));
    }),
  );
}
