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
/** The usual forms of a key. Neither provider documents them, so any other is taken alone or under its name. */
const KEY_FORMS = {
  pixellab: new RegExp(`^${UUID.source}$`, "i"),
  ark: new RegExp(`^(${UUID.source}$|ark-)`, "i"),
};
/** Words that say nothing of whose a key is. */
const NEUTRAL =
  /^((api[_-]?)?(key|token)s?|api|bearer|export|my|main|backup|spare|new|accounts?|no)[_-]?\d*=?$/i;

type Owner = "own" | "other" | undefined;

/** A key of any form: printable ASCII, less the quotes, brackets and separators that stand around keys. */
const ANY_FORM = /(?:(?!["'`,;|<>()[\]{}])[!-~])+/g;
/** What may stand before a key that is pasted alone: a bullet, a number, or words that name nobody. */
const LONE_KEY_LEAD = /^(?:(?:[-*•]|#?\d{1,3}[.):])\s+|(?:api[ _-]?)?(?:key|token)\s*:\s*|bearer\s+)*/i;
/** A comment, a web or mail address, a setting's name, or a value under a label. */
const NO_KEY = /^#|:\/\/|@[\w-]+\.\w|^[A-Z_]+=?$|^[A-Za-z_.-]+:|^[\w.-]+=+[^=]/;
/** An address, or a further setting on the same line, as in `A=1;B=2`. */
const MORE_THAN_KEYS = /:\/\/|@[\w-]+\.\w|[,;|&\\]["']?\w+(?:["']?=["']?\w|["']:)/;

const UNUSUAL_FORM = "it does not have the usual form of a key";

function settingOf(provider: ProviderName): string {
  return `${provider.toUpperCase()}_API_KEY`;
}

/** The key that `text` is, whatever its form, if it holds nothing else. */
function loneKey(text: string): string | undefined {
  const rest = text.trim().replace(LONE_KEY_LEAD, "").replace(/\.$/, "");
  const [word, other] = rest.match(ANY_FORM) ?? [];
  if (!word || other || /\p{L}/u.test(rest.replace(word, ""))) return undefined;
  return word.length >= MIN_KEY_LENGTH && !NO_KEY.test(word) ? word : undefined;
}

/** The values of a line that only sets the provider's own setting. They are taken whole, whatever their form. */
function keysOfSetting(line: string, provider: ProviderName): string[] | undefined {
  const setting = new RegExp(`^\\s*(?:export )?${settingOf(provider)}S?\\s*=\\s*([!-~]+)\\s*$`);
  const value = setting.exec(line)?.[1];
  if (!value || MORE_THAN_KEYS.test(value)) return undefined;
  return value.replace(/[.\\]$/, "").match(ANY_FORM) ?? undefined;
}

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
  const reasonFor = (why: string): string =>
    `Line ${number}: ${why}, so it was not sent. If it is this provider's key, ` +
    `add it alone, or write its line as ${settingOf(provider)}=<the key>`;
  const skip = (words: string[], why: string): void => {
    for (const word of words.filter(looksSecret)) {
      paste.skipped.push({ word, reason: reasonFor(why) });
    }
  };
  const [uncommented = ""] = whole.split(COMMENT, 1);
  skip(
    whole.slice(uncommented.length).replace(ADDRESS, " ").match(WORD) ?? [],
    "it is in a comment",
  );
  skip(whole.match(ADDRESS)?.join(" ").match(UUID) ?? [], "it is part of a web address");
  const named = keysOfSetting(uncommented, provider);
  if (named) {
    paste.keys.push(...named);
    return;
  }
  // Lists of accounts are written `email----password----key`.
  const line = uncommented.replace(ADDRESS, " ").replace(/-{3,}/g, " ");
  const isDoubtful = isUnderOthers || hasUnknownLabel(line);
  const [taken, skipped] = [paste.keys.length, paste.skipped.length];
  let owner: Owner;
  for (const { 0: word, index } of line.matchAll(WORD)) {
    const end = index + word.length;
    const rest = line.slice(end, end + 40);
    const namedOwner = ownerNamedBy(word, rest, provider);
    // The provider's name speaks for the keys after it only as far as another label.
    const isNewLabel = paste.keys.length > taken && (LABEL.test(word) || /^["']?\s*:/.test(rest)) &&
      hasUnknownLabel(word);
    owner = namedOwner ?? (isNewLabel ? "other" : owner);
    if (namedOwner || LABEL.test(word) || word.includes("@")) continue;
    // A short word on a line of its own may be a key that was cut off. It is refused for its length, unsent.
    if (owner === "own" || (word === line.trim() && word.length < MIN_KEY_LENGTH)) paste.keys.push(word);
    else if (owner === "other" || isDoubtful) {
      skip([word], "its label or heading may be another service's");
    } else if (KEY_FORMS[provider].test(word)) paste.keys.push(word);
    else skip([word], UNUSUAL_FORM);
  }
  // A key may be shaped like a label, or be made of parts that are each too short to notice.
  const word = paste.keys.length === taken && paste.skipped.length === skipped && loneKey(uncommented);
  if (word) paste.skipped.push({ word, reason: reasonFor(UNUSUAL_FORM) });
}

/** Whatever cannot be part of a key separates two. A key that is pasted alone is meant for this provider. */
export function pastedKeys(text: string, provider: ProviderName): Paste {
  const paste: Paste = { keys: [], skipped: [] };
  const clean = text.normalize("NFKC").replace(/\p{Cf}/gu, "");
  const lines = clean.split(/\r\n|\r|\n/);
  let isUnderOthers = false;
  for (const [index, line] of lines.entries()) {
    readLine(line, { number: index + 1, isUnderOthers }, provider, paste);
    isUnderOthers = headsOthers(line, provider) ?? isUnderOthers;
  }
  const keys = new Set(paste.keys);
  const lone = keys.size === 0 && loneKey(clean);
  if (lone) return { keys: [lone], skipped: [] };
  return { keys: [...keys], skipped: paste.skipped.filter(({ word }) => !keys.has(word)) };
}
