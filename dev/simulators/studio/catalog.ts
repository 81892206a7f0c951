import type { Account, Named } from "./types.ts";
import { digest } from "./world.ts";

const named = (names: string[]): Named[] => names.map((name) => ({ _id: digest(name), name }));

export const CATALOG = {
  /** Most popular first. */
  frames: named([
    "Classic White Strip",
    "Midnight Black Strip",
    "Polaroid Grid",
    "Pastel Birthday Confetti",
    "Floral Wedding Ivory",
    "Retro Film Warm",
    "Neon Night Party",
    "Elegant Gold Wedding",
    "Tropical Beach Summer",
    "Minimal Corporate Blue",
    "Graduation Day",
    "Batik Heritage",
  ]),
  filters: named(["Black & White", "Normal", "Warm Film", "Cool Breeze", "Soft Glow", "Vintage Sepia"]),
  effects: ["Anime", "Watercolor", "Oil Painting", "Comic Book", "Clay Figure", "Pencil Sketch"]
    .concat("Cyberpunk", "Pixel Art", "Royal Portrait", "90s Yearbook")
    .map((title) => ({ id: digest(title), title })),
};

export function canUse(account: Account, list: "frames" | "filters", id: string): boolean {
  return [...account[list], ...CATALOG[list]].some(({ _id }) => _id === id);
}

export function isEffect(id: unknown): boolean {
  return CATALOG.effects.some((effect) => effect.id === id);
}
