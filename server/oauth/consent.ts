/** `/oauth/authorize`: the person enters an access key, connects Studio, or both, and the client gets one code. */
import { MINUTE } from "../../common/clock.ts";
import type { AccessKey } from "../../core/accounts/access_keys.ts";
import { createGrant, grantIdIn } from "../../core/accounts/grants.ts";
import { keyHolder, liveHolder } from "../../core/accounts/holders.ts";
import { grantHolder } from "../../core/accounts/sign_ins.ts";
import type { App } from "../../core/app.ts";
import { type Attempt, redeemAttempt } from "../../core/studio/sign_in/attempts.ts";
import { connectionOf } from "../../core/studio/sign_in/connection.ts";
import { REASONS } from "../../core/studio/sign_in/outcomes.ts";
import type { Endpoint } from "../catalogue/catalogue.ts";
import type { RouteContext } from "../routes.ts";
import { type AuthorizationRequest, readAuthorizationRequest } from "./authorization_request.ts";
import { redirectHost } from "./clients.ts";
import { browserHash, enteredKey, Form, FormProblem, showPage } from "./forms.ts";
import { consentPage } from "./page.ts";
import type { Parameters } from "./parameters.ts";
import { issuerAt, keyShortfall } from "./resources.ts";
import { chosenAccess, type ConsentTrip, leaveForStudio } from "./studio_trip.ts";

const ACCEPTED_KEY_MS = 10 * MINUTE;

/** One authorization request, at any of its steps. */
export class ConsentFlow {
  #form: Form;
  #request: AuthorizationRequest;

  constructor(private app: App, served: Endpoint[], private context: RouteContext, target?: string) {
    this.#form = new Form(app, context, target);
    this.#request = readAuthorizationRequest(app, served, this.#form.query, context.env.origin);
  }

  async show(): Promise<Response> {
    const { app, context } = this;
    const view = {
      ...this.#form.state,
      token: this.#form.issueToken(),
      keyName: (await this.#acceptedKey())?.name,
    };
    return await showPage(context, consentPage(app.settings, context.env.origin, this.#request, view));
  }

  submit(): Promise<Response> {
    return this.#form.submit(
      (fields) => this.#allow(fields),
      () => this.#answerClient({ error: "access_denied" }),
    );
  }

  /** The browser is back from Studio. */
  async finish(attempt: Attempt, trip: ConsentTrip): Promise<Response> {
    const { app, context } = this;
    const key = trip.keyHolder ? (await liveHolder(app.db, trip.keyHolder))?.key : undefined;
    const chosen = { studio: attempt.access, endpoint: trip.endpoint };
    if (trip.keyHolder && !key) {
      return this.#form.askAgain({ ...chosen, problem: "The access key has just ended. Enter another." });
    }
    const { tokens, problem } = await redeemAttempt(app, attempt, context.env.url.searchParams);
    if (!tokens) {
      const advice = key ? "Try again, or go on without Studio." : "Try again, or cancel.";
      const words = `${REASONS[problem?.reason ?? "studio_failed"]} Studio is not connected. ${advice}`;
      return this.#form.askAgain({ ...chosen, problem: words, acceptedKey: key && this.#acceptKey(key) });
    }
    const code = await this.#grant(trip.endpoint, key);
    await connectionOf(app, grantHolder(grantIdIn(code))).connect(tokens, problem);
    return this.#answerClient({ code });
  }

  async #allow(fields: Parameters): Promise<Response> {
    const { app, context } = this;
    const endpoint = this.#request.endpoints.find(({ path }) => path === fields.endpoint);
    if (!endpoint) throw new FormProblem("Choose the address that you gave the app.");
    const access = endpoint.serves("studio") ? chosenAccess(app, fields.studio) : undefined;
    const key = fields.access_key?.trim()
      ? await enteredKey(app, context, fields.access_key)
      : await this.#acceptedKey();
    if (!key && !access) {
      throw new FormProblem(
        endpoint.serves("studio")
          ? "Enter an access key, choose Studio access, or both."
          : "Enter an access key.",
      );
    }
    const shortfall = key && keyShortfall(key, endpoint);
    if (shortfall) throw new FormProblem(shortfall);
    if (!access) return this.#answerClient({ code: await this.#grant(endpoint.path, key) });
    // Studio may be down, and the form is then shown again.
    this.#form.state.acceptedKey = key && this.#acceptKey(key);
    const trip = { target: this.#form.target, endpoint: endpoint.path, keyHolder: key && keyHolder(key) };
    return await leaveForStudio(app, context, access, trip);
  }

  #acceptKey(key: AccessKey): string {
    const body = `${this.app.clock.now() + ACCEPTED_KEY_MS} ${keyHolder(key)}`;
    return this.app.secrets.tokens("accepted-key").issue(
      body,
      browserHash(this.context) ?? "",
      this.#form.target,
    );
  }

  async #acceptedKey(): Promise<AccessKey | undefined> {
    const { secrets, clock, db } = this.app;
    const { state: { acceptedKey = "" }, target } = this.#form;
    const body = secrets.tokens("accepted-key").read(acceptedKey, browserHash(this.context) ?? "", target);
    const [until, holder] = body?.split(" ") ?? [];
    return holder && Number(until) > clock.now() ? (await liveHolder(db, holder))?.key : undefined;
  }

  async #grant(endpoint: string, key: AccessKey | undefined): Promise<string> {
    const { client, redirectUri, codeChallenge } = this.#request;
    const code = await createGrant(this.app.db, key, {
      clientId: client.id,
      clientName: client.name,
      redirectUri,
      redirectHost: redirectHost(redirectUri),
      codeChallenge,
      endpoint,
      browserHash: browserHash(this.context),
    });
    this.app.log("signed_in", { accessKeyId: key?.id, endpoint });
    return code;
  }

  #answerClient(answer: { code: string } | { error: string }): Response {
    const { redirectUri, state } = this.#request;
    const url = new URL(redirectUri);
    const reply = new URLSearchParams({
      ...answer,
      ...state && { state },
      iss: issuerAt(this.context.env.origin),
    });
    url.search += `${url.search && "&"}${reply}`;
    return this.context.redirect(url.href, 303);
  }
}
