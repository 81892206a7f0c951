import assert from "node:assert/strict";
import type { Loose } from "../../dev/harness/client.ts";
import { ADMIN_TOKEN } from "../../dev/harness/world.ts";

export const AS_ADMIN = { authorization: `Bearer ${ADMIN_TOKEN}` };

/** The admin API of one server. A route is written "POST /mcp-keys". */
export function adminApi(server: { url: string }, headers: Record<string, string> = AS_ADMIN) {
  const send = async (route: string, body?: unknown) => {
    const [method, path] = route.split(" ");
    const response = await fetch(`${server.url}/api/v1/admin${path}`, {
      method,
      headers: { "content-type": "application/json", ...headers },
      body: typeof body === "string" || body instanceof Blob ? body : JSON.stringify(body),
    });
    return { status: response.status, headers: response.headers, body: await response.json() as Loose };
  };
  return {
    send,
    async call(route: string, body?: unknown): Promise<Loose> {
      const reply = await send(route, body);
      assert.ok(reply.status < 300, `${route} gave ${reply.status}: ${reply.body.error?.message}`);
      return reply.body;
    },
    async download(path: string): Promise<Uint8Array<ArrayBuffer>> {
      const response = await fetch(`${server.url}/api/v1/admin${path}`, { headers });
      assert.equal(response.status, 200);
      return await response.bytes();
    },
    async fail(route: string, body?: unknown): Promise<{ status: number; code: string; message: string }> {
      const reply = await send(route, body);
      assert.ok(reply.status >= 400, `${route} should have been refused`);
      return { status: reply.status, ...reply.body.error };
    },
  };
}

/** The headers that the console sends once it has signed in. */
export async function signIn(server: { url: string }) {
  const { headers, body } = await adminApi(server, {}).send("POST /session", { token: ADMIN_TOKEN });
  return { cookie: headers.get("set-cookie")?.split(";")[0] ?? "", "x-csrf-token": String(body.csrfToken) };
}
