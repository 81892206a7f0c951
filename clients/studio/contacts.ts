/** Finds contact details in text, and tells them from the dates, amounts and ids that also hold many digits. */
const MASK = "[hidden]";
const PHONE_DIGITS = 8;

const EMAIL = /[^\s@＠<>(),;:]+[@＠][^\s@＠<>(),;:]+\.[\p{L}\d-]+/gu;
const HANDLE = /(?<![\p{L}\d])[@＠][\w.]+|[^\s@＠]+[@＠][^\s@＠]+/gu;
const LINK = /\b[a-z]+:\/\/\S+|\bwww\.\S+|\b[a-z\d-]+\.[a-z]{2,}\/\S+/gi;

const [YEAR, MONTH, DAY] = ["(?:19|20)\\d\\d", "(?:0?[1-9]|1[0-2])", "(?:0?[1-9]|[12]\\d|3[01])"];
const HARMLESS = [
  `${YEAR}[-./]${MONTH}[-./]${DAY}(?:[T ]\\d\\d?:\\d\\d(?::\\d\\d(?:\\.\\d{3})?)?)?`,
  `${DAY}[-./]${DAY}[-./]${YEAR}`,
  `${YEAR}(?:0[1-9]|1[0-2])[0-3]\\d`,
  `${YEAR} ?[-/] ?${YEAR}`,
  "(?:rp\\.?|idr|myr|rm|usd|sgd) ?[1-9](?:[\\d.,]*\\d)?",
  "[1-9]\\d?(?:[.,]\\d{3}){1,2}(?:[.,]\\d\\d)?",
  "[a-f\\d]{24}",
  "[a-f\\d]{8}(?:-[a-f\\d]{4}){3}-[a-f\\d]{12}",
].join("|");
/** Something harmless, in group 1, or else a run of digits as a phone or account number is written. */
const DIGITS = new RegExp(
  `\\b(${HARMLESS})(?![-.]?\\d)|[+＋]?\\(?\\p{Nd}(?:[\\s()./\\p{Pd}]{0,3}\\p{Nd})+`,
  "giu",
);

export function maskEmails(text: string): string {
  return text.replace(EMAIL, MASK);
}

/** Masks e-mail addresses, links, handles, and phone and account numbers. Give it short text. */
export function maskContacts(text: string): string {
  return maskEmails(text.replace(LINK, MASK)).replace(HANDLE, MASK).replace(
    DIGITS,
    (run, harmless) => harmless || run.replace(/\P{Nd}/gu, "").length < PHONE_DIGITS ? run : MASK,
  );
}

/** Masks each word of these names, since a text may use only a first name. */
export function maskNames(text: string, names: string[]): string {
  const words = names.join(" ").normalize().match(/[\p{L}\p{M}]{2,}/gu);
  if (!words) return text;
  // Only a cased letter joins a word: Chinese and Japanese put no space around a name.
  const word = `(?<!\\p{LC})(?:${words.toSorted((a, b) => b.length - a.length).join("|")})(?!\\p{LC})`;
  return text.normalize().replace(new RegExp(`${word}(?:[ .'’-]+${word})*`, "giu"), MASK);
}
