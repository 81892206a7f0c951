import OAuth2Server from "@node-oauth/oauth2-server";
import type { App } from "../../core/app.ts";
import { type Client, findClient, isRegisteredRedirect } from "./clients.ts";
import { oauthError, readParameters } from "./parameters.ts";
import { namesEndpoint, type Resource, servedResources } from "./resources.ts";

export interface AuthorizationRequest {
  client: Client;
  redirectUri: string;
  codeChallenge: string;
  state?: string;
  /** The one that the client named, or all of them, for the person to choose from. */
  resources: Resource[];
}

/** The library checks a request only in the course of granting it, so it is given a model that keeps nothing. */
async function checkedRedirect(client: Client, query: object): Promise<string> {
  const none = (): Promise<undefined> => Promise.resolve(undefined);
  const model: OAuth2Server.AuthorizationCodeModel = {
    getClient: () => Promise.resolve(client),
    validateRedirectUri: (uri) => Promise.resolve(isRegisteredRedirect(client.redirectUris, uri)),
    saveAuthorizationCode: (code, client, user) => Promise.resolve({ ...code, client, user }),
    getAuthorizationCode: none,
    revokeAuthorizationCode: () => Promise.resolve(false),
    getAccessToken: none,
    saveToken: none,
  };
  const { redirectUri } = await new OAuth2Server({ model }).authorize(
    new OAuth2Server.Request({ method: "GET", headers: {}, query }),
    new OAuth2Server.Response(),
    { authenticateHandler: { handle: () => ({}) }, allowEmptyState: true, requirePKCE: true },
  );
  return redirectUri;
}

export async function readAuthorizationRequest(
  app: App,
  search: string,
  origin: string,
): Promise<AuthorizationRequest> {
  const query = readParameters(search);
  const client = findClient(app, query.client_id ?? "");
  if (!client) throw oauthError("invalid_client", "This server does not know the app that sent you here.");
  const redirectUri = await checkedRedirect(client, query);
  const { code_challenge: codeChallenge = "", code_challenge_method: method, resource, state } = query;
  if (method !== "S256" || !/^[\w-]{43}$/.test(codeChallenge)) {
    throw oauthError("invalid_request", "The app must send a PKCE code_challenge made with S256.");
  }
  const served = servedResources(app.settings);
  const resources = served.filter(({ path }) => !resource || namesEndpoint(resource, origin, path));
  if (resources.length === 0) {
    const urls = served.map(({ path }) => origin + path).join(" or ");
    throw oauthError("invalid_target", `An access key signs in only at ${urls}.`);
  }
  return { client, redirectUri, codeChallenge, state, resources };
}
