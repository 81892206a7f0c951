/** What the model would understand from a prompt: how many images, and of what shape. */
import { RATIOS } from "./models.ts";

const WORDS = ("one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen " +
  "sixteen seventeen eighteen nineteen twenty").split(" ");
const HAN_DIGITS = "一二三四五六七八九";
const NUMBER = String.raw`\d+|${WORDS.join("|")}`;
const PICTURES = "images|pictures|photos|photographs|illustrations|scenes|panels|frames|pages|posters|" +
  "cards|views|shots|variations|versions|drawings|paintings";

// A number counts only beside a word for pictures, so "16:9", "2K", "image 1" and "two cats" do not.
const COUNTS = [
  String
    .raw`(?<![:.]|image )\b(${NUMBER}) (?:(?!(?:${NUMBER}|in|on|of|and) )[\w,:-]+ ){0,3}?(?:${PICTURES})\b`,
  String.raw`\b(?:series|set|sequence) of (?:exactly )?(${NUMBER})\b(?!:\d)`,
  String.raw`\b(${NUMBER})-(?:image|picture|panel|part|page|frame|scene)\b`,
  String.raw`(?<![第\d十])(\d+|[${HAN_DIGITS}两十]+) ?(?:[张張幅格页帧]|个(?:场景|画面|分镜))`,
].map((source) => new RegExp(source, "g"));

function numberFrom(text: string): number {
  if (/^\d+$/.test(text)) return Number(text);
  if (WORDS.includes(text)) return WORDS.indexOf(text) + 1;
  const digit = (han: string): number => han ? HAN_DIGITS.indexOf(han.replace("两", "二")) + 1 : 0;
  const [first = "", units] = text.split("十");
  return units === undefined ? digit(first) : (digit(first) || 1) * 10 + digit(units);
}

/** The largest number of images that the prompt asks for, or 1. */
export function countIn(prompt: string): number {
  const text = prompt.normalize("NFKC").toLowerCase().replace(/\s+/g, " ");
  const found = COUNTS.flatMap((pattern) => [...text.matchAll(pattern)]);
  return found.reduce((most, [, number = ""]) => Math.max(most, numberFrom(number)), 1);
}

/** The `WxH` that a preset gives: square, unless the prompt names a usual ratio either way round. */
export function sizeIn(prompt: string, presetSizes: string): string {
  const sizes = presetSizes.split(" ");
  for (const [, a, b] of prompt.normalize("NFKC").matchAll(/(?<!\d)(\d+):(\d+)/g)) {
    const size = sizes[RATIOS.indexOf(`${a}:${b}`)] ??
      sizes[RATIOS.indexOf(`${b}:${a}`)]?.split("x").reverse().join("x");
    if (size) return size;
  }
  return sizes[0] ?? "";
}
