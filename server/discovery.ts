/** The documents through which a client finds an endpoint's sign-in, and a directory verifies this host. */
import type { OAuthProtectedResourceMetadata } from "@modelcontextprotocol/server";
import { SCOPES } from "../clients/studio/scopes.ts";
import type { Settings } from "../common/settings.ts";
import type { Catalogue, Endpoint } from "./catalogue/catalogue.ts";
import { hasOwnSignIn, issuerAt, serviceNames } from "./oauth/resources.ts";
import type { Routes } from "./routes.ts";

const RESOURCE = "/.well-known/oauth-protected-resource";
const SERVER = "/.well-known/oauth-authorization-server";

function resourceMetadata(
  endpoint: Endpoint,
  origin: string,
  studio: string,
): OAuthProtectedResourceMetadata {
  const common = { resource: origin + endpoint.path, bearer_methods_supported: ["header"] };
  // Ours lists no scopes: a token may do what the person chose on the page.
  if (hasOwnSignIn(endpoint)) {
    return {
      ...common,
      authorization_servers: [issuerAt(origin)],
      resource_name: `Atelier: ${serviceNames(endpoint)}`,
    };
  }
  return {
    ...common,
    authorization_servers: [studio],
    scopes_supported: SCOPES,
    resource_name: "Dreambooth Studio",
    resource_documentation: `${studio}/en/docs`,
  };
}

export function mountDiscovery(routes: Routes, settings: Settings, { whole, endpoints }: Catalogue): void {
  const { DREAMBOOTH_API_URL: studio, OPENAI_APPS_CHALLENGE: challenge } = settings;
  if (challenge) routes.get("/.well-known/openai-apps-challenge", (context) => context.text(challenge));
  if (!settings.MCP_ENABLED) return;
  for (const endpoint of endpoints) {
    const paths = [RESOURCE + endpoint.path, ...endpoint === whole ? [RESOURCE] : []];
    routes.on(
      "GET",
      paths,
      (context) => context.json(resourceMetadata(endpoint, context.env.origin, studio)),
    );
    // A copy served from here would fail the client's check of the issuer.
    const issuer = hasOwnSignIn(endpoint) ? `${SERVER}/oauth` : studio + SERVER;
    routes.get(SERVER + endpoint.path, (context) => context.redirect(issuer, 307));
  }
  // Clients from before RFC 9728 look only here, whatever their endpoint. Studio's bearers work at every one of its.
  if (whole.serves("studio")) routes.get(SERVER, (context) => context.redirect(studio + SERVER, 307));
}
