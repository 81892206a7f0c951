/** Rows as a spreadsheet: a column for each field, with values in the forms that Excel reads unchanged. */
import { DECIMAL, holdsIdentifier, ISO_TIME, wordsOf } from "../../../clients/studio/row_fields.ts";
import type { Row } from "../../../clients/studio/rows.ts";
import type { CsvCell } from "../../../common/csv.ts";
import { isRecord } from "../../../common/json.ts";

/** Text that Excel would turn into a number or a date, such as `0042`, `12e345` or `1-2`. */
const NUMBER_LIKE = /^[\d\s.,:/%()-]+$|^\d+e\d+$/i;
const MONTH_AND_NUMBER =
  /^(?=.*\d)[\d ,/-]*(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|(sept?|nov|dec)(ember)?|oct(ober)?)[\d ,/-]*$/i;
/** Excel keeps 15 digits of a number. */
const MAX_EXACT = 1e15;

function flatten(value: unknown, path: string): [path: string, value: unknown][] {
  if (typeof value !== "object" || value === null) return value === undefined ? [] : [[path, value]];
  const entries = isRecord(value)
    ? Object.entries(value)
    : Object.values(value).map((item, at) => [at + 1, item]);
  return entries.flatMap(([key, item]) => flatten(item, path ? `${path}.${key}` : key));
}

function isZonedTime(value: unknown): value is string {
  return typeof value === "string" && ISO_TIME.test(value) && /:.*(Z|[+-]\d\d:?\d\d)$/.test(value) &&
    !Number.isNaN(Date.parse(value));
}

function cellOf(value: unknown, isIdentifier: boolean): CsvCell {
  if (typeof value === "boolean") return value ? "TRUE" : "FALSE";
  if (typeof value === "number") return Math.abs(value) < MAX_EXACT ? value : `'${value}`;
  if (typeof value !== "string") return undefined;
  if (!isIdentifier && DECIMAL.test(value)) return Number(value);
  const isDate = !isIdentifier && /^\d{4}-\d\d/.test(value);
  return NUMBER_LIKE.test(value) && !isDate || MONTH_AND_NUMBER.test(value) ? `'${value}` : value;
}

/** `leading` are the columns that an empty table has too. */
export function tableOf(rows: Row[], leading: string[]): CsvCell[][] {
  const flat = rows.map((row) => new Map(flatten(row, "")));
  const paths = new Set(leading);
  for (const row of flat) for (const path of row.keys()) paths.add(path);
  const columns = [...paths].map((path) => {
    const values = flat.map((row) => row.get(path));
    // Excel reads no time that names its zone, so the zone moves to the heading.
    if (values.some(isZonedTime) && values.every((value) => value === undefined || isZonedTime(value))) {
      const times = values.map((value) =>
        value && new Date(value).toISOString().slice(0, 19).replace("T", " ")
      );
      return [`${path} (UTC)`, ...times];
    }
    const isIdentifier = holdsIdentifier(wordsOf(path.replace(/\.\d+$/, "")));
    return [path, ...values.map((value) => cellOf(value, isIdentifier))];
  });
  return Array.from({ length: rows.length + 1 }, (_, line) => columns.map((column) => column[line]));
}
