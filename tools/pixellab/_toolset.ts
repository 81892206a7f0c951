import { IMAGE_ORIGIN } from "../../clients/pixellab/client.ts";
import { isLoopback } from "../../common/loopback.ts";
import { ART_OPERATIONS } from "../../core/pixellab/art/all.ts";
import { packJob } from "../../core/packs/job.ts";
import { SPRITE_OPERATIONS } from "../../core/pixellab/operations/all.ts";
import type { Toolset } from "../_toolset.ts";
import { conceptToCharacter } from "./_prompts.ts";

const toolset: Toolset = {
  name: "pixellab",
  instructions:
    "PixelLab makes pixel art, priced in generations. Create a character or object, animate it at once " +
    "(what cannot start is queued), call its getter with wait_seconds until done is true, then " +
    "export_asset. For a game's whole set of art use build_pack. palette (hex colours), palette_name or " +
    "max_colors limits colours.",
  prompts: [conceptToCharacter],
  jobs: [...SPRITE_OPERATIONS, ...ART_OPERATIONS, packJob],
  imageOrigins({ MCP_UPSTREAM_URL }, origin) {
    const upstream = new URL(MCP_UPSTREAM_URL);
    const standIn = isLoopback(upstream.hostname) ? [`${upstream.protocol}//${upstream.hostname}:*`] : [];
    return [IMAGE_ORIGIN, upstream.origin, ...standIn, ...origin ? [origin] : []];
  },
};

export default toolset;
