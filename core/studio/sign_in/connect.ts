/** Connecting and disconnecting, for whichever kind of caller asks. */
import { z } from "zod";
import { LINK_LIFETIME_MS } from "../../../clients/studio/device_flow.ts";
import { MINUTE } from "../../../common/clock.ts";
import { holderOf } from "../../accounts/holders.ts";
import type { ToolContext } from "../../context.ts";
import { connectionOf, desktopConnection, type Link } from "./connection.ts";
import { desktopSignIn } from "./desktop.ts";
import { deviceSignIn } from "./device.ts";
import { linkableConnection, offerPageLink } from "./links.ts";
import { AccessLevel } from "./outcomes.ts";
import { acceptedSession, connectedMessage } from "./status.ts";

export const ConnectResult = z.object({
  status: z.enum(["already_connected", "use_client_sign_in", "awaiting_approval"]),
  message: z.string(),
  access: AccessLevel.optional(),
  email: z.string().optional(),
  authUrl: z.string().optional(),
  expiresInMinutes: z.number().optional(),
  createsAccountIfNeeded: z.boolean().optional(),
});
type ConnectResult = z.infer<typeof ConnectResult>;

function awaiting(
  { app }: ToolContext,
  link: Pick<Link, "url" | "access" | "expiresAt">,
  how: string,
): ConnectResult {
  return {
    status: "awaiting_approval",
    message: `${how} Then carry on: there is no need to call this again.`,
    access: link.access,
    authUrl: link.url,
    expiresInMinutes: Math.ceil((link.expiresAt - app.clock.now()) / MINUTE),
  };
}

export async function connect(context: ToolContext, wanted: AccessLevel): Promise<ConnectResult> {
  const { app, caller } = context;
  const session = await acceptedSession(context);
  if (session && (wanted === "read" || session.access !== "read" || app.settings.ATELIER_READ_ONLY)) {
    const message = `${await connectedMessage(
      context,
      session,
    )} To switch account, call disconnect_account first.`;
    return { status: "already_connected", message, access: session.access, email: session.email };
  }
  const connection = linkableConnection(app, caller);
  if (connection) {
    const link = await offerPageLink(context, connection, app.settings.ATELIER_READ_ONLY ? "read" : wanted);
    return awaiting(context, link, "Open the link and follow the page to Studio.");
  }
  if (wanted === "write" && caller.local) {
    const how =
      "Open the link on this computer, sign in and allow changes. Every desktop app here will use it.";
    return awaiting(context, await desktopSignIn(app).begin(), how);
  }
  if (caller.local) await desktopConnection(app).dropDeadLink();
  // A bearer comes before any sign-in made here, so one that Studio rejects must be replaced by its client.
  const device = wanted === "read" && !caller.studioBearer
    ? await deviceSignIn(app, caller)?.begin()
    : undefined;
  if (!device) {
    const message =
      "Sign in to Dreambooth Studio from this client's connector settings, with a password or " +
      "Google. There is no link to give from here.";
    return { status: "use_client_sign_in", message };
  }
  // It was approved since the session was looked for.
  if (device.phase === "connected") return await connect(context, wanted);
  const how =
    "Open the link and approve with Google. A Google account that is new to Studio gets a Studio account.";
  const link = { url: device.authUrl, access: wanted, expiresAt: device.startedAt + LINK_LIFETIME_MS };
  return { ...awaiting(context, link, how), createsAccountIfNeeded: true };
}

export const DisconnectResult = z.object({
  status: z.enum(["disconnected", "not_connected", "use_client_settings"]),
  revoked: z.boolean().optional().describe("Studio has ended the sign-in too."),
  message: z.string(),
});

function revocationWords(revoked: boolean | undefined): string {
  if (revoked === undefined) return "Studio cannot revoke a sign-in by link, but no copy of it is kept.";
  const atStudio = revoked
    ? "Studio has revoked the sign-in."
    : "Studio did not confirm revoking the sign-in, but no copy of it is kept.";
  return `${atStudio} Running jobs send nothing more, though Studio may finish a request that it already has.`;
}

export async function disconnect({ app, caller }: ToolContext): Promise<z.infer<typeof DisconnectResult>> {
  const holder = holderOf(caller);
  const device = await deviceSignIn(app, caller)?.forget();
  const revoked = holder ? await connectionOf(app, holder).disconnect() : undefined;
  if (caller.studioBearer) {
    const message = "This client holds the sign-in itself. Disconnect it in the client's connector settings.";
    return { status: "use_client_settings", message };
  }
  if (revoked === undefined && device?.phase !== "connected") {
    return { status: "not_connected", message: "No account was connected. Any waiting link is cancelled." };
  }
  return {
    status: "disconnected",
    revoked: revoked ?? false,
    message: `Disconnected. ${revocationWords(revoked)}`,
  };
}
