import { host, updateHost } from "./host.ts";
import { type Outcome, toOutcome } from "./outcome.ts";

/** ChatGPT's bridge. Which members exist varies between its apps. */
export interface OpenAiGlobals {
  toolOutput?: unknown;
  toolResponseMetadata?: Record<string, unknown> | null;
  theme?: "light" | "dark";
  locale?: string;
  widgetState?: unknown;
  setWidgetState?: (state: Record<string, unknown>) => Promise<void>;
  callTool?: (name: string, args: Record<string, unknown>) => Promise<unknown>;
  openExternal?: (link: { href: string }) => Promise<void>;
  sendFollowUpMessage?: (message: { prompt: string }) => Promise<void>;
  notifyIntrinsicHeight?: (pixels: number) => void;
}

declare global {
  var openai: OpenAiGlobals | undefined;
}

function resultOf({ toolOutput, toolResponseMetadata }: OpenAiGlobals): Outcome | undefined {
  if (toolOutput) return toOutcome(toolOutput);
  // Of a failure this bridge passes on the metadata alone, so it must not replace a fuller account.
  const code = toolResponseMetadata?.code;
  return typeof code === "string" && !host.result ? { ok: false, code } : undefined;
}

function readGlobals(): void {
  const bridge = globalThis.openai;
  if (!bridge) return;
  const callTool = bridge.callTool?.bind(bridge);
  const openExternal = bridge.openExternal?.bind(bridge);
  const sendFollowUp = bridge.sendFollowUpMessage?.bind(bridge);
  updateHost({
    result: resultOf(bridge),
    theme: bridge.theme,
    locale: bridge.locale,
    saved: bridge.widgetState,
    save: bridge.setWidgetState?.bind(bridge),
    callTool: callTool && (async (name, args) => toOutcome(await callTool(name, args))),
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
