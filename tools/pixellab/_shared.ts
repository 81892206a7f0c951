/** What several PixelLab tools have in common. */
import { z } from "zod";
import { waitArgument } from "../../core/jobs/calls.ts";
import { callOutput } from "../../core/pixellab/calls.ts";
import { spriteOutput } from "../../core/pixellab/view.ts";
import { workspaceAccess } from "../_access.ts";
import type { Tool } from "../_tool.ts";

export { characterId, objectId } from "../../core/pixellab/operations/arguments.ts";

export const IMAGES =
  " An image is an asset id, <id>:<direction>, an https URL, base64, or over stdio a path.";

const detail = z.enum(["brief", "full"]).optional().describe("full adds the links.");

export const paid = {
  output: callOutput,
  hints: { readOnly: false, destructive: false, idempotent: false, openWorld: true },
  access: workspaceAccess,
  card: { name: "sprite", invoking: "Asking PixelLab…", invoked: "Asked PixelLab" },
} satisfies Partial<Tool>;

export const getter = {
  output: spriteOutput,
  hints: { readOnly: true, destructive: false, idempotent: true, openWorld: true },
  access: workspaceAccess,
  card: { name: "sprite", invoking: "Looking…", invoked: "Looked" },
  cardsMayCall: true,
} satisfies Partial<Tool>;

export const getting = {
  wait_seconds: waitArgument(0),
  detail,
  include_preview: z.boolean().optional().describe("Attach a picture once it is done. On unless set."),
};

export const listing = {
  limit: z.number().int().min(1).max(50).default(10).describe("How many to return."),
  offset: z.number().int().min(0).default(0).describe("How many to skip."),
  tags: z.string().max(1100).optional().describe("Comma-separated tags. An asset with any of them matches."),
  search: z.string().max(2000).optional().describe("Words in the name or description, in any case."),
  detail,
};

export const page = { total: z.number().optional(), offset: z.number(), next_offset: z.number().optional() };

export const tags = z.array(z.string().max(50)).max(20).describe(
  "The full new set of tags. An empty list clears them.",
);

export const changeOutput = z.object({ id: z.string(), text: z.string() });
