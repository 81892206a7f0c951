/** The tools on offer. What is listed is what is enforced. */
import { z } from "zod";
import { Refusal } from "../../faults.ts";
import type { Args } from "../../model.ts";
import type { Switches } from "../../switches.ts";
import { CHARACTER_TOOLS } from "./characters.ts";
import { flag, list, optional, type Schema, text, tool, type ToolSpec } from "./dialect.ts";
import { OBJECT_TOOLS } from "./objects.ts";

const help = tool("Ask how to use PixelLab.", { question: text("The question", { maxLength: 2000 }) });

const ACCOUNT_TOOLS: Record<string, ToolSpec> = {
  agent_help: help,
  search_help: help,
  get_balance: tool("The account's generations and credits."),
  list_jobs: tool("The account's running jobs.", { include_recent: flag("Finished jobs too", false) }),
  list_projects: tool("The account's projects, with their git addresses."),
  chat_send_message: tool("Write to the account's chat.", { message: text("What to say") }),
  sandbox_bash: tool("Run a command in the account's sandbox.", { command: text("The command") }),
  create_ui_asset: tool("Queue a user interface panel.", {
    description: text("What to draw"),
    pieces: optional(list("Parts of the panel", { anyOf: [{ type: "string" }, { type: "object" }] })),
  }),
};

function annotationsOf(name: string): Record<string, boolean> {
  const readOnlyHint = /^(get|list)_|_help$/.test(name) && name !== "get_map_object";
  const destructiveHint = /^(delete|dismiss)_/.test(name);
  const idempotentHint = !/^(create|animate|select|chat|sandbox)_/.test(name);
  return { readOnlyHint, destructiveHint, idempotentHint, openWorldHint: false };
}

export class Catalogue {
  #tools = new Map(Object.entries({ ...CHARACTER_TOOLS, ...OBJECT_TOOLS, ...ACCOUNT_TOOLS }));
  #validators = new Map<string, z.ZodType>();

  offers(name: string, { helpTool }: Switches): boolean {
    return name.endsWith("_help") ? name === helpTool : this.#tools.has(name);
  }

  list(switches: Switches): unknown[] {
    if (switches.emptyToolList) return [];
    return [...this.#tools].filter(([name]) => this.offers(name, switches)).map(([name, spec]) => ({
      name,
      ...spec,
      annotations: annotationsOf(name),
      _meta: { fastmcp: { tags: [] } },
    }));
  }

  edit(name: string, change: (schema: Schema & Required<Pick<Schema, "properties">>) => unknown): void {
    const spec = this.#spec(name);
    // A JSON copy, because tools and properties share schema objects.
    const inputSchema = JSON.parse(JSON.stringify(spec.inputSchema));
    change(inputSchema);
    this.#tools.set(name, { ...spec, inputSchema });
    this.#validators.delete(name);
  }

  /** The arguments with their defaults filled in. */
  validate(name: string, args: Args): Args {
    const validator = this.#validators.get(name) ??
      z.fromJSONSchema(this.#spec(name).inputSchema as z.core.JSONSchema.JSONSchema);
    this.#validators.set(name, validator);
    const { data, error } = validator.safeParse(args);
    if (!error) return data as Args;
    const problems = error.issues.map(({ path, message }) => [...path, message].join(": "));
    throw new Refusal(`Input validation error: ${problems.join("; ")}`, { isError: true });
  }

  #spec(name: string): ToolSpec {
    const spec = this.#tools.get(name);
    if (!spec) throw new Error(`The PixelLab simulator has no tool ${name}`);
    return spec;
  }
}
