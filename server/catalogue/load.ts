import { readdirSync } from "node:fs";
import { join } from "node:path";
import type { Tool as ToolListing } from "@modelcontextprotocol/server";
import { SOURCE_FOLDER } from "../../common/runtime/launch.ts";
import { TOOLSET_NAMES, type ToolsetName } from "../../common/settings.ts";
import type { Tool } from "../../tools/_tool.ts";

export interface LoadedTool {
  tool: Tool;
  /** Absent for a tool that every toolset shares. */
  toolset?: ToolsetName;
  /** It is served wherever assets are made. */
  isLibrary?: boolean;
  /** The packed build has it ready, since converting schemas is a fifth of a start. */
  listing?: ToolListing;
}

/** The tool files under `tools/`, as `<toolset>/<name>.ts`, in the order they are listed. */
export function toolFiles(folder: string): string[] {
  return ["library/", "", ...TOOLSET_NAMES.map((name) => `${name}/`)].flatMap((prefix) =>
    readdirSync(join(folder, prefix))
      .filter((name) => /^[a-z]\w*\.ts$/.test(name))
      .map((name) => prefix + name).sort()
  );
}

async function importFolder(folder: string): Promise<[string, Tool][]> {
  return await Promise.all(
    toolFiles(folder).map(async (file) => {
      const module: { default: Tool } = await import(`../../tools/${file}`);
      return [file, module.default];
    }),
  );
}

/** Every tool: from the folder where there is one to read, and otherwise from the generated index. */
export async function loadTools(): Promise<LoadedTool[]> {
  const found: [string, Tool, ToolListing?][] = SOURCE_FOLDER
    ? await importFolder(join(SOURCE_FOLDER, "tools"))
    : (await import("../../tools/_index.ts")).default;
  return found.map(([file, tool, listing]) => ({
    tool,
    listing,
    toolset: TOOLSET_NAMES.find((name) => file.startsWith(`${name}/`)),
    isLibrary: file.startsWith("library/"),
  }));
}
