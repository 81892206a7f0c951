import type { Clock } from "../common/clock.ts";
import { Failure, UnknownOutcome, Unreachable } from "../common/errors.ts";

export interface UpstreamRequest {
  /** The upstream's name, as messages show it. */
  service: string;
  url: string | URL;
  method?: "GET" | "POST" | "PATCH" | "DELETE";
  headers?: Record<string, string>;
  body?: BodyInit;
  /** Covers the whole exchange, the body included. */
  timeoutMs: number;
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

/** The runtime reports a failure to connect, the one case where nothing was sent, only in words. */
function neverConnected(error: unknown): boolean {
  return error instanceof Error &&
    (/client error \(Connect\)/.test(error.message) || neverConnected(error.cause));
}

/**
 * One request under one time limit, with `read` taking the body. Redirects are not followed, so a credential
 * stays with the origin it was meant for. The runtime's own errors quote URLs, so they are never passed on.
 */
export async function exchange<T>(
  clock: Clock,
  request: UpstreamRequest,
  read: (response: Response) => Promise<T>,
): Promise<T> {
  const { service, url, method, headers, body, timeoutMs } = request;
  const controller = new AbortController();
  const cancelLimit = clock.limit(timeoutMs, () => controller.abort());
  const signal = request.signal ? AbortSignal.any([request.signal, controller.signal]) : controller.signal;
  try {
    return await read(
      await fetch(url, { method, headers, body, redirect: "manual", signal }),
    );
  } catch (error) {
    const timedOut = controller.signal.aborted;
    controller.abort();
    if (error instanceof Failure) throw error;
    if (neverConnected(error)) {
      const message = `${service} could not be reached, so nothing was sent. Try again shortly.`;
      throw new Unreachable(message);
    }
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

export function send(clock: Clock, request: UpstreamRequest): Promise<TextReply> {
  return exchange(clock, request, async (response) => ({
    status: response.status,
    ok: response.ok,
    headers: response.headers,
    text: await response.text(),
  }));
}

/** The wait that a `Retry-After` header asks for, given in seconds or as a date. */
export function retryAfterMs(clock: Clock, headers: Headers): number | undefined {
  const value = headers.get("retry-after");
  if (!value) return undefined;
  const wait = Number.isNaN(Number(value)) ? Date.parse(value) - clock.now() : Number(value) * 1000;
  return Number.isFinite(wait) ? Math.max(0, wait) : undefined;
}
