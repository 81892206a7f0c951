/** `fetch`, and what each runtime says of a request that never left. */
import { codeOf } from "../errors.ts";
import { IS_DENO } from "./deno.ts";

export type RequestBody = string | URLSearchParams | Uint8Array<ArrayBuffer> | Blob;

interface FetchOptions {
  method?: string;
  headers?: Record<string, string>;
  body?: RequestBody;
  signal: AbortSignal;
}

export type ConnectProblem =
  | "unreachable"
  | "bad_trust_store"
  | "certificate_dates"
  | "certificate_name"
  | "certificate_untrusted";

const CHUNK_BYTES = 256 * 1024;

/**
 * A request body that is sent with its length and without a copy. Deno states no length for a stream, and a plain
 * `Blob` copies its bytes once to hold them and again for each request. `fetch` reads only `size` and `stream`.
 */
export function bodyOfParts(parts: Uint8Array<ArrayBuffer>[]): RequestBody {
  function* chunks(): Generator<Uint8Array<ArrayBuffer>> {
    for (const part of parts) {
      for (let at = 0; at < part.length; at += CHUNK_BYTES) yield part.subarray(at, at + CHUNK_BYTES);
    }
  }
  return Object.defineProperties(new Blob(), {
    size: { value: parts.reduce((sum, part) => sum + part.length, 0) },
    stream: { value: () => ReadableStream.from(chunks()) },
  });
}

/** The errors that Node's client has reported as failures to connect. */
const connectErrors = new WeakSet<Error>();
let nodeClient: ReturnType<typeof loadNodeClient> | undefined;

/** Node's own `fetch` gives up after 5 silent minutes, which a paid request may take, and ignores HTTPS_PROXY. */
async function loadNodeClient(): Promise<(url: string | URL, options: FetchOptions) => Promise<Response>> {
  const [{ subscribe }, { default: undici }] = await Promise.all([
    import("node:diagnostics_channel"),
    import("undici"),
  ]);
  subscribe("undici:client:connectError", (message) => {
    const error = typeof message === "object" && message && "error" in message && message.error;
    if (error instanceof Error) connectErrors.add(error);
  });
  const dispatcher = new undici.EnvHttpProxyAgent({ headersTimeout: 0, bodyTimeout: 0, allowH2: false });
  return async (url, options) => {
    // `undici` is typed for another `Blob` than the global one, so it is given the stream and its length.
    const content = options.body instanceof Blob
      ? {
        body: options.body.stream(),
        headers: { ...options.headers, "content-length": `${options.body.size}` },
      }
      : { body: options.body };
    const { body, status, headers } = await undici.fetch(url, {
      ...options,
      ...content,
      redirect: "manual",
      duplex: "half",
      dispatcher,
    });
    return new Response(body, { status, headers: [...headers] });
  };
}

/** Follows no redirect, and has no time limit but the signal. */
export async function fetchOnce(url: string | URL, options: FetchOptions): Promise<Response> {
  if (IS_DENO) return await fetch(url, { ...options, redirect: "manual" });
  return await (await (nodeClient ??= loadNodeClient()))(url, options);
}

function causesOf(error: unknown): Error[] {
  return error instanceof Error ? [error, ...causesOf(error.cause)] : [];
}

/** Deno reports these only in words. */
function problemOnDeno(error: unknown): ConnectProblem | undefined {
  const words = causesOf(error).map(({ message }) => message).join("\n");
  if (/^(Failed opening CA file|Unable to add pem file|Unknown certificate store)/m.test(words)) {
    return "bad_trust_store";
  }
  const cause = /client error \(Connect\)(.*)/.exec(words)?.[1];
  if (cause === undefined) return undefined;
  if (!cause.includes("invalid peer certificate")) return "unreachable";
  if (/expired|not ?valid ?yet/i.test(cause)) return "certificate_dates";
  return /not ?valid ?for ?name/i.test(cause) ? "certificate_name" : "certificate_untrusted";
}

function problemOnNode(error: unknown): ConnectProblem | undefined {
  const cause = causesOf(error).find((cause) => connectErrors.has(cause));
  if (!cause) return undefined;
  const code = codeOf(cause) ?? "";
  if (code === "CERT_HAS_EXPIRED" || code === "CERT_NOT_YET_VALID") return "certificate_dates";
  if (code === "ERR_TLS_CERT_ALTNAME_INVALID") return "certificate_name";
  return /CERT|UNABLE_TO_VERIFY|INVALID_CA/.test(code) ? "certificate_untrusted" : "unreachable";
}

/** Why `fetchOnce` failed, if it did so before anything was sent. */
export function connectProblem(error: unknown): ConnectProblem | undefined {
  return IS_DENO ? problemOnDeno(error) : problemOnNode(error);
}
