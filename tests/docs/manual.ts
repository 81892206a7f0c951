import fs from "node:fs";
import { ROOT } from "../../dev/harness/process.ts";

const FENCED = /^```(.*)\n([^]*?)^```$/gm;

/** Each page's text, by its path from the project's root. */
export const PAGES = new Map(
  ["README.md", "CHANGELOG.md", ...fs.readdirSync(`${ROOT}docs`).map((name) => `docs/${name}`)]
    .filter((path) => path.endsWith(".md"))
    .map((path) => [path, fs.readFileSync(ROOT + path, "utf8").replaceAll("\r\n", "\n")]),
);

/** A page's fenced blocks. `label` is what follows the opening fence. */
export function blocksOf(page: string): { label: string; code: string }[] {
  return Array.from(page.matchAll(FENCED), ([, label = "", code = ""]) => ({ label, code }));
}

export const proseOf = (page: string) => page.replace(FENCED, "");
