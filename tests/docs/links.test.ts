import assert from "node:assert/strict";
import fs from "node:fs";
import { posix } from "node:path";
import { ROOT } from "../../dev/harness/process.ts";
import { PAGES, proseOf } from "./manual.ts";

/** As GitHub makes them from headings. */
function anchorsOf(page = ""): string[] {
  return Array.from(
    proseOf(page).matchAll(/^#+ (.*)/gm),
    ([, heading = ""]) => heading.toLowerCase().replace(/[^\p{L}\p{N} _-]/gu, "").replaceAll(" ", "-"),
  );
}

function linksOf(from: string): { path: string; anchor?: string }[] {
  const targets = proseOf(PAGES.get(from) ?? "").matchAll(
    /(?:\]\(|src=")(?!https?:)([^)"#]*)(?:#([^)"]+))?/g,
  );
  return Array.from(targets, ([, file, anchor]) => ({
    path: file ? posix.join(posix.dirname(from), file) : from,
    anchor,
  }));
}

Deno.test("every link in the manual leads to a file, and to a heading in it", () => {
  const broken = [...PAGES.keys()].flatMap((from) =>
    linksOf(from)
      .filter(({ path, anchor }) =>
        anchor ? !anchorsOf(PAGES.get(path)).includes(anchor) : !fs.existsSync(ROOT + path)
      )
      .map((link) => ({ from, ...link }))
  );
  assert.deepEqual(broken, []);
});

Deno.test("the README links to every page", () => {
  const linked = new Set(linksOf("README.md").map(({ path }) => path));
  assert.deepEqual([...PAGES.keys()].filter((path) => !linked.has(path)), ["README.md"]);
});
