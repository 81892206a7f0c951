import type { Context, Hono } from "hono";

/** What every route is given, as `context.env`. */
export interface RouteEnv {
  Bindings: {
    url: URL;
    /** The server's origin for links and OAuth documents. */
    origin: string;
    /** The client's address, for rate limits. */
    address(): string;
  };
}

export type Routes = Hono<RouteEnv>;
export type RouteContext = Context<RouteEnv>;

/** Routes whose code is loaded by their first request, so that it costs the start nothing. They use full paths. */
export function lazyRoutes(load: () => Promise<Routes>): (context: RouteContext) => Promise<Response> {
  let routes: Promise<Routes> | undefined;
  return async (context) => await (await (routes ??= load())).fetch(context.req.raw, context.env);
}
