/** Chooses a model, colour and pose from the words of a request, and draws them. */
import { crc32 } from "node:zlib";
import type { Size } from "../model.ts";
import { beast, knight, type Pose, propFor } from "./models.ts";
import { blank, paste, type Pixels, Stage } from "./stage.ts";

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

const COLOURS: [words: string, colour: number][] = [
  ["red|crimson|scarlet|ruby|fire", 0xd8404a],
  ["blue|azure|sapphire|ice", 0x3f7ae0],
  ["green|emerald|forest", 0x3fa85c],
  ["purple|violet|amethyst", 0x9254d0],
  ["orange|copper|amber", 0xec8434],
  ["teal|cyan|turquoise", 0x2cb4b0],
  ["pink|rose", 0xec74ac],
  ["gold|golden|yellow", 0xe8c040],
  ["black|dark|shadow", 0x484460],
  ["white|silver|snow", 0xdce4f0],
  ["brown|wooden|leather", 0xa86c3c],
];
/** So many of the colours are bright enough to be picked unasked. */
const BRIGHT = 7;
/** Larger sprites are drawn small and enlarged, which keeps them chunky and quick. */
const LARGEST_STAGE = 72;

function colourFor({ description, variant }: SpriteRequest): number {
  const [named] = COLOURS
    .map(([words], index) => ({ index, at: description.search(new RegExp(`\\b(${words})\\b`, "i")) }))
    .filter(({ at }) => at >= 0)
    .sort((a, b) => a.at - b.at);
  const index = named?.index ?? (crc32(description) + variant) % BRIGHT;
  // A small shift tells apart variants that share a colour.
  return (COLOURS[index]?.[1] ?? 0) ^ (variant & 7) << 10 ^ (variant >> 3 & 7) << 2;
}

function moveFor(action: string | undefined): Pose["move"] {
  if (action === undefined) return "stand";
  if (/attack|slash|swing|strike|punch|jab|kick|throw|fireball|cast/i.test(action)) return "strike";
  return /idle|breath|stand|rest|sleep/i.test(action) ? "idle" : "walk";
}

export function drawSprite(request: SpriteRequest): Pixels {
  const { body, size: { width, height }, canvas, motion } = request;
  const side = Math.min(width, height);
  const zoom = Math.ceil(side / LARGEST_STAGE);
  const size = Math.floor(side / zoom);
  const stage = new Stage(size, request.turn);
  const model = body === "prop" ? propFor(request.description) : body === "mannequin" ? knight : beast;
  const angle = (motion?.phase ?? 0) * 2 * Math.PI;
  model(stage, { colour: colourFor(request), angle, move: moveFor(motion?.action) });
  const image = blank(canvas.width, canvas.height);
  paste(image, stage.finish(), (image.width - size * zoom) / 2, (image.height - size * zoom) / 2, zoom);
  return image;
}
