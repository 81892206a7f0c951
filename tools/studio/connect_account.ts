import { z } from "zod";
import { LINK_LIFETIME_MS } from "../../clients/studio/device_flow.ts";
import { MINUTE } from "../../common/clock.ts";
import { anyone } from "../_access.ts";
import { defineTool } from "../_tool.ts";
import { CREATES } from "./_hints.ts";
import type { StudioSession } from "../../core/studio/session.ts";
import { desktopSignIn, type Link } from "../../core/studio/sign_in/desktop.ts";
import { deviceSignIn } from "../../core/studio/sign_in/device.ts";
import { acceptedSession, accessLevel, connectedMessage } from "../../core/studio/sign_in/status.ts";

const output = z.object({
  status: z.enum(["already_connected", "use_client_sign_in", "awaiting_approval"]),
  message: z.string(),
  access: accessLevel.optional(),
  email: z.string().optional(),
  authUrl: z.string().optional(),
  expiresInMinutes: z.number().optional(),
  createsAccountIfNeeded: z.boolean().optional(),
});
type Output = z.infer<typeof output>;

const USE_CLIENT: Output = {
  status: "use_client_sign_in",
  message: "Sign in to Dreambooth Studio from this client's connector settings, with a password or Google. " +
    "There is no link to give from here.",
};

function connected(session: Pick<StudioSession, "email" | "access">): Output {
  const message = `${connectedMessage(session)} To switch account, call disconnect_account first.`;
  return { status: "already_connected", message, access: session.access, email: session.email };
}

function awaiting({ authUrl, startedAt }: Link, access: "read" | "write", now: number): Output {
  const how = access === "read"
    ? "Open the link and approve with Google. A Google account that is new to Studio gets a Studio account."
    : "Open the link on this computer, sign in and allow changes.";
  return {
    status: "awaiting_approval",
    message: `${how} Then carry on: there is no need to call this again.`,
    access,
    authUrl,
    expiresInMinutes: Math.ceil((startedAt + LINK_LIFETIME_MS - now) / MINUTE),
    createsAccountIfNeeded: access === "read" || undefined,
  };
}

export default defineTool({
  name: "connect_account",
  title: "Connect a Studio account",
  description:
    "Call when the operator wants their own Dreambooth Studio data and is not signed in. Returns at " +
    "once; follow its status and message, and show authUrl exactly as given.",
  input: z.object({
    access: accessLevel.default("read").describe("write also allows creating things, and password sign-in."),
  }),
  output,
  hints: CREATES,
  access: anyone,
  card: { name: "connect-account", invoking: "Preparing sign-in…", invoked: "Sign-in" },
  enabled: () => true,
  async run({ access }, context) {
    const { app, caller } = context;
    const session = await acceptedSession(context);
    if (session && (access === "read" || session.access !== "read")) return connected(session);
    if (access === "write") {
      return caller.local ? awaiting(await desktopSignIn(app).begin(), access, app.clock.now()) : USE_CLIENT;
    }
    // A bearer comes before any sign-in made here, so one that Studio rejects must be replaced by its client.
    const state = caller.studioBearer ? undefined : await deviceSignIn(app, caller)?.begin();
    if (!state) return USE_CLIENT;
    return state.phase === "waiting"
      ? awaiting(state, access, app.clock.now())
      : connected({ ...state, access });
  },
});
