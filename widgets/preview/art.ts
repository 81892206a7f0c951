/** Stand-in pictures for the preview, drawn as SVG so that the repository holds no binaries for them. */

const svg = (width: number, height: number, body: string): string =>
  `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}">${body}</svg>`;
const times = (count: number, draw: (index: number) => string): string =>
  Array.from({ length: count }, (_, index) => draw(index)).join("");

function sprig(x: number, y: number, angle: number, scale = 1): string {
  const leaves = times(
    9,
    (n) =>
      `<ellipse cx="24" rx="24" ry="9" fill="${["#7d9b76", "#5c7c5a", "#a9bfa0"][n % 3]}"
      transform="translate(${n * 17}) rotate(${n % 2 ? 38 : -38})"/>`,
  );
  return `<g transform="translate(${x} ${y}) rotate(${angle}) scale(${scale})">${leaves}</g>`;
}

const lettering = (x: number, y: number, size: number, words: string, fill = "#3f5a40"): string =>
  `<text x="${x}" y="${y}" font-size="${size}" fill="${fill}" text-anchor="middle" font-style="italic"
    font-family="Georgia, Liberation Serif, serif">${words}</text>`;

function frame(): string {
  const windows = times(
    6,
    (n) =>
      `<rect x="${30 + n % 2 * 300}" y="${50 + (n >> 1) * 225}" width="240" height="200" rx="8" fill="#d5dccd"
      stroke="#c9a45c" stroke-width="3"/>`,
  );
  const foot = times(
    2,
    (n) =>
      sprig(20 + n * 300, 865, -8, .7) + sprig(280 + n * 300, 865, 188, .7) +
      lettering(150 + n * 300, 790, 44, "Just married"),
  );
  return svg(
    600,
    900,
    `<rect width="600" height="900" fill="#faf5ea"/>${windows}${foot}${sprig(0, 10, 25)}${
      sprig(600, 10, 155)
    }`,
  );
}

function welcome(): string {
  return svg(
    540,
    960,
    `<rect width="540" height="960" fill="#faf5ea"/>
    <path d="M80 700V330a190 190 0 0 1 380 0v370z" fill="#e6ecdf" stroke="#c9a45c" stroke-width="4"/>
    ${sprig(40, 330, -62, 1.6)}${sprig(500, 740, -98, 1.3)}${sprig(30, 730, -20, 1.2)}${
      sprig(540, 0, 130, 1.4)
    }
    ${lettering(270, 420, 76, "Say yes")}${lettering(270, 500, 52, "to a photo")}
    <rect x="140" y="790" width="260" height="80" rx="40" fill="#3f5a40"/>${
      lettering(270, 842, 38, "Start", "#fff")
    }`,
  );
}

const SKIES = [
  ["#8fb8de", "#ffd9b0", "#fff3d6", "#31456a"],
  ["#2f8fe0", "#c9ecff", "#ffffff", "#145c4a"],
  ["#4b2a7b", "#ff8a5c", "#ffe08a", "#2a1238"],
  ["#070b2b", "#34508f", "#eef2ff", "#050818"],
];

function landscape(hour: number): string {
  const [zenith, horizon, sun, land] = SKIES[hour % SKIES.length] ?? [];
  const ridges = times(5, (row) => {
    const points = times(
      41,
      (n) =>
        ` ${n * 20},${
          390 + row * 75 + Math.sin(n / (3 + row) + row * 2) * 45 + Math.sin(n * 1.1 + row) * (12 - row * 3)
        }`,
    );
    return `<polygon points="0,800${points} 800,800" fill="${land}" opacity="${.22 + row * .14}"/>`;
  });
  return svg(
    800,
    800,
    `<linearGradient id="sky" y2=".65" x2="0"><stop stop-color="${zenith}"/><stop offset="1" stop-color="${horizon}"/></linearGradient>
    <rect width="800" height="800" fill="url(#sky)"/>
    ${
      times(3, (n) =>
        `<circle cx="${190 + hour * 140}" cy="${hour % 2 ? 150 : 270}" r="${
          55 + n * 28
        }" fill="${sun}" opacity="${n ? .14 : 1}"/>`)
    }${ridges}`,
  );
}

/** A 32-pixel slime. `turn` is in eighths of a circle from south, `phase` in eighths of a hop. */
function slime(hue: number, turn: number, phase: number): string {
  const hop = Math.sin(phase / 8 * 2 * Math.PI);
  const [rx, ry] = [10.5 - hop * 1.5, 8.5 + hop * 1.5];
  const cy = 27 - ry - Math.max(0, Math.round(hop * 2));
  const inside = (x: number, y: number): boolean =>
    Math.abs((x - 15.5) / rx) ** 2.2 + Math.abs((y - cy) / ry) ** (y > cy ? 4 : 1.9) < 1;
  const dot = (x: number, y: number, fill: string, w = 1, h = 1): string =>
    `<rect x="${Math.round(x)}" y="${Math.round(y)}" width="${w}" height="${h}" fill="${fill}"/>`;
  const shade = (lightness: number): string => `hsl(${hue} 62% ${lightness}%)`;
  const body = times(32 * 32, (n) => {
    const [x, y] = [n % 32, n >> 5];
    if (!inside(x, y)) return "";
    if (!(inside(x - 1, y) && inside(x + 1, y) && inside(x, y - 1) && inside(x, y + 1))) {
      return dot(x, y, shade(18));
    }
    return dot(x, y, shade(!inside(x + 2, y + 3) ? 40 : !inside(x - 2, y - 2) ? 72 : 54));
  });
  const onFace = (offset: number, draw: (x: number) => string): string => {
    const angle = turn * Math.PI / 4 + offset;
    return Math.cos(angle) > .2 ? draw(15 + Math.sin(angle) * (rx - 2.5)) : "";
  };
  const eye = (x: number): string => dot(x, cy - 1, "#16202a", 2, 3) + dot(x, cy - 1, "#fff");
  const top = Math.ceil(cy - ry);
  const crown = dot(12, top - 1, "#d99a1c", 8, 2) + dot(12, top - 2, "#ffd24a", 8, 2) +
    times(3, (n) => dot(12 + n * 3, top - 4, "#ffd24a", 2, 2));
  return svg(
    32,
    32,
    `<g shape-rendering="crispEdges">${dot(8, 26, "#0003", 16, 2)}${body}${crown}
    ${onFace(-.5, eye)}${onFace(.5, eye)}${onFace(0, (x) => dot(x, cy + 3, shade(18), 2))}</g>`,
  );
}

const DRAWINGS: Record<string, (...numbers: number[]) => string> = { frame, welcome, landscape, slime };

/** `path` names a drawing and its numbers, as in `slime/140/2/0`. */
export function draw(path: string): string | undefined {
  const [name = "", ...numbers] = path.split("/");
  return Object.hasOwn(DRAWINGS, name) ? DRAWINGS[name]?.(...numbers.map(Number)) : undefined;
}
