import { z } from "zod";
import { anyone } from "../_access.ts";
import { defineTool } from "../_tool.ts";
import { disconnect, DisconnectResult } from "../../core/studio/sign_in/connect.ts";

export default defineTool({
  name: "disconnect_account",
  title: "Disconnect the Studio account",
  description:
    "Call when the operator asks to sign out of Dreambooth Studio or to switch account. Forgets what " +
    "connect_account set up, and revokes it where Studio can. Nothing in the account changes.",
  input: z.object({}),
  output: DisconnectResult,
  hints: { readOnly: false, destructive: false, idempotent: true, openWorld: true },
  access: anyone,
  inReadOnlyMode: true,
  run: (_args, context) => disconnect(context),
});
