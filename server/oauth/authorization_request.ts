import { READ_SCOPE, WRITE_SCOPE } from "../../clients/studio/scopes.ts";
import type { App } from "../../core/app.ts";
import type { AccessLevel } from "../../core/studio/sign_in/outcomes.ts";
import type { Endpoint } from "../catalogue/catalogue.ts";
import { type Client, findClient, isRegisteredRedirect } from "./clients.ts";
import { OAuthError, readParameters } from "./parameters.ts";
import { namesEndpoint } from "./resources.ts";

export interface AuthorizationRequest {
  client: Client;
  redirectUri: string;
  codeChallenge: string;
  state?: string;
  /** The one that the client named, or all of them, for the person to choose from. */
  endpoints: Endpoint[];
  /** What its scope asks of Studio. It only sets the form's first choice. */
  studio?: AccessLevel;
}

function studioScope(query: string): AccessLevel | undefined {
  const scopes = new URLSearchParams(query).get("scope")?.split(" ") ?? [];
  if (scopes.includes(WRITE_SCOPE)) return "write";
  return scopes.includes(READ_SCOPE) ? "read" : undefined;
}

export function readAuthorizationRequest(
  app: App,
  served: Endpoint[],
  query: string,
  origin: string,
): AuthorizationRequest {
  const asked = readParameters(query);
  const client = findClient(app, asked.client_id ?? "");
  if (!client) {
    throw new OAuthError("invalid_client", "This server does not know the app that sent you here.");
  }
  const {
    redirect_uri: redirectUri = client.redirectUris[0],
    code_challenge: codeChallenge = "",
    resource,
    state,
  } = asked;
  if (!redirectUri || !isRegisteredRedirect(client.redirectUris, redirectUri)) {
    throw new OAuthError(
      "invalid_request",
      "The app asked to be answered at an address (redirect_uri) that it has not registered.",
    );
  }
  if (asked.response_type !== "code") {
    throw new OAuthError("unsupported_response_type", "The app must ask for a code (response_type=code).");
  }
  if (asked.code_challenge_method !== "S256" || !/^[\w-]{43}$/.test(codeChallenge)) {
    throw new OAuthError("invalid_request", "The app must send a PKCE code_challenge made with S256.");
  }
  const endpoints = served.filter(({ path }) => !resource || namesEndpoint(resource, origin, path));
  if (endpoints.length === 0) {
    const urls = served.map(({ path }) => origin + path).join(", ");
    throw new OAuthError("invalid_target", `This page signs in only at ${urls}.`);
  }
  return { client, redirectUri, codeChallenge, state, endpoints, studio: studioScope(query) };
}
