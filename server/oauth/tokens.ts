/** The token and revocation endpoints. The library runs the exchange, over the grants in our store. */
import { unescape } from "node:querystring";
import OAuth2Server from "@node-oauth/oauth2-server";
import { auth as basicCredentials } from "hono/utils/basic-auth";
import { SECOND } from "../../common/clock.ts";
import {
  ACCESS_TOKEN_MS,
  type Grant,
  grantOfCode,
  grantOfRefreshToken,
  isGrantedTo,
  issueTokens,
  revokeToken,
  spendCode,
} from "../../core/accounts/grants.ts";
import type { App } from "../../core/app.ts";
import type { RouteContext } from "../routes.ts";
import { authenticateClient, type Client } from "./clients.ts";
import { bodyOf, oauthError, type Parameters, readParameters } from "./parameters.ts";
import { namesEndpoint } from "./resources.ts";

const FORM_TYPE = "application/x-www-form-urlencoded";

type Model = OAuth2Server.AuthorizationCodeModel & OAuth2Server.RefreshTokenModel;

async function readClientForm(app: App, context: RouteContext): Promise<[Client, Parameters]> {
  const { req } = context;
  if (!req.header("content-type")?.toLowerCase().startsWith(FORM_TYPE)) {
    throw new OAuth2Server.InvalidRequestError(`Send the parameters as ${FORM_TYPE}.`);
  }
  const form = readParameters(await bodyOf(context));
  const basic = basicCredentials(req.raw);
  const client = basic
    ? authenticateClient(app, unescape(basic.username), unescape(basic.password))
    : authenticateClient(app, form.client_id ?? "", form.client_secret);
  if (client) return [client, form];
  throw oauthError("invalid_client", "The client id or secret is wrong. Register again.", basic ? 401 : 400);
}

/** The store as one request sees it. The library's "user" is a grant, and deadlines are the store's to keep. */
function modelFor({ db }: App, client: Client, form: Parameters, origin: string): Model {
  const usable = (grant: Grant | undefined): grant is Grant => {
    if (!grant || !isGrantedTo(grant, client.id)) return false;
    if (!form.resource || namesEndpoint(form.resource, origin, grant.endpoint)) return true;
    throw oauthError("invalid_target", `This sign-in is for ${origin}${grant.endpoint} only.`);
  };
  return {
    getClient: () => Promise.resolve(client),
    async getAuthorizationCode(authorizationCode) {
      const grant = await grantOfCode(db, authorizationCode);
      return usable(grant) && {
        authorizationCode,
        client,
        user: { grantId: grant.id },
        expiresAt: new Date(grant.expiresAt),
        codeChallenge: grant.code.challenge,
        codeChallengeMethod: "S256",
        // OAuth 2.1 lets a client leave it out here, since PKCE already ties the code to it.
        redirectUri: form.redirect_uri ? grant.code.redirectUri : "",
      };
    },
    revokeAuthorizationCode: ({ user }) => spendCode(db, user.grantId),
    async getRefreshToken(refreshToken) {
      const grant = await grantOfRefreshToken(db, refreshToken);
      return usable(grant) && { refreshToken, client, user: { grantId: grant.id, refreshToken } };
    },
    // The old token is spent in the transaction that saves the new, so a crash cannot leave a client with neither.
    revokeToken: () => Promise.resolve(true),
    async saveToken({ accessTokenExpiresAt }, _client, user) {
      const tokens = await issueTokens(db, user.grantId, user.refreshToken);
      if (!tokens) throw new OAuth2Server.InvalidGrantError("That was used before. Sign in again.");
      return { ...tokens, accessTokenExpiresAt, client, user };
    },
    getAccessToken: () => Promise.resolve(undefined),
    saveAuthorizationCode: () => Promise.resolve(undefined),
  };
}

export async function exchange(app: App, context: RouteContext): Promise<Response> {
  const [client, form] = await readClientForm(app, context);
  if (!client.grants.includes(form.grant_type ?? "")) {
    throw new OAuth2Server.UnsupportedGrantTypeError(`grant_type must be ${client.grants.join(" or ")}.`);
  }
  const response = new OAuth2Server.Response();
  await new OAuth2Server({ model: modelFor(app, client, form, context.env.origin) }).token(
    new OAuth2Server.Request({
      method: "POST",
      // The form is already read. These tell the library that there was one.
      headers: { "content-type": FORM_TYPE, "transfer-encoding": "chunked" },
      query: {},
      body: { ...form, client_id: client.id },
    }),
    response,
    {
      accessTokenLifetime: ACCESS_TOKEN_MS / SECOND,
      requirePKCE: true,
      // A client that has a secret has shown it by now.
      requireClientAuthentication: { authorization_code: false, refresh_token: false },
    },
  );
  return context.json(response.body);
}

/** RFC 7009: the reply is the same whether or not the token was known. */
export async function revoke(app: App, context: RouteContext): Promise<Response> {
  const [client, { token }] = await readClientForm(app, context);
  if (!token) throw new OAuth2Server.InvalidRequestError("Missing parameter: `token`");
  await revokeToken(app.db, token, client.id);
  return context.json({});
}
