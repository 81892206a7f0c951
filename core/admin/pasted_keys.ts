/** Finding a provider's keys in whatever was pasted. Another service's secret must never be sent to be checked. */
import type { ProviderName } from "../keys/providers.ts";

export interface Paste {
  /** Distinct, and in order. */
  keys: string[];
  /** What looks like a key and was not taken. */
  skipped: { word: string; reason: string }[];
}

/** A dot counts only inside a word, and `=` only as padding. */
const WORD = /[\w-](?:[\w~+/@-]|\.(?=\w))*(?:=+(?![\w=]))?/g;
/** Bullets, numbering, headings and the word Bearer. */
const LABEL = /^(.{0,7}|[a-z]{8,15}=?)$/i;
/** `#1` numbers a key, and any other `#` starts a comment. */
const COMMENT = /(?:^|\s)#(?!\d{1,3}(?:[:.)=\s]|$))/;
const ADDRESS = /\b[a-z][a-z\d]{1,15}:\/\/\S*/gi;
const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/gi;
/** As in an .env file, a shell, JSON or YAML. */
const SETTING_NAME = /^(?:[A-Z][A-Z\d]{0,14}|[A-Za-z][A-Za-z\d]{0,14}(?:_[A-Za-z\d]{1,15})+)$/;
const NUMBERED_KEY = /^keys?_?\d*$/i;
const PROVIDER_NAMES = { pixellab: /^pixellab(_|$)/i, ark: /^(ark|seedream)(_|$)/i };
const OTHER_SERVICE = /^(openai|anthropic|gemini|stripe|github|gitlab|aws|azure|slack|password|passwd|pwd)/i;
const OTHER_PREFIX = /^([sr]k[-_]|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|hf_|npm_|AKIA|AIza|eyJ)/;

const IF_IT_IS_ONE = "so it was not sent. If it is a key, paste it by itself.";

function looksSecret(word: string): boolean {
  return word.length >= 16 && !word.includes("@") && !SETTING_NAME.test(word.replace(/=$/, ""));
}

/** Whose the values after this word are, if it says. `rest` is the text that follows it. */
function ownerNamedBy(word: string, rest: string, provider: ProviderName): "own" | "other" | undefined {
  if (looksSecret(word)) return undefined;
  const name = word.replace(/=$/, "");
  const isSetting = SETTING_NAME.test(name) && (name !== word || /^["']?\s*[=:]/.test(rest));
  if (PROVIDER_NAMES[provider].test(name)) {
    return !name.includes("_") || /KEY|TOKEN|SECRET/i.test(name) ? "own" : "other";
  }
  if (OTHER_SERVICE.test(name) || Object.values(PROVIDER_NAMES).some((names) => names.test(name))) {
    return "other";
  }
  // A short label in capitals, such as `MAIN:`, is a heading, while `MAIN=` is a setting.
  const isHeading = !name.includes("_") && /^["']?\s*:/.test(rest);
  return isSetting && !isHeading && !NUMBERED_KEY.test(name) ? "other" : undefined;
}

function readLine(whole: string, number: number, provider: ProviderName, paste: Paste): void {
  const skip = (words: string[], why: string): void => {
    for (const word of words.filter(looksSecret)) {
      paste.skipped.push({ word, reason: `Line ${number}: ${why}` });
    }
  };
  const [uncommented = ""] = whole.split(COMMENT, 1);
  skip(
    whole.slice(uncommented.length).replace(ADDRESS, " ").match(WORD) ?? [],
    `it is in a comment, ${IF_IT_IS_ONE}`,
  );
  skip(whole.match(ADDRESS)?.join(" ").match(UUID) ?? [], `it is part of a web address, ${IF_IT_IS_ONE}`);
  // Lists of accounts are written `email----password----key`.
  const line = uncommented.replace(ADDRESS, " ").replace(/-{3,}/g, " ");
  const isAccount = /\w@\w/.test(line);
  let owner: "own" | "other" | undefined;
  for (const { 0: word, index } of line.matchAll(WORD)) {
    const end = index + word.length;
    const named = ownerNamedBy(word, line.slice(end, end + 40), provider);
    owner = named ?? owner;
    if (named || LABEL.test(word) || word.includes("@")) continue;
    if (owner === "other") skip([word], `its name may be another service's, ${IF_IT_IS_ONE}`);
    else if (owner === "own") paste.keys.push(word);
    else if (OTHER_PREFIX.test(word)) {
      const name = `${provider.toUpperCase()}_API_KEY`;
      skip(
        [word],
        `it looks like another service's secret, so it was not sent. If it is a key, write ${name}= before it.`,
      );
    } else if (isAccount && !word.match(UUID)) {
      skip([word], `it may be that account's password, ${IF_IT_IS_ONE}`);
    } else paste.keys.push(word);
  }
}

/** Whatever cannot be part of a key separates two. */
export function pastedKeys(text: string, provider: ProviderName): Paste {
  const paste: Paste = { keys: [], skipped: [] };
  const lines = text.normalize("NFKC").replace(/\p{Cf}/gu, "").split(/\r\n|\r|\n/);
  lines.forEach((line, index) => readLine(line, index + 1, provider, paste));
  const keys = new Set(paste.keys);
  return { keys: [...keys], skipped: paste.skipped.filter(({ word }) => !keys.has(word)) };
}
