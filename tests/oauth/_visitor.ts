import type { World } from "../../dev/harness/world.ts";
import { type Connector, type Fields, formOf, type Reply, send } from "./_connector.ts";

export type Visit = Reply & { url: string };

/** A browser without the cost of one: cookies by host, and redirects followed while they stay on loopback. */
export class Visitor {
  #cookies = new Map<string, string>();

  /** One request, with no redirect followed. */
  async request(url: string, init: RequestInit = {}): Promise<Visit> {
    const { hostname, pathname } = new URL(url);
    // A real browser would send it to Studio's simulator too, which shares our host and counts cookies as a fault.
    const cookie = pathname.startsWith("/oauth/") && this.#cookies.get(hostname);
    const reply = await send(url, { ...init, headers: cookie ? { cookie } : {} });
    if (reply.headers.has("set-cookie")) this.#cookies.set(hostname, formOf(reply).cookie);
    return { ...reply, url };
  }

  /** With `stopAt`, it ends before asking for the first address that contains it. */
  async open(url: string, init?: RequestInit, stopAt?: string): Promise<Visit> {
    const visit = await this.request(url, init);
    const location = visit.headers.get("location");
    if (!location) return visit;
    const next = new URL(location, url);
    const stops = next.protocol !== "http:" || stopAt && next.pathname.includes(stopAt);
    return stops ? { ...visit, url: next.href } : await this.open(next.href, {}, stopAt);
  }

  async submit(url: string, entered: Fields, stopAt?: string): Promise<Visit> {
    const page = await this.open(url);
    const body = new URLSearchParams({ ...formOf(page).fields, decision: "allow", ...entered });
    return await this.open(page.url, { method: "POST", body }, stopAt);
  }

  /** Signs `connector` in, and gives its tokens with a client that uses them. */
  async signIn(world: World, connector: Connector, entered: Fields) {
    const { url, text } = await this.submit(connector.authorizeUrl(), entered);
    const code = new URL(url).searchParams.get("code");
    if (!code) throw new Error(`No code was given: ${alertOf({ text })}`);
    const tokens = (await connector.exchange(code)).json;
    return { tokens, client: await world.connect({ bearer: tokens.access_token }) };
  }
}

export function alertOf({ text }: { text: string }): string {
  return /role="alert">([^<]*)/.exec(text)?.[1] ?? "";
}

export function linkIn(message: string): string {
  return /http:\S+/.exec(message)?.[0] ?? "";
}
