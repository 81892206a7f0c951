import { z } from "zod";
import { connect, ConnectResult } from "../../core/studio/sign_in/connect.ts";
import { AccessLevel } from "../../core/studio/sign_in/outcomes.ts";
import { anyone } from "../_access.ts";
import { defineTool } from "../_tool.ts";
import { CREATES } from "./_hints.ts";

export default defineTool({
  name: "connect_account",
  title: "Connect a Studio account",
  description:
    "Call when the operator wants their own Dreambooth Studio data and is not signed in. Returns at " +
    "once; follow its status and message, and show authUrl exactly as given.",
  input: z.object({
    access: AccessLevel.default("read").describe("write also allows creating things, and password sign-in."),
  }),
  output: ConnectResult,
  hints: CREATES,
  access: anyone,
  card: { name: "connect-account", invoking: "Preparing sign-in…", invoked: "Sign-in" },
  inReadOnlyMode: true,
  run: ({ access }, context) => connect(context, access),
});
