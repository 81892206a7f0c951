import { z } from "zod";
import { verifyToken } from "../../clients/studio/figures.ts";
import { jobOutput, repeatArgument } from "../../core/jobs/calls.ts";
import { defineTool } from "../_tool.ts";
import { line, opaqueId } from "./_arguments.ts";
import { CREATES } from "./_hints.ts";
import { frameJob } from "../../core/studio/jobs/frame.ts";
import { handleOutput, startStudioJob } from "../../core/studio/jobs/shared.ts";
import { jobAccess } from "../../core/studio/session.ts";

export default defineTool({
  name: "refine_frame",
  title: "Change a frame design",
  description:
    "Call when the operator asks to change a frame from start_frame. Draws another version from the " +
    "daily allowance, so never iterate unasked; earlier ones can still be saved. Then check_generation.",
  input: z.object({
    threadId: opaqueId,
    prompt: line(1, 4000).describe("Only the change."),
    repeat: repeatArgument,
  }),
  output: handleOutput(frameJob),
  listedOutput: jobOutput,
  hints: CREATES,
  access: jobAccess,
  card: { name: "generation", invoking: "Starting the change…", invoked: "Frame design" },
  async run(args, context, session) {
    const { prompt, threadId } = args;
    return await startStudioJob(context, session, frameJob, args, async () => {
      await verifyToken(session.account);
      return { what: prompt, data: { prompt, threadId, thread: { threadId } } };
    });
  },
});
