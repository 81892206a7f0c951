import assert from "node:assert/strict";
import { createHash, randomBytes } from "node:crypto";
import type { Loose } from "../../dev/harness/client.ts";
import type { World } from "../../dev/harness/world.ts";

export const CALLBACK = "https://chat.example/oauth/callback";

export type Fields = Record<string, string>;

export interface Reply {
  status: number;
  headers: Headers;
  text: string;
  json: Loose;
}

/** Never follows a redirect, so a client's address is only ever read. */
export async function send(url: string | URL, init: RequestInit = {}): Promise<Reply> {
  const response = await fetch(url, { ...init, redirect: "manual" });
  const text = await response.text();
  const isJson = response.headers.get("content-type")?.includes("json");
  return { status: response.status, headers: response.headers, text, json: isJson && JSON.parse(text) };
}

export function register(world: World, metadata: unknown): Promise<Reply> {
  return send(new URL("/oauth/register", world.server.url), {
    method: "POST",
    body: JSON.stringify(metadata),
  });
}

export function assertRefused({ status, json }: Reply, error: string, expectedStatus = 400): void {
  assert.deepEqual([status, json.error, json.access_token], [expectedStatus, error, undefined]);
}

/** What a browser keeps of the consent page in order to submit it. */
export function formOf({ headers, text }: Reply) {
  const hidden = [...text.matchAll(/type="hidden"\s+name="(\w+)"\s+value="([^"]*)"/g)];
  return {
    cookie: headers.get("set-cookie")?.split(";")[0] ?? "",
    fields: Object.fromEntries(hidden.map(([, name, value]) => [name, value])) as Fields,
  };
}

export function answerOf({ status, headers, text }: Reply): URLSearchParams {
  assert.equal(status, 303, text);
  return new URL(headers.get("location") ?? "").searchParams;
}

/** A client and its user's browser, a step at a time, so that any step can be done wrongly. */
export class Connector {
  readonly verifier = randomBytes(32).toString("base64url");

  constructor(readonly world: World, readonly registration: Loose, readonly path: string) {}

  static async register(world: World, metadata: object = {}, path = "/mcp/seedream"): Promise<Connector> {
    const reply = await register(world, { client_name: "Chat", redirect_uris: [CALLBACK], ...metadata });
    assert.equal(reply.status, 201, reply.text);
    return new Connector(world, reply.json, path);
  }

  url(path: string): string {
    return new URL(path, this.world.server.url).href;
  }

  authorizeUrl(changes: Fields = {}): string {
    return this.url(`/oauth/authorize?${new URLSearchParams({
      response_type: "code",
      client_id: this.registration.client_id,
      redirect_uri: this.registration.redirect_uris[0],
      code_challenge: createHash("sha256").update(this.verifier).digest("base64url"),
      code_challenge_method: "S256",
      resource: this.url(this.path),
      state: "a state & more",
      ...changes,
    })}`);
  }

  /** Opens the consent page and submits it. If that leads back to the form, the reply is the form. */
  async consent(entered: Fields, query: Fields = {}, headers: Fields = {}): Promise<Reply> {
    const url = this.authorizeUrl(query);
    const { cookie, fields } = formOf(await send(url));
    const body = new URLSearchParams({ ...fields, decision: "allow", ...entered });
    const reply = await send(url, { method: "POST", headers: { cookie, ...headers }, body });
    const location = reply.headers.get("location");
    return location?.startsWith("/") ? await send(this.url(location), { headers: { cookie } }) : reply;
  }

  async code(key: string): Promise<string> {
    return answerOf(await this.consent({ access_key: key })).get("code") ?? "";
  }

  post(path: string, fields: Fields): Promise<Reply> {
    const body = new URLSearchParams({ client_id: this.registration.client_id, ...fields });
    return send(this.url(path), { method: "POST", body });
  }

  exchange(code: string, changes: Fields = {}): Promise<Reply> {
    return this.post("/oauth/token", {
      grant_type: "authorization_code",
      code,
      code_verifier: this.verifier,
      redirect_uri: this.registration.redirect_uris[0],
      resource: this.url(this.path),
      ...changes,
    });
  }

  /** Hurries the clock through the second for which the answer is held. */
  refresh(token: string, changes: Fields = {}): Promise<Reply> {
    const fields = { grant_type: "refresh_token", refresh_token: token, ...changes };
    return this.world.clock.race(this.post("/oauth/token", fields), 100);
  }

  async signIn(key: string): Promise<Loose> {
    const reply = await this.exchange(await this.code(key));
    assert.equal(reply.status, 200, reply.text);
    return reply.json;
  }

  /** 200 where the token is accepted, and 401 where it is not. */
  async statusWith(token: string, path = this.path): Promise<number> {
    const response = await this.world.post("ping", {}, { path, bearer: token });
    await response.body?.cancel();
    return response.status;
  }
}
