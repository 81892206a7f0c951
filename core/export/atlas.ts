import type { Layout } from "./layout.ts";

/**
 * Aseprite's hash format. Phaser finds a tag's frames by their numbers, so those are the keys. PixiJS ignores
 * tags and reads `animations`. Both read `anchor`.
 */
export function atlasJson({ sheet, cell, anchor, clips }: Layout, image: string, fps: number): string {
  const size = { w: cell.width, h: cell.height };
  const frames = clips.flatMap(({ cells }) => cells).map(({ index, x, y }) => [index, {
    frame: { x, y, ...size },
    rotated: false,
    trimmed: false,
    spriteSourceSize: { x: 0, y: 0, ...size },
    sourceSize: size,
    anchor: { x: anchor.x / cell.width, y: anchor.y / cell.height },
    duration: Math.round(1000 / fps),
  }]);
  const animations = clips.map(({ name, cells }) => [name, cells.map(({ index }) => String(index))]);
  const frameTags = clips.map(({ name, cells }) => ({
    name,
    from: cells.at(0)?.index,
    to: cells.at(-1)?.index,
    direction: "forward",
  }));
  return JSON.stringify({
    frames: Object.fromEntries(frames),
    animations: Object.fromEntries(animations),
    meta: {
      app: "Atelier",
      image,
      format: "RGBA8888",
      size: { w: sheet.width, h: sheet.height },
      scale: "1",
      frameTags,
    },
  });
}
