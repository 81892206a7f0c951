import type { ContentBlock } from "@modelcontextprotocol/server";
import type { AuthFailure } from "../common/errors.ts";
import type { LogFields } from "../common/log.ts";
import type { ToolsetName } from "../common/settings.ts";
import type { AccessKey } from "./accounts/access_keys.ts";
import type { App } from "./app.ts";

/** Who is asking, as the transport established it. Identity is never an argument. */
export interface Principal {
  /** Over stdio. Only this caller may name paths on this machine. */
  local: boolean;
  accessKey?: AccessKey;
  /** Its sign-in through our OAuth server, which stays the same across refreshes. */
  grantId?: string;
  /** A bearer that is not ours, so Studio's to judge. Never stored. */
  studioBearer?: string;
  /** The network address of a caller with such a bearer, which tells nothing else about itself. */
  address?: string;
  /** Already verified. A secret: never stored or logged. */
  sessionId?: string;
  /** Where this caller reaches the server, for links. Absent over stdio. */
  origin?: string;
}

/** One call into the core, from a tool or a command. */
export interface ToolContext {
  app: App;
  caller: Principal;
  tool: { name: string; toolset?: ToolsetName };
  /** Aborts when the caller stops listening. It ends waits, and never paid work. */
  readonly signal: AbortSignal;
  /** When a tool call began. Its waits end within 45 s of that, whatever came before them. */
  calledAt?: number;
  /** The same for a request that is sent again with its id, and different for the caller's other requests. */
  requestId: string;
  /** Calls `drop` if the client cancels this request by name before it is answered. A lost connection is no such thing. */
  onCancelled(drop: () => void): void;
  /** Tells a client that asked for progress what is happening. */
  progress(message: string): void;
  /** Set where a job's own pictures would be thrown away: in a command, or as one job of many. */
  withoutPictures?: boolean;
  /** Adds a block, such as an image, after the result's text. */
  attach(block: ContentBlock): void;
  /** Adds to the result's `_meta`, which a card reads and the model does not. */
  meta(fields: Record<string, unknown>): void;
  /** Lets a result that is not an error still ask the client to sign in again. */
  challenge(failure: AuthFailure): void;
  /** Adds to the call's log line. */
  note(fields: LogFields): void;
}

export type SecurityScheme = { type: "noauth" } | { type: "oauth2"; scopes: string[] };

/** A credential that a tool needs. `admit` throws an `AuthFailure`, or gives the tool what it grants. */
export interface Access<Granted> {
  securitySchemes: SecurityScheme[];
  admit(context: ToolContext): Granted | Promise<Granted>;
}

export function needsNoCredential({ securitySchemes }: Access<unknown>): boolean {
  return securitySchemes.some(({ type }) => type === "noauth");
}

/** For work that no client is listening to, such as a step of a pack. */
export function quietContext(
  app: App,
  caller: Principal,
  tool: string,
  requestId: string = crypto.randomUUID(),
): ToolContext {
  const ignore = (): void => {};
  return {
    app,
    caller,
    requestId,
    tool: { name: tool },
    signal: app.closing,
    onCancelled: ignore,
    progress: ignore,
    attach: ignore,
    meta: ignore,
    challenge: ignore,
    note: ignore,
  };
}
