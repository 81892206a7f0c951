import { z } from "zod";
import { getDraft } from "../../clients/studio/drafts.ts";
import { defineTool } from "../_tool.ts";
import { draftId } from "./_arguments.ts";
import { DraftResult, draftResult } from "../../core/studio/drafts.ts";
import { READS } from "./_hints.ts";
import { attachPictures, draftPictures } from "../../core/studio/pictures.ts";
import { readAccess } from "../../core/studio/session.ts";

export default defineTool({
  name: "get_booth_draft",
  title: "Get a booth draft",
  description:
    "Call to see a draft from start_booth as it now stands, with the redraws it has left. Drafts last 7 days.",
  input: z.object({ draftId }),
  output: DraftResult,
  hints: READS,
  access: readAccess,
  card: { name: "generation", invoking: "Reading the draft…", invoked: "Booth draft" },
  async run({ draftId }, context, { account }) {
    const draft = await getDraft(account, draftId);
    await attachPictures(context, draftPictures(draft));
    return await draftResult(context.app, draft);
  },
});
