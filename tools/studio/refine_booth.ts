import { z } from "zod";
import type { Design } from "../../clients/studio/drafts.ts";
import { invalidArgument } from "../../common/errors.ts";
import { jobOutput, repeatArgument } from "../../core/jobs/calls.ts";
import { defineTool } from "../_tool.ts";
import { draftId, line } from "./_arguments.ts";
import { liveBoothOf, readDraft } from "../../core/studio/drafts.ts";
import { CREATES } from "./_hints.ts";
import { designJob } from "../../core/studio/jobs/design.ts";
import { handleOutput, startStudioJob } from "../../core/studio/jobs/shared.ts";
import { jobAccess } from "../../core/studio/session.ts";

const MAX_HINT = 300;

const input = z.object({
  draftId,
  what: z.enum(["welcome", "app-background", "everything"]),
  instruction: line(1, 1000).describe(
    `The change, up to ${MAX_HINT} characters; for everything, a whole new prompt.`,
  ),
  orientation: z.enum(["phone", "laptop"]).optional().describe("With welcome: redraw only this screen."),
  headline: line(2, 60).optional().describe("With welcome: new text to paint on both screens."),
  repeat: repeatArgument,
});

function designFor({ draftId, what, instruction, orientation, headline }: z.infer<typeof input>): Design {
  if (what !== "welcome" && (orientation || headline)) {
    throw invalidArgument(
      'orientation and headline go only with what:"welcome". Leave them out, or change what.',
    );
  }
  if (orientation && headline) {
    throw invalidArgument("A new headline is painted on both welcome screens. Leave orientation out.");
  }
  if (what === "everything") return { draftId, prompt: instruction };
  if (instruction.length > MAX_HINT) {
    throw invalidArgument(`A redraw's instruction may be ${MAX_HINT} characters at most. Shorten it.`);
  }
  return { draftId, redraw: orientation ?? what, hint: instruction, headline };
}

export default defineTool({
  name: "refine_booth",
  title: "Redraw a booth draft",
  description:
    "Call when the operator asks to change a draft's images, which are replaced for good. A draft has " +
    "5 redraws (both welcome screens cost 2) and 2 rebuilds of everything: never iterate unasked. Other changes " +
    "are free with update_booth_draft. Then check_generation.",
  input,
  output: handleOutput(designJob),
  listedOutput: jobOutput,
  hints: { ...CREATES, destructive: true },
  access: jobAccess,
  card: { name: "generation", invoking: "Starting the redraw…", invoked: "Booth design" },
  async run(args, context, session) {
    const data = { draftId: args.draftId, design: designFor(args) };
    return await startStudioJob(context, session, designJob, args, async () => {
      await readDraft(session.account, args.draftId);
      const liveBooth = await liveBoothOf(context.app, args.draftId);
      return { what: args.instruction, data: { ...data, liveBooth } };
    });
  },
});
