/** Images in memory, and the steps that all drawing is made of. Colours are 0xRRGGBB. */

export interface Pixels {
  width: number;
  height: number;
  /** RGBA, row by row. */
  data: Uint8Array;
}

export function blank(width: number, height: number): Pixels {
  return { width, height, data: new Uint8Array(width * height * 4) };
}

/** `undefined` leaves a pixel transparent. */
export function paint(
  width: number,
  height: number,
  colourOf: (x: number, y: number) => number | undefined,
): Pixels {
  const image = blank(width, height);
  const view = new DataView(image.data.buffer);
  for (let at = 0; at < width * height; at++) {
    const colour = colourOf(at % width, Math.floor(at / width));
    if (colour !== undefined) view.setUint32(at * 4, colour << 8 | 255);
  }
  return image;
}

/** `undefined` outside the image and where it is transparent. */
export function colourAt({ width, height, data }: Pixels, x: number, y: number): number | undefined {
  if (x < 0 || y < 0 || x >= width || y >= height) return;
  const at = (Math.floor(y) * width + Math.floor(x)) * 4;
  if ((data[at + 3] ?? 0) < 128) return;
  return (data[at] ?? 0) << 16 | (data[at + 1] ?? 0) << 8 | (data[at + 2] ?? 0);
}

export function paste(target: Pixels, source: Pixels, left: number, top: number, zoom = 1): void {
  const from = new Uint32Array(source.data.buffer);
  const to = new Uint32Array(target.data.buffer);
  for (let y = 0; y < source.height * zoom; y++) {
    for (let x = 0; x < source.width * zoom; x++) {
      const pixel = from[Math.floor(y / zoom) * source.width + Math.floor(x / zoom)] ?? 0;
      to[(Math.floor(top) + y) * target.width + Math.floor(left) + x] = pixel;
    }
  }
}

export function mix(from: number, to: number, share: number): number {
  const channel = (shift: number) =>
    Math.round((from >> shift & 255) * (1 - share) + (to >> shift & 255) * share) << shift;
  return channel(16) | channel(8) | channel(0);
}
