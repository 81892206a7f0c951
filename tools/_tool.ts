import type { ContentBlock } from "@modelcontextprotocol/server";
import type { z } from "zod";
import type { AuthFailure } from "../common/errors.ts";
import type { LogFields } from "../common/log.ts";
import type { Settings, ToolsetName } from "../common/settings.ts";
import type { AccessKey } from "../store/access_keys.ts";
import type { App } from "./_app.ts";
import type { CardName } from "./_cards.ts";

/** Who is asking, as the transport established it. Identity is never an argument. */
export interface Caller {
  /** Over stdio. Only this caller may name paths on this machine. */
  local: boolean;
  accessKey?: AccessKey;
  /** A bearer that is not ours, so Studio's to judge. Never stored. */
  studioBearer?: string;
  /** Already verified. A secret: never stored or logged. */
  sessionId?: string;
  /** Where this caller reaches the server, for links. Absent over stdio. */
  origin?: string;
}

export interface ToolContext {
  app: App;
  caller: Caller;
  tool: { name: string; toolset?: ToolsetName };
  /** Aborts when the caller stops listening. It ends waits, and never paid work. */
  readonly signal: AbortSignal;
  /** Tells a client that asked for progress what is happening. */
  progress(message: string): void;
  /** Adds a block, such as an image, after the result's text. */
  attach(block: ContentBlock): void;
  /** Lets a result that is not an error still ask the client to sign in again. */
  challenge(failure: AuthFailure): void;
  /** Adds to the call's log line. */
  note(fields: LogFields): void;
}

export type SecurityScheme = { type: "noauth" } | { type: "oauth2"; scopes: string[] };

/** A credential that a tool needs. `admit` throws an `AuthFailure`, or gives the tool what it grants. */
export interface Access<Grant> {
  securitySchemes: SecurityScheme[];
  admit(context: ToolContext): Grant | Promise<Grant>;
}

export interface Hints {
  readOnly: boolean;
  destructive: boolean;
  idempotent: boolean;
  openWorld: boolean;
}

export interface Tool<
  Input extends z.ZodObject = z.ZodObject,
  Output extends z.ZodObject = z.ZodObject,
  Grant = unknown,
> {
  name: string;
  title: string;
  description: string;
  /** Unknown arguments are refused, unless this is a loose object. */
  input: Input;
  /** The result is parsed with it, which drops undeclared keys. */
  output: Output;
  hints: Hints;
  access: Access<Grant>;
  /** The card that shows the result, and the host's status lines (64 characters at most). */
  card?: { name: CardName; invoking: string; invoked: string };
  cardsMayCall?: boolean;
  /** Whether these settings list the tool. By default read-only mode hides all but read-only tools. */
  enabled?(settings: Settings): boolean;
  /** Returns data or throws a `Failure`. */
  run(args: z.output<Input>, context: ToolContext, grant: Grant): z.input<Output> | Promise<z.input<Output>>;
}

export function defineTool<Input extends z.ZodObject, Output extends z.ZodObject, Grant>(
  tool: Tool<Input, Output, Grant>,
): Tool<Input, Output, Grant> {
  return tool;
}
