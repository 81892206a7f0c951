/** Frames and booth screens, as SVG. */

import type { Theme } from "./themes.ts";
import { pick, seeded } from "./world.ts";

export const LAYOUTS = ["strip-3", "strip-4", "grid-4", "hero-3", "pair-2"] as const;

type Box = [x: number, y: number, width: number, height: number];

const SERIF = `font-family="Georgia, 'Liberation Serif', serif" text-anchor="middle"`;
const times = <T>(count: number, make: (index: number) => T): T[] =>
  Array.from({ length: count }, (_, index) => make(index));
const escape = (text: string): string =>
  text.replace(/\p{Cc}/gu, " ").replace(/[&<>]/g, (mark) => `&#${mark.charCodeAt(0)};`);

/** Photo windows on a sheet of 800 by 1200. */
export function frameWindows(layout: string): Box[] {
  if (layout === "hero-3") return [[60, 70, 680, 540], [60, 640, 325, 340], [415, 640, 325, 340]];
  if (layout === "pair-2") return times(2, (row) => [60, 70 + row * 470, 680, 440]);
  const rows = layout === "grid-4" ? 2 : layout === "strip-4" ? 4 : 3;
  const pitch = 940 / rows;
  const [left, step] = layout === "grid-4" ? [60, 355] : [38, 399];
  return times(rows * 2, (i) => [left + i % 2 * step, 70 + Math.floor(i / 2) * pitch, 325, pitch - 30]);
}

function leaf(fill: string, angle: number): string {
  return `<g transform="rotate(${angle})"><path d="M0 0Q26 -40 0 -92Q-26 -40 0 0" fill="${fill}" opacity=".8"/>
    <path d="M0 0V-78" stroke="#fff" opacity=".4"/></g>`;
}

/** One ornament, about 100 across, around the origin. */
function ornament(
  { motif, colours: [paper, , primary, secondary, accent] }: Theme,
  random: () => number,
): string {
  const fill = pick([primary, secondary, accent], random);
  if (motif === "leaves") return times(5, (i) => leaf(i % 2 ? secondary : fill, i * 32 - 64)).join("");
  if (motif === "stars") {
    return `<path d="M0 -34Q4 -4 34 0Q4 4 0 34Q-4 4 -34 0Q-4 -4 0 -34" fill="${fill}"/>
      <circle cx="44" cy="30" r="4" fill="${accent}"/><circle cx="-38" cy="42" r="2.5" fill="${secondary}"/>`;
  }
  if (motif === "confetti") {
    return `<circle r="17" fill="${fill}"/><rect x="34" y="-36" width="13" height="30" rx="4" fill="${accent}"/>
      <path d="M-56 34q12 -22 24 0t24 0t24 0" fill="none" stroke="${secondary}" stroke-width="6"/>`;
  }
  const petals = (size: number, colour: string, opacity: number): string =>
    times(
      7,
      (i) =>
        `<ellipse cy="${-size}" rx="${size * 0.62}" ry="${size}" fill="${colour}" opacity="${opacity}"
        transform="rotate(${i * 360 / 7 + size})"/>`,
    ).join("");
  return leaf(primary, 50) + leaf(primary, 200) + `<circle r="36" fill="${paper}"/>` +
    petals(24, secondary, 0.8) +
    petals(13, paper, 0.45) + `<circle r="9" fill="${accent}"/>`;
}

function place(theme: Theme, random: () => number, x: number, y: number, scale: number): string {
  const transform = `translate(${x} ${y}) rotate(${random() * 360}) scale(${scale * (0.6 + random() * 0.6)})`;
  return `<g transform="${transform}">${ornament(theme, random)}</g>`;
}

function sheet(theme: Theme, width: number, height: number, content: string): string {
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}">
    <radialGradient id="paper" r=".75"><stop stop-color="${theme.colours[0]}" offset=".3"/>
    <stop stop-color="${theme.colours[1]}" offset="1"/></radialGradient>
    <rect width="100%" height="100%" fill="url(#paper)"/>${content}</svg>`;
}

function border(theme: Theme, random: () => number, width: number, height: number, scale: number): string {
  const [across, down] = [Math.round(width / 85 / scale), Math.round(height / 110 / scale)];
  const at = (x: number, y: number, size: number): string =>
    place(theme, random, x + random() * 36 - 18, y + random() * 36 - 18, size);
  return [
    ...times(
      down,
      (i) => at(8, i * height / down, scale * 0.65) + at(width - 8, i * height / down, scale * 0.65),
    ),
    ...times(
      across + 1,
      (i) => at(i * width / across, 22, scale) + at(i * width / across, height - 22, scale),
    ),
  ].join("");
}

export function frameArt(
  theme: Theme,
  seed: string,
  { layout, shape }: { layout: string; shape: string },
): string {
  const [, , primary, , accent] = theme.colours;
  const windows = frameWindows(layout).map(([x, y, width, height]) => {
    const side = Math.min(width, height);
    const [w, h] = shape === "circle" || shape === "square" ? [side, side] : [width, height];
    const [rx, ry] = shape === "circle" || shape === "oval"
      ? [w / 2, h / 2]
      : shape === "rounded"
      ? [28, 28]
      : [2, 2];
    return `<rect x="${x + (width - w) / 2}" y="${y + (height - h) / 2}" width="${w}" height="${h}" rx="${rx}"
      ry="${ry}" fill="#E9ECEF" stroke="${accent}" stroke-width="5"/>`;
  });
  const isStrip = layout.startsWith("strip");
  const captions = (isStrip ? [200, 600] : [400]).map((x) =>
    `<text x="${x}" y="1068" ${SERIF} font-style="italic" font-size="${isStrip ? 36 : 60}" fill="${primary}"
      >${escape(theme.headline)}</text>`
  );
  return sheet(
    theme,
    800,
    1200,
    border(theme, seeded(seed), 800, 1200, 0.85) + [...windows, ...captions].join(""),
  );
}

export function screenArt(
  theme: Theme,
  seed: string,
  isLandscape: boolean,
  words?: { headline: string; subtext: string },
): string {
  const [width, height] = isLandscape ? [1280, 720] : [720, 1280];
  const [, , primary, , accent] = theme.colours;
  const outline = `<rect x="84" y="130" width="${width - 168}" height="${height - 260}" rx="${
    isLandscape ? 60 : 276
  }"
    fill="none" stroke="${accent}" stroke-width="2.5" opacity=".8"/>`;
  const decoration = outline + border(theme, seeded(seed), width, height, 1.35);
  if (!words) return sheet(theme, width, height, decoration);
  const lines =
    words.headline.match(isLandscape ? /\S.{0,23}(?=\s|$)|\S{1,24}/gu : /\S.{0,11}(?=\s|$)|\S{1,12}/gu) ?? [];
  const size = lines.length > 3 ? 60 : 88;
  const top = height / 2 - (lines.length - 1) * size * 0.58 - 20;
  const bottom = top + (lines.length - 1) * size * 1.16;
  const headline = lines.map((line, row) =>
    `<text x="50%" y="${
      top + row * size * 1.16
    }" ${SERIF} font-style="italic" font-size="${size}" fill="${primary}"
      >${escape(line)}</text>`
  );
  const subtext = `<path d="M${width / 2 - 60} ${bottom + 52}h120" stroke="${accent}" stroke-width="3"/>
    <text x="50%" y="${bottom + 112}" ${SERIF} font-size="30" fill="${primary}">${
    escape(words.subtext)
  }</text>`;
  return sheet(theme, width, height, decoration + headline.join("") + subtext);
}
