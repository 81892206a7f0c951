import { IMAGE_ORIGIN } from "../../clients/pixellab/client.ts";
import type { Toolset } from "../_toolset.ts";
import { freeFinishedSlots } from "../../core/pixellab/assets.ts";
import { followSchemas } from "./_live_schemas.ts";
import { orderJob } from "../../core/pixellab/order/job.ts";
import { conceptToCharacter } from "./_prompts.ts";
import { selectionJob } from "../../core/pixellab/selection.ts";
import { pixelLabPool } from "../../core/pixellab/upstream.ts";

const toolset: Toolset = {
  name: "pixellab",
  instructions:
    "PixelLab makes pixel art for games. Create a character or object, animate it straight away, call " +
    "its getter with wait_seconds until done is true, then export_asset for files that a game engine loads. Creates " +
    "and animates spend generations, and dry_run gives the price first. A queued request is sent by itself: never " +
    "ask for it again.",
  prompts: [conceptToCharacter],
  jobs: [orderJob, selectionJob],
  start: followSchemas,
  pool: pixelLabPool,
  imageOrigins: ({ MCP_UPSTREAM_URL }) => [IMAGE_ORIGIN, new URL(MCP_UPSTREAM_URL).origin],
  sweep: async (app) => freeFinishedSlots(app, await pixelLabPool(app).list()),
};

export default toolset;
