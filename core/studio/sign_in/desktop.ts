/** The local caller's OAuth sign-in, which can write, outlives the process and refreshes by itself. */
import { z } from "zod";
import { LINK_LIFETIME_MS } from "../../../clients/studio/device_flow.ts";
import type { Authorization, StudioOAuth } from "../../../clients/studio/oauth.ts";
import { sleep } from "../../../common/clock.ts";
import { randomToken, sameSecret } from "../../../common/secrets.ts";
import { grantSlot, type Slot } from "../../accounts/sign_ins.ts";
import { type App, service } from "../../app.ts";
import { asFailure } from "../../failures.ts";
import { studioClient } from "../client.ts";

const StoredGrant = z.object({
  /** Names this sign-in across refreshes. */
  id: z.string(),
  clientId: z.string(),
  accessToken: z.string(),
  refreshToken: z.string().optional(),
  canWrite: z.boolean(),
});
type StoredGrant = z.infer<typeof StoredGrant>;

export interface Link {
  authUrl: string;
  startedAt: number;
}

function page(text: string, status = 200): Response {
  return new Response(text, {
    status,
    headers: { "cache-control": "no-store", "x-content-type-options": "nosniff" },
  });
}

class DesktopSignIn {
  /** Why the last attempt, or the sign-in itself, came to an end. */
  problem?: string;
  #slot: Slot<StoredGrant>;
  #attempt?: { link: Promise<Link>; end: AbortController };

  constructor(private app: App) {
    this.#slot = grantSlot(app, studioClient(app).origin, StoredGrant);
  }

  current(): Promise<StoredGrant | undefined> {
    return this.#slot.read();
  }

  async waiting(): Promise<Link | undefined> {
    return this.#attempt?.end.signal.aborted ? undefined : await this.#attempt?.link.catch(() => undefined);
  }

  /** A new link, unless one is waiting already. */
  begin(): Promise<Link> {
    if (!this.#attempt || this.#attempt.end.signal.aborted) {
      const end = new AbortController();
      this.problem = undefined;
      this.#attempt = { link: this.#listen(end), end };
    }
    return this.#attempt.link;
  }

  /** A token in place of `rejected`: the one another process has already got, or else a fresh one. */
  renew(id: string, rejected: string): Promise<string | undefined> {
    return this.#slot.exclusively(async () => {
      const grant = await this.#slot.read();
      if (grant?.id !== id) return undefined;
      if (grant.accessToken !== rejected) return grant.accessToken;
      const renewed = await (await this.#oauth()).refresh(grant);
      await this.#slot.write(renewed && { id, ...renewed });
      if (!renewed) this.problem = "Studio has ended this sign-in.";
      return renewed?.accessToken;
    });
  }

  /** Resolves to whether Studio revoked the sign-in, or `undefined` if there was none. */
  async forget(): Promise<boolean | undefined> {
    this.#attempt?.end.abort();
    this.problem = undefined;
    return await this.#replace(undefined);
  }

  async #oauth(): Promise<StudioOAuth> {
    const { StudioOAuth } = await import("../../../clients/studio/oauth.ts");
    return new StudioOAuth(studioClient(this.app));
  }

  async #replace(next: StoredGrant | undefined): Promise<boolean | undefined> {
    const old = await this.#slot.exclusively(async () => {
      const old = await this.#slot.read();
      await this.#slot.write(next);
      return old;
    });
    return old && await (await this.#oauth()).revoke(old).then(() => true, () => false);
  }

  async #listen(end: AbortController): Promise<Link> {
    const { app } = this;
    let authorization: Authorization | undefined;
    const listener = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, (request) => {
      const parameters = new URL(request.url).searchParams;
      const expected = authorization;
      if (!expected || !sameSecret(parameters.get("state") ?? "", expected.state)) {
        return page("This is not the sign-in that Atelier is waiting for.", 400);
      }
      authorization = undefined;
      return this.#finish(expected, parameters).finally(() => end.abort());
    });
    app.background("studio_sign_in", async () => {
      await sleep(app.clock, LINK_LIFETIME_MS, AbortSignal.any([end.signal, app.closing]));
      if (!end.signal.aborted) this.problem = "The sign-in link expired.";
      end.abort();
      await listener.shutdown();
    });
    try {
      // Studio compares redirects after rewriting 127.0.0.1 to localhost.
      authorization = await (await this.#oauth()).authorize(
        `http://localhost:${listener.addr.port}/callback`,
      );
      return { authUrl: authorization.url, startedAt: app.clock.now() };
    } catch (error) {
      end.abort();
      throw error;
    }
  }

  async #finish(authorization: Authorization, parameters: URLSearchParams): Promise<Response> {
    try {
      await this.#replace({ id: randomToken(), ...await authorization.finish(parameters) });
      this.problem = undefined;
      return page("Atelier is connected to Dreambooth Studio. You can close this tab.");
    } catch (error) {
      this.problem = asFailure(this.app, error).message;
      return page(`${this.problem} Ask your assistant for a new link.`, 400);
    }
  }
}

export const desktopSignIn = service((app) => new DesktopSignIn(app));
