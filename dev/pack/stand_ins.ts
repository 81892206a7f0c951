/**
 * Loading the tools, and with them most of `core/`, is half of a start. A handshake and a list need only facts that
 * are known when packing. So in the packed build each tool and toolset is an object with those facts, which loads the
 * real module when anything else is read.
 */
import { CatalogueEntry } from "../../server/catalogue/entry.ts";
import { loadTools, toolFiles } from "../../server/catalogue/load.ts";
import { TOOLSETS } from "../../tools/_toolsets.ts";
import { ROOT } from "../harness/process.ts";

const STAND_IN = `const standIn = (facts, load) =>
  new Proxy(facts, { get: (_, name) => Object.hasOwn(facts, name) ? facts[name] : load()[name] });`;

const json = JSON.stringify;

/** In place of `tools/_index.ts`. It is made from the folder, so a file that was dropped there needs no other step. */
export async function toolStandIns(): Promise<string> {
  const files = toolFiles(`${ROOT}tools`);
  const entries = (await loadTools()).map((loaded, index) => {
    const { name, hints, card, access: { securitySchemes }, inReadOnlyMode = false, diagnostic = false } =
      loaded.tool;
    const real = `require("./${files[index]}").default`;
    const facts = [
      `...${json({ name, hints, inReadOnlyMode, diagnostic })}`,
      `card: ${json(card)}`,
      `access: standIn(${json({ securitySchemes })}, () => ${real}.access)`,
    ];
    const listing = `JSON.parse(${json(json(new CatalogueEntry(loaded).listing))})`;
    return `["${files[index]}", standIn({ ${facts.join(", ")} }, () => ${real}), ${listing}]`;
  });
  return `${STAND_IN}\nexport default [${entries.join(",\n")}];`;
}

/** In place of `tools/_toolsets.ts`'s import of a toolset's `_toolset.ts`. */
export function toolsetStandIn(path: string): string {
  const { name, instructions, prompts = [] } = TOOLSETS.find(({ name }) => path.includes(`/${name}/`)) ?? {};
  const real = `require("${path}").default`;
  const promptStandIns = prompts.map(({ needs = [], ...facts }, index) =>
    `standIn(${json({ ...facts, needs })}, () => ${real}.prompts[${index}])`
  );
  const facts = `{ ...${json({ name, instructions })}, prompts: [${promptStandIns.join(", ")}] }`;
  return `${STAND_IN}\nexport default standIn(${facts}, () => ${real});`;
}
