import type { ToolsetName } from "../common/settings.ts";

export interface Card {
  /** The resource's name. */
  name: string;
  description: string;
  /** The toolsets whose image hosts the card may load from, where the endpoint serves them. */
  images?: ToolsetName[];
}

export const CARDS = {
  "connect-account": {
    name: "connect-account-card",
    description: "A sign-in button for Dreambooth Studio that notices when approval is done.",
  },
  "write-result": {
    name: "write-result-card",
    description: "The booth that was copied, its source and its dashboard link.",
  },
  generation: {
    name: "generation-preview-card",
    description: "Live progress of a job, then what it made.",
    images: ["studio", "pixellab", "seedream"],
  },
  revenue: {
    name: "revenue-card",
    description: "Account revenue by period and channel, one currency at a time.",
  },
  sprite: {
    name: "sprite-card",
    description: "A pixel-art character or object with its directions, animations and review candidates.",
    images: ["pixellab"],
  },
  gallery: {
    name: "gallery-card",
    description: "Generated images, filling in as they finish.",
    images: ["seedream"],
  },
  assets: {
    name: "assets-card",
    description: "Tilesets, pixel art, layers and other assets, filling in as they finish.",
    images: ["pixellab", "seedream"],
  },
} satisfies Record<string, Card>;

export type CardName = keyof typeof CARDS;

export function cardUri(name: CardName): string {
  return `ui://widget/${name}.html`;
}
