import { Hono } from "hono";
import type { App } from "../core/app.ts";
import { asFailure } from "../core/failures.ts";
import { openCopy } from "../core/library/storage.ts";
import type { RouteEnv, Routes } from "./routes.ts";

/** Types that a browser only ever paints. Anything else, SVG above all, is served as plain bytes. */
const PAINTED = ["jpeg", "png", "webp"];

/**
 * Serves kept images, as streams because a gallery opens dozens at once. A link's signature has been checked by
 * then, and it covers the extension, which was read from the bytes when they were kept.
 */
export function keptFileRoutes(app: App): Routes {
  return new Hono<RouteEnv>().get("/files/images/:name{[\\w-]+\\.\\w+}", async (context) => {
    const [name = "", format = ""] = context.req.param("name").split(".");
    const file = await openCopy(app, name);
    if (!file) return context.text("This image is no longer kept.", 404);
    const headers = {
      "content-type": PAINTED.includes(format) ? `image/${format}` : "application/octet-stream",
      "x-content-type-options": "nosniff",
      "content-security-policy": "default-src 'none'; style-src 'unsafe-inline'; sandbox",
      "cache-control": "private, max-age=3600",
      // Cards run in frames of other origins, and the link itself is the credential.
      "access-control-allow-origin": "*",
      "cross-origin-resource-policy": "cross-origin",
    };
    if (context.req.method !== "HEAD") return context.body(file, 200, headers);
    await file.cancel();
    return context.body(null, 200, headers);
  }).onError((error, context) => context.text(asFailure(app, error).message, 503));
}
