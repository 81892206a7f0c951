/** The admin API: each route authenticates, then runs one operation from `store/admin/`. */
import { isJsonContentType } from "@modelcontextprotocol/server";
import { Hono } from "hono";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { z } from "zod";
import { SECOND } from "../../common/clock.ts";
import { Failure, invalidArgument } from "../../common/errors.ts";
import { parseJson } from "../../common/json.ts";
import * as accessKeys from "../../core/admin/access_keys.ts";
import type { Admin } from "../../core/admin/admin.ts";
import * as grants from "../../core/admin/grants.ts";
import { importAssets } from "../../core/admin/assets.ts";
import { fields, parseInput } from "../../core/admin/input.ts";
import * as providerKeys from "../../core/admin/provider_keys.ts";
import * as reports from "../../core/admin/reports.ts";
import type { App } from "../../core/app.ts";
import { asFailure } from "../../core/failures.ts";
import type { RouteContext, RouteEnv, Routes } from "../routes.ts";
import { readSmallBody } from "../small_body.ts";
import { withConfigurations } from "./configurations.ts";
import { API_PATH, authenticate, signIn, signOut } from "./sign_in.ts";
import { status } from "./status.ts";

const MAX_BODY_KIB = 256;

const STATUSES: Record<string, ContentfulStatusCode> = {
  invalid_arguments: 400,
  unauthorized: 401,
  not_found: 404,
  resource_not_found: 404,
  key_revoked: 409,
  key_expired: 409,
  key_in_use: 409,
  key_in_settings: 409,
  secret_changed: 409,
  too_large: 413,
  too_many_attempts: 429,
  internal_error: 500,
};

const signInBody = fields({ token: z.string("is required, as text") });

async function bodyOf(context: RouteContext): Promise<unknown> {
  const json = parseJson(await readSmallBody(context.req.raw, MAX_BODY_KIB));
  if (json === undefined) throw invalidArgument("The body is not valid JSON.");
  return json;
}

function refusal(context: RouteContext, { code, message, retryAfterMs }: Failure): Response {
  if (code === "unauthorized") context.header("www-authenticate", 'Bearer realm="admin"');
  if (retryAfterMs) context.header("retry-after", String(Math.ceil(retryAfterMs / SECOND)));
  return context.json({ error: { code, message } }, STATUSES[code] ?? 503);
}

type Operation = (admin: Admin, context: RouteContext, id: string) => Promise<object>;

export function adminApi(app: App): Routes {
  const routes = new Hono<RouteEnv>({ strict: false }).basePath(API_PATH);
  const route = (method: string, path: string, operation: Operation): void =>
    void routes.on(method, path, async (context) => {
      const admin = await authenticate(app, context);
      // What a server that is not ready stored would be gone with its instance.
      if (app.notReady && method !== "GET" && path !== "/session") {
        throw new Failure("not_configured", app.notReady);
      }
      return context.json(await operation(admin, context, context.req.param("id") ?? ""));
    });

  routes.use(async (context, next) => {
    context.header("cache-control", "no-store");
    context.header("x-content-type-options", "nosniff");
    await next();
  });

  routes.post("/session", async (context) => {
    // Another site can post a form here, but not JSON, so it cannot use up the owner's attempts.
    if (!isJsonContentType(context.req.header("content-type"))) {
      throw invalidArgument("Send the request with Content-Type: application/json.");
    }
    return context.json(await signIn(app, context, parseInput(signInBody, await bodyOf(context)).token));
  });
  route("DELETE", "/session", (admin, context) => signOut(app, context, admin).then(() => ({})));

  route("GET", "/mcp-keys", (admin, { req }) => accessKeys.list(admin, req.query()));
  route("POST", "/mcp-keys", async (admin, context) => {
    const key = await accessKeys.create(admin, await bodyOf(context));
    context.status(201);
    return withConfigurations(key, context.env.origin, app.settings);
  });
  route(
    "POST",
    "/mcp-keys/:id/rotate",
    async (admin, { env }, id) =>
      withConfigurations(await accessKeys.rotate(admin, id), env.origin, app.settings),
  );
  route("POST", "/mcp-keys/:id/revoke", (admin, _, id) => accessKeys.revoke(admin, id));

  route("GET", "/grants", (admin, { req }) => grants.list(admin, req.query()));
  route("POST", "/grants/:id/revoke", (admin, _, id) => grants.revoke(admin, id));

  route("GET", "/keys", (admin, { req }) => providerKeys.list(admin, req.query()));
  route("POST", "/keys", async (admin, context) => providerKeys.add(admin, await bodyOf(context)));
  route("GET", "/keys/health", providerKeys.health);
  route("GET", "/keys/:id", (admin, _, id) => providerKeys.show(admin, id));
  route("POST", "/keys/:id/disable", (admin, _, id) => providerKeys.setEnabled(admin, id, false));
  route("POST", "/keys/:id/enable", (admin, _, id) => providerKeys.setEnabled(admin, id, true));
  route("POST", "/keys/:id/refresh", (admin, _, id) => providerKeys.refresh(admin, id));
  route(
    "DELETE",
    "/keys/:id",
    (admin, { req }, id) => providerKeys.remove(admin, id, req.query("force") === "true"),
  );

  route("POST", "/assets/import", async (admin, context) => importAssets(app, admin, await bodyOf(context)));

  route("GET", "/status", (admin, { env }) => status(app, admin, env.origin));
  route("GET", "/jobs", (admin, { req }) => reports.jobs(admin, req.query()));
  route("GET", "/usage", (admin, { req }) => reports.usage(admin, req.query()));
  route("GET", "/ledger", (admin, { req }) => reports.ledger(admin, req.query()));
  route("GET", "/audit", (admin, { req }) => reports.auditTrail(admin, req.query()));

  routes.notFound((context) =>
    refusal(context, new Failure("not_found", "The admin API has no such route for that method."))
  );
  routes.onError((error, context) => refusal(context, asFailure(app, error)));
  return routes;
}
