/** A holder's OAuth sign-in to Studio: sealed in the database, refreshed by us, and never shown to a client. */
import { z } from "zod";
import type { StudioTokens } from "../../../clients/studio/oauth.ts";
import { AuthFailure, Refusal } from "../../../common/errors.ts";
import { randomToken } from "../../../common/secrets.ts";
import { liveHolder } from "../../accounts/holders.ts";
import { connectionStore, DESKTOP, type SignInStore, statusStore } from "../../accounts/sign_ins.ts";
import { type App, service } from "../../app.ts";
import { studioClient } from "../client.ts";
import { describeAccount } from "../identity.ts";
import { type Attempt, redeemAttempt, studioOAuth } from "./attempts.ts";
import { AccessLevel, type LinkOutcome, Problem, REASONS } from "./outcomes.ts";

const Connection = z.object({
  /** Names this sign-in across refreshes. */
  id: z.string(),
  /** The link that made it, if one did. */
  linkId: z.string().optional(),
  clientId: z.string(),
  accessToken: z.string(),
  refreshToken: z.string().optional(),
  expiresAt: z.number().optional(),
  canWrite: z.boolean(),
});
export type Connection = z.infer<typeof Connection>;

const Link = z.object({
  id: z.string(),
  url: z.string(),
  access: AccessLevel,
  startedAt: z.number(),
  expiresAt: z.number(),
  /** Where a desktop link comes back to. */
  port: z.number().optional(),
});
export type Link = z.infer<typeof Link>;

const SignInStatus = z.object({
  /** The one link that can make a connection. After a problem it stays, for another try. */
  link: Link.optional(),
  /** Why the link, or the connection itself, came to nothing. */
  problem: Problem.optional(),
  /** The last connection that Studio ended. Its jobs may wait for another, unlike a disconnected one's. */
  endedId: z.string().optional(),
  /** Changes at each connect and disconnect, which ends sign-ins that processes hold in memory. */
  generation: z.string().optional(),
});
export type SignInStatus = z.infer<typeof SignInStatus>;

export class StudioConnection {
  #connection: SignInStore<Connection>;
  #status: SignInStore<SignInStatus>;

  constructor(private app: App, readonly holder: string) {
    const { origin } = studioClient(app);
    this.#connection = connectionStore(app, holder, origin, Connection);
    this.#status = statusStore(app, holder, origin, SignInStatus);
  }

  current(): Promise<Connection | undefined> {
    return this.#connection.read();
  }

  async status(): Promise<SignInStatus> {
    return await this.#status.read() ?? {};
  }

  /** The connection `id`, or the failure that says why it is no more. */
  async require(id: string): Promise<Connection> {
    const [connection, holder] = await Promise.all([this.current(), liveHolder(this.app.db, this.holder)]);
    if (holder && connection?.id === id) return connection;
    if (holder && (await this.status()).endedId === id) {
      throw new AuthFailure("studio", "rejected", REASONS.ended);
    }
    throw new Refusal(
      "disconnected",
      "The Studio account was disconnected, so nothing more was sent to it. Connect it and ask again.",
    );
  }

  /** A token in place of `rejected`: the one another process has already got, or else a fresh one. */
  renew(id: string, rejected: string): Promise<string | undefined> {
    return this.#connection.exclusively(async () => {
      const connection = await this.require(id);
      if (connection.accessToken !== rejected) return connection.accessToken;
      const renewed = await (await studioOAuth(this.app)).refresh(connection);
      if (!renewed) await this.#edit({ endedId: id, problem: { reason: "ended" } });
      await this.#connection.write(renewed && { ...connection, ...renewed });
      return renewed?.accessToken;
    });
  }

  /** Makes the link that `choose` gives the waiting one. It is shown the last link, unless that has expired. */
  offerLink(choose: (open: Link | undefined, problem?: Problem) => Link | Promise<Link>): Promise<Link> {
    return this.#connection.exclusively(async () => {
      const { link: last, problem } = await this.status();
      const link = await choose(last && last.expiresAt > this.app.clock.now() ? last : undefined, problem);
      await this.#edit({ link, problem: undefined });
      return link;
    });
  }

  /** The link `id`, unless it has expired, been cancelled or done its work. */
  async openLink(id: string): Promise<Link | undefined> {
    const { link } = await this.status();
    return link?.id === id && link.expiresAt > this.app.clock.now() ? link : undefined;
  }

  /** Records a problem with the link `id`, or that it is being tried again. False if it is the link no longer. */
  report(id: string, problem: Problem | undefined): Promise<boolean> {
    return this.#connection.exclusively(async () => {
      if ((await this.status()).link?.id !== id) return false;
      await this.#edit({ problem });
      return true;
    });
  }

  /** Forgets a link that has come to nothing, so that its reason is not given for a later sign-in. */
  dropDeadLink(): Promise<void> {
    return this.#connection.exclusively(async () => {
      const { link, problem } = await this.status();
      const isDead = problem || link && link.expiresAt <= this.app.clock.now();
      if (isDead) await this.#edit({ link: undefined, problem: undefined });
    });
  }

  /** Ends an attempt that came from the link `linkId`. `undefined` if the link was cancelled meanwhile. */
  async finishLink(
    linkId: string,
    attempt: Attempt,
    callback: URLSearchParams,
  ): Promise<LinkOutcome | undefined> {
    const { tokens, problem } = await redeemAttempt(this.app, attempt, callback);
    if (!tokens) return await this.report(linkId, problem) ? { problem } : undefined;
    if (!await this.connect(tokens, problem, linkId)) return undefined;
    const account = await describeAccount(studioClient(this.app).as({ token: tokens.accessToken }));
    return { account: account ?? "your account", access: tokens.canWrite ? "write" : "read", problem };
  }

  /** Replaces the connection. Whichever tokens are left over are revoked: these, if their link was cancelled. */
  async connect(tokens: StudioTokens, problem?: Problem, linkId?: string): Promise<boolean> {
    const leftOver = await this.#connection.exclusively(async () => {
      const [old, { link }] = await Promise.all([this.current(), this.status()]);
      if (linkId && link?.id !== linkId) return tokens;
      await this.#connection.write({ ...tokens, id: randomToken(), linkId });
      await this.#edit({ link: problem && link, problem, generation: randomToken(9) });
      return old;
    });
    if (leftOver) await this.#revoke(leftOver);
    return leftOver !== tokens;
  }

  /** Ends the connection and its link. Resolves to whether Studio revoked it, or `undefined` if there was none. */
  async disconnect(): Promise<boolean | undefined> {
    const old = await this.#connection.exclusively(async () => {
      const old = await this.current();
      await this.#status.write({ generation: randomToken(9) });
      await this.#connection.write(undefined);
      return old;
    });
    return old && await this.#revoke(old);
  }

  async #edit(changes: SignInStatus): Promise<void> {
    await this.#status.write({ ...await this.status(), ...changes });
  }

  async #revoke(tokens: StudioTokens): Promise<boolean> {
    return await (await studioOAuth(this.app)).revoke(tokens).then(() => true, () => false);
  }
}

/** The one that desktop apps share. Every Studio call over stdio reads it. */
export const desktopConnection = service((app) => new StudioConnection(app, DESKTOP));

export function connectionOf(app: App, holder: string): StudioConnection {
  return holder === DESKTOP ? desktopConnection(app) : new StudioConnection(app, holder);
}
