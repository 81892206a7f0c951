import type { ProviderName } from "../keys/providers.ts";

/** `NAME=value`, as in an .env file or a shell. */
const ASSIGNMENT = /^\s*(?:export\s+|set\s+|\$env:)?([A-Z][A-Z\d_]*|[a-z\d]+_\w+)\s*=(.*)$/;
/** A dot counts only inside a word, and `=` only as padding. */
const WORD = /[\w-](?:[\w~+/@-]|\.(?=\w))*(?:=+(?![\w=]))?/g;
/** Bullets, numbering, headings and the word Bearer. */
const LABEL = /^(.{0,7}|[a-z]{8,15})$/i;

/**
 * The distinct keys in a pasted list, in order. Whatever cannot be part of a key separates two. Comments are
 * left out, and so are the lines of an .env file that hold other secrets, which must not reach this provider.
 */
export function pastedKeys(text: string, provider: ProviderName): string[] {
  const isOwnSetting = new RegExp(`^${provider}_.*(KEY|TOKEN|SECRET)`, "i");
  const lines = text.normalize("NFKC").replace(/\p{Cf}/gu, "").split(/[\r\n]+/).map((whole) => {
    const [line = ""] = whole.split(/(?:^|\s)#/, 1);
    const [, name, value = ""] = ASSIGNMENT.exec(line) ?? [];
    return name === undefined ? line : isOwnSetting.test(name) ? value : "";
  });
  const words = lines.flatMap((line) => line.match(WORD) ?? []);
  return [...new Set(words.filter((word) => !LABEL.test(word) && !word.includes("@")))];
}
