import { type Outcome, unanswered } from "./outcome.ts";

/** What the host has told the card so far. An action is absent when the host does not offer it. */
export interface Host {
  result?: Outcome;
  /** The tool that the card belongs to changes nothing. Not every host says. */
  readOnly?: boolean;
  cancelled?: boolean;
  tornDown?: boolean;
  theme?: "light" | "dark";
  background?: string;
  locale?: string;
  /** What `save` stored the last time that this card was shown. */
  saved?: unknown;
  callTool?: (name: string, args: Record<string, unknown>, signal?: AbortSignal) => Promise<Outcome>;
  openLink?: (url: string) => Promise<unknown>;
  sendMessage?: (text: string) => Promise<unknown>;
  /** Lets the model know of something done in the card, without starting a turn. */
  tellModel?: (text: string) => Promise<unknown>;
  save?: (state: Record<string, unknown>) => Promise<unknown>;
}

export const host: Host = {};
export const hostChanges = new EventTarget();

export function updateHost(change: Host): void {
  const given = Object.entries(change).filter(([, value]) => value !== undefined);
  Object.assign(host, Object.fromEntries(given));
  hostChanges.dispatchEvent(new Event("change"));
}

/** Calls a tool. A host that cannot, or fails to, gives a refusal with no code. */
export async function callTool(
  name: string,
  args: Record<string, unknown>,
  signal?: AbortSignal,
): Promise<Outcome> {
  return await host.callTool?.(name, args, signal).catch(unanswered) ?? { ok: false };
}

/** Whether the host offers an action and carried it out. */
export async function attempt<T>(
  action: ((value: T) => Promise<unknown>) | undefined,
  value: T,
): Promise<boolean> {
  try {
    await action?.(value);
    return action !== undefined;
  } catch {
    return false;
  }
}
