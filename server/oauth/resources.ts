import type { OAuthMetadata, OAuthProtectedResourceMetadata } from "@modelcontextprotocol/server";
import type { Settings } from "../../common/settings.ts";
import { PAID_TOOLSETS } from "../../core/accounts/access_keys.ts";
import { enabledToolsets } from "../../tools/_toolsets.ts";
import { AUTH_METHODS, GRANT_TYPES } from "./clients.ts";

/** An endpoint that can be signed in to. */
export interface Resource {
  toolset: typeof PAID_TOOLSETS[number];
  path: string;
  title: string;
  /** What a client may do there, as the consent page puts it. */
  allows: string;
}

const WORDS = {
  pixellab: { title: "PixelLab", allows: "Make, view and delete pixel art" },
  seedream: { title: "Seedream", allows: "Generate, edit and view images" },
};

export function servedResources(settings: Settings): Resource[] {
  return PAID_TOOLSETS
    .filter((toolset) => enabledToolsets(settings).some(({ name }) => name === toolset))
    .map((toolset) => ({ toolset, path: `/mcp/${toolset}`, ...WORDS[toolset] }));
}

/** Whether a `resource` parameter means this endpoint. Some clients send the URL just as it was pasted. */
export function namesEndpoint(resource: string, origin: string, path: string): boolean {
  const url = URL.parse(resource);
  return url?.origin === origin && url.pathname.replace(/\/$/, "") === path;
}

/** It has a path because the documents at the origin's root describe Studio's sign-in. */
export function issuerAt(origin: string): string {
  return `${origin}/oauth`;
}

/** Neither document lists scopes: a token may do what its access key may. */
export function serverMetadata(origin: string): OAuthMetadata {
  const issuer = issuerAt(origin);
  return {
    issuer,
    authorization_endpoint: `${issuer}/authorize`,
    token_endpoint: `${issuer}/token`,
    registration_endpoint: `${issuer}/register`,
    revocation_endpoint: `${issuer}/revoke`,
    response_types_supported: ["code"],
    response_modes_supported: ["query"],
    grant_types_supported: GRANT_TYPES,
    code_challenge_methods_supported: ["S256"],
    token_endpoint_auth_methods_supported: [...AUTH_METHODS],
    revocation_endpoint_auth_methods_supported: [...AUTH_METHODS],
    authorization_response_iss_parameter_supported: true,
  };
}

export function resourceMetadata(origin: string, { path, title }: Resource): OAuthProtectedResourceMetadata {
  return {
    resource: origin + path,
    resource_name: `Atelier: ${title}`,
    authorization_servers: [issuerAt(origin)],
    bearer_methods_supported: ["header"],
  };
}
