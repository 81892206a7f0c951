import { z } from "zod";
import { Credits, getCredits } from "../../clients/studio/figures.ts";
import { defineTool } from "../_tool.ts";
import { READS } from "./_hints.ts";
import { readAccess } from "../../core/studio/session.ts";

export default defineTool({
  name: "get_credits",
  title: "Get credits and plan",
  description:
    "Call for the Studio photobooth account's plan and AI effect credits: not money, the daily frame " +
    "allowance, pixel art (get_balance) or Seedream images (get_quota). An absent balance is unknown, not " +
    "zero.",
  input: z.object({}),
  output: Credits,
  hints: READS,
  access: readAccess,
  run: (_args, _context, { account }) => getCredits(account),
});
