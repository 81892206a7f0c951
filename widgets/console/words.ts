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

const ALL_PROVIDERS: Provider[] = ["pixellab", "ark"];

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
  return amount.toLocaleString("en", { style: "currency", currency });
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
