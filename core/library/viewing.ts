/** What `view_asset` shows: a contact sheet, and a line of facts for each asset on it. */
import { unlessEmpty } from "../../common/lists.ts";
import { showWithParts } from "../cards/parts.ts";
import type { ToolContext } from "../context.ts";
import { freshSprite } from "../pixellab/refresh.ts";
import type { Asset } from "./asset.ts";
import { contactSheet, type SheetOptions } from "./contact_sheet.ts";
import { fileLink } from "./files.ts";
import { animationsOf, mainFile } from "./parts.ts";
import { ownAsset } from "./records.ts";
import { assetReference } from "./resolver.ts";
import { summaryOf } from "./summary.ts";

function whereItIs(context: ToolContext, asset: Asset): { path?: string; url?: string } {
  const file = mainFile(asset);
  if (!file) return {};
  if (context.caller.local && file.savedAs) return { path: file.savedAs };
  const link = fileLink(context, asset, file);
  return link && (link.expiresAt ?? Infinity) > context.app.clock.now() ? { url: link.url } : {};
}

function describe(context: ToolContext, asset: Asset): Record<string, unknown> {
  const animations = animationsOf(asset).map(({ name }) => name);
  return {
    ...summaryOf(asset),
    error: asset.error,
    animations: unlessEmpty(animations),
    ...whereItIs(context, asset),
  };
}

/** A sprite may have changed on PixelLab's website. */
async function assetToShow(context: ToolContext, workspace: string, id: string): Promise<Asset> {
  return await freshSprite(context.app, await ownAsset(context, workspace, id));
}

export async function viewAssets(
  context: ToolContext,
  workspace: string,
  ids: string[],
  options: SheetOptions,
): Promise<Record<string, unknown>> {
  const references = ids.map((id) => assetReference(id) ?? { id, part: undefined });
  const assets = await Promise.all(references.map(({ id }) => assetToShow(context, workspace, id)));
  const [only, ...others] = assets;
  const direction = options.direction ?? references[0]?.part;
  const { image, notes } = await contactSheet(context.app, assets, { ...options, direction });
  await showWithParts(context, assets);
  if (image) context.attach(image);
  else if (notes.length === 0) notes.push("There is no picture to show yet.");
  const shown = only && others.length === 0 ? describe(context, only) : {
    assets: assets.map((asset, at) => {
      const { id, name, status } = summaryOf(asset);
      return { number: at + 1, id, name, status };
    }),
  };
  return { ...shown, note: notes.slice(0, 5).join(" ") || undefined };
}
