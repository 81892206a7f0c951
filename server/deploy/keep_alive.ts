import { SECOND, sleep } from "../../common/clock.ts";
import { ownConnections } from "../../common/runtime/deno.ts";
import type { Handler } from "../../common/runtime/serve.ts";
import { randomToken } from "../../common/secrets.ts";
import { isLoopback } from "../../common/loopback.ts";
import type { App } from "../../core/app.ts";
import { jobRunner } from "../../core/jobs/runner.ts";
import { Hosts } from "../hosts.ts";

const PATH = "/keep-alive";
const INSTANCE_HEADER = "atelier-instance";
const LOOK_MS = 250;
const BEAT_MS = SECOND;
const ANSWER_MS = 2 * SECOND;
/** Enough to find this instance among many within Deploy's shortest idle period. Later tries are slower. */
const QUICK_TRIES = 50;

/**
 * Deploy stops an instance that takes no request and sends no bytes, in as little as 5 s, whatever else it is
 * doing. So a busy instance requests its own public address and answers with a slow stream. That request may
 * be routed to another instance, which turns it away, and then it is made again.
 */
class KeepAlive {
  #instance = randomToken();
  #hosts: Hosts;
  #origin: string | undefined;
  /** The requests that have no response yet, oldest first. */
  #unanswered = new Set<{ since: number }>();

  constructor(private app: App) {
    const { PUBLIC_HOST, DENO_DEPLOY_APP_SLUG: name, DENO_DEPLOY_ORG_SLUG: org } = app.settings;
    this.#hosts = new Hosts(app.settings);
    this.#origin = PUBLIC_HOST?.origin ?? (name && org ? `https://${name}.${org}.deno.net` : undefined);
  }

  async handle(next: Handler, ...[request, info]: Parameters<Handler>): Promise<Response> {
    const url = URL.parse(request.url);
    if (url?.pathname === PATH) return this.#answer(request);
    if (url) this.#learnOrigin(url);
    const waiting = { since: this.app.clock.now() };
    this.#unanswered.add(waiting);
    try {
      return await next(request, info);
    } finally {
      this.#unanswered.delete(waiting);
    }
  }

  async run(): Promise<void> {
    const { app } = this;
    let misses = 0;
    while (!app.closing.aborted) {
      const origin = this.#isBusy() ? this.#origin : undefined;
      misses = origin && !await this.#hold(origin) ? misses + 1 : 0;
      if (misses === QUICK_TRIES) app.log("keep_alive_missed", { origin });
      const pauseMs = misses === 0 ? LOOK_MS : misses < QUICK_TRIES ? 20 : SECOND;
      await sleep(app.clock, pauseMs, app.closing);
    }
  }

  #isBusy(): boolean {
    const [oldest] = this.#unanswered;
    const hasSlowCall = oldest !== undefined && Math.abs(this.app.clock.now() - oldest.since) > SECOND;
    return !this.app.closing.aborted && (hasSlowCall || jobRunner(this.app).isBusy);
  }

  /** A branch or a revision has a host of its own, and only a request shows which one leads here. */
  #learnOrigin({ hostname }: URL): void {
    const { PUBLIC_HOST } = this.app.settings;
    if (isLoopback(hostname) || !this.#hosts.allows(hostname)) return;
    this.#origin = hostname === PUBLIC_HOST?.hostname ? PUBLIC_HOST.origin : `https://${hostname}`;
  }

  /** Reads this instance's own stream to its end. False if the request went elsewhere or failed. */
  async #hold(origin: string): Promise<boolean> {
    // A connection that is used again might be routed as it was before.
    using client = ownConnections();
    const unanswered = new AbortController();
    const cancelLimit = this.app.clock.limit(ANSWER_MS, () => unanswered.abort());
    try {
      const { ok, headers, body } = await fetch(origin + PATH, {
        method: "POST",
        headers: { [INSTANCE_HEADER]: this.#instance },
        redirect: "manual",
        signal: AbortSignal.any([unanswered.signal, this.app.closing]),
        client,
      });
      const isOwn = ok && headers.get("content-type") === "text/event-stream";
      if (isOwn) cancelLimit();
      await (isOwn ? body?.pipeTo(new WritableStream()) : body?.cancel());
      return isOwn;
    } catch {
      return false;
    } finally {
      cancelLimit();
    }
  }

  #answer(request: Request): Response {
    // Not 421, which invites a proxy to send the request again by itself.
    if (request.headers.get(INSTANCE_HEADER) !== this.#instance) return new Response(null, { status: 404 });
    return new Response(ReadableStream.from(this.#beats()), {
      headers: { "content-type": "text/event-stream", "cache-control": "no-store, no-transform" },
    });
  }

  async *#beats(): AsyncGenerator<Uint8Array> {
    while (this.#isBusy()) {
      yield new TextEncoder().encode(":\n\n");
      await sleep(this.app.clock, BEAT_MS, this.app.closing);
    }
  }
}

/** Serves as `handler` does, and keeps the instance up while it holds a job or owes a slow reply. */
export function keptAlive(app: App, handler: Handler): Handler {
  const keepAlive = new KeepAlive(app);
  app.background("keep_alive", () => keepAlive.run());
  return (request, info) => keepAlive.handle(handler, request, info);
}
