/** Studio's sign-in by link: Google only, and good for reading only. Whoever holds `state` can collect the token. */
import { z } from "zod";
import { MINUTE } from "../../common/clock.ts";
import { parseJson } from "../../common/json.ts";
import type { StudioClient } from "./client.ts";
import { lenient, text } from "./lenient.ts";
import { unreadable } from "./refusals.ts";
import { ROUTES } from "./routes.ts";

export const LINK_LIFETIME_MS = 5 * MINUTE;

const StartReply = z.object({ state: z.string().min(1), oauthUrl: text, authUrl: text, url: text });

export async function startDeviceFlow(client: StudioClient): Promise<{ state: string; authUrl: string }> {
  const reply = await client.send(ROUTES.deviceStart, { body: { mode: "login" } });
  const { state, oauthUrl, authUrl, url } = client.read(ROUTES.deviceStart, StartReply, reply);
  const link = client.urls.viewable(oauthUrl ?? authUrl ?? url);
  if (!link) throw unreadable(ROUTES.deviceStart);
  return { state, authUrl: link };
}

export type DeviceStatus =
  | { status: "pending" | "expired" }
  | { status: "completed"; token: string; email?: string };

const StatusReply = z.object({ status: text, sessionToken: text, user: lenient(z.object({ email: text })) })
  .catch({});

/** The body decides, on any HTTP status. Whatever is not a final answer counts as still pending. */
export async function pollDeviceFlow(client: StudioClient, state: string): Promise<DeviceStatus> {
  const reply = await client.send(ROUTES.deviceStatus, { query: { state } }).catch(() => undefined);
  const { status, sessionToken, user } = StatusReply.parse(parseJson(reply?.text ?? ""));
  if (status === "completed" && sessionToken) return { status, token: sessionToken, email: user?.email };
  return { status: status === "expired" || status === "not_found" ? "expired" : "pending" };
}
