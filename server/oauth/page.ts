import { hash } from "node:crypto";
import { html, raw } from "hono/html";
import { secureHeaders } from "hono/secure-headers";
import { isLoopback } from "../../common/settings.ts";
import { ACCESS_KEY_PREFIX } from "../../core/accounts/access_keys.ts";
import type { AuthorizationRequest } from "./authorization_request.ts";
import { redirectHost } from "./clients.ts";
import { STYLE } from "./page_style.ts";
import type { Resource } from "./resources.ts";

type Html = ReturnType<typeof html>;

export interface FormState {
  token: string;
  problem?: string;
  toolset?: string;
}

export const pageHeaders = secureHeaders({
  // No form-action: browsers apply it to every redirect that follows the form, the client's own included.
  contentSecurityPolicy: {
    defaultSrc: ["'none'"],
    styleSrc: [`'sha256-${hash("sha256", STYLE, "base64")}'`],
    imgSrc: ["data:"],
    baseUri: ["'none'"],
    frameAncestors: ["'none'"],
  },
  xFrameOptions: "DENY",
  // Clients open the page in a pop-up, whose last page reports back to its opener.
  crossOriginOpenerPolicy: false,
  strictTransportSecurity: false,
});

function page(origin: string, title: string, content: Html): Html {
  // Put in whole, since the policy above names the style's exact text.
  const style = raw(`<style>${STYLE}</style>`);
  const { host } = new URL(origin);
  return html`
    <!DOCTYPE html>
    <html lang="en">
      <head>
        <meta charset="utf-8">
        <meta name="viewport" content="width=device-width, initial-scale=1">
        <title>${title} · Atelier</title>
        <link rel="icon" href="data:,">
        ${style}
      </head>
      <body>
        <main><header><strong>Atelier</strong> <span class="quiet">${host}</span></header>${content}</main>
      </body>
    </html>
  `;
}

function toolsetField(resources: Resource[], chosen: string | undefined): Html {
  if (resources.length === 1) {
    return html`<input type="hidden" name="toolset" value="${resources[0]?.toolset}">`;
  }
  const options = resources.map(({ toolset, title, allows }) =>
    html`
      <label>
        <input type="radio" name="toolset" value="${toolset}" required ${toolset === chosen ? "checked" : ""}>
        <span>${title} <span class="quiet">${allows}</span></span>
      </label>
    `
  );
  return html`<fieldset><legend>Which tools is it for?</legend>${options}</fieldset>`;
}

function keyField(problem: string | undefined): Html {
  const note = problem
    ? html`<p id="note" class="problem" role="alert">${problem}</p>`
    : html`<p id="note" class="quiet">From this server's owner. The app never sees it.</p>`;
  const input = html`
    <input id="key" name="access_key" type="password" placeholder="${ACCESS_KEY_PREFIX}…" required autofocus
      autocomplete="off" aria-describedby="note">
  `;
  return html`<div class="field"><label for="key">Access key</label>${input}${note}</div>`;
}

export function consentPage(origin: string, request: AuthorizationRequest, form: FormState): Html {
  const { client, redirectUri, resources } = request;
  const only = resources.length === 1 ? resources[0] : undefined;
  const allows = only?.allows ?? "Use the tools chosen below";
  // Said of loopback only, since an app's own scheme may well lead on to a web site.
  const { protocol, hostname } = new URL(redirectUri);
  const where = protocol === "http:" && isLoopback(hostname) ? ", an app on this device" : "";
  const fields = [
    html`<input type="hidden" name="form_token" value="${form.token}">`,
    toolsetField(resources, form.toolset),
    keyField(form.problem),
    html`
      <div class="actions">
        <button name="decision" value="allow">Connect</button>
        <button name="decision" value="deny" formnovalidate>Cancel</button>
      </div>
    `,
  ];
  return page(
    origin,
    "Connect an app",
    html`
      <h1>Connect <bdi>${client.name}</bdi> to ${only?.title ?? "Atelier"}?</h1>
      <dl>
        <dt>Access goes to</dt>
        <dd><strong>${redirectHost(redirectUri)}</strong>${where}</dd>
        <dt>It will be able to</dt>
        <dd>${allows} in your workspace, spending your key's allowance</dd>
      </dl>
      <p class="quiet">An app picks its own name. Go on only if you started this and know that address.</p>
      <form method="post">${fields}</form>
    `,
  );
}

export function errorPage(origin: string, problem: string): Html {
  return page(
    origin,
    "Sign-in stopped",
    html`
      <h1>Sign-in stopped</h1>
      <p class="problem" role="alert">${problem}</p>
      <p>Nothing was shared. Start again from the app. If that fails, add the connector anew.</p>
    `,
  );
}
