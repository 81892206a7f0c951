/** The upstreams that the owner's keys pay for. */
export const PROVIDERS = ["pixellab", "ark"] as const;
export type ProviderName = typeof PROVIDERS[number];

/** What each provider's spending is counted in. */
export const SPENDING_UNITS: Record<ProviderName, string> = {
  pixellab: "PixelLab generations",
  ark: "Seedream images",
};
