/** An asset's images, drawn on first use and kept for as long as the asset. */
import type { Buffer } from "node:buffer";
import { encodePng } from "./art/png.ts";
import { drawSprite } from "./art/sprite.ts";
import type { Pixels } from "./art/stage.ts";
import { type Asset, type Clip, DIRECTIONS } from "./model.ts";

export interface Picture {
  pixels: Pixels;
  png: Buffer<ArrayBuffer>;
  base64: string;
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

  const pixels = drawSprite({
    // A state's own words come first, so that its colours win over the original's.
    description: `${asset.description} ${asset.name}`,
    body: asset.body,
    variant,
    width: asset.width,
    height: asset.height,
    margin: clip?.margin ?? 0,
    turn: direction === "unknown" ? 0.07 : DIRECTIONS.indexOf(direction) / 8,
    motion: clip && { action: clip.action, phase: frame / clip.frames },
  });
  const png = encodePng(pixels);
  const picture = { pixels, png, base64: png.toString("base64") };
  drawn.set(asset, album.set(key, picture));
  return picture;
}
