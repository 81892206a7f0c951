/** Capitals and digits five dots wide and seven high, since a server may have no fonts at all. */
import { fold } from "../search_terms.ts";

export const GLYPH_HEIGHT = 7;
/** With the gap that follows it. */
export const GLYPH_WIDTH = 6;

/** Each glyph is its character and then its rows, every row a base-32 digit whose bits are the dots. */
const GLYPHS = new Map(
  ("aehhvhhh buhhuhhu cehggghe duhhhhhu evgguggv fvgguggg gehgnhhf hhhhvhhh ie44444e j72222ic khikokih " +
    "lggggggv mhrllhhh nhhpljhh oehhhhhe puhhuggg qehhhlid ruhhukih sfgge11u tv444444 uhhhhhhe vhhhhha4 " +
    "whhhllla xhha4ahh yhha4444 zv1248gv 0ehjlphe 14c4444e 2eh1248v 3u11e11u 426aiv22 5vgu11he 668guhhe " +
    "7v124888 8ehhehhe 9ehhf12c -000e000 _000000v .00000cc ,0000c48 :0cc0cc0 /11248gg (2488842 )8422248 " +
    "'4480000 +044v440 #aavavaa ?eh12404 !4444404").split(" ")
    .map((glyph) => [glyph.charAt(0), Array.from(glyph.slice(1), (row) => parseInt(row, 32))]),
);

function shownFor(character: string): string {
  if (GLYPHS.has(character)) return character;
  if (/[\p{M}\p{Cf}]/u.test(character)) return "";
  return /[\p{L}\p{N}\p{S}]/u.test(character) ? "?" : " ";
}

/**
 * What the font can show of `text`. A letter or symbol that it lacks is a question mark, so that the rest is not
 * read as the whole name. Labels start with a number wherever a name may be in another script.
 */
export function printable(text: string): string {
  return Array.from(fold(text), shownFor).join("").replace(/ +/g, " ").trim();
}

/** The place of each dot of one line of printable text. */
export function dotsOf(text: string): { x: number; y: number }[] {
  return [...text].flatMap((character, position) =>
    (GLYPHS.get(character) ?? []).flatMap((row, y) =>
      [0, 1, 2, 3, 4].filter((x) => row & (16 >> x)).map((x) => ({ x: position * GLYPH_WIDTH + x, y }))
    )
  );
}
