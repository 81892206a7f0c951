import { DAY } from "../../common/clock.ts";
import { invalidArgument } from "../../common/errors.ts";

const DATE_OR_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:?\d\d)?)?$/i;

/** A day stands for its start or, as the `end` of a period, for the start of the next. UTC unless it says. */
export function parseTime(
  label: string,
  text: string | undefined,
  bound: "start" | "end",
): number | undefined {
  if (text === undefined) return undefined;
  const [, day, time, zone = "Z"] = DATE_OR_TIME.exec(text.trim()) ?? [];
  const moment = Date.parse(`${day}T${time ?? "00:00"}${zone.toUpperCase()}`);
  if (!day || Number.isNaN(moment) || !new Date(day).toISOString().startsWith(day)) {
    throw invalidArgument(`${label} must be a date such as 2027-01-31, or a time such as 2027-01-31T09:00Z.`);
  }
  return time || bound === "start" ? moment : moment + DAY;
}
