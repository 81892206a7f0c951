import type { CallToolResult, ContentBlock, RequestId } from "@modelcontextprotocol/server";
import { isAhead, MINUTE } from "../../common/clock.ts";
import { AuthFailure, Failure } from "../../common/errors.ts";
import type { LogFields } from "../../common/log.ts";
import { noteAccessKeyUse } from "../../core/accounts/access_keys.ts";
import { type App, service } from "../../core/app.ts";
import { asFailure } from "../../core/failures.ts";
import type { Principal, ToolContext } from "../../core/context.ts";
import type { Endpoint } from "../catalogue/catalogue.ts";
import type { CatalogueEntry } from "../catalogue/entry.ts";
import { type Report, traceToolCall } from "../telemetry.ts";
import { challengeHeader } from "./challenge.ts";
import { PendingCall } from "./pending_calls.ts";
import { noteSuccess } from "./rate_limit.ts";

/** What a transport knows about one request. */
export interface RequestScope {
  caller: Principal;
  bearerDigest?: string;
  /** Whose request ids these are: a session, a stdio process or a credential. A secret. */
  sender: string;
  /** A function, because making an HTTP request's signal costs time that most calls need not spend. */
  signal(): AbortSignal;
  /** Set by a call that failed on its credential, so that HTTP can answer with a challenge. */
  authFailure?: AuthFailure;
}

export interface ToolCall {
  /** As the client gave it. */
  id: RequestId;
  name: string;
  args: unknown;
  scope: RequestScope;
  progress(message: string): void;
}

const nextUseNote = service(() => new Map<string, number>());

function noteUse(app: App, accessKeyId: string): void {
  const now = app.clock.now();
  if (isAhead(nextUseNote(app).get(accessKeyId), now, MINUTE)) return;
  nextUseNote(app).set(accessKeyId, now + MINUTE);
  app.background("access_key_use", () => noteAccessKeyUse(app.db, accessKeyId));
}

class CallContext implements ToolContext {
  readonly caller: Principal;
  readonly calledAt: number;
  readonly tool: ToolContext["tool"];
  readonly attached: ContentBlock[] = [];
  readonly fields: LogFields = {};
  resultMeta?: Record<string, unknown>;
  challenged?: AuthFailure;
  isAnswered = false;

  constructor(
    readonly app: App,
    private call: ToolCall,
    private pending: PendingCall,
    entry: CatalogueEntry | undefined,
  ) {
    this.calledAt = app.clock.now();
    this.caller = call.scope.caller;
    this.tool = { name: entry?.tool.name ?? "unknown", toolset: entry?.toolset };
  }

  get signal(): AbortSignal {
    return this.pending.signal;
  }

  get requestId(): string {
    return this.pending.requestId;
  }

  progress = (message: string): void => {
    if (!this.isAnswered) this.call.progress(message);
  };
  onCancelled = (drop: () => void): void => this.pending.onCancelled(drop);
  attach = (block: ContentBlock): void => {
    this.attached.push(block);
  };
  meta = (fields: Record<string, unknown>): void => {
    this.resultMeta = { ...this.resultMeta, ...fields };
  };
  challenge = (failure: AuthFailure): void => {
    this.challenged = failure;
  };
  note = (fields: LogFields): void => {
    Object.assign(this.fields, fields);
  };
}

function challengeMeta(
  failure: Failure | undefined,
  endpoint: Endpoint,
  { origin }: Principal,
): CallToolResult["_meta"] {
  if (!(failure instanceof AuthFailure) || !origin) return undefined;
  return { "mcp/www_authenticate": [challengeHeader(failure, endpoint, origin)] };
}

function failureResult(failure: Failure, endpoint: Endpoint, caller: Principal): CallToolResult {
  const { code, message, retryable, status = 0 } = failure;
  return {
    isError: true,
    content: [{ type: "text", text: `${code}: ${message}` }],
    _meta: { code, retryable, status, ...challengeMeta(failure, endpoint, caller) },
  };
}

/** Its code is loaded here, as a start has no need of Studio's client. */
function advised(context: ToolContext, failure: AuthFailure, access: "read" | "write"): Promise<unknown> {
  return import("../../core/studio/sign_in/links.ts")
    .then(({ withSignInLink }) => withSignInLink(context, failure, access))
    .catch((cause: unknown) => cause);
}

export function callTool(app: App, endpoint: Endpoint, call: ToolCall): Promise<CallToolResult> {
  return traceToolCall((report) => runTool(app, endpoint, call, report));
}

/** The one error boundary: whatever a tool returns or throws becomes an MCP result and one log line. */
async function runTool(
  app: App,
  endpoint: Endpoint,
  call: ToolCall,
  report?: Report,
): Promise<CallToolResult> {
  const started = performance.now();
  const entry = endpoint.find(call.name);
  const pending = new PendingCall(app, call.scope.sender, call.id, call.scope.signal);
  const context = new CallContext(app, call, pending, entry);
  const { caller } = context;
  let outcome = "ok";
  try {
    if (!entry) {
      const name = JSON.stringify(call.name.slice(0, 80));
      throw new Failure(
        "tool_not_allowed",
        `This server does not offer a tool named ${name} here. Use a listed tool.`,
      );
    }
    if (caller.accessKey) noteUse(app, caller.accessKey.id);
    const { tool } = entry;
    const granted = await tool.access.admit(context);
    const structuredContent = tool.output.parse(
      await tool.run(entry.parseArguments(call.args), context, granted),
    );
    noteSuccess(app, call.scope.bearerDigest, entry);
    const challenge = challengeMeta(context.challenged, endpoint, caller);
    return {
      content: [{ type: "text", text: JSON.stringify(structuredContent) }, ...context.attached],
      structuredContent: tool.unstructured ? undefined : structuredContent,
      _meta: challenge ? { ...context.resultMeta, ...challenge } : context.resultMeta,
    };
  } catch (error) {
    const access = entry?.tool.hints.readOnly ? "read" : "write";
    const failure = asFailure(
      app,
      error instanceof AuthFailure ? await advised(context, error, access) : error,
    );
    outcome = failure.code;
    if (failure instanceof AuthFailure) call.scope.authFailure = failure;
    const result = failureResult(failure, endpoint, caller);
    // A card that several tools share cannot tell that this failure changed nothing.
    const isCardsRead = entry?.tool.card && access === "read";
    return isCardsRead ? { ...result, _meta: { ...result._meta, card: { readOnly: true } } } : result;
  } finally {
    context.isAnswered = true;
    pending.end();
    const ms = Math.round(performance.now() - started);
    const line = {
      tool: context.tool.name,
      outcome,
      ms,
      accessKey: caller.accessKey?.id,
      ...context.fields,
    };
    app.log("tool_call", line);
    report?.(line);
  }
}
