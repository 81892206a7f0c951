/** Who may call a route, and with what. */

import type { Context } from "hono";
import { z } from "zod";
import type { Account } from "./types.ts";
import type { Token, World } from "./world.ts";

export class Refusal extends Error {
  constructor(readonly status: number, message: string, readonly extra: object = {}) {
    super(message);
  }
}

export const text = (min: number, max: number): z.ZodString => z.string().trim().min(min).max(max);
export const id = z.string().regex(/^[a-f0-9]{24}$/);
export const slug = z.string().min(3).max(44).regex(/^[a-z0-9]+(?:-[a-z0-9]+)*$/);
export const captureMode = z.enum(["standard", "frame-based"]);
export const count = (max: number, fallback: number): z.ZodType<number> =>
  z.coerce.number().int().min(1).max(max).default(fallback);

export function parse<T>(schema: z.ZodType<T>, input: unknown): T {
  const result = schema.safeParse(input);
  if (result.success) return result.data;
  const problems = result.error.issues.map(({ path, message }) =>
    `${path.join(".") || "request"}: ${message}`
  );
  throw new Refusal(400, `Invalid ${problems.join("; ")}`);
}

export function query<T extends z.ZodRawShape>(c: Context, shape: T): z.output<z.ZodObject<T>> {
  const values = c.req.query();
  const empty = Object.keys(values).find((name) => values[name] === "");
  if (empty) throw new Refusal(400, `Invalid ${empty}: empty value`);
  return parse(z.object(shape), values);
}

export async function body<T extends z.ZodRawShape>(
  world: World,
  c: Context,
  shape: T,
): Promise<z.output<z.ZodObject<T>>> {
  if (!c.req.header("content-type")?.startsWith("application/json")) throw new Refusal(415, "Expected JSON");
  const input = parse(z.looseObject({}), await c.req.json().catch(() => undefined));
  if ("ownerEmail" in input) refuseOwnerEmail(world, c);
  return parse(z.object(shape), input);
}

function refuseOwnerEmail(world: World, c: Context): never {
  world.violations.push(`ownerEmail sent to ${c.req.path}`);
  throw new Refusal(403, "A token acts only for its own account.");
}

function authenticate(world: World, c: Context): Token {
  const header = c.req.header("authorization");
  const token = header?.startsWith("Bearer ") ? world.liveToken(header.slice(7)) : undefined;
  if (!token) throw new Refusal(401, "Unauthorized");
  if (c.req.query("ownerEmail") !== undefined) refuseOwnerEmail(world, c);
  return token;
}

export function reader(world: World, c: Context): Account {
  return authenticate(world, c).account;
}

export function writer(world: World, c: Context): Account {
  const { kind, account } = authenticate(world, c);
  if (kind === "read") throw new Refusal(403, "This connection is read-only. Reconnect and allow changes.");
  if (kind === "device") throw new Refusal(403, "This token cannot create things. Sign in through your app.");
  return account;
}

export function boothReader(world: World, c: Context): Account {
  if (world.faults.digitalModeOff) throw new Refusal(404, "Not found");
  return reader(world, c);
}

export function boothWriter(world: World, c: Context, verb: "generate" | "save"): Account {
  boothReader(world, c);
  const refused = world.faults.boothAuthRequired;
  if (refused === "all" || (refused && authenticate(world, c).kind !== "write")) {
    throw new Refusal(401, `Sign in to ${verb} your booth.`, { code: "AUTH_REQUIRED" });
  }
  return writer(world, c);
}
