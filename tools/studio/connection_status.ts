import { z } from "zod";
import { anyone } from "../_access.ts";
import { defineTool } from "../_tool.ts";
import { READS } from "./_hints.ts";
import { connectionStatus, Status } from "../../core/studio/sign_in/status.ts";

export default defineTool({
  name: "connection_status",
  title: "Check the Studio connection",
  description:
    "Call to learn whether Studio accepts the current sign-in, or a link is still waiting for approval.",
  input: z.object({}),
  output: Status,
  hints: { ...READS, openWorld: false },
  access: anyone,
  cardsMayCall: true,
  run: (_args, context) => connectionStatus(context),
});
