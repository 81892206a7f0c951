/** REST v2. Every route checks the token, then the body, then ownership, state, balance and slots. */
import { type Context, Hono } from "hono";
import type { z } from "zod";
import { spendable } from "../billing.ts";
import { httpFailure, problem, Refusal, refusalFor } from "../faults.ts";
import type { Call } from "../model.ts";
import { bearerOf, type Visit, type World } from "../world.ts";
import { accountRoutes } from "./account.ts";
import { animationRoutes } from "./animations.ts";
import { artworkRoutes } from "./artworks.ts";
import { assetRoutes } from "./assets.ts";
import { characterRoutes } from "./characters.ts";
import { editRoutes } from "./edits.ts";
import { imageRoutes } from "./images.ts";
import { interfaceRoutes } from "./interface.ts";
import { objectRoutes } from "./objects.ts";
import { proFlashRoutes } from "./pro_flash.ts";
import type { Route } from "./route.ts";
import { tileRoutes } from "./tiles.ts";
import { tilesetRoutes } from "./tilesets.ts";

export const ROUTES: Route[] = [
  ...accountRoutes,
  ...characterRoutes,
  ...objectRoutes,
  ...animationRoutes,
  ...assetRoutes,
  ...tilesetRoutes,
  ...tileRoutes,
  ...artworkRoutes,
  ...imageRoutes,
  ...editRoutes,
  ...proFlashRoutes,
  ...interfaceRoutes,
];

/** A schema fault as FastAPI reports it: an array, where a broken rule gives a string. */
function schemaFault(where: string, { issues }: z.ZodError): Refusal {
  const detail = issues.flatMap((issue) => {
    const loc = [where, ...issue.path];
    if (issue.code === "unrecognized_keys") {
      const msg = "Extra inputs are not permitted";
      return issue.keys.map((key) => ({
        type: "extra_forbidden",
        loc: [...loc, key],
        msg,
        input: issue.input?.[key],
      }));
    }
    if (issue.input === undefined) return [{ type: "missing", loc, msg: "Field required", input: null }];
    return [{ type: String(issue.code), loc, msg: issue.message, input: issue.input }];
  });
  return new Refusal(JSON.stringify(detail), { status: 422, detail });
}

const hasBody = ({ method }: Route): boolean => method === "POST" || method === "PATCH";

export function runRoute(visit: Visit, route: Route, input: unknown, params: Record<string, string>): object {
  const parsed = route.schema.safeParse(input, { reportInput: true });
  if (!parsed.success) throw schemaFault(hasBody(route) ? "body" : "query", parsed.error);
  const refusal = visit.injected && refusalFor(visit.injected.fault, visit.call, visit.account);
  if (refusal) throw refusal;
  return route.handle(visit, parsed.data, { id: "", group: "", direction: "", ...params });
}

function detailOf({ world, account }: Visit, { status, detail }: Refusal): unknown {
  if (status === 402) return `Insufficient resources. Remaining: ${spendable(account).toFixed(1)}`;
  if (status !== 429) return detail;
  const tier = account.status === "trial" ? "Tier 0" : /Tier \d/.exec(account.plan ?? "")?.[0] ?? "Tier 1";
  if (world.switches.slotText === "vague" && tier !== "Tier 0") return "Too many requests";
  return `Maximum ${account.slots} concurrent background jobs (${tier})`;
}

async function inputOf(c: Context, route: Route): Promise<Call["args"] | undefined> {
  if (!hasBody(route)) return c.req.query();
  if (!c.req.header("content-type")?.startsWith("application/json")) return;
  return await c.req.json<Call["args"]>().catch(() => undefined);
}

async function serve(world: World, route: Route, c: Context): Promise<Response> {
  const key = bearerOf(c.req.header("authorization"));
  if (route.tool === "get_balance") world.countProbe(key);
  const input = await inputOf(c, route);
  const call = { key, tool: route.tool, args: input ?? {}, route: `${c.req.method} ${c.req.path}` };
  if (world.recordsCalls && route.method !== "GET") world.calls.push(call);
  if (key === undefined) return problem(401, "Not authenticated");
  const account = world.authenticate(key);
  if (!account) return problem(401, "Invalid API token");
  const injected = world.faults.take(call);
  if (typeof injected?.fault === "number") return httpFailure(injected.fault, injected.retryAfter);

  const visit = { world, account, call, injected };
  try {
    const reply = runRoute(visit, route, input, c.req.param());
    if (reply instanceof Response) return reply;
    return Response.json(injected?.fault === "garbled" ? { status: "processing" } : reply, route);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return problem(error.status, detailOf(visit, error));
  }
}

export function restRoutes(world: World): Hono {
  const app = new Hono();
  for (const route of ROUTES) app.on(route.method, route.path, (c) => serve(world, route, c));
  return app;
}

/** The route that serves a method and a path such as `/v2/objects/<id>/states`, with its parameters. */
export function findRoute(method: string, path: string): [Route, Record<string, string>] | undefined {
  for (const route of ROUTES.filter((route) => route.method === method)) {
    const found = new RegExp(`^/v2${route.path.replace(/:(\w+)/g, "(?<$1>[^/]+)")}$`).exec(path);
    if (found) return [route, { ...found.groups }];
  }
}
