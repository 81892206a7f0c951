/** An upload link: a page for people, and a PUT for the page and for agents. Its signature has been checked by now. */
import { Buffer } from "node:buffer";
import { unescape } from "node:querystring";
import { Hono } from "hono";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { MINUTE } from "../../common/clock.ts";
import { Failure } from "../../common/errors.ts";
import { sizeText } from "../../common/geometry.ts";
import { noticePage, PAGE_HEADERS } from "../../common/page.ts";
import type { App } from "../../core/app.ts";
import { asFailure } from "../../core/failures.ts";
import { MAX_IMAGE_BYTES } from "../../core/library/fitting.ts";
import { awaitedUpload, receiveUpload } from "../../core/library/uploads.ts";
import { Budget } from "../budget.ts";
import type { RouteEnv, Routes } from "../routes.ts";
import { TOO_LARGE, UPLOAD_PAGE_HEADERS, uploadPage } from "./page.ts";

const PATH = "/files/uploads/:id";
/** Enough for the largest file over a slow mobile connection. */
const ARRIVAL_MS = 10 * MINUTE;
/** A chunk takes about this much memory however little it holds. */
const LEAST_CHUNK_BYTES = 256;
const STATUSES: Record<string, ContentfulStatusCode> = {
  invalid_arguments: 400,
  upload_used: 410,
  upload_too_large: 413,
  upload_limit: 429,
};

/** `take` is charged for the bytes as they come, since a length costs nothing to announce. */
async function readFile(app: App, request: Request, take: (bytes: number) => void): Promise<Uint8Array> {
  const tooLarge = new Failure("upload_too_large", TOO_LARGE);
  if (Number(request.headers.get("content-length")) > MAX_IMAGE_BYTES) throw tooLarge;
  if (request.headers.get("content-type")?.startsWith("multipart/")) {
    throw new Failure(
      "invalid_arguments",
      "Send the file's bytes as the body, as curl -T does, and not a form.",
    );
  }
  const chunks: Uint8Array[] = [];
  let size = 0;
  const late = new AbortController();
  const cancelLimit = app.clock.limit(ARRIVAL_MS, () => late.abort());
  const collector = new WritableStream<Uint8Array>({
    write(chunk): void {
      size += chunk.length;
      if (size > MAX_IMAGE_BYTES) throw tooLarge;
      take(Math.max(chunk.length, LEAST_CHUNK_BYTES));
      chunks.push(chunk);
    },
  });
  await request.body?.pipeTo(collector, { signal: AbortSignal.any([late.signal, app.closing]) }).catch(
    (error: unknown) => {
      throw error instanceof Failure
        ? error
        : new Failure("invalid_arguments", "The file did not arrive whole. Send it again.");
    },
  ).finally(cancelLimit);
  return Buffer.concat(chunks);
}

export function uploadRoutes(app: App): Routes {
  const memory = new Budget(2.5 * MAX_IMAGE_BYTES, 1.25 * MAX_IMAGE_BYTES);
  return new Hono<RouteEnv>().get(PATH, async (context) => {
    const { name } = await awaitedUpload(app, context.req.param("id"));
    return context.html(uploadPage(context.env.url.host, name), 200, UPLOAD_PAGE_HEADERS);
  }).put(PATH, async (context) => {
    const asset = await awaitedUpload(app, context.req.param("id"));
    let taken = 0;
    try {
      const bytes = await readFile(app, context.req.raw, (bytes) => {
        if (memory.take(asset.workspace, bytes) !== "taken") {
          throw new Failure("server_busy", "Too many files are arriving at once. Try again in a moment.");
        }
        taken += bytes;
      });
      const fileName = unescape(context.req.header("x-file-name") ?? "").slice(0, 200).toWellFormed();
      const { note, ...size } = await receiveUpload(app, asset, bytes, fileName);
      return context.json({ id: asset.id, size: sizeText(size), note });
    } finally {
      memory.release(asset.workspace, taken);
    }
  }).onError((error, context) => {
    const { code, message } = asFailure(app, error);
    const status = STATUSES[code] ?? 503;
    if (context.req.method === "PUT") {
      return context.text(message, status, { "x-content-type-options": "nosniff" });
    }
    return context.html(
      noticePage(context.env.url.host, { title: "Nothing to add", text: message }),
      status,
      PAGE_HEADERS,
    );
  });
}
