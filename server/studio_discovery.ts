/** The documents through which a client finds Studio's sign-in, and a directory verifies this host. */
import { SCOPES } from "../clients/studio/scopes.ts";
import type { Settings } from "../common/settings.ts";
import type { Routes } from "./routes.ts";

/** Each suffix that clients try, and the endpoint that its document describes. */
const ENDPOINTS = { "": "/mcp", "/mcp": "/mcp", "/mcp/studio": "/mcp/studio", "/sse": "/sse" };

export function mountStudioDiscovery(routes: Routes, settings: Settings): void {
  const { DREAMBOOTH_API_URL: studio, OPENAI_APPS_CHALLENGE: challenge } = settings;
  if (challenge) routes.get("/.well-known/openai-apps-challenge", (context) => context.text(challenge));
  if (!settings.MCP_ENABLED || !settings.ATELIER_TOOLSETS.includes("studio")) return;
  for (const [suffix, path] of Object.entries(ENDPOINTS)) {
    routes.get(`/.well-known/oauth-protected-resource${suffix}`, (context) =>
      context.json({
        resource: context.env.origin + path,
        authorization_servers: [studio],
        scopes_supported: SCOPES,
        bearer_methods_supported: ["header"],
        resource_name: "Dreambooth Studio",
        resource_documentation: `${studio}/en/docs`,
      }));
    // A copy served from here would fail the client's check of the issuer.
    routes.get(
      `/.well-known/oauth-authorization-server${suffix}`,
      (context) => context.redirect(`${studio}/.well-known/oauth-authorization-server`, 307),
    );
  }
}
