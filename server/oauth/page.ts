/** The three sign-in forms. */
import { html } from "hono/html";
import { type Html, page } from "../../common/page.ts";
import { isLoopback } from "../../common/loopback.ts";
import type { Settings } from "../../common/settings.ts";
import { ACCESS_KEY_PREFIX } from "../../core/accounts/access_keys.ts";
import type { Grant, LiveGrant } from "../../core/accounts/grant_records.ts";
import type { Endpoint } from "../catalogue/catalogue.ts";
import type { AuthorizationRequest } from "./authorization_request.ts";
import { redirectHost } from "./clients.ts";
import type { FormState } from "./forms.ts";
import { paidServices, serviceNames } from "./resources.ts";

export interface FormView extends FormState {
  token: string;
  /** Of a key that is accepted already. */
  keyName?: string;
}

interface Choice {
  value: string;
  label: string;
  detail?: string;
}

const NO_STUDIO: Choice = { value: "none", label: "Not now", detail: "You can add it later" };
const READ: Choice = {
  value: "read",
  label: "Read",
  detail: "See booths, devices, sessions, revenue and the wallet",
};
const WRITE: Choice = {
  value: "write",
  label: "Read and create",
  detail: "Also make filters, frames and live booths, spending your Studio quota",
};

function choices(legend: string, name: string, options: Choice[], chosen: string | undefined): Html {
  const labels = options.map(({ value, label, detail }) =>
    html`
      <label>
        <input type="radio" name="${name}" value="${value}" required ${value === chosen ? "checked" : ""}>
        <span>${label} <span class="quiet">${detail}</span></span>
      </label>
    `
  );
  return html`<fieldset><legend>${legend}</legend>${labels}</fieldset>`;
}

function studioField(
  { ATELIER_READ_ONLY }: Settings,
  chosen: string | undefined,
  others: Choice[] = [],
): Html {
  const options = [...others, READ, ...ATELIER_READ_ONLY ? [] : [WRITE]];
  return choices(
    "Dreambooth Studio",
    "studio",
    options,
    ATELIER_READ_ONLY && chosen === "write" ? "read" : chosen,
  );
}

function endpointField(endpoints: Endpoint[], chosen: string | undefined): Html {
  if (endpoints.length === 1) {
    return html`<input type="hidden" name="endpoint" value="${endpoints[0]?.path}">`;
  }
  const options = endpoints.map((endpoint) => ({
    value: endpoint.path,
    label: endpoint.path,
    detail: serviceNames(endpoint),
  }));
  return choices("How does the address that you gave the app end?", "endpoint", options, chosen);
}

/** What a key would let an app do on this server, at these endpoints. */
function keyAllows({ ATELIER_READ_ONLY }: Settings, endpoints: Endpoint[]): string {
  const services = paidServices(...endpoints);
  const things = services.map(({ things, title }) => `${things} (${title})`).join(" and ");
  const covered = services.length > 1 ? ", as far as the key covers them" : "";
  return ATELIER_READ_ONLY
    ? `Lets it view ${things} in the key's workspace${covered}.`
    : `Lets it make, view and delete ${things} in the key's workspace${covered}, spending the key's allowance.`;
}

function keyField(note: string, { optional = false } = {}): Html {
  const input = html`
    <input id="key" name="access_key" type="password" placeholder="${ACCESS_KEY_PREFIX}…" ${optional
      ? ""
      : "required"}
      autofocus autocomplete="off" aria-describedby="note">
  `;
  const label = html`<label for="key">Access key ${
    optional && html`<span class="quiet">optional</span>`
  }</label>`;
  return html`<div class="field">${label}${input}<p id="note" class="quiet">${note}</p></div>`;
}

function recipient(name: string, detail = ""): Html {
  return html`
    <dl>
      <dt>Access goes to</dt>
      <dd><strong>${name}</strong>${detail}</dd>
    </dl>
  `;
}

interface FormPage {
  title: string;
  heading: Html;
  recipient: Html;
  warning: string;
  fields: (Html | false)[];
}

function formPage(origin: string, { token, problem }: FormView, content: FormPage): Html {
  const fields = [
    html`<input type="hidden" name="form_token" value="${token}">`,
    problem && html`<p class="problem" role="alert">${problem}</p>`,
    content.fields,
    html`
      <div class="actions">
        <button name="decision" value="allow">Connect</button>
        <button name="decision" value="deny" formnovalidate>Cancel</button>
      </div>
    `,
  ];
  const parts = [
    html`<h1>${content.heading}</h1>`,
    content.recipient,
    html`<p class="quiet">${content.warning}</p>`,
    html`<form method="post">${fields}</form>`,
  ];
  return page(new URL(origin).host, content.title, html`${parts}`);
}

export function consentPage(
  settings: Settings,
  origin: string,
  request: AuthorizationRequest,
  view: FormView,
): Html {
  const { client, redirectUri, endpoints } = request;
  const hasStudio = endpoints.some((endpoint) => endpoint.serves("studio"));
  const [only, ...others] = endpoints;
  const service = only && others.length === 0 && !hasStudio ? serviceNames(only) : "Atelier";
  // Said of loopback only, since an app's own scheme may well lead on to a web site.
  const { protocol, hostname } = new URL(redirectUri);
  const where = protocol === "http:" && isLoopback(hostname) ? ", an app on this device" : "";
  const source = view.keyName === undefined
    ? "From this server's owner; the app never sees it."
    : `The key “${view.keyName}” is accepted: leave this empty to use it.`;
  return formPage(origin, view, {
    title: "Connect an app",
    heading: html`Connect <bdi>${client.name}</bdi> to ${service}?`,
    recipient: recipient(redirectHost(redirectUri), where),
    warning: "An app picks its own name. Go on only if you started this and know that address.",
    fields: [
      endpointField(endpoints, view.endpoint),
      keyField(`${source} ${keyAllows(settings, endpoints)}`, { optional: hasStudio }),
      hasStudio && studioField(settings, view.studio ?? request.studio ?? "none", [NO_STUDIO]),
    ],
  });
}

const LINK_WARNING = "Go on only if your own assistant gave you this link just now.";

export function connectPage(
  settings: Settings,
  origin: string,
  { grant, key, needsKey }: Partial<LiveGrant> & { needsKey: boolean },
  view: FormView,
): Html {
  const note =
    "The one that your app uses, to show that this link is yours. Never enter a key that came with the link.";
  return formPage(origin, view, {
    title: "Connect Studio",
    heading: grant
      ? html`Connect <bdi>${grant.clientName}</bdi> to Dreambooth Studio?`
      : html`Connect Dreambooth Studio?`,
    recipient: recipient(grant ? grant.redirectHost : `Everyone who has the access key “${key?.name}”`),
    warning: LINK_WARNING,
    fields: [needsKey && keyField(note), studioField(settings, view.studio)],
  });
}

export function addKeyPage(
  settings: Settings,
  origin: string,
  grant: Grant,
  endpoint: Endpoint,
  view: FormView,
): Html {
  return formPage(origin, view, {
    title: "Add an access key",
    heading: html`Give <bdi>${grant.clientName}</bdi> an access key?`,
    recipient: recipient(grant.redirectHost),
    warning: LINK_WARNING,
    fields: [keyField(`From this server's owner; the app never sees it. ${keyAllows(settings, [endpoint])}`)],
  });
}
