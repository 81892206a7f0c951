import { Hono } from "hono";
import { boothRoutes } from "./booths.ts";
import { deviceFlowRoutes } from "./device-flow.ts";
import { draftEditRoutes } from "./draft-edits.ts";
import { draftRoutes } from "./drafts.ts";
import { drifted } from "./drift.ts";
import { filterRoutes } from "./filters.ts";
import { frameRoutes } from "./frames.ts";
import { reader, Refusal } from "./guards.ts";
import { oauthRoutes } from "./oauth.ts";
import { readRoutes } from "./reads.ts";
import type { World } from "./world.ts";

function notDeployed(): Response {
  const page = "<!doctype html><title>404</title><h1>This page could not be found.</h1>";
  return new Response(page, { status: 404, headers: { "content-type": "text/html" } });
}

async function rasterise(svg: string): Promise<Uint8Array<ArrayBuffer>> {
  const { default: sharp } = await import("sharp");
  return new Uint8Array(await sharp(new TextEncoder().encode(svg)).jpeg({ quality: 88 }).toBuffer());
}

function staticRoutes(app: Hono, world: World): void {
  for (const locale of ["en", "id"] as const) {
    app.get(`/docs-search-index-${locale}.json`, (c) => c.json({ pages: world.docs[locale] }));
  }
  app.get("/images/*", async (c) => {
    if (c.req.header("authorization")) world.violations.push("token sent to an image");
    const image = world.images.get(c.req.path);
    if (!image) return notDeployed();
    const headers = { "content-type": "image/jpeg", "access-control-allow-origin": "*" };
    return new Response(await (image.bytes ??= rasterise(image.draw())), { headers });
  });
}

export function buildApp(world: World): { fetch(request: Request): Response | Promise<Response> } {
  const app = new Hono();
  const groups = [readRoutes, filterRoutes, frameRoutes, draftRoutes, draftEditRoutes, boothRoutes];
  for (const addRoutes of [...groups, oauthRoutes, deviceFlowRoutes, staticRoutes]) addRoutes(app, world);

  app.on(["PUT", "DELETE"], "*", (c) => forbid(`${c.req.method} ${c.req.path}`));
  app.all("/api/admin/*", (c) => forbid(`${c.req.method} ${c.req.path}`));
  app.get("/api/analytics/revenue", (c) => {
    reader(world, c);
    return forbid(`GET ${c.req.path}`);
  });
  app.notFound(notDeployed);
  app.onError((error) =>
    error instanceof Refusal
      ? Response.json({ error: error.message, ...error.extra }, { status: error.status })
      : Response.json({ error: `Simulator bug: ${error.stack}` }, { status: 500 })
  );

  function forbid(what: string): never {
    world.violations.push(what);
    throw new Refusal(403, "Forbidden");
  }

  // Faults wrap the app instead of being middleware, so that a plain read stays synchronous and cheap.
  return {
    fetch(request) {
      const { notDeployed: missing, drift } = world.faults;
      if (request.headers.has("authorization") && request.headers.has("cookie")) {
        world.violations.push("cookie sent with a token");
      }
      if (!missing && !drift) return app.fetch(request);
      const path = new URL(request.url).pathname;
      if (missing?.some((prefix) => `${request.method} ${path}`.startsWith(prefix))) return notDeployed();
      return drift ? drifted(app.fetch(request), path, drift) : app.fetch(request);
    },
  };
}
