/** Serves a Studio report's link. Its signature has been checked already. */
import { Hono } from "hono";
import type { App } from "../core/app.ts";
import { asFailure } from "../core/failures.ts";
import { linkedReport } from "../core/studio/reports/files.ts";
import type { RouteEnv, Routes } from "./routes.ts";

export function reportFiles(app: App): Routes {
  return new Hono<RouteEnv>().get("/files/reports/:id/:name{[\\w-]+\\.csv}", async (context) => {
    const csv = await linkedReport(app, context.req.param("id"));
    if (!csv) return context.text("This report is no longer kept. Ask for it again.", 404);
    return context.body(csv, 200, {
      "content-type": "text/csv; charset=utf-8",
      "content-disposition": `attachment; filename="${context.req.param("name")}"`,
      "cache-control": "no-store",
      "x-content-type-options": "nosniff",
    });
  }).onError((error, context) => context.text(asFailure(app, error).message, 503));
}
