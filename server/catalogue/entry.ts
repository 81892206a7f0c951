import type { Tool as ToolListing } from "@modelcontextprotocol/server";
import { z } from "zod";
import { invalidArgument } from "../../common/errors.ts";
import { MAX_NESTING, MAX_VALUES, nestsDeeperThan, valuesInText } from "../../common/json.ts";
import { listingNotes } from "../../common/listing.ts";
import type { ToolsetName } from "../../common/settings.ts";
import { cardUri } from "../../tools/_cards.ts";
import type { Tool } from "../../tools/_tool.ts";
import { coerceArguments } from "./coerce.ts";
import { listedInput, listedOutput } from "./listed_schema.ts";
import type { LoadedTool } from "./load.ts";
import {
  inlineReferences,
  portableInputSchema,
  type PortableSchema,
  portableSchema,
} from "./portable_schema.ts";

const MAX_PROBLEMS = 5;

/** Many tools share one output, and converting schemas is most of the first list's time. */
const outputSchemas = new WeakMap<z.ZodObject, ToolListing["outputSchema"]>();

function outputSchemaOf(output: z.ZodObject): ToolListing["outputSchema"] {
  if (!outputSchemas.has(output)) {
    outputSchemas.set(output, listedOutput(portableSchema(z.toJSONSchema(output))));
  }
  return outputSchemas.get(output);
}

function cardMeta({ card, cardsMayCall }: Tool): Record<string, unknown> {
  if (!card && !cardsMayCall) return {};
  const resourceUri = card && cardUri(card.name);
  return {
    ui: { resourceUri, visibility: cardsMayCall ? ["model", "app"] : ["model"] },
    "openai/outputTemplate": resourceUri,
    "openai/toolInvocation/invoking": card?.invoking,
    "openai/toolInvocation/invoked": card?.invoked,
    "openai/widgetAccessible": cardsMayCall,
  };
}

function describe(issue: z.core.$ZodIssue, known: string[]): string {
  const place = issue.path.join(".");
  if (issue.code !== "unrecognized_keys") return place ? `${place}: ${issue.message}` : issue.message;
  const names = issue.keys.slice(0, MAX_PROBLEMS).map((key) => JSON.stringify(key.slice(0, 60))).join(", ");
  return place
    ? `${place}: unknown key ${names}`
    : `unknown argument ${names} (it takes ${known.join(", ")})`;
}

/** One tool with its schemas worked out, each on first use. */
export class CatalogueEntry {
  readonly tool: Tool;
  readonly toolset?: ToolsetName;
  readonly isLibrary?: boolean;
  #parser?: z.ZodObject;
  #inputSchema?: unknown;
  #listing?: ToolListing;

  constructor({ tool, toolset, isLibrary, listing }: LoadedTool) {
    this.#listing = listing;
    this.tool = tool;
    this.toolset = toolset;
    this.isLibrary = isLibrary;
  }

  get listing(): ToolListing {
    return this.#listing ??= this.#list();
  }

  /** Every argument, limit and result field, of which the listing has only part. */
  get reference(): { input: PortableSchema; output?: PortableSchema } {
    const { output, unstructured } = this.tool;
    return {
      input: portableInputSchema(this.#input()),
      output: unstructured ? undefined : portableSchema(z.toJSONSchema(output)),
    };
  }

  parseArguments(args: unknown): Record<string, unknown> {
    const parser = this.#parser ??= this.#makeParser();
    if (valuesInText(args) > MAX_VALUES) {
      throw invalidArgument(`Lists and JSON that are sent as text may hold ${MAX_VALUES} values at most.`);
    }
    const coerced = coerceArguments(args, this.#input());
    if (nestsDeeperThan(coerced, MAX_NESTING)) {
      throw invalidArgument(`Arguments may nest ${MAX_NESTING} levels at most.`);
    }
    const parsed = parser.safeParse(coerced, {
      error: ({ input }) => input === undefined ? "required" : undefined,
    });
    if (parsed.success) return parsed.data;
    const problems = parsed.error.issues.slice(0, MAX_PROBLEMS).map((issue) =>
      describe(issue, Object.keys(parser.shape))
    );
    throw invalidArgument(`${problems.join("; ").replace(/\.$/, "")}. Correct this and call again.`);
  }

  /** A misspelt `dry_run` must not be dropped. Tools with no arguments ignore the dummy that some clients send. */
  #makeParser(): z.ZodObject {
    const { input } = this.tool;
    return input.def.catchall || Object.keys(input.shape).length === 0 ? input : input.strict();
  }

  #input(): unknown {
    return this.#inputSchema ??= inlineReferences(
      z.toJSONSchema(this.tool.input, {
        io: "input",
        override: ({ zodSchema, jsonSchema }) => Object.assign(jsonSchema, listingNotes.get(zodSchema)),
      }),
    );
  }

  #list(): ToolListing {
    const { name, title, description, hints, access: { securitySchemes }, output, unstructured } = this.tool;
    const listing = {
      name,
      title,
      description,
      inputSchema: listedInput(this.#input()),
      outputSchema: unstructured ? undefined : outputSchemaOf(this.tool.listedOutput ?? output),
      annotations: {
        title,
        readOnlyHint: hints.readOnly,
        destructiveHint: hints.destructive,
        idempotentHint: hints.idempotent,
        openWorldHint: hints.openWorld,
      },
      securitySchemes,
      _meta: { securitySchemes, ...cardMeta(this.tool), "openai/fileParams": this.tool.fileParams },
    };
    return listing;
  }
}
