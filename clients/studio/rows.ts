/**
 * Session and ledger rows. Studio does not document their fields, so they are passed on by exclusion: whatever
 * names or resembles a person's details, a secret or a link to someone's photos is left out.
 */
import { z } from "zod";
import { isRecord } from "../../common/json.ts";
import { listOf } from "./lenient.ts";

const MAX_DEPTH = 3;
const MAX_TEXT = 300;

const PRIVATE_KEY =
  /mail|phone|whatsapp|contact|address|instagram|telegram|token|secret|password|recipient|holder|(account|card) (number|no)|\b(wa|hp|tel|telp|telepon|mobile|msisdn|ip|nama|alamat|birth\w*)\b/;
const PERSON_KEY = /\b(guests?|customers?|users?|payer|buyer|visitor|client|\w*name)\b/;
const THING_KEY = /\b(project|booth|package|frame|filter|effect|promo|voucher|bank|device|event)\b/;
const PRIVATE_TEXT = /\S@\S+\.\w|https?:\/\/|(?<![\w-])(\+\d|0\d|62|\(\d)[\d ().-]{7,}\d(?![\w-])/;
const DATE_OR_ID = /^(\d{4}-\d\d-\d\d([T ][\d:.+Z-]+)?|[a-f0-9]{24})$/;

function isPrivateKey(key: string, value: unknown, parent: string): boolean {
  const words = key.replace(/([a-z\d])([A-Z])/g, "$1 $2").replace(/[_-]/g, " ").toLowerCase();
  if (typeof value === "boolean") return false;
  if (PRIVATE_KEY.test(words)) return true;
  const namesThing = THING_KEY.test(words) || (words === "name" && THING_KEY.test(parent.toLowerCase()));
  return PERSON_KEY.test(words) && typeof value !== "number" && !namesThing;
}

function cleanValue(value: unknown, key: string, depth: number): unknown {
  if (typeof value === "string") {
    const fits = value !== "" && value.length <= MAX_TEXT;
    return fits && (DATE_OR_ID.test(value) || !PRIVATE_TEXT.test(value)) ? value : undefined;
  }
  if (typeof value !== "object") return value;
  if (value === null || depth >= MAX_DEPTH) return undefined;
  const kept = isRecord(value)
    ? publicRow(value, key, depth + 1)
    : Object.values(value).map((item) => cleanValue(item, key, depth + 1)).filter((item) =>
      item !== undefined
    );
  return Object.keys(kept).length > 0 ? kept : undefined;
}

export function publicRow(row: Record<string, unknown>, parent = "", depth = 0): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(row)
      .filter(([key, value]) => !isPrivateKey(key, value, parent))
      .map(([key, value]) => [key, cleanValue(value, key, depth)])
      .filter(([, value]) => value !== undefined),
  );
}

export const Row = z.looseObject({});
export const rows = listOf(Row).transform((list) => list?.map((row) => publicRow(row))).optional();
