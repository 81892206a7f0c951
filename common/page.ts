/** The frame of every page that a person is sent to. Import it on first use. */
import { hash } from "node:crypto";
import { html, raw } from "hono/html";
import { STYLE } from "./page_style.ts";

export type Html = ReturnType<typeof html>;

/** No opener policy: clients open a page in a pop-up, whose last page reports back to its opener. */
export const PAGE_HEADERS = {
  "content-type": "text/html; charset=utf-8",
  "cache-control": "no-store",
  // No form-action: browsers apply it to every redirect that follows the form, the client's own included.
  "content-security-policy": `default-src 'none'; style-src 'sha256-${hash("sha256", STYLE, "base64")}'; ` +
    "img-src data:; base-uri 'none'; frame-ancestors 'none'",
  "x-frame-options": "DENY",
  "x-content-type-options": "nosniff",
  "referrer-policy": "no-referrer",
};

/** `place` says whose page it is: a host name, or this computer. */
export function page(place: string, title: string, content: Html): Html {
  // Put in whole, since the policy above names the style's exact text.
  const style = raw(`<style>${STYLE}</style>`);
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
        <main><header><strong>Atelier</strong> <span class="quiet">${place}</span></header>${content}</main>
      </body>
    </html>
  `;
}

/** How something ended, and what to do next. */
export interface Notice {
  title: string;
  /** Shown as an alert. */
  problem?: string;
  text: string;
  /** Where "Try again" leads. */
  retryUrl?: string;
}

export function noticePage(place: string, { title, problem, text, retryUrl }: Notice): Html {
  const parts = [
    html`<h1>${title}</h1>`,
    problem && html`<p class="problem" role="alert">${problem}</p>`,
    html`<p>${text}</p>`,
    retryUrl && html`<div class="actions"><a href="${retryUrl}">Try again</a></div>`,
  ];
  return page(place, title, html`${parts}`);
}
