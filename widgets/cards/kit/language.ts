import { host } from "./host.ts";

const LANGUAGES = ["en", "id", "es", "zh"];

/** One phrase in English, Indonesian, Spanish and Chinese. `{name}` marks a value to fill in. */
export type Phrase = [en: string, id: string, es: string, zh: string];

/** The host's locale when the cards speak its language, otherwise English. */
export function locale(): string {
  try {
    const asked = new Intl.Locale((host.locale ?? "en").replaceAll("_", "-"));
    return LANGUAGES.includes(asked.language) ? asked.baseName : "en";
  } catch {
    return "en";
  }
}

export function say(phrase: Phrase, values: Record<string, string | number> = {}): string {
  const wording = phrase[LANGUAGES.indexOf(locale().slice(0, 2))] ?? phrase[0];
  return wording.replace(/\{(\w+)\}/g, (_, name: string) => String(values[name]));
}

export function phrases<Key extends string>(table: Record<Key, Phrase>): Record<Key, Phrase> {
  return table;
}

/** The wording of an upstream's term, or the term itself when it is new to us. */
export function sayTerm(table: Record<string, Phrase>, term: string): string {
  const phrase = Object.hasOwn(table, term) ? table[term] : undefined;
  return phrase ? say(phrase) : term;
}

export function formatNumber(value: number, options?: Intl.NumberFormatOptions): string {
  return value.toLocaleString(locale(), options);
}

export function formatMoney(amount: number, currency: string | undefined): string {
  const digits = { minimumFractionDigits: Number.isInteger(amount) ? 0 : 2, maximumFractionDigits: 3 };
  if (currency && /^[a-z]{3}$/i.test(currency)) {
    return formatNumber(amount, { style: "currency", currency, ...digits });
  }
  return [formatNumber(amount, digits), currency].join(" ").trim();
}

export function formatSize(width: number | undefined, height: number | undefined): string | undefined {
  return width && height ? `${width} × ${height}` : undefined;
}
