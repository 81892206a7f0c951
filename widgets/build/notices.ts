import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { z } from "zod";

const manifest = z.object({ name: z.string(), version: z.string(), license: z.string() });

/** Tailwind arrives through a stylesheet's `@import`, so it is not among a bundle's modules. */
const folders = new Set([fileURLToPath(new URL("../node_modules/tailwindcss", import.meta.url))]);

export function notePackages(moduleIds: string[]): void {
  for (const id of moduleIds) {
    const [folder] = /^[^\0]*\/node_modules\/(@[^/]+\/)?[^/]+/.exec(id) ?? [];
    if (folder) folders.add(folder);
  }
}

function notice(folder: string): string {
  const read = (file: string): string => readFileSync(join(folder, file), "utf8").trim();
  const { name, version, license } = manifest.parse(JSON.parse(read("package.json")));
  const texts = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file)).sort().map(read);
  return [`${name} ${version} (${license})`, ...texts].join("\n\n");
}

/** The licence of every package in the bundles that have been built. */
export function notices(): string {
  const all = [...new Set([...folders].map(notice))].sort();
  return ["The files in this folder include code from these packages.", ...all]
    .join(`\n\n${"=".repeat(80)}\n\n`) + "\n";
}
