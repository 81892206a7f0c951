import type { ToolContext } from "../context.ts";
import { type OperationKind, type Planned, planOperation } from "../jobs/engine.ts";
import { ownAsset } from "../library/records.ts";
import { freshSprite } from "./refresh.ts";

/** Plans a call against its sprites as PixelLab has them now, since they can be changed on its website. */
export function planOnFreshSprites<Args, Input>(
  context: ToolContext,
  workspace: string,
  operation: OperationKind<Args, Input>,
  args: Args,
): Promise<Planned<Input>> {
  return planOperation(context, workspace, operation, args, {
    asset: async (id, kind) => await freshSprite(context.app, await ownAsset(context, workspace, id, kind)),
  });
}
