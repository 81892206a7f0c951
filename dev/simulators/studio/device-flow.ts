/** Sign-in by a link. A page that approves when opened stands in for Google's. */

import type { Hono } from "hono";
import { z } from "zod";
import { body, query } from "./guards.ts";
import { hex, MINUTE, type World } from "./world.ts";

function page(message: string): string {
  const style =
    "font: 18px system-ui; display: grid; place-content: center; height: 90vh; text-align: center";
  return `<!doctype html><title>Studio simulator</title><body style="${style}"><h1>Studio simulator</h1><p>${message}`;
}

export function deviceFlowRoutes(app: Hono, world: World): void {
  const flows = world.deviceFlows;

  app.post("/api/auth/desktop/google/authorize", async (c) => {
    await body(world, c, { mode: z.literal("login") });
    const state = hex(32);
    flows.set(state, { expiresAt: world.now() + 5 * MINUTE });
    return c.json({
      state,
      [world.faults.deviceLinkField ?? "oauthUrl"]: `${world.url}/sign-in?state=${state}`,
    });
  });

  app.get("/sign-in", (c) => {
    const flow = flows.get(c.req.query("state") ?? "");
    if (!flow || flow.expiresAt <= world.now()) return c.html(page("This link has expired."), 410);
    flow.approvedBy ??= world.visitor;
    return c.html(page("You are signed in, and can close this tab."));
  });

  app.get("/api/auth/desktop/status", (c) => {
    const { state } = query(c, { state: z.string() });
    const flow = flows.get(state);
    const asErrors = world.faults.deviceErrorStatuses;
    if (!flow) return c.json({ status: "not_found" }, asErrors ? 404 : 200);
    if (flow.expiresAt <= world.now()) return c.json({ status: "expired" }, asErrors ? 410 : 200);
    if (!flow.approvedBy) return c.json({ status: "pending" });
    flows.delete(state);
    const sessionToken = world.issueToken("device", flow.approvedBy);
    return c.json({ status: "completed", sessionToken, user: { email: flow.approvedBy.email } });
  });

  app.post("/api/auth/desktop/check-session", async (c) => {
    const { sessionToken } = await body(world, c, { sessionToken: z.string() });
    return c.json({ valid: world.liveToken(sessionToken)?.kind === "device" });
  });
}
