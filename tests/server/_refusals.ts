import assert from "node:assert/strict";

export async function assertRefused(
  reply: Response | Promise<Response>,
  status: number,
  id: unknown = "request-1",
) {
  const response = await reply;
  const body = await response.json();
  assert.deepEqual([response.status, body.jsonrpc, body.id], [status, "2.0", id]);
  assert.ok(Number.isInteger(body.error.code) && body.error.message);
  return { headers: response.headers, ...body.error };
}
