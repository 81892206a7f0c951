import type { Tool as ToolListing } from "@modelcontextprotocol/server";
import type { Settings, ToolsetName } from "../../common/settings.ts";
import type { CardName } from "../../tools/_cards.ts";
import type { Tool } from "../../tools/_tool.ts";
import type { LiveInput, Prompt, Toolset } from "../../tools/_toolset.ts";
import { enabledToolsets } from "../../tools/_toolsets.ts";
import { CatalogueEntry } from "./entry.ts";
import type { LoadedTool } from "./load.ts";

function isOpen({ tool }: LoadedTool): boolean {
  return tool.access.securitySchemes.some(({ type }) => type === "noauth");
}

/** What one URL serves. It follows from the URL and the settings alone, never from a credential. */
export class Endpoint {
  readonly instructions: string;
  readonly prompts: Prompt[];
  readonly cards: CardName[];
  /** Whether any of its tools needs no credential. */
  readonly servesAnonymous: boolean;
  #entries: Map<string, CatalogueEntry>;
  #tools?: ToolListing[];

  constructor(readonly path: string, readonly toolsets: Toolset[], entries: CatalogueEntry[]) {
    const own = entries.filter(({ toolset }) => !toolset || this.serves(toolset));
    this.#entries = new Map(own.map((entry) => [entry.tool.name, entry]));
    this.instructions = toolsets.map(({ instructions }) => instructions).join("\n\n");
    this.prompts = toolsets.flatMap(({ prompts = [] }) => prompts)
      .filter(({ needs = [] }) => needs.every((name) => this.serves(name)));
    this.servesAnonymous = own.some(isOpen);
    this.cards = [...new Set(own.flatMap(({ tool }) => tool.card?.name ?? []))];
  }

  /** The same array until a schema changes, so that its serialised form can be kept. */
  get tools(): ToolListing[] {
    return this.#tools ??= [...this.#entries.values()].map(({ listing }) => listing);
  }

  serves(toolset: ToolsetName): boolean {
    return this.toolsets.some(({ name }) => name === toolset);
  }

  toolsOf(toolset: ToolsetName): Tool[] {
    return [...this.#entries.values()].filter((entry) => entry.toolset === toolset).map(({ tool }) => tool);
  }

  find(name: string): CatalogueEntry | undefined {
    return this.#entries.get(name);
  }

  replace(entry: CatalogueEntry): void {
    if (!this.#entries.has(entry.tool.name)) return;
    this.#entries.set(entry.tool.name, entry);
    this.#tools = undefined;
  }
}

export class Catalogue {
  /** `/mcp`, which stdio serves too. */
  readonly whole: Endpoint;
  readonly endpoints: Endpoint[];

  constructor(tools: LoadedTool[], settings: Settings) {
    const toolsets = enabledToolsets(settings);
    const entries = tools
      .filter(({ tool }) => tool.enabled?.(settings) ?? (tool.hints.readOnly || !settings.ATELIER_READ_ONLY))
      // Clients that cap their tools cut from the end, so those that sign in and need no credential go first.
      .sort((a, b) => Number(isOpen(b)) - Number(isOpen(a)))
      .map((tool) => new CatalogueEntry(tool));
    this.whole = new Endpoint("/mcp", toolsets, entries);
    this.endpoints = [
      this.whole,
      new Endpoint("/sse", toolsets, entries),
      ...toolsets.map((toolset) => new Endpoint(`/mcp/${toolset.name}`, [toolset], entries)),
    ];
  }

  /** A toolset may replace the input schemas of its own tools only. */
  replaceInputs(toolset: ToolsetName, inputs: Map<string, LiveInput>): void {
    for (const [name, live] of inputs) {
      const current = this.whole.find(name);
      if (current?.toolset !== toolset) continue;
      const entry = new CatalogueEntry(current, live);
      for (const endpoint of this.endpoints) endpoint.replace(entry);
    }
  }
}
