import { z } from "zod";
import { verifyToken } from "../../clients/studio/figures.ts";
import { jobOutput, repeatArgument } from "../../core/jobs/calls.ts";
import { defineTool } from "../_tool.ts";
import { line } from "./_arguments.ts";
import { CREATES } from "./_hints.ts";
import { frameJob } from "../../core/studio/jobs/frame.ts";
import { handleOutput, startStudioJob } from "../../core/studio/jobs/shared.ts";
import { jobAccess } from "../../core/studio/session.ts";

export default defineTool({
  name: "start_frame",
  title: "Design a photo frame",
  description:
    "Call when the operator asks for a new photo frame. Draws one version, unsaved, from a small " +
    "daily allowance: never iterate unasked. Then check_generation.",
  input: z.object({
    prompt: line(1, 4000).describe(
      "The operator's idea as a plain description, plus a technique, 2-3 colours and where motifs go. " +
        "No brands or characters.",
    ),
    layout: z.enum(["strip-3", "strip-4", "grid-4", "hero-3", "pair-2"]).describe(
      "The number counts photos. hero-3 is one large and two small.",
    ),
    shape: z.enum(["rect", "rounded", "circle", "oval", "square"]).default("rect"),
    repeat: repeatArgument,
  }),
  output: handleOutput(frameJob),
  listedOutput: jobOutput,
  hints: CREATES,
  access: jobAccess,
  card: { name: "generation", invoking: "Starting the frame…", invoked: "Frame design" },
  async run(args, context, session) {
    const { prompt, layout, shape } = args;
    return await startStudioJob(context, session, frameJob, args, async () => {
      await verifyToken(session.account);
      return { what: prompt, data: { prompt, thread: { layout, shape } } };
    });
  },
});
