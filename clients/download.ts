import { type Clock, MINUTE } from "../common/clock.ts";
import { Failure } from "../common/errors.ts";
import { exchange, retryAfterMs } from "./http.ts";

const MAX_REDIRECTS = 5;

export interface DownloadRequest {
  service: string;
  url: string;
  /** Whether a URL is the upstream's own origin or one of its image hosts. Asked at every redirect. */
  allowed: (url: URL) => boolean;
  maxBytes: number;
  timeoutMs?: number;
}

function asDownloadFailure(error: unknown, { service, maxBytes }: DownloadRequest): never {
  if (!(error instanceof Failure) || error.code !== "reply_too_large") throw error;
  throw new Failure("download_too_large", `A file from ${service} is over the limit of ${maxBytes} bytes.`);
}

/** Fetches an upstream's file with no credential. A failure keeps the HTTP status and any `Retry-After`. */
export async function download(clock: Clock, request: DownloadRequest): Promise<Uint8Array> {
  const { service, allowed, maxBytes, timeoutMs = MINUTE } = request;
  let url = URL.parse(request.url);
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    if (!url || url.username || !allowed(url)) {
      throw new Failure(
        "download_refused",
        `${service} named a file outside its own hosts, so it was not fetched.`,
      );
    }
    const from: URL = url;
    const headers = { "user-agent": "Atelier" };
    const result = await exchange(clock, { service, url, headers, timeoutMs, maxBytes }, async (response) => {
      if (response.ok) return await response.bytes();
      const { status } = response;
      const location = response.headers.get("location");
      if (location && status < 400) {
        await response.body?.cancel();
        return URL.parse(location, from);
      }
      throw new Failure("download_failed", `${service} answered a download with HTTP ${status}.`, {
        status,
        retryable: status === 423 || status === 429 || status >= 500,
        retryAfterMs: retryAfterMs(clock, response.headers),
      });
    }).catch((error: unknown) => asDownloadFailure(error, request));
    if (result instanceof Uint8Array) return result;
    url = result;
  }
  throw new Failure("download_failed", `${service} redirected a download more than ${MAX_REDIRECTS} times.`);
}
