/** Every file that follows from the code. `deno task generate` writes them, and a test keeps them fresh. */
import { z } from "zod";
import { readSettings, settingsSchema } from "../../common/settings.ts";
import { manifestJsonSchema } from "../../core/packs/format.ts";
import { Catalogue } from "../../server/catalogue/catalogue.ts";
import { loadTools } from "../../server/catalogue/load.ts";
import type { PortableSchema } from "../../server/catalogue/portable_schema.ts";
import { registryManifest } from "./server_json.ts";
import { NOTICE, toolIndex } from "./tool_index.ts";

export const SNAPSHOTS = "tests/server/snapshots/";

const TITLES = {
  library: "Library",
  studio: "Studio",
  pixellab: "PixelLab",
  seedream: "Seedream",
  shared: "Every endpoint",
};

function cell(text: string): string {
  return text.replace(/[|<*\\]/g, "\\$&").replace(/\s+/g, " ");
}

function table(head: string[], rows: string[][]): string {
  return [head, head.map(() => "---"), ...rows].map((row) => `| ${row.join(" | ")} |`).join("\n");
}

function argumentRows(schema: PortableSchema, prefix = ""): string[][] {
  return Object.entries(schema.properties ?? {}).flatMap(([name, property]) => {
    const { type, items, description = "" } = property;
    const choices = (property.enum ?? items?.enum)?.map((choice) => `\`${choice}\``).join(", ");
    const notes = [
      cell(description),
      choices && `One of ${choices}.`,
      property.default !== undefined && `Default \`${cell(JSON.stringify(property.default))}\`.`,
    ];
    const row = [
      `\`${prefix}${name}\`${schema.required?.includes(name) ? " (required)" : ""}`,
      items ? `${items.type}[]` : `${type}`,
      notes.filter(Boolean).join(" "),
    ];
    return [row, ...argumentRows(items ?? property, `${prefix}${name}${items ? "[]" : ""}.`)];
  });
}

/** As `a`, `b` {`c`, `d`}, with each field's meaning or choices in brackets. */
function resultFields({ properties = {}, required }: PortableSchema): string {
  return Object.entries(properties).map(([name, field]) => {
    const note = field.description?.replace(/\.$/, "") ?? field.enum?.join(", ");
    const inner = resultFields(field.items ?? field);
    const code = `\`${name}${field.items ? "[]" : ""}\``;
    return [required?.includes(name) ? `**${code}**` : code, note && `(${cell(note)})`, inner && `{${inner}}`]
      .filter(Boolean).join(" ");
  }).join(", ");
}

function toolReference({ whole, endpoints }: Catalogue): string {
  const groups = Map.groupBy(whole.tools, ({ name }) => {
    const entry = whole.find(name);
    return entry?.toolset ?? (entry?.isLibrary ? "library" : "shared");
  });
  const sections = [...groups].flatMap(([toolset, tools]) => [
    `## ${TITLES[toolset]}`,
    ...tools.flatMap(({ name, description = "", annotations }) => {
      const { input = {}, output } = whole.find(name)?.reference ?? {};
      const effect = annotations?.readOnlyHint
        ? "Reads."
        : annotations?.destructiveHint
        ? "Overwrites or deletes."
        : "Writes.";
      const rows = argumentRows(input);
      return [
        `### \`${name}\``,
        `${effect} ${cell(description)}`,
        rows.length > 0 ? table(["Argument", "Type", "Notes"], rows) : "No arguments.",
        output ? `Result: ${resultFields(output)}.` : "Result: text and an image.",
      ];
    }),
  ]);
  const sizes = endpoints.filter(({ path }) => path !== "/sse").map(({ path, tools }) => {
    const read = tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema }));
    const bytes = new TextEncoder().encode(JSON.stringify(read)).length;
    return [`\`${path}\``, String(tools.length), bytes.toLocaleString("en")];
  });
  return [
    `<!-- ${NOTICE} -->\n\n# Tools`,
    "Every tool, with all of its arguments and result fields. A field in bold is always there. The list that " +
    "a model reads is shorter: it leaves out second names for an argument, limits other than a number's " +
    "range, and some result fields. `session_info` is served only with `MCP_DIAGNOSTICS` on, and is counted below.",
    "The server's instructions say once what holds for many tools:",
    whole.instructions.split("\n\n").map((text) => `> ${cell(text)}`).join("\n>\n"),
    table(["Endpoint", "Tools", "Bytes of names, descriptions and input schemas"], sizes),
    ...sections,
  ].join("\n\n") + "\n";
}

function settingsReference(): string {
  const rows = Object.entries(settingsSchema.shape).filter(([, schema]) => schema.description).map((
    [name, schema],
  ) => [
    `\`${name}\``,
    schema instanceof z.ZodPrefault ? `\`${schema.def.defaultValue}\`` : "",
    cell(schema.description ?? ""),
  ]);
  return [
    `<!-- ${NOTICE} -->\n\n# Settings`,
    "Settings are environment variables, read once at the start. The tasks also read a `.env` file in the project " +
    "folder. An empty value counts as unset. So does a variable that a host has left unexpanded, such as " +
    "`${user_config.output_dir}`, which the log and `doctor` point out. A bad value stops the start with a line that names it. Switches take " +
    "`on`, `true`, `yes` or `1`, and `off`, `false`, `no` or `0`.",
    table(["Variable", "Default", "Meaning"], rows),
  ].join("\n\n") + "\n";
}

/** Contents by path from the project's root. */
export async function generatedFiles(): Promise<Map<string, string>> {
  const catalogue = new Catalogue(await loadTools(), readSettings({ MCP_DIAGNOSTICS: "on" }));
  return new Map([
    ["tools/_index.ts", toolIndex()],
    ["server.json", registryManifest()],
    ["pack.schema.json", JSON.stringify(manifestJsonSchema(), null, 2) + "\n"],
    ["docs/tools.md", toolReference(catalogue)],
    ["docs/settings.md", settingsReference()],
    ...catalogue.whole.tools.map((tool) =>
      [`${SNAPSHOTS}${tool.name}.json`, JSON.stringify(tool, null, 2) + "\n"] as const
    ),
  ]);
}
