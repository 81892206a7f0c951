import type { z } from "zod";
import { type Clock, SECOND } from "../../common/clock.ts";
import { AuthFailure, Failure, Refusal } from "../../common/errors.ts";
import { parseJson } from "../../common/json.ts";
import { retryAfterMs, send, type TextReply } from "../http.ts";
import { errorBody, refusal, unreadable } from "./refusals.ts";
import { type Route, ROUTES } from "./routes.ts";
import { StudioUrls } from "./urls.ts";

export const SERVICE = "Studio";
/** The time that a request gets even when its deadline has passed. */
const LAST_CHANCE_SECONDS = 2;
const RENEW_AHEAD_MS = 30 * SECOND;

export interface Call {
  /** Fills `:id` in the route's path. */
  id?: string;
  query?: Record<string, string | number | boolean | undefined>;
  body?: Record<string, unknown>;
}

/** A caller's token, with what is particular to the way it was obtained. */
export interface Credential {
  token: string;
  /** From then on `token` is renewed before it is sent. */
  expiresAt?: number;
  /** Told when `token` has run out or Studio rejects it. Resolves to a replacement if one can be had. */
  renew?(token: string): Promise<string | undefined>;
  /** Throws if nothing may be changed with it any more. */
  beforeWrite?(): Promise<void>;
  /** The next step to name when the token is rejected or may not write. */
  advice?: { rejected?: string; scope?: string };
}

function target({ path }: Route, { id, query }: Call): string {
  // A URL parser resolves these even when escaped, which would reach another route.
  if (id === "." || id === "..") throw new Refusal("invalid_arguments", `"${id}" is not an id.`);
  const filled = id === undefined ? path : path.replace(":id", encodeURIComponent(id));
  if (!query) return filled;
  const params = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) {
    if (value !== undefined && value !== "") params.set(name, String(value));
  }
  return params.size > 0 ? `${filled}?${params}` : filled;
}

/** Whatever went wrong with a credential, the request that needed it was not sent, or was turned down. */
function throwAsRefusal(error: unknown): never {
  throw error instanceof Failure && !(error instanceof Refusal)
    ? new Refusal(error.code, error.message, error)
    : error;
}

export class StudioClient {
  readonly origin: string;
  readonly clock: Clock;
  readonly urls: StudioUrls;

  constructor({ origin, clock }: { origin: string; clock: Clock }) {
    this.origin = origin.replace(/\/+$/, "");
    this.clock = clock;
    this.urls = new StudioUrls(this.origin);
  }

  as(credential: Credential): StudioAccount {
    return new StudioAccount(this, credential);
  }

  send(route: Route, call: Call, token?: string): Promise<TextReply> {
    const headers: Record<string, string> = { accept: "application/json" };
    if (token) headers.authorization = `Bearer ${token}`;
    if (call.body) headers["content-type"] = "application/json";
    return send(this.clock, {
      service: SERVICE,
      url: this.origin + target(route, call),
      method: route.method,
      headers,
      body: call.body && JSON.stringify(call.body),
      timeoutMs: route.seconds * SECOND,
      write: route.makes,
    });
  }

  read<T>(route: Route, schema: z.ZodType<T>, reply: TextReply): T {
    if (!reply.ok) throw refusal(route, reply, retryAfterMs(this.clock, reply.headers));
    const parsed = schema.safeParse(parseJson(reply.text));
    if (!parsed.success) throw unreadable(route);
    return parsed.data;
  }
}

/** Studio as one caller sees it. */
export class StudioAccount {
  readonly urls: StudioUrls;
  #token: string;
  #deadline = Infinity;

  constructor(private client: StudioClient, private credential: Credential) {
    this.urls = client.urls;
    this.#token = credential.token;
  }

  /** From now on its requests share `ms` between them, whatever each route's own limit. */
  within(ms: number): this {
    this.#deadline = this.client.clock.now() + ms;
    return this;
  }

  async call<T>(route: Route, schema: z.ZodType<T>, call: Call = {}): Promise<T> {
    try {
      if (route.method !== "GET") await this.credential.beforeWrite?.().catch(throwAsRefusal);
      const token = await this.#freshToken();
      let reply = await this.#send(route, call, token);
      if (reply.status === 401) reply = await this.#afterRejection(route, call, token, reply);
      return this.client.read(route, schema, reply);
    } catch (error) {
      throw error instanceof AuthFailure ? this.#withAdvice(error) : error;
    }
  }

  /** Studio's 401 for a token that has run out is only inferred, so it is not relied on. */
  async #freshToken(): Promise<string> {
    const { token, expiresAt = Infinity, renew } = this.credential;
    if (this.#token === token && this.client.clock.now() > expiresAt - RENEW_AHEAD_MS) {
      this.#token = await renew?.(token).catch(throwAsRefusal) ?? token;
    }
    return this.#token;
  }

  #send(route: Route, call: Call, token: string): Promise<TextReply> {
    const left = Math.max(LAST_CHANCE_SECONDS, (this.#deadline - this.client.clock.now()) / SECOND);
    return this.client.send({ ...route, seconds: Math.min(route.seconds, left) }, call, token);
  }

  /** A rejected request had no effect, so it is safe to send again with a renewed token. */
  async #afterRejection(route: Route, call: Call, token: string, reply: TextReply): Promise<TextReply> {
    await this.#throwIfOnlyScope(token, reply);
    const renewed = await this.credential.renew?.(token).catch(throwAsRefusal);
    if (!renewed) return reply;
    this.#token = renewed;
    const second = await this.#send(route, call, renewed);
    if (second.status === 401) await this.#throwIfOnlyScope(renewed, second);
    return second;
  }

  /** Some Studio builds answer 401 to a sound token that may not write. Refreshing it would never help. */
  async #throwIfOnlyScope(token: string, reply: TextReply): Promise<void> {
    const { code, sentence = "This sign-in may not do that." } = errorBody(reply);
    if (code !== "AUTH_REQUIRED") return;
    const probe = await this.#send(ROUTES.credits, {}, token).catch(() => undefined);
    if (probe?.ok) throw new AuthFailure("studio", "scope", sentence);
  }

  #withAdvice({ problem, message }: AuthFailure): AuthFailure {
    const advice = this.credential.advice?.[problem === "scope" ? "scope" : "rejected"];
    return new AuthFailure("studio", problem, advice ? `${message} ${advice}` : message);
  }
}
