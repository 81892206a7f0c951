/** The page on which a person hands over one image. */
import { hash } from "node:crypto";
import { html, raw } from "hono/html";
import { type Html, page, PAGE_HEADERS } from "../../common/page.ts";
import { STYLE as SHARED_STYLE } from "../../common/page_style.ts";
import { MAX_IMAGE_BYTES, MB } from "../../core/library/fitting.ts";
import { SCRIPT } from "./script.ts";

export const TOO_LARGE = `The file is over the limit of ${MAX_IMAGE_BYTES / MB} MB. Use a smaller copy.`;

const STYLE = `
[hidden], #status:empty { display: none !important; }
#zone {
  position: relative; display: grid; justify-items: center; gap: 12px; padding: 40px 16px; text-align: center;
  background: var(--well); border: 2px dashed var(--edge); border-radius: 16px;
}
#zone.over, #zone:hover, #zone:focus-within { border-color: var(--accent); }
#zone strong { padding: 11px 24px; color: #fff; background: #0063d1; border-radius: 22px; }
#picker { position: absolute; inset: 0; width: 100%; opacity: 0; cursor: pointer; }
progress { width: 100%; accent-color: var(--accent); }
img { justify-self: center; max-width: 100%; max-height: 45dvh; border-radius: 12px; }
`;

function source(text: string): string {
  return `'sha256-${hash("sha256", text, "base64")}'`;
}

export const UPLOAD_PAGE_HEADERS = {
  ...PAGE_HEADERS,
  "content-security-policy": `default-src 'none'; style-src ${source(SHARED_STYLE)} ${source(STYLE)}; ` +
    `script-src ${
      source(SCRIPT)
    }; connect-src 'self'; img-src data: blob:; base-uri 'none'; frame-ancestors 'none'`,
};

export function uploadPage(host: string, name: string | undefined): Html {
  // Put in whole, since the policy above names their exact text.
  const [style, script] = [raw(`<style>${STYLE}</style>`), raw(`<script type="module">${SCRIPT}</script>`)];
  return page(
    host,
    "Add an image",
    html`
      ${style}
      <h1 id="title">${name ? `Add “${name}”` : "Add an image"}</h1>
      <p id="problem" class="problem" role="alert" hidden></p>
      <label id="zone">
        <strong>Choose an image</strong>
        <span class="quiet">or drop or paste one here</span>
        <input id="picker" type="file" accept="image/*,.heic,.heif" data-limit="${MAX_IMAGE_BYTES}"
          data-too-large="${TOO_LARGE}">
      </label>
      <progress id="progress" aria-label="Upload" hidden></progress>
      <p id="status" role="status"></p>
      <noscript><p class="problem">This page needs JavaScript.</p></noscript>
      <p class="quiet">One image of up to ${MAX_IMAGE_BYTES /
        MB} MB. Its location and camera details are removed.</p>
      ${script}
    `,
  );
}
