import type { Provider } from "./api/schema.ts";

interface ProviderWords {
  name: string;
  toolset: string;
  /** What spending is counted in. */
  unit: string;
  purpose: string;
  keysFrom: string;
}

export const PROVIDERS: Record<Provider, ProviderWords> = {
  pixellab: {
    name: "PixelLab",
    toolset: "pixellab",
    unit: "generation",
    purpose: "Pixel-art characters, animations and objects",
    keysFrom: "From your account page at pixellab.ai.",
  },
  ark: {
    name: "Seedream",
    toolset: "seedream",
    unit: "image",
    purpose: "Generating, editing and describing images",
    keysFrom: "From the Volcengine Ark or BytePlus ModelArk console.",
  },
};

export const ALL_PROVIDERS: Provider[] = ["pixellab", "ark"];

export function providersOf(toolsets: string[]): Provider[] {
  return ALL_PROVIDERS.filter((provider) => toolsets.includes(PROVIDERS[provider].toolset));
}

export function number(value: number): string {
  return value.toLocaleString("en", { maximumFractionDigits: 2 });
}

export function counted(value: number, noun: string): string {
  return `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
}

export function money(amount: number, currency: string): string {
  // An image may cost a fraction of a cent more than a round sum.
  return amount.toLocaleString("en", { style: "currency", currency, maximumFractionDigits: 3 });
}

export function costs(amounts: Record<string, number>): string {
  return Object.entries(amounts).map(([currency, amount]) => money(amount, currency)).join(" + ");
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** What the forms call the admin API's fields. */
export const FIELDS: Record<string, string> = {
  name: "Name",
  workspace: "Workspace",
  toolsets: "Toolsets",
  "dailyLimits.pixellab": "PixelLab generations a day",
  "dailyLimits.ark": "Seedream images a day",
  "monthlyLimits.pixellab": "PixelLab generations a month",
  "monthlyLimits.ark": "Seedream images a month",
  expiresAt: "Last day",
  query: "Search",
  id: "PixelLab id",
  keys: "API keys",
  token: "Admin token",
};

/** Each sentence of the API's complaint about input begins with a field's name. */
export function inPlainWords(message: string): string {
  return message
    .replace(/, or a time with its zone such as \S+Z/, "")
    .replace(
      /(?<=^|\. )[a-z][\w.]*(?= (must|is) )/g,
      (field) => FIELDS[field] ? `“${FIELDS[field]}”` : field,
    );
}

/** The last UTC day on which a key that expires at this time still works. */
export function lastDay(expiresAt: string): string {
  return new Date(Date.parse(expiresAt) - 1).toISOString().slice(0, 10);
}

const SECONDS_IN = [["day", 86_400], ["hour", 3600], ["minute", 60]] as const;

export function fromNow(time: string): string {
  const seconds = (Date.parse(time) - Date.now()) / 1000;
  const unit = SECONDS_IN.find(([, size]) => Math.abs(seconds) >= size);
  if (!unit) return seconds > 5 ? "in under a minute" : "just now";
  return new Intl.RelativeTimeFormat("en").format(Math.round(seconds / unit[1]), unit[0]);
}

export function dateAndTime(time: string): string {
  return new Date(time).toLocaleString("en", { dateStyle: "medium", timeStyle: "medium" });
}

export function duration(ms: number): string {
  const seconds = Math.max(0, Math.round(ms / 1000));
  if (seconds < 60) return `${seconds} s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60
    ? `${minutes} min ${seconds % 60} s`
    : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}
