/** A chat client in miniature: shows a card in a sandboxed frame, under a CSP, behind one of the two bridges. */
import {
  AppBridge,
  type McpUiHostContext,
  PostMessageTransport,
} from "@modelcontextprotocol/ext-apps/app-bridge";
import type { OpenAiGlobals } from "../cards/kit/openai_host.ts";

export type ToolResult = Parameters<AppBridge["sendToolResult"]>[0];

export interface Look {
  theme: "light" | "dark";
  locale: string;
}

export interface FrameOptions extends Look {
  html: string;
  csp: { resourceDomains?: string[]; connectDomains?: string[] };
  bridge: "standard" | "openai";
  result?: ToolResult;
  saved?: Record<string, unknown>;
  /** The tool that gave the result, as it is listed. */
  tool?: NonNullable<McpUiHostContext["toolInfo"]>["tool"];
  /** Left out, the host does not let cards call tools. */
  callTool?: (name: string, args: Record<string, unknown>) => Promise<ToolResult>;
  /** Told of all else that the card asks for, and answers whether it was done. */
  onRequest: (kind: "link" | "message" | "context" | "save", value: unknown) => Promise<boolean>;
}

export interface FrameControls {
  restyle: (look: Look) => void;
  /** Gives the card another result, and resolves once it has it. The standard bridge alone can. */
  deliver?: (result: ToolResult) => Promise<unknown>;
  tearDown: () => Promise<unknown>;
}

/** The policy that the MCP Apps specification has hosts build from a resource's declared domains. */
function policyOf({ resourceDomains = [], connectDomains = [] }: FrameOptions["csp"]): string {
  const resources = resourceDomains.join(" ");
  return `default-src 'none'; script-src 'unsafe-inline' ${resources}; style-src 'unsafe-inline' ${resources}; ` +
    `img-src data: ${resources}; connect-src ${connectDomains.join(" ") || "'none'"}; base-uri 'none'`;
}

export async function showCard(parent: HTMLElement, options: FrameOptions): Promise<FrameControls> {
  const frame = document.createElement("iframe");
  frame.sandbox.add("allow-scripts");
  frame.title = "Card";
  frame.style.cssText = "display:block;width:100%;height:72px;border:0";
  parent.append(frame);
  const card = frame.contentWindow;
  if (!card) throw new Error("The card's parent is not in the page.");

  const resize = (height: unknown): void => void (frame.style.height = `${height}px`);
  const load = (prelude = ""): void => {
    const policy = `<meta http-equiv="Content-Security-Policy" content="${policyOf(options.csp)}">`;
    frame.srcdoc = options.html.replace("<head>", () => `<head>${policy}${prelude}`);
  };
  return await (options.bridge === "openai" ? hostOpenAi : hostStandard)({ card, load, resize }, options);
}

interface Frame {
  card: Window;
  load: (prelude?: string) => void;
  resize: (height: unknown) => void;
}

async function hostStandard({ card, load, resize }: Frame, options: FrameOptions): Promise<FrameControls> {
  const { callTool, onRequest, result, theme, locale, saved, tool } = options;
  const offers = { openLinks: {}, viewState: { maxBytes: 4096 }, ...callTool && { serverTools: {} } };
  const bridge = new AppBridge(null, { name: "atelier-preview", version: "1" }, offers, {
    hostContext: { theme, locale, viewState: saved ?? null, toolInfo: tool && { tool } },
  });
  if (callTool) bridge.oncalltool = ({ name, arguments: args = {} }) => callTool(name, args);
  bridge.onopenlink = async ({ url }) => ({ isError: !await onRequest("link", url) });
  bridge.onmessage = async ({ content: [block] }) => ({
    isError: !await onRequest("message", block?.type === "text" && block.text),
  });
  bridge.onupdatemodelcontext = ({ content }) => onRequest("context", content).then(() => ({}));
  bridge.onsetviewstate = ({ state }) => onRequest("save", state).then(() => ({}));
  bridge.onsizechange = ({ height }) => resize(height);
  bridge.oninitialized = async () => {
    await bridge.sendToolInput({ arguments: {} });
    if (result) await bridge.sendToolResult(result);
  };
  await bridge.connect(new PostMessageTransport(card, card));
  load();
  return {
    restyle: (look) => bridge.sendHostContextChange({ ...look }),
    deliver: (result) => bridge.sendToolResult(result).then(() => bridge.request({ method: "ping" })),
    tearDown: () => bridge.teardownResource({}),
  };
}

/** Runs inside the frame, as text, so it can use nothing from around it. */
function installOpenAi(globals: OpenAiGlobals, canCallTools: boolean): void {
  const ask = (kind: string, ...values: unknown[]): Promise<void> =>
    new Promise((resolve, reject) => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = ({ data }) => data ? resolve(data) : reject(new Error("Declined"));
      parent.postMessage({ kind, values }, "*", [port2]);
    });
  const bridge: OpenAiGlobals = globalThis.openai = {
    ...globals,
    callTool: canCallTools ? (name, args) => ask("tool", name, args) : undefined,
    openExternal: ({ href }) => ask("link", href),
    sendFollowUpMessage: ({ prompt }) => ask("message", prompt),
    setWidgetState: (state) => ask("save", state),
    notifyIntrinsicHeight: (pixels) => ask("height", pixels),
  };
  addEventListener("message", ({ data }) => {
    Object.assign(bridge, data.globals);
    dispatchEvent(new CustomEvent("openai:set_globals", { detail: data }));
  });
}

/** Leaves the standard handshake unanswered, so that the card has `window.openai` alone. */
function hostOpenAi({ card, load, resize }: Frame, options: FrameOptions): FrameControls {
  const { callTool, onRequest, result, theme, locale, saved } = options;
  const listening = new AbortController();
  addEventListener("message", async ({ source, data: { kind, values }, ports: [reply] }) => {
    if (source !== card || !reply) return;
    if (kind === "height") return resize(values[0]);
    reply.postMessage(
      await (kind === "tool" ? callTool?.(values[0], values[1]) : onRequest(kind, values[0])),
    );
  }, { signal: listening.signal });

  const output = {
    toolOutput: result?.structuredContent ?? null,
    toolResponseMetadata: result?._meta ?? null,
  };
  const globals = JSON.stringify({ ...output, theme, locale, widgetState: saved }).replaceAll("<", "\\u003c");
  load(`<script>(${installOpenAi})(${globals}, ${callTool !== undefined})</script>`);
  return {
    restyle: (look) => card.postMessage({ globals: { ...output, ...look } }, "*"),
    tearDown: () => Promise.resolve(listening.abort()),
  };
}
