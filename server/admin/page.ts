/** The console's page. It holds no data: everything it shows comes from the admin API after a sign-in. */
import { Hono } from "hono";
import { etag } from "hono/etag";
import { secureHeaders } from "hono/secure-headers";
import { console as adminConsole } from "../../widgets/dist/console.ts";
import type { RouteEnv, Routes } from "../routes.ts";

const SHELL = `<!doctype html><html lang="en"><head><meta charset="utf-8">` +
  `<meta name="viewport" content="width=device-width,initial-scale=1"><title>Atelier</title>` +
  `<link rel="icon" href="data:,"><link rel="stylesheet" href="/admin/console.css">` +
  `<script type="module" src="/admin/console.js"></script></head>` +
  `<body><div id="root"></div><noscript>The console needs JavaScript.</noscript></body></html>`;

const SELF = ["'self'"];
const NONE = ["'none'"];

const headers = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: NONE,
    scriptSrc: SELF,
    styleSrc: SELF,
    connectSrc: SELF,
    imgSrc: [...SELF, "data:"],
    baseUri: NONE,
    formAction: NONE,
    frameAncestors: NONE,
  },
  xFrameOptions: "DENY",
  // Whether a whole domain insists on TLS is its owner's decision.
  strictTransportSecurity: false,
});

export function consolePage(): Routes {
  const routes = new Hono<RouteEnv>().use(headers, etag());
  function serve(path: string, type: string, text = ""): void {
    routes.get(
      path,
      (context) =>
        context.body(text, 200, {
          "content-type": `${type}; charset=utf-8`,
          "cache-control": "private, no-cache",
        }),
    );
  }
  serve("/admin/console.js", "text/javascript", adminConsole.script);
  serve("/admin/console.css", "text/css", adminConsole.style);
  serve("/admin/*", "text/html", SHELL);
  return routes;
}
