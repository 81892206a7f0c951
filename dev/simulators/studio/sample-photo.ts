/** The picture that filters are previewed on, with the adjustments applied as an SVG filter. */

const SCENE = `
  <linearGradient id="sky" x2="0" y2="1"><stop stop-color="#5B9BD5"/><stop offset=".55" stop-color="#F9D5B4"/>
    <stop offset="1" stop-color="#F59E7B"/></linearGradient>
  <linearGradient id="lake" x2="0" y2="1"><stop stop-color="#F2BC9B"/><stop offset="1" stop-color="#3F7CA6"/></linearGradient>
  <rect width="900" height="420" fill="url(#sky)"/>
  <circle cx="560" cy="270" r="110" fill="#FFF3D1" opacity=".3"/><circle cx="560" cy="270" r="64" fill="#FFF3D1"/>
  <g fill="#fff" opacity=".65"><rect x="90" y="96" width="210" height="26" rx="13"/>
    <rect x="160" y="76" width="100" height="34" rx="17"/><rect x="650" y="130" width="170" height="20" rx="10"/></g>
  <path d="M0 330L130 220L220 290L330 180L500 340L620 310L760 225L900 320V420H0Z" fill="#8C83B0"/>
  <path d="M0 370Q140 290 300 360T600 375T900 340V420H0Z" fill="#52688F"/>
  <rect y="410" width="900" height="190" fill="url(#lake)"/>
  <path d="M500 432h120M520 456h80M490 482h140M535 510h50" stroke="#FFF3D1" stroke-width="6" stroke-linecap="round" opacity=".7"/>
  <path d="M0 480Q170 450 380 600H0Z" fill="#2F6B52"/>
  <path d="M70 320l50 175H20ZM150 375l42 140h-84Z" fill="#1F4F40"/>
  <path d="M690 490h110l-20 22h-72Z" fill="#C8453B"/><path d="M742 484V385l52 99ZM735 484V415l-38 69Z" fill="#FFFAF0"/>`;

export function samplePhoto(look: Record<string, number | undefined>): string {
  const level = (name: string, neutral = 0): number => (look[name] ?? neutral) / 100;
  const [contrast, sepia, invert] = [level("contrast", 100), level("sepia"), level("invert")];
  const gain = level("brightness", 100) * 2 ** level("exposure");
  const warmth = level("temperature") * 0.25 + sepia * 0.2;
  const channels = Object.entries({ R: 1 + warmth, G: 1 - level("tint") * 0.2, B: 1 - warmth })
    .map(([channel, cast]) => {
      const slope = gain * cast * contrast * (1 - 2 * invert);
      const intercept = (1 - contrast) / 2 * (1 - 2 * invert) + invert;
      return `<feFunc${channel} type="linear" slope="${slope}" intercept="${intercept}"/>`;
    });
  const saturation = level("saturation", 100) * (1 - level("grayscale")) * (1 - sepia);
  return `<svg xmlns="http://www.w3.org/2000/svg" width="900" height="600">
    <filter id="look" color-interpolation-filters="sRGB">
      <feColorMatrix type="saturate" values="${saturation}"/>
      <feColorMatrix type="hueRotate" values="${look.hueRotate ?? 0}"/>
      <feComponentTransfer>${channels.join("")}</feComponentTransfer>
      ${look.blur ? `<feGaussianBlur stdDeviation="${look.blur}"/>` : ""}
    </filter>
    <filter id="grain"><feTurbulence type="fractalNoise" baseFrequency=".8"/>
      <feColorMatrix type="saturate" values="0"/></filter>
    <radialGradient id="vignette" r=".75"><stop offset=".45" stop-opacity="0"/><stop offset="1"/></radialGradient>
    <g filter="url(#look)"><g transform="translate(-27 -18) scale(1.06)">${SCENE}</g></g>
    ${
    look.grain
      ? `<rect width="900" height="600" filter="url(#grain)" opacity="${level("grain") * 0.7}"/>`
      : ""
  }
    <rect width="900" height="600" fill="url(#vignette)" opacity="${level("vignette") / 2}"/></svg>`;
}
