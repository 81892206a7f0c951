/** Whole pictures from words: a subject with or without a landscape, and panels for a user interface. */
import type { Size } from "../model.ts";
import { opaque } from "./edits.ts";
import { paint, type Pixels } from "./pixels.ts";
import { drawSprite } from "./sprite.ts";
import { darker, lighter, terrainsIn, texel } from "./terrain.ts";
import { bodyIn, colourIn } from "./words.ts";

export function drawScene(description: string, size: Size, hasBackground: boolean, variant = 0): Pixels {
  const body = bodyIn(description);
  const subject = drawSprite({ description, body, variant, size, canvas: size, turn: 0.05 });
  if (!hasBackground) return subject;
  const [ground] = terrainsIn(description);
  return opaque(subject, (x, y) => ground && y > size.height * 0.65 ? texel(ground, x, y) : 0xa8d4f0);
}

export interface Box extends Size {
  x: number;
  y: number;
  radius: number;
}

/** How far a pixel is inside a rounded box. Negative outside it. */
function depthIn(box: Box, x: number, y: number): number {
  const outX = Math.abs(x + 0.5 - box.x - box.width / 2) - box.width / 2 + box.radius;
  const outY = Math.abs(y + 0.5 - box.y - box.height / 2) - box.height / 2 + box.radius;
  return box.radius - Math.hypot(Math.max(outX, 0), Math.max(outY, 0)) - Math.min(Math.max(outX, outY), 0);
}

export function drawPanels(description: string, { width, height }: Size, boxes: Box[]): Pixels {
  const colour = colourIn(description) ?? terrainsIn(description)[0]?.colour ?? 0x5868a8;
  const rings = [darker(colour, 0.8), lighter(colour, 0.45), colour, colour, darker(colour, 0.6)];
  const face = darker(colour, 0.3);
  return paint(width, height, (x, y) => {
    const box = boxes.findLast((box) => depthIn(box, x, y) > 0);
    return box && (rings[Math.floor(depthIn(box, x, y) / 2)] ?? face);
  });
}
