/** The token and revocation endpoints. */
import { unescape } from "node:querystring";
import { auth as basicCredentials } from "hono/utils/basic-auth";
import { SECOND } from "../../common/clock.ts";
import { digest } from "../../common/secrets.ts";
import type { Grant } from "../../core/accounts/grant_records.ts";
import {
  ACCESS_TOKEN_MS,
  grantOfCode,
  grantOfRefreshToken,
  isGrantedTo,
  issueTokens,
  revokeToken,
  spendCode,
  type Tokens,
} from "../../core/accounts/grants.ts";
import type { App } from "../../core/app.ts";
import type { RouteContext } from "../routes.ts";
import { authenticateClient, type Client, GRANT_TYPES } from "./clients.ts";
import { bodyOf, OAuthError, type Parameters, readParameters } from "./parameters.ts";
import { namesEndpoint } from "./resources.ts";

const FORM_TYPE = "application/x-www-form-urlencoded";

interface TokenRequest {
  client: Client;
  form: Parameters;
  origin: string;
}

async function readTokenRequest(app: App, context: RouteContext): Promise<TokenRequest> {
  const { req, env } = context;
  if (!req.header("content-type")?.toLowerCase().startsWith(FORM_TYPE)) {
    throw new OAuthError("invalid_request", `Send the parameters as ${FORM_TYPE}.`);
  }
  const form = readParameters(await bodyOf(context));
  const basic = basicCredentials(req.raw);
  const client = basic
    ? authenticateClient(app, unescape(basic.username), unescape(basic.password))
    : authenticateClient(app, form.client_id ?? "", form.client_secret);
  if (client) return { client, form, origin: env.origin };
  throw new OAuthError(
    "invalid_client",
    "The client id or secret is wrong. Register again.",
    basic ? 401 : 400,
  );
}

function required({ form }: TokenRequest, name: string): string {
  const value = form[name];
  if (!value) throw new OAuthError("invalid_request", `Send the parameter ${name}.`);
  return value;
}

function usableGrant({ client, form, origin }: TokenRequest, grant: Grant | undefined): Grant {
  if (!grant || !isGrantedTo(grant, client.id)) {
    throw new OAuthError("invalid_grant", "That code or token is wrong, expired or revoked. Sign in again.");
  }
  if (!form.resource || namesEndpoint(form.resource, origin, grant.endpoint)) return grant;
  throw new OAuthError("invalid_target", `This sign-in is for ${origin}${grant.endpoint} only.`);
}

async function redeemCode({ db }: App, request: TokenRequest): Promise<Tokens | undefined> {
  const { id, code } = usableGrant(request, await grantOfCode(db, required(request, "code")));
  // OAuth 2.1 lets a client leave the redirect out here, since PKCE already ties the code to it.
  const { code_verifier: verifier = "", redirect_uri: redirectUri = code.redirectUri } = request.form;
  if (!/^[\w.~-]{43,128}$/.test(verifier) || digest(verifier) !== code.challenge) {
    throw new OAuthError(
      "invalid_grant",
      "The code_verifier does not fit the code_challenge. Sign in again.",
    );
  }
  if (redirectUri !== code.redirectUri) {
    throw new OAuthError("invalid_request", "The redirect_uri is not the one that the code was sent to.");
  }
  return await spendCode(db, id) ? await issueTokens(db, id) : undefined;
}

async function refresh({ db }: App, request: TokenRequest): Promise<Tokens | undefined> {
  const token = required(request, "refresh_token");
  return await issueTokens(db, usableGrant(request, await grantOfRefreshToken(db, token)).id, token);
}

export async function exchange(app: App, context: RouteContext): Promise<Response> {
  const request = await readTokenRequest(app, context);
  const { grant_type: type = "" } = request.form;
  if (!GRANT_TYPES.includes(type)) {
    throw new OAuthError("unsupported_grant_type", `grant_type must be ${GRANT_TYPES.join(" or ")}.`);
  }
  const tokens = await (type === "refresh_token" ? refresh : redeemCode)(app, request);
  if (!tokens) throw new OAuthError("invalid_grant", "That was used before. Sign in again.");
  return context.json({
    access_token: tokens.accessToken,
    token_type: "Bearer",
    expires_in: ACCESS_TOKEN_MS / SECOND,
    refresh_token: tokens.refreshToken,
  });
}

/** RFC 7009: the reply is the same whether or not the token was known. */
export async function revoke(app: App, context: RouteContext): Promise<Response> {
  const request = await readTokenRequest(app, context);
  await revokeToken(app.db, required(request, "token"), request.client.id);
  return context.json({});
}
