import { randomBytes } from "node:crypto";
import { Hono } from "hono";
import { z } from "zod";
import { completeChat } from "./chat.ts";
import { invalid, Refusal } from "./errors.ts";
import { bucketError } from "./files.ts";
import { generateImages } from "./generation.ts";
import { listEntry } from "./models.ts";
import { parseFields } from "./order.ts";
import type { ArkState, Call } from "./state.ts";

const MAX_BODY_BYTES = 64_000_000;
const Body = z.record(z.string(), z.unknown());

type Env = { Variables: { requestId: string } };

async function readCall(state: ArkState, request: Request, requestId: string): Promise<Call> {
  // Read before refusing: a reply in the middle of an upload looks like a broken connection.
  const bytes = await request.bytes();
  const key = state.authenticate(request);
  if (bytes.length > MAX_BODY_BYTES) throw invalid("body", "the request is larger than 64 MB");
  const isJson = request.headers.get("content-type")?.startsWith("application/json");
  const json: unknown = isJson && await new Response(bytes).json().catch(() => undefined);
  const body = parseFields(Body, json);
  const origin = new URL(request.url).origin;
  return { key, body, requestId, origin, model: state.usableModel(key, body.model) };
}

async function download(state: ArkState, request: Request): Promise<Response> {
  if (request.headers.has("authorization")) return bucketError(400, "InvalidArgument");
  const file = await state.bucket.read(new URL(request.url));
  if (!file) return bucketError(403, "AccessDenied");
  const how = state.faults.take("download")?.how;
  if (typeof how === "number") return bucketError(how, "InjectedFailure");
  if (how === "html") {
    return new Response("<html><h1>Sign in to this network</h1></html>", {
      headers: { "content-type": "text/html" },
    });
  }
  const body = how === "cut"
    ? ReadableStream.from([file.bytes.subarray(0, file.bytes.length >> 1)])
    : file.bytes;
  return new Response(body, {
    headers: { "content-type": file.type, "content-length": `${file.bytes.length}` },
  });
}

export function routes(state: ArkState, base: string): Hono<Env> {
  const app = new Hono<Env>();
  app.use(async (c, next) => {
    c.set("requestId", `02${state.now().toFixed()}${randomBytes(12).toString("hex")}`);
    await next();
    c.res.headers.set("x-request-id", c.get("requestId"));
  });
  app.onError((error, c) => {
    if (error instanceof Refusal) return error.response(c.get("requestId"));
    // Not one of Ark's statuses, so that a fault in the simulator cannot pass for a simulated one.
    return c.text(`The Ark simulator failed: ${error.stack}`, 501);
  });
  app.use(`${base}/*`, async (c, next) => {
    if (!state.outage || state.now() >= state.outage.until) return await next();
    await c.req.raw.bytes();
    const { status } = state.outage;
    return new Response(`<html><h1>${status}</h1></html>`, {
      status,
      headers: { "content-type": "text/html" },
    });
  });
  app.get(`${base}/models`, (c) => {
    if (state.isPlan) return c.text("Not Found", 404);
    state.authenticate(c.req.raw);
    return c.json({ object: "list", data: state.models.map(listEntry) });
  });
  for (
    const [path, answer] of [["images/generations", generateImages], [
      "chat/completions",
      completeChat,
    ]] as const
  ) {
    app.post(
      `${base}/${path}`,
      async (c) => answer(state, await readCall(state, c.req.raw, c.get("requestId"))),
    );
  }
  app.get("/tos/*", (c) => download(state, c.req.raw));
  return app;
}
