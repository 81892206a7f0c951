import { isRecord } from "../../common/json.ts";

const CODES: Record<number, number> = { 400: -32600, 401: -32001, 403: -32003, 404: -32004, 500: -32603 };

interface HttpErrorOptions {
  code?: number;
  data?: unknown;
  headers?: Record<string, string>;
}

/** A request that an MCP path turns away before it reaches the protocol. */
export class HttpError extends Error {
  override name = "HttpError";

  constructor(readonly status: number, message: string, readonly options: HttpErrorOptions = {}) {
    super(message);
  }

  /** A JSON-RPC error that echoes the id of `body`, so that the client can match it to its request. */
  reply(body?: unknown): object {
    const { status, message, options: { code = CODES[status] ?? -32000, data } } = this;
    const id = isRecord(body) && (typeof body.id === "string" || typeof body.id === "number")
      ? body.id
      : null;
    return { jsonrpc: "2.0", id, error: { code, message, data } };
  }

  response(body?: unknown): Response {
    return Response.json(this.reply(body), { status: this.status, headers: this.options.headers });
  }
}
