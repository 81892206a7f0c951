import { z } from "zod";
import { invalidArgument } from "../../common/errors.ts";
import { jobOutput, repeatArgument } from "../../core/jobs/calls.ts";
import { defineTool } from "../_tool.ts";
import { captureMode, draftId, line, objectIds, slug } from "./_arguments.ts";
import { readDraft } from "../../core/studio/drafts.ts";
import { CREATES } from "./_hints.ts";
import { boothJob } from "../../core/studio/jobs/booth.ts";
import { handleOutput, startStudioJob } from "../../core/studio/jobs/shared.ts";
import { jobAccess } from "../../core/studio/session.ts";

export default defineTool({
  name: "create_booth",
  title: "Create a booth from a draft",
  description:
    "Call once the operator has approved a draft, its title and its link. The booth goes live and " +
    "cannot be removed from here. It gets its own frames, 3 starter frames, the Normal filter and whatever is " +
    "chosen here or on the draft. Then check_generation; takes 2-6 minutes.",
  input: z.object({
    draftId,
    title: line(2, 80).optional().describe("Default: the draft's."),
    slug: slug.optional().describe("The link's last part, like ana-wedding. Default: the draft's."),
    captureMode: captureMode.optional(),
    aiEffectTitle: line(1, 80).optional(),
    frameIds: objectIds.optional().describe("From save_frame or list_catalog."),
    filterIds: objectIds.optional().describe("From create_filter or list_catalog."),
    repeat: repeatArgument,
  }),
  output: handleOutput(boothJob),
  listedOutput: jobOutput,
  hints: CREATES,
  access: jobAccess,
  card: { name: "generation", invoking: "Starting the booth…", invoked: "Booth" },
  async run(args, context, session) {
    return await startStudioJob(context, session, boothJob, args, async () => {
      const draft = await readDraft(session.account, args.draftId);
      const { title = draft?.title, slug = draft?.slug, repeat: _, ...chosen } = args;
      if (!title || !slug) {
        throw invalidArgument("Studio gave no title or link for this draft. Pass title and slug.");
      }
      return { what: title, data: { ...chosen, title, slug } };
    });
  },
});
