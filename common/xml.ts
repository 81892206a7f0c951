/** Text for a quoted attribute. XML has no way to write most control characters, so they become spaces. */
export function xmlAttribute(text: string): string {
  return text.toWellFormed().replace(/[\p{Cc}\uFFFE\uFFFF]/gu, " ")
    .replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}
