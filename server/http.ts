import { Hono } from "hono";
import { cors } from "hono/cors";
import type { Handler as ServeHandler } from "../common/runtime/serve.ts";
import type { App } from "../core/app.ts";
import { checkLink } from "../core/links.ts";
import { clientAddress } from "./address.ts";
import type { Catalogue } from "./catalogue/catalogue.ts";
import { mountDiscovery } from "./discovery.ts";
import { HOST_REFUSED, Hosts } from "./hosts.ts";
import { admitting } from "./mcp/admission.ts";
import { serveSse } from "./mcp/legacy_sse.ts";
import { serveMcp } from "./mcp/streamable_http.ts";
import { whyNotReady } from "./readiness.ts";
import { lazyRoutes, type RouteContext, type RouteEnv, type Routes } from "./routes.ts";
import { NAME, VERSION } from "./version.ts";

/** No cookie is honoured on these paths, so an origin that may call at all needs no naming. */
const openToBrowsers = cors({
  allowMethods: ["GET", "POST", "DELETE"],
  exposeHeaders: ["mcp-session-id", "www-authenticate", "retry-after"],
  maxAge: 7200,
});

type Handler = (context: RouteContext) => Promise<Response>;

function mountMcp(routes: Routes, app: App, hosts: Hosts, catalogue: Catalogue): void {
  const forBrowsers = (handler: Handler): Handler => async (context) => {
    const origin = context.req.header("origin");
    if (!origin || !hosts.allowsOrigin(origin)) return await handler(context);
    const preflight = await openToBrowsers(context, async () => {
      context.res = await handler(context);
    });
    return preflight ?? context.res;
  };
  if (app.settings.MCP_ENABLED) {
    for (const endpoint of catalogue.endpoints) {
      const serve = endpoint.path === "/sse" ? serveSse : serveMcp;
      routes.all(endpoint.path, forBrowsers(admitting(app, hosts, endpoint, serve)));
    }
  }
}

/** Everything that is not MCP. It is reached only under an allowed host name. */
function siteRoutes(app: App, catalogue: Catalogue): Routes {
  const routes = new Hono<RouteEnv>();
  routes.get("/", (context) => context.redirect("/admin"));
  routes.use("/.well-known/*", openToBrowsers);
  mountDiscovery(routes, app.settings, catalogue);
  routes.use("/files/*", async (context, next) => {
    const link = checkLink(app, context.env.url);
    if (link === "valid") return await next();
    return link === "expired"
      ? context.text("This link has expired. Ask for the result again to get a new one.", 410)
      : context.text("This link is incomplete or has been altered.", 403);
  });
  routes.get(
    "/files/images/*",
    lazyRoutes(async () => (await import("./kept_files.ts")).keptFileRoutes(app)),
  );
  routes.on(
    "GET",
    ["/files/exports/*", "/files/packs/*"],
    lazyRoutes(async () => (await import("./export_files.ts")).exportFiles(app)),
  );
  routes.get(
    "/files/reports/*",
    lazyRoutes(async () => (await import("./report_files.ts")).reportFiles(app)),
  );
  routes.on(
    ["GET", "PUT"],
    "/files/uploads/*",
    lazyRoutes(async () => (await import("./upload/routes.ts")).uploadRoutes(app)),
  );
  routes.all("/api/v1/admin/*", lazyRoutes(async () => (await import("./admin/api.ts")).adminApi(app)));
  routes.get("/admin/*", lazyRoutes(async () => (await import("./admin/page.ts")).consolePage()));
  const signIn = lazyRoutes(async () => (await import("./oauth/routes.ts")).signInRoutes(app, catalogue));
  routes.get("/.well-known/oauth-authorization-server/oauth", signIn);
  // The pages honour a cookie, so they stay closed to other origins.
  for (const path of ["register", "token", "revoke", ".well-known/*"]) {
    routes.use(`/oauth/${path}`, openToBrowsers);
  }
  routes.all("/oauth/*", signIn);
  return routes;
}

export function httpHandler(app: App, catalogue: Catalogue): ServeHandler {
  const hosts = new Hosts(app.settings);
  const site = siteRoutes(app, catalogue);
  const unserved = admitting(app, hosts, undefined, serveMcp);
  const routes = new Hono<RouteEnv>({ strict: false });
  mountMcp(routes, app, hosts, catalogue);
  routes.get("/health", (context) => {
    const host = context.env.url.hostname;
    const health = { status: "ok", name: NAME, version: VERSION, host, hostAllowed: hosts.allows(host) };
    return context.json({ ...health, ready: !app.notReady }, 200, { "cache-control": "no-store" });
  });
  routes.get("/ready", async (context) => {
    const reason = await whyNotReady(app);
    return context.json({ ready: !reason, reason }, reason ? 503 : 200, { "cache-control": "no-store" });
  });
  routes.notFound((context) => {
    const { path, method } = context.req;
    // A POST to the root is from a client that was given the server's address alone.
    if (/^\/(mcp|sse)(\/|$)/.test(path) || path === "/" && method === "POST") return unserved(context);
    if (!hosts.allows(context.env.url.hostname)) return context.text(HOST_REFUSED, 403);
    return site.fetch(context.req.raw, context.env);
  });
  return (request, info) => {
    const url = URL.parse(request.url);
    if (!url) return new Response(HOST_REFUSED, { status: 400 });
    const address = (): string => {
      const forwarded = app.settings.ATELIER_TRUST_PROXY ? request.headers.get("x-forwarded-for") : null;
      return clientAddress(info.remoteAddr.hostname, forwarded);
    };
    return routes.fetch(request, { url, origin: hosts.originOf(url), address });
  };
}
