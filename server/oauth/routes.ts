/** Sign-in with an access key, for clients that cannot send one: an OAuth 2.1 server at `/oauth`. */
import OAuth2Server from "@node-oauth/oauth2-server";
import { Hono } from "hono";
import { parseJson } from "../../common/json.ts";
import type { App } from "../../core/app.ts";
import { asFailure } from "../../core/failures.ts";
import type { RouteContext, RouteEnv, Routes } from "../routes.ts";
import { registerClient } from "./clients.ts";
import { askConsent, takeConsent } from "./consent.ts";
import { errorPage, pageHeaders } from "./page.ts";
import { bodyOf, oauthError } from "./parameters.ts";
import { resourceMetadata, servedResources, serverMetadata } from "./resources.ts";
import { exchange, revoke } from "./tokens.ts";

const PAGE_PATH = "/oauth/authorize";

/** Our own trouble is never worded as a bad grant, which would make a client throw its tokens away. */
function asOAuthError(app: App, error: Error): OAuth2Server.OAuthError {
  const cause = error instanceof OAuth2Server.ServerError ? error.inner ?? error : error;
  if (cause instanceof OAuth2Server.OAuthError && !(cause instanceof OAuth2Server.ServerError)) return cause;
  const { retryable, message } = asFailure(app, cause);
  return retryable
    ? oauthError("temporarily_unavailable", message, 503)
    : oauthError("server_error", message, 500);
}

/**
 * A bad authorization request is explained on a page of ours. Sending the error on to the client would let
 * anyone who registers one use this server to redirect people anywhere.
 */
async function refuse(app: App, error: Error, context: RouteContext): Promise<Response> {
  const { name, message, code: status } = asOAuthError(app, error);
  if (status === 401) context.header("www-authenticate", 'Basic realm="atelier"');
  const { body, headers } = context.req.path === PAGE_PATH
    ? await context.html(errorPage(context.env.origin, message))
    : context.json({ error: name, error_description: message });
  return new Response(body, { status, headers });
}

export function signInRoutes(app: App): Routes {
  const routes = new Hono<RouteEnv>();
  const resources = servedResources(app.settings);
  if (!app.settings.MCP_ENABLED || resources.length === 0) return routes;

  for (const resource of resources) {
    routes.get(
      `/.well-known/oauth-protected-resource${resource.path}`,
      (context) => context.json(resourceMetadata(context.env.origin, resource)),
    );
  }
  // RFC 8414 puts the issuer's path last, and some clients put it first.
  routes.on(
    "GET",
    ["/.well-known/oauth-authorization-server/oauth", "/oauth/.well-known/oauth-authorization-server"],
    (context) => context.json(serverMetadata(context.env.origin)),
  );

  routes.onError((error, context) => refuse(app, error, context));
  routes.use(PAGE_PATH, pageHeaders);
  routes.use("/oauth/*", (context, next) => {
    context.header("cache-control", "no-store");
    if (app.notReady) throw oauthError("temporarily_unavailable", app.notReady, 503);
    return next();
  });
  routes.post(
    "/oauth/register",
    async (context) => context.json(registerClient(app, parseJson(await bodyOf(context))), 201),
  );
  routes.get(PAGE_PATH, (context) => askConsent(app, context));
  routes.post(PAGE_PATH, (context) => takeConsent(app, context));
  routes.post("/oauth/token", (context) => exchange(app, context));
  routes.post("/oauth/revoke", (context) => revoke(app, context));
  return routes;
}
