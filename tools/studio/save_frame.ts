import { z } from "zod";
import { SavedFrame, saveFrame } from "../../clients/studio/frames.ts";
import { defineTool } from "../_tool.ts";
import { isPublic, line, opaqueId } from "./_arguments.ts";
import { CREATES } from "./_hints.ts";
import { writeAccess } from "../../core/studio/session.ts";
import { lookFirst } from "../../core/studio/writes.ts";

export default defineTool({
  name: "save_frame",
  title: "Save a frame",
  description:
    "Call when the operator has picked a version from start_frame or refine_frame, to make it a real " +
    "frame. Each call makes another. It goes on no booth unless its id is passed in frameIds.",
  input: z.object({ threadId: opaqueId, generationId: opaqueId, name: line(1, 80).optional(), isPublic }),
  output: z.object({
    kind: z.enum(["frame"]),
    state: z.enum(["done"]),
    ...SavedFrame.shape,
    dashboardUrl: z.string(),
  }),
  hints: CREATES,
  access: writeAccess,
  card: { name: "generation", invoking: "Saving the frame…", invoked: "Frame saved" },
  async run(args, _context, { account }) {
    const frame = await saveFrame(account, args).catch(lookFirst(account.urls.frame()));
    return {
      kind: "frame" as const,
      state: "done" as const,
      ...frame,
      dashboardUrl: account.urls.frame(frame.frameId),
    };
  },
});
