/** The arguments that many tools share are explained here, once, and not in each tool. */
export const COMMON_INSTRUCTIONS =
  "Where a tool takes them: dry_run gives the price and sends nothing; wait_seconds (45 at most) waits for the " +
  "work; repeat makes another although a recent call was identical. Never resend work that is queued, running " +
  "or unknown.";
