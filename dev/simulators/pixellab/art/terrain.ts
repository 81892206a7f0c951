/** Ground textures chosen by words, and Wang tiles made of them. */
import { crc32 } from "node:zlib";
import { mix, paint, type Pixels } from "./pixels.ts";
import { colourIn } from "./words.ts";

export interface Terrain {
  colour: number;
  texture: "tufts" | "waves" | "grains" | "bricks" | "planks";
}

const TERRAINS: [words: string, colour: number, texture: Terrain["texture"]][] = [
  ["grass|meadow|lawn|moss|field|forest", 0x5aa846, "tufts"],
  ["water|ocean|sea\\b|river|lake|pond", 0x3c7fd0, "waves"],
  ["lava|magma", 0xe8602c, "waves"],
  ["sand|beach|desert", 0xe4cc8c, "grains"],
  ["dirt|earth|soil|mud", 0x946640, "grains"],
  ["snow|ice\\b", 0xe4eef8, "grains"],
  ["brick", 0xb05a48, "bricks"],
  ["stone|rock|cobble|cliff|dungeon", 0x8a8ea0, "bricks"],
  ["wood|plank", 0xb07c48, "planks"],
];

/** Every terrain that the words name, in their order. */
export function terrainsIn(words: string): Terrain[] {
  return TERRAINS
    .map(([names, colour, texture]) => ({
      colour,
      texture,
      at: words.search(new RegExp(`\\b(${names})`, "i")),
    }))
    .filter(({ at }) => at >= 0)
    .sort((a, b) => a.at - b.at);
}

export function terrainOf(words: string): Terrain {
  return terrainsIn(words)[0] ??
    { colour: colourIn(words) ?? crc32(words) & 0x7f7f7f | 0x404040, texture: "grains" };
}

function noise(x: number, y: number, seed: number): number {
  const mixed = Math.imul(x * 374_761 + y * 668_265 + seed, 1_274_126_177);
  return (Math.imul(mixed ^ mixed >>> 15, 2_246_822_519) >>> 8) / 2 ** 24;
}

export const darker = (colour: number, share = 0.2): number => mix(colour, 0x1d1a2e, share);
export const lighter = (colour: number, share = 0.2): number => mix(colour, 0xfff8e0, share);

export function texel({ colour, texture }: Terrain, x: number, y: number, seed = 0): number {
  const chance = noise(x, y, seed);
  if (texture === "waves") return y % 5 === 2 && noise(x >> 2, y, seed) < 0.4 ? lighter(colour, 0.3) : colour;
  if (texture === "bricks" && (y % 5 === 4 || (x + Math.floor(y / 5) * 4) % 8 === 7)) {
    return darker(colour, 0.3);
  }
  if (texture === "planks" && y % 5 === 4) return darker(colour, 0.3);
  if (texture === "tufts" && noise(x, y + 1, seed) < 0.06) return lighter(colour);
  if (chance < 0.06) return darker(colour, 0.15);
  return chance > 0.95 ? lighter(colour, 0.15) : colour;
}

export function groundTile(terrain: Terrain, side: number, seed = 0): Pixels {
  return paint(side, side, (x, y) => texel(terrain, x, y, seed));
}

/** North-west, north-east, south-west and south-east. `undefined` is air. */
export type Corners = (Terrain | undefined)[];

export interface Border {
  terrain?: Terrain;
  /** From 0 to 1. */
  width: number;
  /** Only where ground lies below air, as on a platform. */
  isOnTop?: boolean;
}

/**
 * A pixel on a tile's edge depends only on that edge's two corners, and textures repeat one pixel short of the
 * side. So wherever two tiles may meet, their touching rows or columns are equal.
 */
export function wangTile(corners: Corners, side: number, border: Border): Pixels {
  const period = side - 1;
  // A fixed order settles ties the same way in every tile.
  const present = [...new Set(corners)].sort((a, b) => (a?.colour ?? -1) - (b?.colour ?? -1));
  const ease = (at: number) => (1 - Math.cos(Math.PI * at / period)) / 2;
  const shareOf = (terrain: Terrain | undefined, x: number, y: number) => {
    const [east, south] = [ease(x), ease(y)];
    const weights = [(1 - east) * (1 - south), east * (1 - south), (1 - east) * south, east * south];
    const share = weights.reduce(
      (sum, weight, corner) => corners[corner] === terrain ? sum + weight : sum,
      0,
    );
    return Math.round(share * 1000) / 1000;
  };
  return paint(side, side, (x, y) => {
    const [u, v] = [x % period, y % period];
    const [first, second] = present
      .map((terrain) => {
        const roughness = 1 + 0.2 * noise(u >> 1, v >> 1, terrain?.colour ?? 0);
        return { terrain, share: shareOf(terrain, x, y) * roughness };
      })
      .sort((a, b) => b.share - a.share);
    if (!first?.terrain) return;
    const lead = second?.share ? first.share - second.share : Infinity;
    const isUnderAir = v > 0 && shareOf(undefined, x, y - 1) > shareOf(undefined, x, y);
    if (border.terrain && lead < border.width && (!border.isOnTop || isUnderAir)) {
      return texel(border.terrain, u, v);
    }
    const colour = texel(first.terrain, u, v);
    return lead < 0.16 ? darker(colour, 0.3) : colour;
  });
}

/** Arms of `path` from the middle of the tile toward each angle, in turns clockwise from north. */
export function pathTile(path: Terrain, ground: Terrain, side: number, turns: number[], width = 0.2): Pixels {
  const period = side - 1;
  return paint(side, side, (x, y) => {
    const [east, north] = [x / period - 0.5, 0.5 - y / period];
    const isOnArm = (turn: number) => {
      const [sin, cos] = [Math.sin(turn * 2 * Math.PI), Math.cos(turn * 2 * Math.PI)];
      return east * sin + north * cos > 0 && Math.abs(east * cos - north * sin) < width + 1e-6;
    };
    const isPath = Math.hypot(east, north) < width || turns.some(isOnArm);
    return texel(isPath ? path : ground, x % period, y % period);
  });
}
