import {
  type ProgressNotification,
  type ProgressToken,
  ProtocolError,
  ProtocolErrorCode,
  type RequestId,
  Server,
  type ServerContext,
} from "@modelcontextprotocol/server";
import { MINUTE } from "../../common/clock.ts";
import type { App } from "../../core/app.ts";
import type { Endpoint } from "../catalogue/catalogue.ts";
import { NAME, VERSION } from "../version.ts";
import { callTool, type RequestScope } from "./call_tool.ts";
import { CARD_MIME_TYPE, listCards, readCard } from "./cards.ts";

/** Modern is 2026-07-28, which has no handshake and no session. Legacy is every version before it. */
export type Era = "legacy" | "modern";

export const MODERN_VERSION = "2026-07-28";
export const SERVER_INFO = { name: NAME, title: "Atelier", version: VERSION };

/** Lists are the same for every caller, and change only when the server is restarted. */
const SHARED = { ttlMs: 10 * MINUTE, cacheScope: "public" } as const;

/** Whether a modern request's headers repeat its version, its method and a call's tool to the letter. */
export function headersAgree(
  headers: Headers,
  { method, params }: { method: string; params?: Record<string, unknown> },
): boolean {
  return headers.get("mcp-protocol-version") === MODERN_VERSION && headers.get("mcp-method") === method &&
    (method !== "tools/call" || headers.get("mcp-name") === params?.name);
}

/** Numbers a call's progress notices. A client that sent no token gets none. */
export function progressReporter(
  progressToken: ProgressToken | undefined,
  send: (notice: ProgressNotification) => void,
): (message: string) => void {
  let step = 0;
  return (message) => {
    if (progressToken === undefined) return;
    send({ method: "notifications/progress", params: { progressToken, progress: ++step, message } });
  };
}

/** The SDK's low-level server over a prebuilt catalogue. It keeps nothing about a caller between requests. */
export class EndpointServer extends Server {
  constructor(
    app: App,
    endpoint: Endpoint,
    scopeOf: (context: ServerContext) => RequestScope,
    clientIdOf = (context: ServerContext): RequestId => context.mcpReq.id,
  ) {
    super(SERVER_INFO, {
      instructions: endpoint.instructions,
      capabilities: {
        tools: { listChanged: false },
        resources: { listChanged: false },
        prompts: { listChanged: false },
        extensions: { "io.modelcontextprotocol/ui": { mimeTypes: [CARD_MIME_TYPE] } },
      },
      cacheHints: {
        "server/discover": SHARED,
        "tools/list": SHARED,
        "prompts/list": SHARED,
        "resources/list": SHARED,
        "resources/templates/list": SHARED,
        "resources/read": SHARED,
      },
    });

    this.setRequestHandler("tools/list", () => ({ tools: endpoint.tools }));
    this.setRequestHandler("tools/call", ({ params: { name, arguments: args, _meta } }, context) => {
      // A client that has gone away misses only the notice.
      const progress = progressReporter(
        _meta?.progressToken,
        (notice) => context.mcpReq.notify(notice).catch(() => {}),
      );
      return callTool(app, endpoint, {
        id: clientIdOf(context),
        name,
        args,
        scope: scopeOf(context),
        progress,
      });
    });

    this.setRequestHandler("resources/list", (_request, context) => ({
      resources: listCards(endpoint, app.settings, scopeOf(context).caller.origin),
    }));
    this.setRequestHandler("resources/templates/list", () => ({ resourceTemplates: [] }));
    this.setRequestHandler("resources/read", async ({ params }, context) => ({
      contents: [await readCard(endpoint, app.settings, scopeOf(context).caller.origin, params.uri)],
    }));

    this.setRequestHandler("prompts/list", () => ({
      prompts: endpoint.prompts.map(({ text: _text, needs: _needs, ...listing }) => listing),
    }));
    this.setRequestHandler("prompts/get", ({ params: { name, arguments: args = {} } }) => {
      const prompt = endpoint.prompts.find((prompt) => prompt.name === name);
      const missing = prompt?.arguments?.find(({ name, required }) => required && !args[name]?.trim());
      if (!prompt || missing) {
        const message = missing
          ? `This prompt needs the argument ${missing.name}.`
          : "There is no such prompt.";
        throw new ProtocolError(ProtocolErrorCode.InvalidParams, message);
      }
      const content = { type: "text", text: prompt.text(args) } as const;
      return { description: prompt.description, messages: [{ role: "user", content }] };
    });
  }

  /** Fixes the era of a server that outlives one request, as the SDK's entry points do for those they make. */
  pinModern(): void {
    this._negotiatedProtocolVersion = MODERN_VERSION;
  }
}
