/** The admin API: each route authenticates, then runs one operation from `core/admin/`. */
import { isJsonContentType } from "@modelcontextprotocol/server";
import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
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
import * as jobs from "../../core/admin/jobs.ts";
import * as library from "../../core/admin/library.ts";
import * as libraryFiles from "../../core/admin/library_files.ts";
import * as providerKeys from "../../core/admin/provider_keys.ts";
import * as reports from "../../core/admin/reports.ts";
import * as usage from "../../core/admin/usage.ts";
import * as workspaces from "../../core/admin/workspaces.ts";
import type { App } from "../../core/app.ts";
import { asFailure } from "../../core/failures.ts";
import { MAX_IMAGE_BYTES, MB } from "../../core/library/fitting.ts";
import { jobKinds } from "../sweeps.ts";
import type { RouteContext, RouteEnv, Routes } from "../routes.ts";
import { readSmallBody } from "../small_body.ts";
import { withConfigurations } from "./configurations.ts";
import { API_PATH, authenticate, signIn, signOut } from "./sign_in.ts";
import { status } from "./status.ts";

const MAX_BODY_KIB = 256;

const STATUSES: Record<string, ContentfulStatusCode> = {
  invalid_arguments: 400,
  bad_archive: 400,
  unauthorized: 401,
  resource_not_found: 404,
  key_revoked: 409,
  key_expired: 409,
  key_in_use: 409,
  key_in_settings: 409,
  asset_busy: 409,
  job_ended: 409,
  nothing_to_export: 409,
  secret_changed: 409,
  image_expired: 410,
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

/** Whoever sends fields expects them to count, so an action that takes none must not pass over them. */
async function refuseBody(context: RouteContext): Promise<void> {
  if (/^\s*(null|\{\s*\})?\s*$/.test(await readSmallBody(context.req.raw, MAX_BODY_KIB))) return;
  throw invalidArgument(
    "This route takes no body, so nothing was done. To change an access key, use PATCH /mcp-keys/{id}.",
  );
}

const limitFile = bodyLimit({
  maxSize: MAX_IMAGE_BYTES,
  onError() {
    throw new Failure("too_large", `A file may be ${MAX_IMAGE_BYTES / MB} MB at most.`);
  },
});

async function fileOf(context: RouteContext): Promise<Uint8Array> {
  await limitFile(context, () => Promise.resolve());
  return new Uint8Array(await context.req.arrayBuffer());
}

function attachment(context: RouteContext, name: string, type: string, body: string | Uint8Array): Response {
  return context.body(typeof body === "string" ? body : new Uint8Array(body), 200, {
    "content-type": type,
    "content-disposition": `attachment; filename*=UTF-8''${encodeURIComponent(name)}`,
  });
}

function refusal(context: RouteContext, { code, message, retryAfterMs }: Failure): Response {
  if (code === "unauthorized") context.header("www-authenticate", 'Bearer realm="admin"');
  if (retryAfterMs) context.header("retry-after", String(Math.ceil(retryAfterMs / SECOND)));
  return context.json({ error: { code, message } }, STATUSES[code] ?? 503);
}

type Operation = (admin: Admin, context: RouteContext, id: string) => Promise<object>;

export function adminApi(app: App): Routes {
  const routes = new Hono<RouteEnv>({ strict: false }).basePath(API_PATH);
  function route(method: string, path: string, operation: Operation): void {
    routes.on(method, path, async (context) => {
      const admin = await authenticate(app, context);
      // What a server that is not ready stored would be gone with its instance.
      if (app.notReady && method !== "GET" && path !== "/session") {
        throw new Failure("not_configured", app.notReady);
      }
      const reply = await operation(admin, context, context.req.param("id") ?? "");
      return reply instanceof Response ? reply : context.json(reply);
    });
  }
  function action(path: string, operation: Operation): void {
    route("POST", path, async (admin, context, id) => {
      await refuseBody(context);
      return await operation(admin, context, id);
    });
  }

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
    "PATCH",
    "/mcp-keys/:id",
    async (admin, context, id) => accessKeys.edit(admin, id, await bodyOf(context)),
  );
  action(
    "/mcp-keys/:id/rotate",
    async (admin, { env }, id) =>
      withConfigurations(await accessKeys.rotate(admin, id), env.origin, app.settings),
  );
  action("/mcp-keys/:id/revoke", (admin, _, id) => accessKeys.revoke(admin, id));

  route("GET", "/grants", (admin, { req }) => grants.list(admin, req.query()));
  action("/grants/:id/revoke", (admin, _, id) => grants.revoke(admin, id));

  route("GET", "/keys", (admin, { req }) => providerKeys.list(admin, req.query()));
  route("POST", "/keys", async (admin, context) => providerKeys.add(admin, await bodyOf(context)));
  route("GET", "/keys/health", providerKeys.health);
  route("GET", "/keys/:id", (admin, _, id) => providerKeys.show(admin, id));
  action("/keys/:id/disable", (admin, _, id) => providerKeys.setEnabled(admin, id, false));
  action("/keys/:id/enable", (admin, _, id) => providerKeys.setEnabled(admin, id, true));
  action("/keys/:id/refresh", (admin, _, id) => providerKeys.refresh(admin, id));
  route(
    "DELETE",
    "/keys/:id",
    (admin, { req }, id) => providerKeys.remove(admin, id, req.query("force") === "true"),
  );

  route("POST", "/assets/import", async (admin, context) => importAssets(app, admin, await bodyOf(context)));
  route("GET", "/workspaces", (admin, { req }) => workspaces.list(admin, req.query()));
  route("GET", "/assets", (admin, { req }) => library.list(admin, req.query()));
  route(
    "POST",
    "/assets",
    async (admin, context) => libraryFiles.addFile(app, admin, context.req.query(), await fileOf(context)),
  );
  route("GET", "/assets/:id", (admin, _, id) => library.show(admin, id));
  route("DELETE", "/assets/:id", (admin, _, id) => library.remove(app, admin, id));
  route("GET", "/assets/:id/thumbnail", (_admin, _, id) => libraryFiles.thumbnail(app, id));
  route("GET", "/assets/:id/preview", (_admin, _, id) => libraryFiles.preview(app, id));
  route("GET", "/assets/:id/download", async (_, context, id) => {
    const file = await libraryFiles.download(app, id);
    if ("path" in file) return context.redirect(file.path);
    return attachment(context, file.fileName, "application/octet-stream", file.bytes);
  });

  route("GET", "/jobs", (admin, { req }) => jobs.list(admin, req.query()));
  route("GET", "/jobs/:id", (admin, _, id) => jobs.show(admin, id));
  action("/jobs/:id/cancel", (admin, _, id) => jobs.cancel(app, admin, jobKinds(app), id));

  route("GET", "/usage", (admin, { req }) => usage.list(admin, req.query()));
  route("GET", "/usage/summary", (admin, { req }) => usage.summary(admin, req.query()));
  route("GET", "/usage/summary.csv", async (admin, context) => {
    const summary = await usage.summary(admin, context.req.query());
    const name = `atelier-usage-${summary.day ?? summary.month}.csv`;
    return attachment(context, name, "text/csv; charset=utf-8", usage.summaryCsv(summary));
  });

  route(
    "GET",
    "/status",
    (admin, { env, req }) => status(app, admin, env.origin, { brief: req.query("brief") }),
  );
  route("GET", "/ledger", (admin, { req }) => reports.ledger(admin, req.query()));
  route("GET", "/audit", (admin, { req }) => reports.auditTrail(admin, req.query()));

  routes.notFound((context) =>
    refusal(context, new Failure("resource_not_found", "The admin API has no such route for that method."))
  );
  routes.onError((error, context) => refusal(context, asFailure(app, error)));
  return routes;
}
