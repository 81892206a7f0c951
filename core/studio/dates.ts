/** Dates as people and models write them, turned into the `YYYY-MM-DD` that Studio takes. */
import { utcDay } from "../../common/clock.ts";
import { invalidArgument } from "../../common/errors.ts";

/** English, then Indonesian. */
const MONTHS = [
  ["january", "januari"],
  ["february", "februari"],
  ["march", "maret"],
  ["april"],
  ["may", "mei"],
  ["june", "juni"],
  ["july", "juli"],
  ["august", "agustus", "agt"],
  ["september"],
  ["october", "oktober"],
  ["november"],
  ["december", "desember"],
];
const MAX_LENGTH = 60;
const TIME_OF_DAY = /(?<=\d)[t ]\d\d?:\d\d(:\d\d(\.\d+)?)? ?(z|[+-]\d\d(:?\d\d)?)?$/;

function monthNumber(word: string): number {
  return 1 + MONTHS.findIndex((names) => word.length >= 3 && names.some((name) => name.startsWith(word)));
}

function calendarDay(year: number, month: number, day: number): string | undefined {
  const date = new Date(Date.UTC(year, month - 1, day));
  const exists = date.getUTCFullYear() === year && date.getUTCMonth() === month - 1 &&
    date.getUTCDate() === day;
  return exists ? utcDay(date.getTime()) : undefined;
}

/** Every day that `spelling` could mean. */
function readings(spelling: string): (string | undefined)[] {
  const date = spelling.replace(TIME_OF_DAY, "").replace(/^(\d{4})(\d\d)(\d\d)$/, "$1-$2-$3");
  const parts = date.replace(/(?<=\d)(st|nd|rd|th)\b/, "").split(/[\s,./\p{Pd}]+/u).filter(Boolean);
  if (parts.length !== 3 || !parts.every((part) => /^(\d{1,2}|\d{4}|[a-z]+)$/.test(part))) return [];
  const [first = "", second = "", third = ""] = parts;
  const read = (year: string, month: string, day: string): string | undefined =>
    calendarDay(Number(year), Number(month) || monthNumber(month), Number(day));
  if (/^\d{4}$/.test(first)) return [read(first, second, third)];
  return /^\d{4}$/.test(third) ? [read(third, second, first), read(third, first, second)] : [];
}

export function parseDay(name: string, value: string): string {
  const spelling = value.slice(0, MAX_LENGTH).trim();
  const days = [...new Set(readings(spelling.toLowerCase()))].filter((day) => day !== undefined);
  if (days.length > 1) {
    throw invalidArgument(`${name} "${spelling}" could be ${days.join(" or ")}. Send it as YYYY-MM-DD.`);
  }
  if (!days[0] || value.trim() !== spelling) {
    throw invalidArgument(`${name} "${spelling}" is not a calendar date. Send it as YYYY-MM-DD.`);
  }
  return days[0];
}

/** Both ends of a period, given as `{startName: value, endName: value}`. Either may be open. */
export function parsePeriod(ends: Record<string, string | undefined>): (string | undefined)[] {
  const [start, end] = Object.entries(ends).map(([name, value]) => value ? parseDay(name, value) : undefined);
  if (start && end && start > end) {
    const [startName, endName] = Object.keys(ends);
    throw invalidArgument(`${startName} (${start}) is after ${endName} (${end}). Swap them.`);
  }
  return [start, end];
}
