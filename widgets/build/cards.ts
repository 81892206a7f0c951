import { bundle, inlineDocument } from "./bundle.ts";

export const CARD_NAMES = [
  "connect-account",
  "write-result",
  "generation",
  "revenue",
  "sprite",
  "gallery",
  "assets",
];
const MAX_CARD_BYTES = 450_000;

export async function buildCard(name: string): Promise<string> {
  const html = inlineDocument("Atelier", await bundle(`cards/${name}/main.tsx`));
  const bytes = new TextEncoder().encode(html).length;
  if (bytes > MAX_CARD_BYTES) throw new Error(`The ${name} card is ${bytes} bytes, over ${MAX_CARD_BYTES}.`);
  return html;
}

export async function buildCards(): Promise<Record<string, string>> {
  const cards: Record<string, string> = {};
  for (const name of CARD_NAMES) cards[name] = await buildCard(name);
  return cards;
}
