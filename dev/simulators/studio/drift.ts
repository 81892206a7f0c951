/** Replies from a Studio whose fields have changed under the client. */

import type { Faults } from "./mod.ts";

type Drift = NonNullable<Faults["drift"]>;

function change(value: unknown, key: string, drift: Drift): unknown {
  if (typeof value === "number") {
    if (drift === "null") return null;
    if (drift === "missing") return undefined;
    if (drift !== "retyped") return value;
    return /revenue|amount|fee/i.test(key) ? { $numberDecimal: String(value) } : String(value);
  }
  if (Array.isArray(value)) return value.map((item) => change(item, key, drift));
  if (typeof value !== "object" || value === null) return value;
  if (drift === "retyped" && key === "screenSize") return Object.values(value).join("x");
  const fields = Object.entries(value).map(([name, field]) => [name, change(field, name, drift)]);
  return { ...Object.fromEntries(fields), ...(drift === "extra" && { internalNote: "not for clients" }) };
}

export async function drifted(
  reply: Response | Promise<Response>,
  path: string,
  drift: Drift,
): Promise<Response> {
  const response = await reply;
  if (!response.ok || !/^\/(api\/(?!oauth|auth)|docs-)/.test(path)) return response;
  const body = await response.json();
  const changed = typeof drift === "function" ? drift(body, path) : change(body, "", drift);
  return Response.json(changed ?? body, { status: response.status });
}
