export type CsvCell = string | number | undefined;

/** Text that a spreadsheet would run as a formula, even behind spaces or in full-width signs. */
const FORMULA = /^[\s\p{Cc}\p{Cf}]*[=+\-@＝＋－＠]|^[\t\r\n]/u;

function cellText(cell: CsvCell): string {
  if (typeof cell !== "string") return String(cell ?? "");
  const text = FORMULA.test(cell) ? `'${cell}` : cell;
  return /[",;\t\r\n]|^\s|\s$/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/**
 * RFC 4180, with the byte order mark by which Excel knows UTF-8. Text that could be a formula gets a leading
 * apostrophe, so give numbers as numbers.
 */
export function toCsv(rows: CsvCell[][]): string {
  return `\ufeff${rows.map((row) => `${row.map(cellText).join(",")}\r\n`).join("")}`;
}
