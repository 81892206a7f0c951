/** Finding a provider's keys in whatever was pasted. Another service's secret must never be sent to be checked. */
import type { ProviderName } from "../keys/providers.ts";

export interface Paste {
  /** Distinct, and in order. */
  keys: string[];
  /** What looks like a key and was not taken. */
  skipped: { word: string; reason: string }[];
}

export const MIN_KEY_LENGTH = 16;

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
/** The usual forms of a key. Neither provider documents them, so any other is taken under the provider's name. */
const KEY_FORMS = {
  pixellab: new RegExp(`^${UUID.source}$`, "i"),
  ark: new RegExp(`^(${UUID.source}$|ark-)`, "i"),
};
/** Words that say nothing of whose a key is. */
const NEUTRAL =
  /^((api[_-]?)?(key|token)s?|api|bearer|export|my|main|backup|spare|new|accounts?|no)[_-]?\d*=?$/i;

type Owner = "own" | "other" | undefined;

const IF_IT_IS_ONE = "so it was not sent. If it is a key, paste it by itself.";

function looksSecret(word: string): boolean {
  return word.length >= MIN_KEY_LENGTH && !word.includes("@") && !SETTING_NAME.test(word.replace(/=$/, ""));
}

/** Whose the values after this word are, if it says. `rest` is the text that follows it. */
function ownerNamedBy(word: string, rest: string, provider: ProviderName): Owner {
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

/** Whether a line has a word that could be another service's name. Of an account's line, only its start counts. */
function hasUnknownLabel(line: string): boolean {
  const words = line.match(WORD) ?? [];
  const email = words.findIndex((word) => word.includes("@"));
  const labels = (email < 0 ? words : words.slice(0, email)).filter((word) => !looksSecret(word));
  return /(?![a-zA-Z])\p{L}/u.test(line) ||
    labels.some((word) => /[a-z]{2}/i.test(word) && !NEUTRAL.test(word));
}

/** Whether a heading gives the lines below it to someone else. `undefined` if the line is no heading. */
function headsOthers(line: string, provider: ProviderName): boolean | undefined {
  const words = line.replace(ADDRESS, " ").match(WORD) ?? [];
  if (!/\p{L}/u.test(line) || /[\w"'] *=/.test(line) || words.some(looksSecret)) return undefined;
  const named = words.map((word) => ownerNamedBy(word, "", provider)).find(Boolean);
  if (named) return named === "other";
  // A comment may say anything, so it counts only if it names a service.
  return /^\s*#/.test(line) ? undefined : hasUnknownLabel(line);
}

function readLine(
  whole: string,
  { number, isUnderOthers }: { number: number; isUnderOthers: boolean },
  provider: ProviderName,
  paste: Paste,
): void {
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
  const isDoubtful = isUnderOthers || hasUnknownLabel(line);
  const name = `${provider.toUpperCase()}_API_KEY`;
  let owner: Owner;
  for (const { 0: word, index } of line.matchAll(WORD)) {
    const end = index + word.length;
    const named = ownerNamedBy(word, line.slice(end, end + 40), provider);
    owner = named ?? owner;
    if (named || LABEL.test(word) || word.includes("@")) continue;
    // A short word on a line of its own may be a key that was cut off. It is refused for its length, unsent.
    if (owner === "own" || (word === line.trim() && word.length < MIN_KEY_LENGTH)) paste.keys.push(word);
    else if (owner === "other" || isDoubtful) {
      skip([word], `its label or heading may be another service's, ${IF_IT_IS_ONE}`);
    } else if (KEY_FORMS[provider].test(word)) paste.keys.push(word);
    else {skip(
        [word],
        `it does not look like this provider's key, so it was not sent. If it is one, write ${name}= before it.`,
      );}
  }
}

/** Whatever cannot be part of a key separates two. */
export function pastedKeys(text: string, provider: ProviderName): Paste {
  const paste: Paste = { keys: [], skipped: [] };
  const lines = text.normalize("NFKC").replace(/\p{Cf}/gu, "").split(/\r\n|\r|\n/);
  let isUnderOthers = false;
  for (const [index, line] of lines.entries()) {
    readLine(line, { number: index + 1, isUnderOthers }, provider, paste);
    isUnderOthers = headsOthers(line, provider) ?? isUnderOthers;
  }
  const keys = new Set(paste.keys);
  return { keys: [...keys], skipped: paste.skipped.filter(({ word }) => !keys.has(word)) };
}
