import { z } from "zod";
import { checkBoothDesign } from "../../clients/studio/drafts.ts";
import { jobOutput, repeatArgument } from "../../core/jobs/calls.ts";
import { defineTool } from "../_tool.ts";
import { language, line } from "./_arguments.ts";
import { ifDeployed } from "../../core/studio/drafts.ts";
import { CREATES } from "./_hints.ts";
import { designJob } from "../../core/studio/jobs/design.ts";
import { handleOutput, startStudioJob } from "../../core/studio/jobs/shared.ts";
import { jobAccess } from "../../core/studio/session.ts";

export default defineTool({
  name: "start_booth",
  title: "Design a booth",
  description:
    "Call when the operator wants a new booth, once you know its occasion, style, colours and language. " +
    "Designs a draft; nothing is live until create_booth. Spends quota: never iterate unasked. " +
    "Then check_generation.",
  input: z.object({
    prompt: line(3, 1000).describe("Studio writes the wording. Quote only words to be printed exactly."),
    language: language.optional(),
    repeat: repeatArgument,
  }),
  output: handleOutput(designJob),
  listedOutput: jobOutput,
  hints: CREATES,
  access: jobAccess,
  card: { name: "generation", invoking: "Starting the design…", invoked: "Booth design" },
  async run(args, context, session) {
    const { prompt, language } = args;
    return await startStudioJob(context, session, designJob, args, async () => {
      await ifDeployed(session.account, checkBoothDesign(session.account));
      return { what: prompt, data: { design: { prompt, language } } };
    });
  },
});
