/** What the words of a request say about its picture. */

export const COLOURS: [words: string, colour: number][] = [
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

/** The first colour that the words name. */
export function colourIn(words: string): number | undefined {
  const [first] = COLOURS
    .map(([names, colour]) => ({ colour, at: words.search(new RegExp(`\\b(${names})\\b`, "i")) }))
    .filter(({ at }) => at >= 0)
    .sort((a, b) => a.at - b.at);
  return first?.colour;
}

/** The items of `1). grass 2). sand` or `1. sword 2. shield`. */
export function numberedItems(words: string): string[] {
  return words.split(/(?:^|\s)\d+(?:\)\.?|\.)\s/).slice(1);
}

export function bodyIn(words: string): "mannequin" | "dog" | "prop" {
  if (/\b(knight|hero|wizard|mage|warrior|guard|villager|character|man|woman|person)\b/i.test(words)) {
    return "mannequin";
  }
  return /\b(dog|wolf|fox|cat|bear|horse|lion|beast)\b/i.test(words) ? "dog" : "prop";
}
