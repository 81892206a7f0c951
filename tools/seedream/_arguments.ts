import { z } from "zod";
import { briefly } from "../../common/listing.ts";
import { jobOutput, repeatArgument, waitArgument } from "../../core/jobs/calls.ts";

/** What each tool that makes pictures takes besides its operation's own arguments. */
export const callArguments = {
  dry_run: briefly(z.boolean().optional().describe("Check the call and give its cost, sending nothing.")),
  wait_seconds: waitArgument(45),
  repeat: repeatArgument,
};

/** A job, or a dry run, which has no state. */
export const callOutput = jobOutput.partial({ state: true }).extend({ dry_run: z.boolean().optional() });
