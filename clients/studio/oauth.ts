/** Studio's OAuth 2.1, as a public client with PKCE. Import it on first use. */
import * as oauth from "oauth4webapi";
import { z } from "zod";
import { SECOND } from "../../common/clock.ts";
import { Failure } from "../../common/errors.ts";
import type { RequestBody } from "../../common/runtime/fetch.ts";
import { send } from "../http.ts";
import { SERVICE, type StudioClient } from "./client.ts";
import { asSentence } from "./refusals.ts";
import { READ_SCOPE, SCOPES, WRITE_SCOPE } from "./scopes.ts";

/** The one audience that Studio is known to issue tokens for. Its API accepts them. */
const RESOURCE = "https://mcp.dreamboothstudio.com/mcp";
const OAUTH_TIMEOUT_MS = 10 * SECOND;

export interface StudioTokens {
  clientId: string;
  accessToken: string;
  refreshToken?: string;
  /** When the access token runs out, if Studio said. */
  expiresAt?: number;
  canWrite: boolean;
}

/** What must be kept, in secret, while the browser is at Studio. */
export interface Authorization {
  clientId: string;
  redirectUri: string;
  verifier: string;
  state: string;
  access: "read" | "write";
}

/** The library's errors may quote a reply that holds tokens, so only Studio's own description is passed on. */
function asFailure(error: unknown): Failure {
  if (error instanceof Failure) return error;
  if (error instanceof oauth.AuthorizationResponseError || error instanceof oauth.ResponseBodyError) {
    const message = `Studio refused the sign-in: ${asSentence(error.error_description ?? error.error)}`;
    return new Failure("sign_in_refused", message);
  }
  return new Failure("upstream_error", "Studio's sign-in service failed. Try again shortly.", {
    retryable: true,
  });
}

function rethrow(error: unknown): never {
  throw asFailure(error);
}

/** The library insists on a `token_type`, which Studio is not known to send. */
async function withTokenType(response: Response): Promise<Response> {
  if (!response.ok) return response;
  return Response.json({ token_type: "Bearer", ...z.looseObject({}).parse(await response.json()) });
}

export class StudioOAuth {
  #options: oauth.HttpRequestOptions<"GET" | "POST", RequestBody | undefined>;
  #server;

  constructor(private client: StudioClient) {
    const endpoint = (name: string): string => `${client.origin}/api/oauth/${name}`;
    this.#server = {
      issuer: client.origin,
      registration_endpoint: endpoint("register"),
      authorization_endpoint: endpoint("authorize"),
      token_endpoint: endpoint("token"),
      revocation_endpoint: endpoint("revoke"),
    };
    this.#options = {
      [oauth.allowInsecureRequests]: client.urls.isLoopback,
      [oauth.customFetch]: async (url, { method, headers, body }) => {
        const request = { service: SERVICE, url, method, headers, body, timeoutMs: OAUTH_TIMEOUT_MS };
        const reply = await send(client.clock, request);
        return new Response(reply.text || null, reply);
      },
    };
  }

  /** Registers a client of its own each time, so that Studio asks the person and remembers no one else's consent. */
  authorize(redirectUri: string, access: Authorization["access"]): Promise<Authorization & { url: string }> {
    return this.#authorize(redirectUri, access).catch(rethrow);
  }

  /** Exchanges the parameters that the browser brought back. */
  exchange(authorization: Authorization, callback: URLSearchParams): Promise<StudioTokens> {
    return this.#exchange(authorization, callback).catch(rethrow);
  }

  /** `undefined` when only a new sign-in can help. */
  refresh(held: StudioTokens): Promise<StudioTokens | undefined> {
    return this.#refresh(held).catch(rethrow);
  }

  revoke(held: StudioTokens): Promise<void> {
    return this.#revoke(held).catch(rethrow);
  }

  async #register(server: oauth.AuthorizationServer, redirectUri: string): Promise<oauth.Client> {
    const response = await oauth.dynamicClientRegistrationRequest(server, {
      client_name: "Atelier",
      redirect_uris: [redirectUri],
      grant_types: ["authorization_code", "refresh_token"],
      response_types: ["code"],
      token_endpoint_auth_method: "none",
    }, this.#options);
    // The library insists on 201, and Studio may answer a create with any 2xx.
    const created = response.ok
      ? new Response(response.body, { status: 201, headers: response.headers })
      : response;
    return { client_id: (await oauth.processDynamicClientRegistrationResponse(created)).client_id };
  }

  async #authorize(
    redirectUri: string,
    access: Authorization["access"],
  ): Promise<Authorization & { url: string }> {
    const server = this.#server;
    const app = await this.#register(server, redirectUri);
    const verifier = oauth.generateRandomCodeVerifier();
    const state = oauth.generateRandomState();
    const url = new URL(server.authorization_endpoint);
    url.search = new URLSearchParams({
      client_id: app.client_id,
      redirect_uri: redirectUri,
      response_type: "code",
      scope: access === "write" ? SCOPES.join(" ") : READ_SCOPE,
      state,
      code_challenge: await oauth.calculatePKCECodeChallenge(verifier),
      code_challenge_method: "S256",
      resource: RESOURCE,
    }).toString();
    return { url: url.href, clientId: app.client_id, redirectUri, verifier, state, access };
  }

  async #exchange(authorization: Authorization, callback: URLSearchParams): Promise<StudioTokens> {
    const { clientId, redirectUri, verifier, state, access } = authorization;
    const server = this.#server;
    const app = { client_id: clientId };
    const code = oauth.validateAuthResponse(server, app, callback, state);
    const response = await oauth
      .authorizationCodeGrantRequest(server, app, oauth.None(), code, redirectUri, verifier, this.#options);
    const tokens = await oauth.processAuthorizationCodeResponse(server, app, await withTokenType(response));
    return this.#merge(tokens, { clientId, canWrite: access === "write" });
  }

  async #refresh(held: StudioTokens): Promise<StudioTokens | undefined> {
    const { refreshToken } = held;
    if (!refreshToken) return undefined;
    const server = this.#server;
    const app = { client_id: held.clientId };
    const response = await oauth.refreshTokenGrantRequest(
      server,
      app,
      oauth.None(),
      refreshToken,
      this.#options,
    );
    // Whatever its words, a refusal would only be repeated.
    if (response.status === 400 || response.status === 401) return undefined;
    const tokens = await oauth.processRefreshTokenResponse(server, app, await withTokenType(response));
    return this.#merge(tokens, held);
  }

  async #revoke({ clientId, refreshToken, accessToken }: StudioTokens): Promise<void> {
    const server = this.#server;
    const token = refreshToken ?? accessToken;
    const response = await oauth
      .revocationRequest(server, { client_id: clientId }, oauth.None(), token, this.#options);
    if (!response.ok) await oauth.processRevocationResponse(response);
  }

  #merge(tokens: oauth.TokenEndpointResponse, before: Omit<StudioTokens, "accessToken">): StudioTokens {
    return {
      clientId: before.clientId,
      accessToken: tokens.access_token,
      refreshToken: tokens.refresh_token ?? before.refreshToken,
      expiresAt: tokens.expires_in && this.client.clock.now() + tokens.expires_in * SECOND,
      // The person may have chosen less than Studio hands out.
      canWrite: before.canWrite && (tokens.scope?.split(" ").includes(WRITE_SCOPE) ?? true),
    };
  }
}
