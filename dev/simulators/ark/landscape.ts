/** Draws a mountain lake as SVG. There are few enough scenes for each to be rendered only once. */

interface Palette {
  words: RegExp;
  sky: [top: string, middle: string, horizon: string];
  sun: string;
  far: string;
  near: string;
  stars?: boolean;
}

const PALETTES = {
  dawn: {
    words: /dawn|sunrise|morning|spring|早|晨|春/,
    sky: ["#6d8fd0", "#f2b5c4", "#ffe6b8"],
    sun: "#fffbe8",
    far: "#c3a5cc",
    near: "#2c3160",
  },
  noon: {
    words: /\bnoon|midday|summer|beach|中午|夏/,
    sky: ["#2a7fd4", "#7cc4f2", "#e2f5fb"],
    sun: "#fffdf0",
    far: "#8fbbdc",
    near: "#14503f",
  },
  sunset: {
    words: /sunset|dusk|evening|autumn|黄昏|夕|秋/,
    sky: ["#3b2a6b", "#e2607a", "#ffc46b"],
    sun: "#fff1c2",
    far: "#c9667f",
    near: "#26163f",
  },
  night: {
    words: /night|moon|\bstars?\b|晚|夜/,
    sky: ["#070d2b", "#1c3470", "#5a83b8"],
    sun: "#f1f4ff",
    far: "#3c5a94",
    near: "#060c22",
    stars: true,
  },
  forest: {
    words: /forest|mist|garden|森林/,
    sky: ["#4f9d9a", "#b4dcc2", "#fbf3cf"],
    sun: "#fffbe6",
    far: "#8dbfa8",
    near: "#0f3632",
  },
  winter: {
    words: /snow|winter|雪|冬/,
    sky: ["#6c9bc9", "#c3dbee", "#fdf1ea"],
    sun: "#ffffff",
    far: "#dbe7f5",
    near: "#27466b",
  },
} satisfies Record<string, Palette>;

const LAYOUTS = 4;
const RIDGES = 4;

export interface Scene {
  palette: Palette;
  layout: number;
}

export interface Picture extends Scene {
  width: number;
  height: number;
  format: "png" | "jpeg";
  /** Leaves out the sky. */
  transparent: boolean;
  watermark: boolean;
}

/** Colours follow the prompt's words (a set takes them in turn); `serial` keeps neighbours different. */
export function sceneFor(prompt: string, index: number, serial: number): Scene {
  const all: Palette[] = Object.values(PALETTES);
  const text = prompt.toLowerCase();
  const named = all.filter(({ words }) => words.test(text))
    .sort((a, b) => text.search(a.words) - text.search(b.words));
  const hash = [...text].reduce((hash, letter) => (hash * 31 + letter.charCodeAt(0)) >>> 0, 7);
  const palette = named[index % named.length] ?? all[(hash + serial) % all.length] ?? PALETTES.dawn;
  return { palette, layout: serial % LAYOUTS };
}

function seeded(seed: number): () => number {
  return () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}

function mix(from: string, to: string, share: number): string {
  const channel = (colour: string, at: number): number => parseInt(colour.slice(at, at + 2), 16);
  const blend = [1, 3, 5].map((at) => Math.round(channel(from, at) * (1 - share) + channel(to, at) * share));
  return `rgb(${blend})`;
}

/** Heights between about -1 and 1, by midpoint displacement. */
function skyline(random: () => number, peaks: number): number[] {
  let heights = Array.from({ length: peaks + 1 }, (_, at) => (at % 2 ? 1 : -1) * (0.2 + random() * 0.8));
  for (let jitter = 0.7; jitter > 0.04; jitter *= 0.52) {
    heights = heights.flatMap((height, at, all) => {
      const next = all[at + 1];
      return next === undefined ? [height] : [height, (height + next) / 2 + (random() - 0.5) * jitter];
    });
  }
  return heights;
}

function gradient(id: string, colours: string[]): string {
  const stops = colours.map((colour, at) =>
    `<stop offset="${at / (colours.length - 1)}" stop-color="${colour}"/>`
  );
  return `<linearGradient id="${id}" x2="0" y2="1">${stops.join("")}</linearGradient>`;
}

function pine(x: number, y: number, height: number): string {
  const tiers = [0, 1, 2, 3, 4].map((tier) => {
    const half = height * (0.07 + tier * 0.035);
    return `M${x} ${y - height * (1 - tier * 0.15)}l${half} ${height * 0.3}h${-2 * half}z`;
  });
  return `<path d="${tiers.join("")}M${x - 3} ${y - height / 3}h6V1000h-6z"/>`;
}

/** The scene is 1000 units high, and as wide as the picture's shape asks. */
export function landscape(picture: Picture, scale: number): string {
  const { palette: { sky, sun, far, near, stars }, layout, transparent, watermark } = picture;
  const random = seeded(parseInt(near.slice(1), 16) + layout * 7919);
  const width = 1000 * picture.width / picture.height;
  const shore = 690;
  const repeat = (count: number, draw: (at: number) => string): string =>
    Array.from({ length: count }, (_, at) => draw(at)).join("");

  const sunX = width * (0.24 + ((layout * 3) % LAYOUTS) * 0.17);
  const sunY = 190 + random() * 90;
  const star = (): string =>
    `<circle cx="${random() * width}" cy="${random() * 430}" r="${0.7 + random() * 1.6}" fill="#fff"/>`;
  const cloud = (): string =>
    `<ellipse cx="${random() * width}" cy="${70 + random() * 260}" rx="${140 + random() * 160}" ` +
    `ry="${14 + random() * 18}" fill="url(#glow)"/>`;
  const heaven = `<rect width="${width}" height="${shore + 1}" fill="url(#sky)"/>` +
    (stars ? repeat(110, star) : repeat(8, cloud)) +
    `<circle cx="${sunX}" cy="${sunY}" r="260" fill="url(#glow)"/>` +
    `<circle cx="${sunX}" cy="${sunY}" r="52" fill="${sun}"/>`;

  const ridges = repeat(RIDGES, (depth) => {
    const heights = skyline(random, Math.ceil(width / 300) + (depth + layout) % 3);
    const points = heights.map((height, at) =>
      `${width * at / (heights.length - 1)},${430 + depth * 72 - height * (115 - depth * 28)}`
    );
    const share = depth / RIDGES;
    return gradient(`ridge${depth}`, [mix(far, near, share + 0.08), mix(sky[2], near, share * 0.9 + 0.1)]) +
      `<polygon points="0,${shore} ${points.join(" ")} ${width},${shore}" fill="url(#ridge${depth})"/>`;
  });

  const glint = (at: number): string =>
    `<ellipse cx="${sunX + (random() - 0.5) * 70}" cy="${shore + 16 + at * 14}" ` +
    `rx="${20 + random() * (30 + at * 5)}" ry="1.8" fill="${sun}" opacity="${0.7 - at * 0.035}"/>`;
  const lake = `<rect y="${shore}" width="${width}" height="${1000 - shore}" fill="url(#lake)"/>` +
    `<use href="#ridges" transform="translate(0 ${shore * 1.6}) scale(1 -0.6)" opacity="0.4"/>` +
    repeat(17, glint);

  const side = sunX < width / 2 ? `transform="translate(${width}) scale(-1 1)"` : "";
  const tree = (at: number): string =>
    pine(width * (0.02 + at * 0.048), 905 + at * 10, 330 - at * 32 - random() * 80);
  const bank = `<g fill="${near}" ${side}><path d="M0 858Q${width * 0.28} 880 ${width * 0.58} 1000H0z"/>` +
    `${repeat(7, tree)}</g>`;

  // Strokes rather than text, so that no font is needed.
  const label = `<g transform="translate(${width - 78} 942)" fill="none" stroke="#fff" opacity="0.7" ` +
    `stroke-width="2.5"><rect width="56" height="38" rx="9"/><path d="M13 29l9-20 9 20M17 22h10M40 9v20"/></g>`;

  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} 1000" preserveAspectRatio="none" ` +
    `width="${Math.ceil(picture.width * scale)}" height="${Math.ceil(picture.height * scale)}">` +
    gradient("sky", sky) + gradient("lake", sky.toReversed()) +
    `<radialGradient id="glow"><stop stop-color="${sun}" stop-opacity="0.6"/>` +
    `<stop offset="1" stop-color="${sun}" stop-opacity="0"/></radialGradient>` +
    `${transparent ? "" : heaven}<g id="ridges">${ridges}</g>${lake}${bank}${watermark ? label : ""}</svg>`;
}
