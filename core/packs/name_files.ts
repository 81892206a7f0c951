/** Constants for game code, so that a misspelt name is found before the game runs. */
import { strToU8 } from "fflate";
import { fileStem } from "../../store/files/names.ts";
import { distinctNames } from "../export/names.ts";
import { folderName } from "./folders.ts";
import type { Node } from "./manifest.ts";

const NOTICE = "Written by Atelier from the pack's manifest. Do not edit.";

type Names = [name: string, value: string][];

function gdConstant(name: string): string {
  const ascii = name.replace(/[^\w -]/gu, (symbol) => `u${symbol.codePointAt(0)?.toString(16)}`);
  return ascii.replace(/^(?=\d)/, "_").replace(/[ -]/g, "_").toUpperCase();
}

function typeScript(assets: Names, groups: Record<string, [string, Names][]>): string {
  const object = (names: Names): string =>
    names.map((pair) => pair.map((text) => JSON.stringify(text)).join(": ")).join(", ");
  const constant = (name: string, lines: string[]): string =>
    `export const ${name} = {\n${lines.map((line) => `  ${line},\n`).join("")}} as const;\n`;
  return [
    `// ${NOTICE}\n`,
    "/** Where each asset's files are, without their extensions. */",
    constant("ASSETS", assets.map((pair) => object([pair]))),
    ...Object.entries(groups).map(([name, entries]) =>
      constant(name, entries.map(([entry, names]) => `${JSON.stringify(entry)}: { ${object(names)} }`))
    ),
    "export type AssetName = keyof typeof ASSETS;\n",
  ].join("\n");
}

function gdScript(assets: Names, groups: Record<string, [string, Names][]>): string {
  const block = (title: string, names: Names): string => {
    const lines = distinctNames(names, ([name]) => gdConstant(name))
      .map(([constant, [, value]]) => `\tconst ${constant.replace("-", "_")} = ${JSON.stringify(value)}\n`);
    return `class ${title}:\n${lines.join("") || "\tpass\n"}`;
  };
  const flat = (entries: [string, Names][]): Names =>
    entries.flatMap(([entry, names]) =>
      names.map(([name, value]): Names[number] => [`${entry}_${name}`, value])
    );
  return [
    `# ${NOTICE}\n`,
    block("Assets", assets),
    ...Object.entries(groups).map(([name, entries]) =>
      block(name[0] + name.slice(1).toLowerCase(), flat(entries))
    ),
  ].join("\n");
}

/** They follow from the manifest alone, so every clone writes the same. */
export function nameFiles(pack: string, entries: Map<string, Node[]>): Map<string, Uint8Array> {
  const sorted = [...entries].sort(([a], [b]) => a < b ? -1 : 1);
  const assets = sorted.map(([entry]): Names[number] => [entry, `${folderName(entry)}/${fileStem(entry)}`]);
  const partsOf = (areAnimations: boolean): [string, Names][] =>
    sorted.flatMap(([entry, nodes]): [string, Names][] => {
      const parts = nodes.flatMap(({ part, playback }) =>
        part && Boolean(playback) === areAnimations ? part : []
      ).sort();
      return parts.length > 0
        ? [[entry, parts.map((part) => [part, areAnimations ? fileStem(part) : part])]]
        : [];
    });
  const groups = { ANIMATIONS: partsOf(true), ICONS: partsOf(false) };
  return new Map([
    [`${fileStem(pack)}.ts`, strToU8(typeScript(assets, groups))],
    [`${fileStem(pack)}.gd`, strToU8(gdScript(assets, groups))],
  ]);
}
