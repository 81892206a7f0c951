/** Our OAuth 2.1 server at `/oauth`, and the pages on which a caller adds what its sign-in lacks. */
import type { OAuthMetadata } from "@modelcontextprotocol/server";
import { Hono } from "hono";
import { parseJson } from "../../common/json.ts";
import { noticePage, PAGE_HEADERS } from "../../common/page.ts";
import type { App } from "../../core/app.ts";
import { asFailure } from "../../core/failures.ts";
import { ADD_KEY_PATH, CONNECT_PATH } from "../../core/studio/sign_in/links.ts";
import type { Catalogue, Endpoint } from "../catalogue/catalogue.ts";
import type { RouteContext, RouteEnv, Routes } from "../routes.ts";
import { AUTH_METHODS, GRANT_TYPES, registerClient } from "./clients.ts";
import { ConsentFlow } from "./consent.ts";
import { showNotice } from "./forms.ts";
import { addKey, connectStudio, finishConnecting } from "./links.ts";
import { bodyOf, OAuthError } from "./parameters.ts";
import { hasOwnSignIn, issuerAt } from "./resources.ts";
import { CALLBACK_PATH, relay, RELAY_PATH, returnedAttempt } from "./studio_trip.ts";
import { exchange, revoke } from "./tokens.ts";

const CONSENT_PATH = "/oauth/authorize";
const PAGE_PATHS = [CONSENT_PATH, CONNECT_PATH, ADD_KEY_PATH, CALLBACK_PATH, RELAY_PATH];

function serverMetadata(origin: string): OAuthMetadata {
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

/** Our own trouble is never worded as a bad grant, which would make a client throw its tokens away. */
function asOAuthError(app: App, error: Error): OAuthError {
  if (error instanceof OAuthError) return error;
  const { retryable, message } = asFailure(app, error);
  return retryable
    ? new OAuthError("temporarily_unavailable", message, 503)
    : new OAuthError("server_error", message, 500);
}

/**
 * A bad authorization request is explained on a page of ours. Sending the error on to the client would let
 * anyone who registers one use this server to redirect people anywhere.
 */
async function refuse(app: App, error: Error, context: RouteContext): Promise<Response> {
  const { code, message, status } = asOAuthError(app, error);
  if (status === 401) context.header("www-authenticate", 'Basic realm="atelier"');
  if (!PAGE_PATHS.includes(context.req.path)) {
    return context.json({ error: code, error_description: message }, status);
  }
  const text = "Start again from the app. If that fails, add the connector anew.";
  const page = noticePage(new URL(context.env.origin).host, {
    title: "Sign-in stopped",
    problem: message,
    text,
  });
  return context.body(String(await page), status, PAGE_HEADERS);
}

async function backFromStudio(app: App, served: Endpoint[], context: RouteContext): Promise<Response> {
  const attempt = await returnedAttempt(app, context);
  if (!attempt) {
    return await showNotice(context, {
      title: "Sign-in stopped",
      problem: "This sign-in is over, took more than 10 minutes, or was begun in another browser.",
      text: "If the app is not connected yet, start again from there.",
    }, 400);
  }
  const { trip } = attempt.purpose;
  if ("linkId" in trip) return await finishConnecting(app, context, attempt, trip);
  return await new ConsentFlow(app, served, context, trip.target).finish(attempt, trip);
}

export function signInRoutes(app: App, { whole, endpoints }: Catalogue): Routes {
  const routes = new Hono<RouteEnv>();
  if (!app.settings.MCP_ENABLED) return routes;
  const served = endpoints.filter(hasOwnSignIn);
  routes.onError((error, context) => refuse(app, error, context));
  if (served.length > 0) {
    // RFC 8414 puts the issuer's path last, and some clients put it first.
    const paths = [
      "/.well-known/oauth-authorization-server/oauth",
      "/oauth/.well-known/oauth-authorization-server",
    ];
    routes.on("GET", paths, (context) => context.json(serverMetadata(context.env.origin)));
  }
  routes.use("/oauth/*", (context, next) => {
    context.header("cache-control", "no-store");
    context.header("referrer-policy", "no-referrer");
    if (app.notReady) throw new OAuthError("temporarily_unavailable", app.notReady, 503);
    return next();
  });
  if (whole.serves("studio")) {
    routes.on(["GET", "POST"], CONNECT_PATH, (context) => connectStudio(app, context));
    routes.get(RELAY_PATH, relay);
    routes.get(CALLBACK_PATH, (context) => backFromStudio(app, served, context));
  }
  if (served.length === 0) return routes;

  routes.post(
    "/oauth/register",
    async (context) => context.json(registerClient(app, parseJson(await bodyOf(context))), 201),
  );
  routes.get(CONSENT_PATH, (context) => new ConsentFlow(app, served, context).show());
  routes.post(CONSENT_PATH, (context) => new ConsentFlow(app, served, context).submit());
  routes.on(["GET", "POST"], ADD_KEY_PATH, (context) => addKey(app, served, context));
  routes.post("/oauth/token", (context) => exchange(app, context));
  routes.post("/oauth/revoke", (context) => revoke(app, context));
  return routes;
}
