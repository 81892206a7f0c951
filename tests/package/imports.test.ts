import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { posix, sep } from "node:path";
import { ROOT } from "../../dev/harness/process.ts";

/** What each folder may import besides itself. Tools reach the store only through `core/`. */
const MAY_IMPORT: Record<string, string[]> = {
  cli: ["server", "tools", "core", "clients", "store", "common"],
  server: ["tools", "core", "clients", "store", "common", "widgets", "deno.json"],
  tools: ["core", "clients", "common"],
  core: ["clients", "store", "common"],
  clients: ["common"],
  store: ["common"],
  common: [],
};

function wrongImports(file: string, source: string): string[] {
  const [folder = ""] = file.split("/");
  const allowed = [folder, ...MAY_IMPORT[folder] ?? []];
  return [...source.matchAll(/\b(?:from|import)\s*\(?\s*["`](\.[^"`]*)/g)]
    .map(([, specifier = ""]) => posix.join(posix.dirname(file), specifier))
    .filter((target) => !allowed.includes(target.split("/")[0] ?? ""))
    .map((target) => `${file} imports ${target}`);
}

const files = Object.keys(MAY_IMPORT).flatMap((folder) =>
  readdirSync(ROOT + folder, { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".ts")).map((name) => `${folder}/${name.replaceAll(sep, "/")}`)
);

Deno.test("imports point one way", () => {
  assert.ok(files.includes("core/jobs/runner.ts"));
  assert.deepEqual(files.flatMap((file) => wrongImports(file, readFileSync(ROOT + file, "utf8"))), []);
});

Deno.test("an import against the grain is found in each of its forms", () => {
  const forms = [
    'import type { A } from "../../tools/a.ts";',
    'export * from "../../server/b.ts";',
    'import "../../dev/c.ts";',
    "await import(\n`../../tools/${name}`);",
  ];
  for (const form of forms) assert.equal(wrongImports("core/jobs/a.ts", form).length, 1, form);
  assert.equal(wrongImports("tools/a.ts", 'import { db } from "../store/database.ts";').length, 1);
  assert.deepEqual(wrongImports("core/jobs/a.ts", 'import { db } from "../../store/database.ts";'), []);
});

/** The `Deno` global, and the newer standard APIs that Deno has and Node 24 lacks. */
const NOT_IN_NODE =
  /\bDeno(?:\.[A-Za-z]\w*|\[)|= Deno;|\bTemporal\.|\bMath\.sumPrecise|\bUint8Array\.from(?:Base64|Hex)|\.(?:toBase64|toHex|getOrInsert\w*)\(/g;

Deno.test("what only Deno has is used only in common/runtime", () => {
  const uses = (file: string) => readFileSync(ROOT + file, "utf8").match(NOT_IN_NODE) ?? [];
  assert.ok(uses("common/runtime/serve.ts").some((use) => use === "Deno.serve"));
  const others = ["main.ts", ...files].filter((file) => !file.startsWith("common/runtime/"));
  assert.deepEqual(others.flatMap((file) => uses(file).map((use) => `${file} uses ${use}`)), []);
});
