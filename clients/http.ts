import type { Clock } from "../common/clock.ts";
import { Failure, Refusal, UnknownOutcome, Unreachable } from "../common/errors.ts";
import { connectProblem, fetchOnce, type RequestBody } from "../common/runtime/fetch.ts";

const MEGABYTE = 1024 * 1024;
const MAX_REPLY_BYTES = 16 * MEGABYTE;
const FIRST_BUFFER_BYTES = 1024;

const decoder = new TextDecoder();

export interface UpstreamRequest {
  /** The upstream's name, as messages show it. */
  service: string;
  url: string | URL;
  method?: "GET" | "POST" | "PATCH" | "DELETE";
  headers?: Record<string, string>;
  body?: RequestBody;
  /** Covers the whole exchange, the body included. */
  timeoutMs: number;
  /** The most that the reply may hold once decompressed, whether read whole or as a stream. Default 16 MB. */
  maxBytes?: number;
  /** The request pays for or makes something, so a lost reply is an `UnknownOutcome` and not retryable. */
  write?: boolean;
  /** Gives up early. Only for a free request that nobody waits for. */
  signal?: AbortSignal;
}

export interface TextReply {
  status: number;
  ok: boolean;
  headers: Headers;
  text: string;
}

function untrusted(message: string): Refusal {
  return new Refusal("certificate_untrusted", message);
}

/** The failures that come before anything is sent. */
function failureToConnect(service: string, error: unknown): Refusal | undefined {
  const problem = connectProblem(error);
  if (!problem) return undefined;
  if (problem === "bad_trust_store") {
    return untrusted(
      `The certificates to trust could not be loaded, so nothing was sent to ${service}. Correct or remove ` +
        "DENO_CERT (the full path of a PEM file) and DENO_TLS_CA_STORE, and restart the server.",
    );
  }
  if (problem === "unreachable") {
    return new Unreachable(`${service} could not be reached, so nothing was sent. Try again shortly.`);
  }
  if (problem === "certificate_dates") {
    return untrusted(
      `${service}'s certificate has expired or is not valid yet, so nothing was sent. Check the server's clock.`,
    );
  }
  if (problem === "certificate_name") {
    return untrusted(
      `${service}'s certificate is for another host name, so nothing was sent. Check its URL in the server's ` +
        "settings, and whether the network wants a sign-in first.",
    );
  }
  return untrusted(
    `${service}'s certificate is not trusted, as happens behind a company proxy, so nothing was sent. Set ` +
      "DENO_CERT to the full path of the proxy's root certificate (PEM), or DENO_TLS_CA_STORE=system to trust " +
      "what the operating system does, and restart the server.",
  );
}

function tooLarge({ service, write, maxBytes = MAX_REPLY_BYTES }: UpstreamRequest): Failure {
  const problem = `${service}'s reply was over the limit of ${Number((maxBytes / MEGABYTE).toFixed(1))} MB`;
  return write
    ? new UnknownOutcome(`${problem}, so the request may or may not have taken effect.`)
    : new Failure("reply_too_large", `${problem}. Check its URL in the server's settings.`);
}

/** The same response, with a body that fails as soon as it is too large or `signal` aborts. */
function capped(response: Response, request: UpstreamRequest, signal: AbortSignal): Response {
  const { maxBytes = MAX_REPLY_BYTES } = request;
  if (!response.body) return response;
  let size = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      size += chunk.length;
      if (size > maxBytes) throw tooLarge(request);
      controller.enqueue(chunk);
    },
  });
  // Once the first response has been garbage collected, the signal that `fetch` was given no longer ends its body.
  return new Response(response.body.pipeThrough(counter, { signal }), response);
}

/**
 * Does what `capped` does for a body that is read whole, without the cost of two more streams. It brings its own
 * buffer, since Deno would otherwise allocate 64 KB for each read of a reply that is seldom a hundredth of that.
 */
async function cappedText(
  { body }: Response,
  request: UpstreamRequest,
  signal: AbortSignal,
): Promise<string> {
  const { maxBytes = MAX_REPLY_BYTES } = request;
  if (!body) return "";
  const reader = body.getReader({ mode: "byob" });
  const stop = (): Promise<void> => reader.cancel().catch(() => {});
  signal.addEventListener("abort", stop);
  let buffer = new ArrayBuffer(FIRST_BUFFER_BYTES);
  let size = 0;
  while (!signal.aborted) {
    if (size === buffer.byteLength) buffer = buffer.transfer(Math.min(4 * size, maxBytes + 1));
    const { value, done } = await reader.read(new Uint8Array(buffer, size));
    // A read takes the buffer away, and gives it back unless it was cancelled.
    if (value) buffer = value.buffer;
    if (done) break;
    size += value.length;
    if (size > maxBytes) throw tooLarge(request);
  }
  signal.removeEventListener("abort", stop);
  signal.throwIfAborted();
  return decoder.decode(new Uint8Array(buffer, 0, size));
}

/**
 * One request under one time limit, with `read` taking the body. Redirects are not followed, so a credential
 * stays with the origin it was meant for. The runtime's own errors quote URLs, so they are never passed on.
 */
async function timedFetch<T>(
  clock: Clock,
  request: UpstreamRequest,
  read: (response: Response, signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const { service, url, method, headers, body, timeoutMs } = request;
  const controller = new AbortController();
  const cancelLimit = clock.limit(timeoutMs, () => controller.abort());
  const signal = request.signal ? AbortSignal.any([request.signal, controller.signal]) : controller.signal;
  try {
    return await read(await fetchOnce(url, { method, headers, body, signal }), signal);
  } catch (error) {
    const timedOut = controller.signal.aborted;
    controller.abort();
    if (error instanceof Failure) throw error;
    const refusal = failureToConnect(service, error);
    if (refusal) throw refusal;
    const problem = timedOut
      ? `${service} did not answer within ${Math.round(timeoutMs / 1000)} s`
      : `The connection to ${service} broke before its reply was complete`;
    if (request.write) {
      throw new UnknownOutcome(`${problem}, so the request may or may not have taken effect.`);
    }
    throw new Failure("upstream_error", `${problem}. Try again shortly.`, { retryable: true });
  } finally {
    cancelLimit();
  }
}

/** One request whose body `read` takes as it likes, within the request's limits of time and size. */
export function exchange<T>(
  clock: Clock,
  request: UpstreamRequest,
  read: (response: Response) => Promise<T>,
): Promise<T> {
  return timedFetch(clock, request, (response, signal) => read(capped(response, request, signal)));
}

export function send(clock: Clock, request: UpstreamRequest): Promise<TextReply> {
  return timedFetch(clock, request, async (response, signal) => ({
    status: response.status,
    ok: response.ok,
    headers: response.headers,
    text: await cappedText(response, request, signal),
  }));
}

/** The wait that a `Retry-After` header asks for, given in seconds or as a date. */
export function retryAfterMs(clock: Clock, headers: Headers): number | undefined {
  const value = headers.get("retry-after");
  if (!value) return undefined;
  const wait = Number.isNaN(Number(value)) ? Date.parse(value) - clock.now() : Number(value) * 1000;
  return Number.isFinite(wait) ? Math.max(0, wait) : undefined;
}
