import { z } from "zod";
import { verifyToken } from "../../../clients/studio/figures.ts";
import { SECOND } from "../../../common/clock.ts";
import { AuthFailure } from "../../../common/errors.ts";
import type { ToolContext } from "../../context.ts";
import { findSession, type StudioSession } from "../session.ts";
import { desktopSignIn } from "./desktop.ts";
import { deviceSignIn } from "./device.ts";

export const accessLevel = z.enum(["read", "write"]);

export const Status = z.object({
  connected: z.boolean(),
  phase: z.enum(["connected", "waiting", "expired", "idle"]),
  access: accessLevel.optional().describe("Absent for the client's own sign-in, whose scope is not visible."),
  email: z.string().optional(),
  waitingSeconds: z.number().optional(),
  message: z.string(),
});
type Status = z.infer<typeof Status>;

/** The caller's session, if Studio accepts its token. */
export async function acceptedSession(context: ToolContext): Promise<StudioSession | undefined> {
  const session = await findSession(context);
  if (!session) return undefined;
  try {
    await verifyToken(session.account);
    return session;
  } catch (error) {
    if (error instanceof AuthFailure) return undefined;
    throw error;
  }
}

export function connectedMessage({ email, access }: Pick<StudioSession, "email" | "access">): string {
  return `Connected to Studio${email ? ` as ${email}` : ""}${access === "read" ? ", for reading only" : ""}.`;
}

export async function connectionStatus(context: ToolContext): Promise<Status> {
  const { app, caller } = context;
  const desktop = caller.local ? desktopSignIn(app) : undefined;
  // Read before the session, so that an approval in between shows as still waiting and never as idle.
  const writeLink = await desktop?.waiting();
  const session = await acceptedSession(context);
  const who = { connected: session !== undefined, access: session?.access, email: session?.email };
  const waiting = (startedAt: number): Status => ({
    ...who,
    phase: "waiting",
    waitingSeconds: Math.round((app.clock.now() - startedAt) / SECOND),
    message: "Waiting for approval in the browser.",
  });
  if (writeLink) return waiting(writeLink.startedAt);
  if (session) return { ...who, phase: "connected", message: connectedMessage(session) };
  if (caller.studioBearer) {
    const message =
      "Studio does not accept this client's sign-in. Reconnect in the client's connector settings.";
    return { ...who, phase: "expired", message };
  }
  const device = await deviceSignIn(app, caller)?.current();
  if (device?.phase === "waiting") return waiting(device.startedAt);
  if (device?.phase === "connected") {
    const approved = { access: "read" as const, email: device.email };
    return { ...approved, connected: true, phase: "connected", message: connectedMessage(approved) };
  }
  const problem = desktop?.problem ?? (device && "The link or the sign-in has expired.");
  const message = `${problem ?? "Not connected."} Call connect_account to sign in.`;
  return { ...who, phase: problem ? "expired" : "idle", message };
}
