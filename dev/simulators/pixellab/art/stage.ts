/** Turns little solid models into cel-shaded, outlined pixel art, so that one model serves every direction. */
import { blank, mix, type Pixels } from "./pixels.ts";

/** To the model's left, up from the ground, and forward. A model stands about 42 units tall. */
export type Point = [x: number, y: number, z: number];

/** A colour as 0xRRGGBB, or one that varies over a surface, where `undefined` leaves a hole. */
export type Paint = number | ((x: number, y: number, z: number) => number | undefined);

const INK = 0x1d1a2e;
const TILT = 0.3;
/** A jump in depth that earns a line between two parts. */
const EDGE_DEPTH = 3.5;

function lit(colour: number, light: number): number {
  if (light > 0.88) return mix(colour, 0xfff8e0, 0.4);
  if (light > 0.35) return colour;
  return mix(colour, 0x2b2560, light > -0.1 ? 0.28 : 0.48);
}

/** The ray through a pixel, in a solid's own space. Returns how far along it the surface is, and its normal. */
type Hit = (origin: Point, ray: Point) => [distance: number, normal: Point] | undefined;

const dot = (a: Point, b: Point): number => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const each = (make: (axis: 0 | 1 | 2) => number): Point => [make(0), make(1), make(2)];

const hitBall: Hit = (origin, ray) => {
  const [a, b] = [dot(ray, ray), dot(origin, ray)];
  const root = b * b - a * (dot(origin, origin) - 1);
  if (root < 0) return;
  const distance = (Math.sqrt(root) - b) / a;
  return [distance, each((axis) => origin[axis] + ray[axis] * distance)];
};

const hitBox: Hit = (origin, ray) => {
  const crossing = (side: number) =>
    each((axis) => (side * (ray[axis] < 0 ? -1 : 1) - origin[axis]) / ray[axis]);
  const exits = crossing(1);
  const distance = Math.min(...exits);
  if (Math.max(...crossing(-1)) > distance) return;
  return [distance, each((axis) => exits[axis] === distance ? Math.sign(ray[axis]) : 0)];
};

export class Stage {
  #colours: Int32Array;
  #depths: Float32Array;
  #right: Point;
  #up: Point;
  #toward: Point;
  #sun: Point;
  #scale: number;
  #ground: number;

  /** `turn` is the share of a full circle from facing the viewer, through facing right. */
  constructor(private size: number, turn: number) {
    this.#colours = new Int32Array(size * size).fill(-1);
    this.#depths = new Float32Array(size * size).fill(-Infinity);
    this.#scale = size / 48;
    this.#ground = Math.round(size * 0.9);
    // The nudge keeps rays from running exactly along a box's face.
    const angle = turn * 2 * Math.PI + 1e-6;
    const [sin, cos, lean, rise] = [Math.sin(angle), Math.cos(angle), Math.sin(TILT), Math.cos(TILT)];
    this.#right = [cos, 0, sin];
    this.#up = [sin * lean, rise, -cos * lean];
    this.#toward = [-sin * rise, lean, cos * rise];
    this.#sun = each((axis) => -0.48 * this.#right[axis] + 0.6 * this.#up[axis] + 0.64 * this.#toward[axis]);
  }

  /** An ellipsoid. `paint` is asked in coordinates from -1 to 1. */
  ball(centre: Point, radius: number | Point, paint: Paint): void {
    this.#solid(hitBall, centre, typeof radius === "number" ? [radius, radius, radius] : radius, paint);
  }

  box(centre: Point, halfSize: Point, paint: Paint): void {
    this.#solid(hitBox, centre, halfSize, paint);
  }

  limb(from: Point, to: Point, radius: number, paint: Paint, endRadius = radius): void {
    const steps = Math.ceil(Math.hypot(...each((axis) => to[axis] - from[axis])) * 1.5) || 1;
    for (let step = 0; step <= steps; step++) {
      const share = step / steps;
      const centre = each((axis) => from[axis] + (to[axis] - from[axis]) * share);
      this.ball(centre, radius + (endRadius - radius) * share, paint);
    }
  }

  finish(): Pixels {
    const { size } = this;
    const image = blank(size, size);
    const view = new DataView(image.data.buffer);
    this.#colours.forEach((colour, at) => {
      const depth = (index: number) => this.#depths[index] ?? -Infinity;
      const sides = [at % size > 0 ? at - 1 : at, at % size < size - 1 ? at + 1 : at, at - size, at + size];
      const isBehind = Math.max(...sides.map(depth)) - depth(at) > EDGE_DEPTH;
      if (colour < 0 && !isBehind) return;
      const shown = colour < 0 ? INK : isBehind ? mix(colour, INK, 0.6) : colour;
      view.setUint32(at * 4, shown << 8 | 255);
    });
    return image;
  }

  #solid(hit: Hit, centre: Point, extent: Point, paint: Paint): void {
    const { size } = this;
    const [middle, level] = [dot(centre, this.#right), dot(centre, this.#up)];
    const reach = hit === hitBox ? Math.hypot(...extent) : Math.max(...extent);
    // One pixel is left free all round for the outline.
    const span = (at: number) => [
      Math.max(1, Math.floor(at - reach * this.#scale)),
      Math.min(size - 2, Math.ceil(at + reach * this.#scale)),
    ];
    const [left = 0, right = 0] = span(size / 2 + middle * this.#scale);
    const [top = 0, bottom = 0] = span(this.#ground - level * this.#scale);
    const ray = each((axis) => this.#toward[axis] / extent[axis]);
    const nearest = dot(centre, this.#toward) + reach;
    for (let row = top; row <= bottom; row++) {
      for (let column = left; column <= right; column++) {
        const x = (column + 0.5 - size / 2) / this.#scale;
        const y = (this.#ground - row - 0.5) / this.#scale;
        const at = row * size + column;
        // Most pixels are beside the solid or already hidden, and this spares them the ray.
        if ((x - middle) ** 2 + (y - level) ** 2 > reach ** 2 || nearest <= (this.#depths[at] ?? 0)) continue;
        const origin = each((axis) =>
          (x * this.#right[axis] + y * this.#up[axis] - centre[axis]) / extent[axis]
        );
        const found = hit(origin, ray);
        if (!found || found[0] <= (this.#depths[at] ?? 0)) continue;
        const [depth, facing] = found;
        const spot = each((axis) => origin[axis] + ray[axis] * depth);
        const colour = typeof paint === "number" ? paint : paint(...spot);
        if (colour === undefined) continue;
        const normal = each((axis) => facing[axis] / extent[axis]);
        this.#colours[at] = lit(colour, dot(normal, this.#sun) / Math.hypot(...normal));
        this.#depths[at] = depth;
      }
    }
  }
}
