/** OpenRaster, the layered format that Krita, GIMP and MyPaint open: a ZIP of PNGs with an XML list of them. */
import { Buffer } from "node:buffer";
import type { Size } from "../../common/geometry.ts";
import { xmlAttribute } from "../../common/xml.ts";

/** A PNG of the size at which it is drawn, with its top left corner on the canvas. */
export interface PlacedLayer {
  name: string;
  x: number;
  y: number;
  png: Uint8Array;
}

export interface LayeredImage extends Size {
  /** From the bottom up. */
  layers: PlacedLayer[];
  /** All the layers drawn together, as a PNG. */
  merged: Uint8Array;
  /** A PNG with no side over 256 pixels. */
  thumbnail: Uint8Array;
}

export async function openRaster(
  { width, height, layers, merged, thumbnail }: LayeredImage,
): Promise<Uint8Array> {
  const { zipSync } = await import("fflate");
  const entries = layers.map((layer, at) => ({ ...layer, path: `data/layer-${at}.png` }));
  const stack = [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<image version="0.0.5" w="${width}" h="${height}">`,
    "  <stack>",
    // The format lists the top layer first.
    ...entries.toReversed().map(({ name, path, x, y }) =>
      `    <layer name="${xmlAttribute(name)}" src="${path}" x="${x}" y="${y}"/>`
    ),
    "  </stack>",
    "</image>\n",
  ];
  // Readers know the format by a first entry, `mimetype`, that is not compressed. The PNGs already are.
  return zipSync({
    mimetype: Buffer.from("image/openraster"),
    "stack.xml": Buffer.from(stack.join("\n")),
    ...Object.fromEntries(entries.map(({ path, png }) => [path, png])),
    "mergedimage.png": merged,
    "Thumbnails/thumbnail.png": thumbnail,
  }, { level: 0, mtime: "2000-01-01T00:00:00" });
}
