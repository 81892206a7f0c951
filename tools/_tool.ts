import type { z } from "zod";
import type { Access, ToolContext } from "../core/context.ts";
import type { CardName } from "./_cards.ts";

export interface Hints {
  readOnly: boolean;
  destructive: boolean;
  idempotent: boolean;
  openWorld: boolean;
}

export interface Tool<
  Input extends z.ZodObject = z.ZodObject,
  Output extends z.ZodObject = z.ZodObject,
  Granted = unknown,
> {
  name: string;
  title: string;
  description: string;
  /** Unknown arguments are refused, unless this is a loose object. */
  input: Input;
  /** The result is parsed with it, which drops undeclared keys. */
  output: Output;
  /** The part of `output` that the tool list declares, where the whole would be too long. */
  listedOutput?: z.ZodObject;
  /** It gives no output schema and no `structuredContent`, beside which some clients drop images. */
  unstructured?: boolean;
  hints: Hints;
  access: Access<Granted>;
  /** The card that shows the result, and any status lines for the host (64 characters at most). */
  card?: { name: CardName; invoking?: string; invoked?: string };
  cardsMayCall?: boolean;
  /** The arguments in which ChatGPT passes files that the user attached. */
  fileParams?: string[];
  /** Read-only mode lists it, although its hints say that it changes something. */
  inReadOnlyMode?: boolean;
  /** It is listed only with MCP_DIAGNOSTICS. */
  diagnostic?: boolean;
  /** Returns data or throws a `Failure`. */
  run(
    args: z.output<Input>,
    context: ToolContext,
    granted: Granted,
  ): z.input<Output> | Promise<z.input<Output>>;
}

export function defineTool<Input extends z.ZodObject, Output extends z.ZodObject, Granted>(
  tool: Tool<Input, Output, Granted>,
): Tool<Input, Output, Granted> {
  return tool;
}
