/**
 * Session and ledger rows. Studio does not document their fields, and any of them could hold a guest's details.
 * So text is passed on only if its name or its form says what it is, and whatever is left out is named.
 */
import { z } from "zod";
import { isRecord } from "../../common/json.ts";
import { unlessEmpty } from "../../common/lists.ts";
import { type FieldRule, holdsPersonsName, ruleFor, wordsOf } from "./row_fields.ts";

/** Past these it is a whole document, such as a booth's design, and no longer a fact about the row. */
const MAX_DEPTH = 10;
const MAX_ITEMS = 30;
const MAX_NAMED = 60;
const MAX_NAME_LENGTH = 100;

/** Any other key may itself be a guest's address or number. */
const FIELD_NAME = /^(?!__proto__$)(?!.*\d{7})[a-z_][\w-]{0,63}$|^[a-f\d]{24}$/i;
const UNNAMED = "(other)";
/** How MongoDB writes a decimal, an id or a time in JSON. */
const WRAPPER = /^\$(number(Decimal|Long|Int|Double)|oid|date)$/;

export const Row = z.looseObject({});
export type Row = z.infer<typeof Row>;

export interface PublicRows {
  rows: Row[];
  /** The paths of the fields that any row has lost, such as `payment.sender`. */
  leftOut: string[];
}

interface Field {
  path: string;
  /** Absent if nothing may pass. */
  rule?: FieldRule;
  /** Rows repeat their names, so each is judged once for a whole list. */
  children: Map<string, Field>;
}

/** The people's names that a row holds, at any depth. An address or an id under such a field is none. */
function peopleIn(value: unknown, path = "", depth = 0): string[] {
  if (typeof value === "string") {
    const isName = value.length <= MAX_NAME_LENGTH && !/[@/]|\d{3}/.test(value);
    return isName && holdsPersonsName(wordsOf(path)) ? [value] : [];
  }
  if (depth > MAX_DEPTH) return [];
  if (Array.isArray(value)) {
    return value.slice(0, MAX_ITEMS).flatMap((item) => peopleIn(item, path, depth + 1));
  }
  if (!isRecord(value)) return [];
  return Object.entries(value).flatMap(([key, item]) => peopleIn(item, `${path}.${key}`, depth + 1));
}

class RowFilter {
  readonly leftOut = new Set<string>();
  #root: Field = { path: "", children: new Map() };
  #row: Row = {};
  #people = (): string[] => peopleIn(this.#row);

  constructor(private keepsDescriptions: boolean) {}

  publicRow(row: Row): Row {
    this.#row = row;
    return this.#pick(this.#root, row, 0);
  }

  #pick(parent: Field, record: Row, depth: number): Row {
    const kept: Row = {};
    for (const key of Object.keys(record)) {
      const value = this.#publicValue(
        parent.children.get(key) ?? this.#addField(parent, key),
        record[key],
        depth,
      );
      if (value !== undefined) kept[key] = value;
    }
    return kept;
  }

  #addField(parent: Field, key: string): Field {
    const isNamed = FIELD_NAME.test(key);
    const path = [parent.path, isNamed ? key : UNNAMED].filter(Boolean).join(".");
    const rule = isNamed ? ruleFor(wordsOf(path), this.keepsDescriptions) : undefined;
    const field = { path, rule, children: new Map() };
    parent.children.set(key, field);
    return field;
  }

  #publicValue(field: Field, value: unknown, depth: number): unknown {
    if (value === null || value === "") return undefined;
    const { rule } = field;
    if (!rule || depth > MAX_DEPTH) return this.#leaveOut(field);
    if (typeof value === "string") return rule.text(value, this.#people) ?? this.#leaveOut(field);
    if (typeof value === "number") return Math.abs(value) <= rule.maxNumber ? value : this.#leaveOut(field);
    if (Array.isArray(value)) {
      if (value.length > MAX_ITEMS) return this.#leaveOut(field);
      const items = value.map((item) => this.#publicValue(field, item, depth + 1))
        .filter((item) => item !== undefined);
      return unlessEmpty(items);
    }
    if (!isRecord(value)) return value;
    const [first = "", ...others] = Object.keys(value);
    if (others.length === 0 && WRAPPER.test(first)) return this.#publicValue(field, value[first], depth + 1);
    if (!rule.opens) return this.#leaveOut(field);
    const kept = this.#pick(field, value, depth + 1);
    return Object.keys(kept).length > 0 ? kept : undefined;
  }

  #leaveOut({ path }: Field): undefined {
    this.leftOut.add(path);
    return undefined;
  }
}

/** A session's description could be a guest's own words, so only the wallet's are kept. */
export function publicRows(list: unknown[], of: "sessions" | "wallet"): PublicRows {
  const filter = new RowFilter(of === "wallet");
  const rows = list.filter(isRecord).map((row) => filter.publicRow(row));
  return { rows, leftOut: [...filter.leftOut] };
}

export const LeftOut = z.array(z.string()).optional().describe("Fields withheld as private or free text.");

/** The names as a result gives them. */
export function leftOutNames(paths: string[] = []): string[] | undefined {
  const names = [...new Set(paths)];
  if (names.length > MAX_NAMED) return [...names.slice(0, MAX_NAMED), `and ${names.length - MAX_NAMED} more`];
  return unlessEmpty(names);
}
