/** The files that a split is exported as: a PNG for each layer, their places as JSON, and one OpenRaster file. */
import { Buffer } from "node:buffer";
import type { Box } from "../../common/geometry.ts";
import { fileStem } from "../../store/files/local.ts";
import { openRaster, type PlacedLayer } from "./openraster.ts";

const THUMBNAIL_SIDE = 256;

export interface Layer {
  name: string;
  bytes: Uint8Array;
  /** Without one it covers the canvas. */
  box?: Box;
}

/** Each PNG has the size of its box, so it is drawn at `x` and `y` with no scaling. */
export async function layerFiles(
  stem: string,
  background: Uint8Array,
  layers: Layer[],
): Promise<Map<string, Uint8Array>> {
  const { default: sharp } = await import("sharp");
  const { width, height } = await sharp(background).metadata();
  const placed: PlacedLayer[] = [];
  const drawn = [];
  for (const { name, bytes, box } of [{ name: "Background", bytes: background, box: undefined }, ...layers]) {
    const { x, y, ...size } = box ?? { x: 0, y: 0, width, height };
    const png = await sharp(bytes).resize({ ...size, fit: "fill" }).png().toBuffer();
    placed.push({ name, x, y, png });
    // A box may reach over the canvas's edge. The layer keeps that part, and the merged picture cannot.
    const [left, top] = [Math.max(0, x), Math.max(0, y)];
    const visible = {
      width: Math.min(width, x + size.width) - left,
      height: Math.min(height, y + size.height) - top,
    };
    if (visible.width <= 0 || visible.height <= 0) continue;
    const isWhole = visible.width === size.width && visible.height === size.height;
    const input = isWhole
      ? png
      : await sharp(png).extract({ left: left - x, top: top - y, ...visible }).toBuffer();
    drawn.push({ input, left, top });
  }
  const canvas = sharp({ create: { width, height, channels: 4, background: "#0000" } });
  const merged = await canvas.composite(drawn).png().toBuffer();
  const thumbnail = await sharp(merged).resize(THUMBNAIL_SIDE, THUMBNAIL_SIDE, { fit: "inside" }).toBuffer();
  const named = placed.map((layer, z) => ({
    ...layer,
    file: `layers/${String(z).padStart(2, "0")}-${fileStem(layer.name)}.png`,
  }));
  const index = { width, height, layers: named.map(({ name, file, x, y }) => ({ name, file, x, y })) };
  return new Map([
    [`${stem}.ora`, await openRaster({ width, height, layers: placed, merged, thumbnail })],
    [`${stem}.png`, merged],
    [`${stem}.json`, Buffer.from(JSON.stringify(index, undefined, 2) + "\n")],
    ...named.map(({ file, png }) => [file, png] as const),
  ]);
}
