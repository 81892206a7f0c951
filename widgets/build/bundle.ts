import { fileURLToPath } from "node:url";
import tailwind from "@tailwindcss/vite";
import { build } from "vite";
import { notePackages } from "./notices.ts";

export interface Bundle {
  script: string;
  style: string;
}

/** Stated first, because a component's CSS imported before the page's would otherwise rank below the resets. */
const LAYER_ORDER = "@layer properties,theme,base,components,utilities;";

/** Bundles one entry (a path under `widgets/`) into a module script and a stylesheet that load nothing else. */
export async function bundle(entry: string): Promise<Bundle> {
  const root = fileURLToPath(new URL("..", import.meta.url));
  const built = await build({
    root,
    configFile: false,
    envDir: false,
    logLevel: "error",
    plugins: [tailwind()],
    resolve: { alias: { "react-dom": "preact/compat", react: "preact/compat" } },
    build: {
      write: false,
      cssCodeSplit: false,
      modulePreload: false,
      rolldownOptions: {
        input: root + entry,
        preserveEntrySignatures: "exports-only",
        output: { codeSplitting: false },
      },
    },
  });
  const files = [built].flat().flatMap((result) => "output" in result ? result.output : []);
  const script = files.map((file) => file.type === "chunk" ? file.code : "").join("");
  const style = files.map((file) => file.type === "asset" ? String(file.source) : "").join("");
  notePackages(files.flatMap((file) => file.type === "chunk" ? file.moduleIds : []));
  return { script, style: LAYER_ORDER + dropEmptyRules(dropUnusedTokens(style, script)) };
}

/** A page reads few of the design system's tokens. A script keeps one by spelling out its whole name. */
function dropUnusedTokens(style: string, script: string): string {
  const read = new Set([...style.matchAll(/(?<=var\()--[\w-]+/g), ...script.matchAll(/--[\w-]+/g)].flat());
  const pruned = style.replace(
    /(?<=[{;])(--[\w-]+):[^;{}]*;?/g,
    (declaration, name: string) => read.has(name) ? declaration : "",
  );
  return pruned === style ? style : dropUnusedTokens(pruned, script);
}

/** Dropping tokens leaves many a rule with nothing in it. */
function dropEmptyRules(style: string): string {
  const pruned = style.replace(/(?<=[{}])(?::root|:where|@supports)[^{};]*\{\}/g, "");
  return pruned === style ? style : dropEmptyRules(pruned);
}

/** One self-contained document, for a page that renders into `#root`. */
export function inlineDocument(title: string, { script, style }: Bundle): string {
  // Inside a script element these two sequences would end it early, or keep it from ending.
  const inlineScript = script.replace(/<(?=\/script|!--)/gi, "\\x3C");
  return `<!doctype html><html lang="en"><head><meta charset="utf-8">` +
    `<meta name="viewport" content="width=device-width,initial-scale=1"><title>${title}</title>` +
    `<style>${style}</style></head><body><div id="root"></div>` +
    `<script type="module">${inlineScript}</script></body></html>`;
}
