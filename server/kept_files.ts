import { Hono } from "hono";
import { readImageHeader } from "../common/image_header.ts";
import type { App } from "../tools/_app.ts";
import { asFailure } from "../tools/_failures.ts";
import { fileStorage } from "../tools/seedream/_copies.ts";
import type { RouteEnv, Routes } from "./routes.ts";

/** Types that a browser only ever paints. Anything else, SVG above all, is served as plain bytes. */
const PAINTED = ["jpeg", "png", "webp"];

/** Serves kept images. A link's signature and expiry have been checked by then. */
export function keptFileRoutes(app: App): Routes {
  return new Hono<RouteEnv>().get("/files/images/:name{\\w+\\.\\w+}", async (context) => {
    const [id = ""] = context.req.param("name").split(".");
    const bytes = await fileStorage(app).get(id);
    if (!bytes) return context.text("This image is no longer kept.", 404);
    const format = (await readImageHeader(bytes))?.format ?? "";
    return context.body(new Uint8Array(bytes), 200, {
      "content-type": PAINTED.includes(format) ? `image/${format}` : "application/octet-stream",
      "x-content-type-options": "nosniff",
      "content-security-policy": "default-src 'none'; style-src 'unsafe-inline'; sandbox",
      "cache-control": "private, max-age=3600",
      // Cards run in frames of other origins, and the link itself is the credential.
      "access-control-allow-origin": "*",
      "cross-origin-resource-policy": "cross-origin",
    });
  }).onError((error, context) => context.text(asFailure(app, error).message, 503));
}
