/** Desktop apps have no web server, so Studio sends the browser back to a listener on this computer. */
import { once } from "node:events";
import type { ServerResponse } from "node:http";
import { z } from "zod";
import { LINK_LIFETIME_MS } from "../../../clients/studio/device_flow.ts";
import { HOUR } from "../../../common/clock.ts";
import type { Notice } from "../../../common/page.ts";
import { randomToken } from "../../../common/secrets.ts";
import { type App, service } from "../../app.ts";
import { asFailure } from "../../failures.ts";
import { beginAttempt, takeAttempt } from "./attempts.ts";
import { desktopConnection, type Link, type StudioConnection } from "./connection.ts";
import { LINK_IS_OVER, linkNotice } from "./outcomes.ts";

const Purpose = z.object({ desktopLinkId: z.string() });

class DesktopSignIn {
  #connection: StudioConnection;
  /** Listeners stay until the process ends, so that a dead link still leads to an explanation. */
  #ports = new Set<number>();
  #ownLinkId?: string;
  /** The sign-in that this process's user last acted on or was told of. */
  #known?: string;

  constructor(private app: App) {
    this.#connection = desktopConnection(app);
  }

  /** A new link, unless one is waiting already. */
  async begin(): Promise<Link> {
    await this.resume();
    const link = await this.#connection.offerLink(async (open, problem) => {
      if (open && !problem) return open;
      const id = randomToken(12);
      const port = [...this.#ports][0] ?? await this.#listen(0);
      const url = await this.#beginAttempt(id, port);
      const startedAt = this.app.clock.now();
      return { id, url, port, access: "write", startedAt, expiresAt: startedAt + LINK_LIFETIME_MS };
    });
    this.#ownLinkId = link.id;
    return link;
  }

  /** Takes over a recent link whose process has ended. While that process lives, the port is not to be had. */
  async resume(): Promise<void> {
    const { link } = await this.#connection.status();
    if (!link?.port || this.#ports.has(link.port) || this.app.clock.now() > link.expiresAt + HOUR) return;
    await this.#listen(link.port).catch(() => {});
  }

  /** Notes the sign-in in use. True once, if another app has put it in place of the one that was used here. */
  noteSignIn(owner: string, linkId: string | undefined): boolean {
    const before = this.#known;
    this.#known = owner;
    return before !== undefined && before !== owner && linkId !== undefined && linkId !== this.#ownLinkId;
  }

  #beginAttempt(desktopLinkId: string, port: number): Promise<string> {
    // Studio compares redirects after rewriting 127.0.0.1 to localhost.
    const redirectUri = `http://localhost:${port}/callback`;
    return beginAttempt(this.app, { redirectUri, access: "write", purpose: { desktopLinkId } });
  }

  async #listen(wanted: number): Promise<number> {
    const { app } = this;
    const { createServer } = await import("node:http");
    const server = createServer(({ url = "" }, response) =>
      app.background("studio_sign_in", () => this.#respond(url, response))
    );
    await once(server.listen(wanted, "127.0.0.1"), "listening");
    const { port } = z.object({ port: z.number() }).parse(server.address());
    this.#ports.add(port);
    app.background("studio_sign_in", async () => {
      if (!app.closing.aborted) await once(app.closing, "abort");
      server.close();
    });
    return port;
  }

  async #respond(target: string, response: ServerResponse): Promise<void> {
    const { noticePage, PAGE_HEADERS } = await import("../../../common/page.ts");
    const { pathname, searchParams } = URL.parse(target, "http://localhost") ?? new URL("http://localhost");
    const answer = await (pathname === "/again" ? this.#retry(searchParams) : this.#finish(searchParams))
      .catch((error: unknown): Notice => ({ ...LINK_IS_OVER, problem: asFailure(this.app, error).message }));
    const headers = { ...PAGE_HEADERS, connection: "close" };
    if (typeof answer === "string") response.writeHead(303, { ...headers, location: answer }).end();
    else {
      const body = String(await noticePage("on this computer", answer));
      response.writeHead(answer.problem ? 400 : 200, headers).end(body);
    }
  }

  async #finish(callback: URLSearchParams): Promise<Notice> {
    const attempt = await takeAttempt(this.app, callback, Purpose);
    if (!attempt) return LINK_IS_OVER;
    const id = attempt.purpose.desktopLinkId;
    return linkNotice(await this.#connection.finishLink(id, attempt, callback), `/again?link=${id}`);
  }

  /** Resolves to the address of Studio's page, or to why there is none. */
  async #retry(query: URLSearchParams): Promise<Notice | string> {
    const link = await this.#connection.openLink(query.get("link") ?? "");
    if (!link?.port) return LINK_IS_OVER;
    const url = await this.#beginAttempt(link.id, link.port).catch(() => undefined);
    if (!url) return linkNotice({ problem: { reason: "studio_failed" } }, `/again?link=${link.id}`);
    await this.#connection.offerLink((open) => open?.id === link.id ? { ...open, url } : open ?? link);
    return url;
  }
}

export const desktopSignIn = service((app) => new DesktopSignIn(app));
