/** Serves an export's link. Its signature has been checked already, and the ZIP is built afresh each time. */
import { zipSync } from "fflate";
import { Hono } from "hono";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { SECOND } from "../common/clock.ts";
import type { App } from "../core/app.ts";
import { asFailure } from "../core/failures.ts";
import { buildLinked } from "../core/export/link.ts";
import type { RouteEnv, Routes } from "./routes.ts";

/** Any other failure is that of the file store or an upstream, so 502. */
const STATUSES: Record<string, ContentfulStatusCode> = {
  resource_not_found: 404,
  invalid_arguments: 409,
  export_too_large: 409,
  nothing_to_export: 410,
  internal_error: 500,
  export_busy: 503,
};

const PRIVATE = { "cache-control": "no-store", "x-content-type-options": "nosniff" };

export function exportFiles(app: App): Routes {
  const routes = new Hono<RouteEnv>();
  routes.get("/files/:source/:token/:name", async (context) => {
    const build = context.req.param("source") === "packs"
      ? (await import("../core/packs/delivery.ts")).buildArchive
      : buildLinked;
    const { name, files } = await build(app, context.req.param("token"), context.req.raw.signal);
    const entries = Array.from(files, ([path, bytes]) => [`${name}/${path}`, bytes]);
    // Nearly all of it is PNG and GIF, which are compressed already.
    const zip = zipSync(Object.fromEntries(entries), { level: 0 });
    return context.body(zip, 200, {
      ...PRIVATE,
      "content-type": "application/zip",
      "content-disposition": `attachment; filename*=UTF-8''${encodeURIComponent(name)}.zip`,
    });
  });
  routes.onError((error, context) => {
    const { code, message, retryable, retryAfterMs = 5 * SECOND } = asFailure(app, error);
    if (retryable) context.header("retry-after", String(Math.ceil(retryAfterMs / SECOND)));
    return context.text(message, STATUSES[code] ?? 502, PRIVATE);
  });
  return routes;
}
