import { z } from "zod";
import { Credits, getCredits } from "../../clients/studio/figures.ts";
import { defineTool } from "../_tool.ts";
import { READS } from "./_hints.ts";
import { readAccess } from "../../core/studio/session.ts";

export default defineTool({
  name: "get_credits",
  title: "Get credits and plan",
  description:
    "Call for the account's plan and its credits for AI effects. Credits are not money, and not the " +
    "daily frame allowance. An absent balance is unknown, not zero.",
  input: z.object({}),
  output: Credits,
  hints: READS,
  access: readAccess,
  run: (_args, _context, { account }) => getCredits(account),
});
