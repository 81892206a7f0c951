import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../harness/process.ts";
import { type Package, readPackage } from "./packages.ts";

/** Licences that ask only for their text to go with the code. A package under any other must stay separate. */
const PERMISSIVE = /^(MIT|ISC|0BSD|BSD-[23]-Clause|Apache-2\.0|BlueOak-1\.0\.0)$/;
const RULE = `\n\n${"=".repeat(80)}\n\n`;

const INTRODUCTION = `The files in dist/ and example/ include code from the packages below.

sharp and heic-decode are not part of those files. They and what they need are separate packages in node_modules,
each with its own licence. Two are under the LGPL, version 3, and you may replace either with a build of your own:
libheif-js (source: https://github.com/catdad-experiments/libheif-js) and libvips, in @img/sharp-* (source:
https://github.com/lovell/sharp-libvips).`;

function notice({ name, version, license, folder }: Package): string {
  if (!PERMISSIVE.test(license)) throw new Error(`${name} is under ${license}, so it may not be bundled`);
  const texts = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file)).sort()
    .map((file) => readFileSync(join(folder, file), "utf8").trim());
  return [`${name} ${version} (${license})`, ...texts].join("\n\n");
}

/** The licence of every package that one of these files comes from, and of those in the cards and the console. */
export function notices(bundledFiles: string[]): string {
  const folders = bundledFiles.flatMap((file) =>
    /^.*[\\/]node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/.exec(file)?.[0] ?? []
  );
  const texts = [...new Set([...new Set(folders)].map(readPackage).map(notice))].sort();
  return [INTRODUCTION, ...texts, readFileSync(`${ROOT}widgets/dist/NOTICES.txt`, "utf8")].join(RULE);
}
