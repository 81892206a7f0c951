import type { Tool as ToolListing } from "@modelcontextprotocol/server";
import type { Settings, ToolsetName } from "../../common/settings.ts";
import { needsNoCredential } from "../../core/context.ts";
import type { CardName } from "../../tools/_cards.ts";
import type { Prompt, Toolset } from "../../tools/_toolset.ts";
import { enabledToolsets } from "../../tools/_toolsets.ts";
import { COMMON_INSTRUCTIONS } from "../../tools/_instructions.ts";
import { LIBRARY_INSTRUCTIONS } from "../../tools/library/_instructions.ts";
import { CatalogueEntry } from "./entry.ts";
import type { LoadedTool } from "./load.ts";

/** Clients that cap their tools cut from the end. The library and jobs go first, then what needs no credential. */
function rank(loaded: LoadedTool): number {
  if (!loaded.toolset) return 0;
  return needsNoCredential(loaded.tool.access) ? 1 : 2;
}

function isListed({ tool }: LoadedTool, settings: Settings): boolean {
  if (tool.diagnostic && !settings.MCP_DIAGNOSTICS) return false;
  return !settings.ATELIER_READ_ONLY || tool.hints.readOnly || tool.inReadOnlyMode === true;
}

function makesAssets({ name }: Toolset): boolean {
  return name !== "studio";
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
    const hasLibrary = toolsets.some(makesAssets);
    const own = entries.filter(({ toolset, isLibrary }) =>
      toolset ? this.serves(toolset) : hasLibrary || !isLibrary
    );
    this.#entries = new Map(own.map((entry) => [entry.tool.name, entry]));
    this.instructions = [
      COMMON_INSTRUCTIONS,
      ...hasLibrary ? [LIBRARY_INSTRUCTIONS] : [],
      ...toolsets.map(({ instructions }) => instructions),
    ].join("\n\n");
    this.prompts = toolsets.flatMap(({ prompts = [] }) => prompts)
      .filter(({ needs = [] }) => needs.every((name) => this.serves(name)));
    this.servesAnonymous = own.some(({ tool }) => needsNoCredential(tool.access));
    this.cards = [...new Set(own.flatMap(({ tool }) => tool.card?.name ?? []))];
  }

  /** Always the same array, so that its serialised form can be kept. */
  get tools(): ToolListing[] {
    return this.#tools ??= [...this.#entries.values()].map(({ listing }) => listing);
  }

  serves(toolset: ToolsetName): boolean {
    return this.toolsets.some(({ name }) => name === toolset);
  }

  find(name: string): CatalogueEntry | undefined {
    return this.#entries.get(name);
  }
}

export class Catalogue {
  /** `/mcp`, which stdio serves too. */
  readonly whole: Endpoint;
  readonly endpoints: Endpoint[];

  constructor(tools: LoadedTool[], settings: Settings) {
    const toolsets = enabledToolsets(settings);
    const entries = tools
      .filter((loaded) => isListed(loaded, settings))
      .sort((a, b) => rank(a) - rank(b))
      .map((tool) => new CatalogueEntry(tool));
    this.whole = new Endpoint("/mcp", toolsets, entries);
    this.endpoints = [
      this.whole,
      new Endpoint("/sse", toolsets, entries),
      ...toolsets.map((toolset) => new Endpoint(`/mcp/${toolset.name}`, [toolset], entries)),
      ...toolsets.some(makesAssets) ? [new Endpoint("/mcp/art", toolsets.filter(makesAssets), entries)] : [],
    ];
  }
}
