/** The preview page. Its address holds the choices: `card`, `state`, `theme`, `locale`, `width`, `bridge`. */
import { showCard } from "./frame.ts";
import { samples } from "./samples/all.ts";
import { resultOf } from "./samples/sample.ts";

const all = samples(`${location.origin}/art`);
const query = new URLSearchParams(location.search);
const CHOICES = {
  card: [...new Set(all.map(({ card }) => card))],
  theme: ["light", "dark"],
  locale: ["en", "id", "es", "zh"],
  width: ["640", "320", "480", "760"],
  bridge: ["standard", "openai"],
};

const chosen = (name: keyof typeof CHOICES): string => query.get(name) ?? CHOICES[name][0] ?? "";

function add<Tag extends keyof HTMLElementTagNameMap>(
  parent: Element,
  tag: Tag,
  text = "",
): HTMLElementTagNameMap[Tag] {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text }));
}

const theme = chosen("theme") === "dark" ? "dark" : "light";
document.documentElement.style.colorScheme = theme;

const form = add(document.body, "form");
form.onchange = () => form.submit();
for (const [name, options] of Object.entries(CHOICES)) {
  const select = Object.assign(add(add(form, "label", `${name} `), "select"), { name });
  select.append(...options.map((option) => new Option(option, option, false, option === query.get(name))));
}

const html = await (await fetch(`/cards/${chosen("card")}`)).text();
const list = add(document.body, "main");
for (const sample of all) {
  if (sample.card !== chosen("card") || sample.name !== (query.get("state") ?? sample.name)) continue;
  const figure = add(list, "figure");
  figure.style.width = `${chosen("width")}px`;
  add(figure, "figcaption", sample.name);
  const [holder, log] = [add(figure, "div"), add(figure, "output")];
  const { replies } = sample;
  await showCard(holder, {
    html,
    theme,
    locale: chosen("locale"),
    bridge: chosen("bridge") === "openai" ? "openai" : "standard",
    csp: { resourceDomains: [location.origin] },
    result: resultOf(sample),
    saved: sample.saved,
    callTool: replies && (() =>
      new Promise((resolve) => {
        const reply = resultOf({ data: replies.shift() });
        if (reply) setTimeout(() => resolve(reply), 1500);
      })),
    onRequest(kind, value) {
      if (kind !== "save") log.textContent = `${kind}: ${JSON.stringify(value)}`;
      return Promise.resolve(true);
    },
  });
}
