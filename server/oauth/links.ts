/**
 * The pages behind the links that add Studio, or an access key, to a known caller. Anyone may have been sent such a
 * link, so a page goes on only in the browser that signed the caller in, or once the caller's key is entered.
 */
import type { Notice } from "../../common/page.ts";
import { addKeyToGrant, type Grant, liveGrant } from "../../core/accounts/grant_records.ts";
import { liveHolder } from "../../core/accounts/holders.ts";
import { DESKTOP } from "../../core/accounts/sign_ins.ts";
import type { App } from "../../core/app.ts";
import type { Attempt } from "../../core/studio/sign_in/attempts.ts";
import { connectionOf } from "../../core/studio/sign_in/connection.ts";
import { connectUrl } from "../../core/studio/sign_in/links.ts";
import { LINK_IS_OVER, linkNotice } from "../../core/studio/sign_in/outcomes.ts";
import type { Endpoint } from "../catalogue/catalogue.ts";
import type { RouteContext } from "../routes.ts";
import { browserHash, enteredKey, Form, FormProblem, showNotice, showPage } from "./forms.ts";
import { addKeyPage, connectPage } from "./page.ts";
import { keyShortfall } from "./resources.ts";
import { chosenAccess, leaveForStudio, type LinkTrip } from "./studio_trip.ts";

const OTHER_BROWSER: Notice = {
  title: "Open this link where you signed in",
  problem: "This is not the browser in which the app was connected, so the link cannot be known to be yours.",
  text: "Open it in that browser, or sign in again from the app's connector settings. " +
    "If someone else sent you this link, close this tab.",
};

const CANCELLED: Notice = { title: "Cancelled", text: "Nothing was shared. You can close this tab." };

function isOwnBrowser(context: RouteContext, grant: Grant | undefined): boolean {
  return grant?.browserHash !== undefined && grant.browserHash === browserHash(context);
}

export async function connectStudio(app: App, context: RouteContext): Promise<Response> {
  const { for: holder = "", link: linkId = "" } = context.req.query();
  const live = holder === DESKTOP ? undefined : await liveHolder(app.db, holder);
  const connection = connectionOf(app, holder);
  const link = live && await connection.openLink(linkId);
  if (!live || !link) return await showNotice(context, LINK_IS_OVER, 410);
  const needsKey = !isOwnBrowser(context, live.grant);
  if (needsKey && !live.key) return await showNotice(context, OTHER_BROWSER, 403);

  const form = new Form(app, context);
  if (context.req.method !== "POST") {
    const view = { ...form.state, studio: form.state.studio ?? link.access, token: form.issueToken() };
    return await showPage(
      context,
      connectPage(app.settings, context.env.origin, { ...live, needsKey }, view),
    );
  }
  return await form.submit(async (fields) => {
    if (needsKey && (await enteredKey(app, context, fields.access_key)).id !== live.key?.id) {
      throw new FormProblem("This link was made for another access key. Ask your own assistant for a link.");
    }
    const access = chosenAccess(app, fields.studio);
    if (!access) throw new FormProblem("Choose what it may do in Studio.");
    const redirect = await leaveForStudio(app, context, access, { holder, linkId }).catch(
      async (error: unknown) => {
        await connection.report(linkId, { reason: "studio_failed" });
        throw error;
      },
    );
    await connection.report(linkId, undefined);
    return redirect;
  }, async () => {
    await connection.report(linkId, { reason: "declined" });
    return await showNotice(context, CANCELLED);
  });
}

/** The browser is back from Studio. */
export async function finishConnecting(
  app: App,
  context: RouteContext,
  attempt: Attempt,
  { holder, linkId }: LinkTrip,
): Promise<Response> {
  const { url, origin } = context.env;
  const outcome = await liveHolder(app.db, holder) &&
    await connectionOf(app, holder).finishLink(linkId, attempt, url.searchParams);
  const notice = linkNotice(outcome, connectUrl(origin, holder, linkId));
  return await showNotice(context, notice, notice.problem ? 400 : 200);
}

export async function addKey(app: App, served: Endpoint[], context: RouteContext): Promise<Response> {
  const { grant } = await liveGrant(app.db, context.req.query("for") ?? "") ?? {};
  const endpoint = served.find(({ path }) => path === grant?.endpoint);
  if (!grant || !endpoint) {
    const problem = "The sign-in that it was made for has ended.";
    return await showNotice(context, { ...LINK_IS_OVER, problem, text: "Sign in again from the app." }, 410);
  }
  if (!isOwnBrowser(context, grant)) return await showNotice(context, OTHER_BROWSER, 403);
  if (grant.accessKeyId) {
    const text = `${grant.clientName} can use it from now on. You can close this tab.`;
    return await showNotice(context, { title: "The access key is added", text });
  }

  const form = new Form(app, context);
  if (context.req.method !== "POST") {
    const view = { ...form.state, token: form.issueToken() };
    return await showPage(context, addKeyPage(app.settings, context.env.origin, grant, endpoint, view));
  }
  return await form.submit(async (fields) => {
    const key = await enteredKey(app, context, fields.access_key);
    const shortfall = keyShortfall(key, endpoint);
    if (shortfall) throw new FormProblem(shortfall);
    if (await addKeyToGrant(app.db, grant.id, key)) {
      app.log("signed_in", { accessKeyId: key.id, endpoint: endpoint.path });
    }
    return context.redirect(form.target, 303);
  }, () => showNotice(context, CANCELLED));
}
