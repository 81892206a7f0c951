import { host, updateHost } from "./host.ts";
import { type Outcome, toOutcome } from "./outcome.ts";

/** ChatGPT's bridge. Which members exist varies between its apps. */
export interface OpenAiGlobals {
  toolOutput?: unknown;
  toolResponseMetadata?: Record<string, unknown> | null;
  theme?: "light" | "dark";
  locale?: string;
  widgetState?: Record<string, unknown> | null;
  setWidgetState?: (state: Record<string, unknown>) => Promise<void>;
  callTool?: (name: string, args: Record<string, unknown>) => Promise<unknown>;
  openExternal?: (link: { href: string }) => Promise<void>;
  sendFollowUpMessage?: (message: { prompt: string }) => Promise<void>;
  notifyIntrinsicHeight?: (pixels: number) => void;
}

declare global {
  var openai: OpenAiGlobals | undefined;
}

/** The standard bridge gives up on a call after as long. */
const CALL_TIMEOUT_MS = 60_000;

function timeOut(): Promise<never> {
  return new Promise((_, reject) =>
    setTimeout(reject, CALL_TIMEOUT_MS, new Error("The host did not answer."))
  );
}

/** This bridge passes on no text or images, so it must not replace the standard one's fuller account. */
function resultOf({ toolOutput, toolResponseMetadata }: OpenAiGlobals): Outcome | undefined {
  if (host.result) return undefined;
  if (toolResponseMetadata?.card && !toolResponseMetadata.code) {
    return toOutcome({ structuredContent: toolOutput, _meta: toolResponseMetadata });
  }
  if (toolOutput) return toOutcome(toolOutput);
  return toolResponseMetadata?.code ? toOutcome({ isError: true, _meta: toolResponseMetadata }) : undefined;
}

function readGlobals(): void {
  const bridge = globalThis.openai;
  if (!bridge) return;
  const callTool = bridge.callTool?.bind(bridge);
  const openExternal = bridge.openExternal?.bind(bridge);
  const sendFollowUp = bridge.sendFollowUpMessage?.bind(bridge);
  const setState = bridge.setWidgetState?.bind(bridge);
  updateHost({
    result: resultOf(bridge),
    theme: bridge.theme,
    locale: bridge.locale,
    saved: bridge.widgetState?.privateContent,
    // ChatGPT shows the model any other part of a card's state.
    save: setState && ((privateContent) => setState({ privateContent })),
    callTool: callTool &&
      (async (name, args) => toOutcome(await Promise.race([callTool(name, args), timeOut()]))),
    openLink: openExternal && ((href) => openExternal({ href })),
    sendMessage: sendFollowUp && ((prompt) => sendFollowUp({ prompt })),
  });
}

export function connectOpenAiHost(): void {
  readGlobals();
  addEventListener("openai:set_globals", readGlobals);
  new ResizeObserver(() => globalThis.openai?.notifyIntrinsicHeight?.(document.body.offsetHeight))
    .observe(document.body);
}
