/**
 * Session and ledger rows. Studio does not document their fields, and any of them could hold a guest's details.
 * So a field is passed on only if its name says what it is and its value looks like that.
 */
import { z } from "zod";
import { isRecord } from "../../common/json.ts";
import { lenient } from "./lenient.ts";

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

/** What a field's name allows it to hold, besides a boolean. */
interface Field {
  isFigure: boolean;
  texts: RegExp[];
  /** The fields of an object under this name, if one may pass. */
  group?: Fields;
}

/** Rows repeat their names, so each is judged once for a whole list. */
class Fields {
  #known = new Map<string, Field | undefined>();

  constructor(private parent = "", private depth = 0) {}

  pick(row: Record<string, unknown>): Record<string, unknown> {
    const kept: Record<string, unknown> = {};
    for (const key of Object.keys(row)) {
      if (!this.#known.has(key)) this.#known.set(key, this.#judge(key));
      const field = this.#known.get(key);
      const value = field && publicValue(field, row[key]);
      if (value !== undefined) kept[key] = value;
    }
    return kept;
  }

  #judge(key: string): Field | undefined {
    if (!CODE.test(key) || key === "__proto__") return undefined;
    // The field's path in lower-case words, such as "project name".
    const name = `${this.parent} ${key.replace(/([a-z\d])([A-Z])/g, "$1 $2")}`
      .replace(/[ _-]+/g, " ").trim().toLowerCase();
    const isFigure = FIGURE.test(name);
    if (PERSON.test(name)) return { isFigure, texts: [] };
    const texts = TEXTS.filter(([names]) => names.test(name)).map(([, shape]) => shape);
    const group = this.depth < MAX_DEPTH && GROUP.test(name) ? new Fields(name, this.depth + 1) : undefined;
    return { isFigure, texts, group };
  }
}

function publicValue({ isFigure, texts, group }: Field, value: unknown): unknown {
  if (typeof value === "boolean") return value;
  if (typeof value === "number") return isFigure ? value : undefined;
  if (typeof value === "string") return texts.some((shape) => shape.test(value)) ? value : undefined;
  const kept = isRecord(value) ? group?.pick(value) : undefined;
  return kept && Object.keys(kept).length > 0 ? kept : undefined;
}

export function publicRows(list: unknown[]): Record<string, unknown>[] {
  const fields = new Fields();
  return list.filter(isRecord).map((row) => fields.pick(row));
}

export const Row = z.looseObject({});
export const rows = lenient(z.array(z.unknown()).transform(publicRows));
