import { z } from "zod";
import { anyone } from "../_access.ts";
import { defineTool } from "../_tool.ts";
import { desktopSignIn } from "../../core/studio/sign_in/desktop.ts";
import { deviceSignIn } from "../../core/studio/sign_in/device.ts";

export default defineTool({
  name: "disconnect_account",
  title: "Disconnect the Studio account",
  description:
    "Call when the operator asks to sign out of Dreambooth Studio or to switch account. Forgets what " +
    "connect_account set up, and revokes it where Studio can. Nothing in the account changes.",
  input: z.object({}),
  output: z.object({
    status: z.enum(["disconnected", "not_connected", "use_client_settings"]),
    revoked: z.boolean().optional().describe("Studio has ended the sign-in too."),
    message: z.string(),
  }),
  hints: { readOnly: false, destructive: false, idempotent: true, openWorld: true },
  access: anyone,
  enabled: () => true,
  async run(_args, { app, caller }) {
    const device = await deviceSignIn(app, caller)?.forget();
    const revoked = caller.local ? await desktopSignIn(app).forget() : undefined;
    if (caller.studioBearer) {
      const message =
        "This client holds the sign-in itself. Disconnect it in the client's connector settings.";
      return { status: "use_client_settings" as const, message };
    }
    if (revoked === undefined && device?.phase !== "connected") {
      return {
        status: "not_connected" as const,
        message: "No account was connected. Any waiting link is cancelled.",
      };
    }
    const atStudio = revoked === undefined
      ? "Studio cannot revoke a sign-in by link, but no copy of it is kept."
      : revoked
      ? "Studio has revoked the sign-in."
      : "Studio did not confirm revoking the sign-in, but no copy of it is kept.";
    return {
      status: "disconnected" as const,
      revoked: revoked ?? false,
      message: `Disconnected. ${atStudio}`,
    };
  },
});
