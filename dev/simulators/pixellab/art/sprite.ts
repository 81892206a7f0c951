/** Chooses a model, colour and pose from the words of a request, and draws them. */
import { crc32 } from "node:zlib";
import type { Size } from "../model.ts";
import { beast, knight, type Pose, propFor, withSpark } from "./models.ts";
import { blank, paste, type Pixels } from "./pixels.ts";
import { Stage } from "./stage.ts";
import { colourIn, COLOURS } from "./words.ts";

export interface SpriteRequest {
  description: string;
  body: string;
  variant: number;
  size: Size;
  /** At least as large as the sprite, which is centred on it. */
  canvas: Size;
  turn: number;
  motion?: { action: string; phase: number };
}

/** So many of the colours are bright enough to be picked unasked. */
const BRIGHT = 7;
/** Larger sprites are drawn small and enlarged, which keeps them chunky and quick. */
const LARGEST_STAGE = 72;
const CACHE_SIZE = 2000;

/** Many assets share a model, a colour and a pose, so they share the drawing too. */
const cache = new Map<string, Pixels>();

function colourFor({ description, variant }: SpriteRequest): number {
  const colour = colourIn(description) ?? COLOURS[(crc32(description) + variant) % BRIGHT]?.[1] ?? 0;
  // A small shift tells apart variants that share a colour.
  return colour ^ (variant & 7) << 10 ^ (variant >> 3 & 7) << 2;
}

function moveFor(action: string | undefined): Pose["move"] {
  if (action === undefined) return "stand";
  if (/attack|slash|swing|strike|punch|jab|kick|throw|fireball|cast/i.test(action)) return "strike";
  return /idle|breath|stand|rest|sleep/i.test(action) ? "idle" : "walk";
}

function drawFigure(request: SpriteRequest, size: number): Pixels {
  const { body, turn, motion } = request;
  const model = body === "prop"
    ? propFor(request.description)
    : ["mannequin", "custom"].includes(body)
    ? knight
    : beast;
  const pose = {
    colour: colourFor(request),
    angle: (motion?.phase ?? 0) * 2 * Math.PI,
    move: moveFor(motion?.action),
  };
  const key = JSON.stringify([model.name, size, turn, pose]);
  const known = cache.get(key);
  if (known) return known;

  const stage = new Stage(size, turn);
  const draw = body === "prop" ? withSpark(model) : model;
  draw(stage, pose);
  const figure = stage.finish();
  if (cache.size >= CACHE_SIZE) cache.clear();
  cache.set(key, figure);
  return figure;
}

export function drawSprite(request: SpriteRequest): Pixels {
  const { size: { width, height }, canvas } = request;
  const side = Math.min(width, height);
  const zoom = Math.ceil(side / LARGEST_STAGE);
  const size = Math.floor(side / zoom);
  const image = blank(canvas.width, canvas.height);
  paste(
    image,
    drawFigure(request, size),
    (image.width - size * zoom) / 2,
    (image.height - size * zoom) / 2,
    zoom,
  );
  return image;
}
