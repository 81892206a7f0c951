/** What several PixelLab tools have in common. */
import { z } from "zod";
import { briefly, commaSeparated } from "../../common/listing.ts";
import { waitArgument } from "../../core/jobs/calls.ts";
import { callOutput } from "../../core/pixellab/calls.ts";
import { spriteOutput } from "../../core/pixellab/view.ts";
import { workspaceAccess } from "../_access.ts";
import type { Tool } from "../_tool.ts";

export { characterId, objectId } from "../../core/pixellab/operations/arguments.ts";

const detail = briefly(
  z.enum(["brief", "full"]).optional().describe("full adds the links."),
  "full adds links.",
);

export const paid = {
  output: callOutput,
  hints: { readOnly: false, destructive: false, idempotent: false, openWorld: true },
  access: workspaceAccess,
  card: { name: "sprite", invoking: "Asking PixelLab…" },
} satisfies Partial<Tool>;

/** A paid tool whose result has no animation in it. */
export const creating = {
  ...paid,
  listedOutput: callOutput.omit({
    animation_group_id: true,
    queued_directions: true,
    unsent_directions: true,
    unknown_directions: true,
  }),
} satisfies Partial<Tool>;

export const getter = {
  output: spriteOutput,
  // These come only with detail "full".
  listedOutput: spriteOutput.omit({
    description: true,
    view: true,
    state_group_id: true,
    pixellab_id: true,
    templates: true,
    rotations: true,
    download_url: true,
    spritesheet_url: true,
  }),
  hints: { readOnly: true, destructive: false, idempotent: true, openWorld: true },
  access: workspaceAccess,
  card: { name: "sprite", invoking: "Looking…" },
  cardsMayCall: true,
} satisfies Partial<Tool>;

export const getting = {
  wait_seconds: waitArgument(0),
  detail,
  include_preview: briefly(
    z.boolean().optional().describe("Attach a picture once it is done. On unless set."),
    "Default true.",
  ),
};

export const listing = {
  limit: z.number().int().min(1).max(50).default(10),
  offset: z.number().int().min(0).default(0),
  tags: briefly(
    commaSeparated(z.string().max(1100)).optional().describe(
      "Comma-separated tags. An asset with any of them matches.",
    ),
    "Comma-separated; any.",
  ),
  search: briefly(z.string().max(2000).optional().describe("Words in the name or description, in any case.")),
  detail,
};

export const page = { total: z.number().optional(), offset: z.number(), next_offset: z.number().optional() };

export const changeOutput = z.object({ id: z.string(), text: z.string() });
