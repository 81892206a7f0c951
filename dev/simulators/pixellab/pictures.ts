/** An asset's images, drawn on first use and kept for as long as the asset. */
import type { Buffer } from "node:buffer";
import { inPalette } from "./art/edits.ts";
import { encodePng } from "./art/png.ts";
import { drawSprite } from "./art/sprite.ts";
import type { Pixels } from "./art/pixels.ts";
import { type Asset, type Clip, DIRECTIONS } from "./model.ts";

export class Picture {
  #png?: Buffer<ArrayBuffer>;

  constructor(readonly pixels: Pixels) {}

  get png(): Buffer<ArrayBuffer> {
    return this.#png ??= encodePng(this.pixels);
  }

  get base64(): string {
    return this.png.toString("base64");
  }
}

interface Shot {
  direction?: string;
  variant?: number;
  clip?: Clip;
  frame?: number;
}

const drawn = new WeakMap<Asset, Map<string, Picture>>();

export function pictureOf(asset: Asset, shot: Shot): Picture {
  const { clip, frame = 0, variant = asset.variant } = shot;
  const direction = clip?.direction ?? shot.direction ?? asset.directions[0] ?? "south";
  const key = `${clip?.storageId}/${direction}/${frame}/${variant}`;
  const album = drawn.get(asset) ?? new Map<string, Picture>();
  const known = album.get(key);
  if (known) return known;

  const sprite = drawSprite({
    description: asset.items?.[variant] ?? asset.look,
    body: asset.body,
    variant,
    size: asset,
    canvas: clip?.canvas ?? asset,
    turn: direction === "unknown" ? 0.07 : DIRECTIONS.indexOf(direction) / 8,
    motion: clip && { action: clip.action, phase: frame / clip.frames },
  });
  const picture = new Picture(inPalette(sprite, asset.palette));
  drawn.set(asset, album.set(key, picture));
  return picture;
}

export function framesOf(asset: Asset, clip: Clip): Picture[] {
  return Array.from({ length: clip.frames }, (_, frame) => pictureOf(asset, { clip, frame }));
}
