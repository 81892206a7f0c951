/** Stands in for Studio's design model: a prompt's keywords choose a look and its wording. */

import type { Spec } from "./types.ts";
import { pick, seeded } from "./world.ts";

export interface Theme {
  keywords: RegExp;
  title: string;
  headline: string;
  tags: string[];
  mood: string;
  motif: "flowers" | "confetti" | "stars" | "leaves";
  /** Background, its deeper shade, primary, secondary and accent. */
  colours: [string, string, string, string, string];
  dark?: boolean;
}

const THEMES: [Theme, ...Theme[]] = [{
  keywords: /wedding|nikah|floral|flower|garden|romantic/i,
  title: "Wedding Day",
  headline: "Happily Ever After",
  tags: ["wedding", "floral", "elegant"],
  mood: "soft",
  motif: "flowers",
  colours: ["#FDF8F0", "#F4E3D7", "#56705A", "#E3A19B", "#C9A25B"],
}, {
  keywords: /birthday|ulang tahun|confetti|kids|pastel/i,
  title: "Birthday Party",
  headline: "Let's Celebrate!",
  tags: ["birthday", "pastel", "confetti"],
  mood: "bright",
  motif: "confetti",
  colours: ["#FFF6E9", "#FFDDE4", "#C93C74", "#4FB8C9", "#F7BD3F"],
}, {
  keywords: /neon|night|disco|new year|space|galaxy/i,
  title: "Neon Night",
  headline: "Own the Night",
  tags: ["neon", "night", "party"],
  mood: "vivid",
  motif: "stars",
  colours: ["#140F33", "#3A1663", "#FF7AD1", "#53E0F0", "#FFE27A"],
  dark: true,
}, {
  keywords: /retro|vintage|film|batik|coffee/i,
  title: "Retro Studio",
  headline: "Say Cheese",
  tags: ["retro", "film"],
  mood: "warm",
  motif: "flowers",
  colours: ["#FBEFD5", "#F2D2A0", "#8C3B1F", "#E2803A", "#3F7C74"],
}, {
  keywords: /tropical|beach|bali\b|summer|jungle/i,
  title: "Tropical Escape",
  headline: "Hello, Sunshine",
  tags: ["tropical", "beach", "summer"],
  mood: "warm",
  motif: "leaves",
  colours: ["#F3FBF4", "#CDEEE3", "#12695F", "#4DB58B", "#FF8F66"],
}, {
  keywords: /corporate|gala|conference|graduation|launch/i,
  title: "Gala Evening",
  headline: "A Night to Remember",
  tags: ["corporate", "minimal", "gold"],
  mood: "cool",
  motif: "stars",
  colours: ["#0C1B33", "#1B3A63", "#EBCB85", "#9DB9E0", "#FFFFFF"],
  dark: true,
}];

/** The theme of the first prompt that names one; failing that, one that the last prompt always gets. */
export function themeFor(...prompts: string[]): Theme {
  const named = prompts.flatMap((prompt) => THEMES.filter(({ keywords }) => keywords.test(prompt)));
  return named[0] ?? pick(THEMES, seeded(prompts.at(-1) ?? ""));
}

const WORDING = new Map([
  ["id", { subtext: "Bergaya, lalu bawa pulang fotonya", cta: "Mulai" }],
  ["es", { subtext: "Posa y llévate el recuerdo", cta: "Empezar" }],
]);

export function specFor(prompt: string, locale: string): Spec {
  const theme = themeFor(prompt);
  const quoted = prompt.match(/["“]([^"”]{2,60})["”]/)?.[1];
  const title = quoted ?? theme.title;
  const slug = title.toLowerCase().slice(0, 36).match(/[a-z0-9]+/g)?.join("-") ?? "";
  const [backgroundColor, , primaryColor, secondaryColor] = theme.colours;
  return {
    title,
    slugBase: slug.length < 3 ? "my-booth" : slug,
    locale,
    captureMode: "standard",
    palette: { backgroundColor, primaryColor, secondaryColor, dark: theme.dark ?? false },
    welcome: {
      headline: quoted ?? theme.headline,
      ...WORDING.get(locale) ?? { subtext: "Strike a pose, take the memory home", cta: "Start" },
    },
    frameTags: [...theme.tags],
    filterMood: theme.mood,
  };
}
