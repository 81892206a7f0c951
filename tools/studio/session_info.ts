import { z } from "zod";
import { isoTime, SECOND } from "../../common/clock.ts";
import { anyone } from "../_access.ts";
import { defineTool } from "../_tool.ts";
import { READS } from "./_hints.ts";
import { connectionStatus, Status } from "../../core/studio/sign_in/status.ts";

export default defineTool({
  name: "session_info",
  title: "Show session diagnostics",
  description:
    "Call only to diagnose a sign-in that does not last between calls. The session id opens that " +
    "sign-in, so never repeat or share it.",
  input: z.object({}),
  output: z.object({
    sessionId: z.string(),
    transport: z.enum(["http", "stdio"]),
    phase: Status.shape.phase,
    serverStartedAt: z.string(),
    uptimeSeconds: z.number(),
  }),
  hints: { ...READS, openWorld: false },
  access: anyone,
  cardsMayCall: true,
  diagnostic: true,
  async run(_args, context) {
    const { transport, startedAt, clock } = context.app;
    return {
      sessionId: context.caller.sessionId ?? "(none)",
      transport,
      phase: (await connectionStatus(context)).phase,
      serverStartedAt: isoTime(startedAt),
      uptimeSeconds: Math.round((clock.now() - startedAt) / SECOND),
    };
  },
});
