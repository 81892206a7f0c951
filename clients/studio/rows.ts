/**
 * Session and ledger rows. Studio does not document their fields, and any of them could hold a guest's details.
 * So a field is passed on only if its name says what it is and its value looks like that.
 */
import { z } from "zod";
import { isRecord } from "../../common/json.ts";
import { listOf } from "./lenient.ts";

const MAX_DEPTH = 2;

/** The operator's own things, whose names are no guest's. */
const THING = "project|booth|package|frame|filter|effect|device";
const GROUP = new RegExp(`(^| )(${THING}|payment|transaction|pricing|fee|amount)s?$`);
const THING_NAME = new RegExp(`(^| )(${THING}) (name|title|slug)$`);
const RECORD_ID = new RegExp(`^id$|(^| )(${THING}|session|transaction|order|withdrawal|refund) id$`);
const CATEGORY = /(^| )(status|type|source|method|channel|mode|currency)$/;
const MOMENT = /(^| )(at|date|time)$/;
const FIGURE = /(^| )(amount|price|total|fee|tax|discount|revenue|gross|net|count|quantity|duration)s?$/;
const PERSON = /\b(guest|customer|user|payer|buyer|visitor|recipient|birth\w*)\b/;

const CODE = /^[\w-]{1,64}$/;
const ISO_TIME = /^\d{4}-\d\d-\d\d([T ][\d:.+Z-]+)?$/;
/** A line with no address, link or phone number in it. */
const LABEL = /^(?!.*(@|:\/\/|\d[\d ().-]{7,}\d)).{1,80}$/;

/** The names that may hold text, and what that text must look like. */
const TEXTS: [name: RegExp, value: RegExp][] = [
  [RECORD_ID, CODE],
  [MOMENT, ISO_TIME],
  [CATEGORY, LABEL],
  [THING_NAME, LABEL],
  [FIGURE, /^-?\d{1,15}(\.\d+)?$/],
];

/** `name` is the field's path in lower-case words, such as "project name". */
function publicValue(name: string, value: unknown, depth: number): unknown {
  if (typeof value === "boolean") return value;
  if (typeof value === "number") return FIGURE.test(name) ? value : undefined;
  if (PERSON.test(name)) return undefined;
  if (typeof value === "string") {
    return TEXTS.some(([names, shape]) => names.test(name) && shape.test(value)) ? value : undefined;
  }
  if (!isRecord(value) || depth >= MAX_DEPTH || !GROUP.test(name)) return undefined;
  const kept = publicRow(value, name, depth + 1);
  return Object.keys(kept).length > 0 ? kept : undefined;
}

export function publicRow(row: Record<string, unknown>, parent = "", depth = 0): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(row).filter(([key]) => CODE.test(key)).flatMap(([key, value]) => {
      const words = `${parent} ${key.replace(/([a-z\d])([A-Z])/g, "$1 $2")}`.replace(/[ _-]+/g, " ");
      const kept = publicValue(words.trim().toLowerCase(), value, depth);
      return kept === undefined ? [] : [[key, kept]];
    }),
  );
}

export const Row = z.looseObject({});
export const rows = listOf(Row).transform((list) => list?.map((row) => publicRow(row))).optional();
