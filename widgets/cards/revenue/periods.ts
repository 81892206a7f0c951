const DAY_MS = 86_400_000;

/** A month (`2026-08`) or a day (`2026-08-14`), as its first instant in UTC. */
function dateOf(period: string): Date | undefined {
  const date = new Date(period);
  const exact = /^\d{4}-\d\d(-\d\d)?$/.test(period) && date.toJSON()?.startsWith(period);
  return exact ? date : undefined;
}

const isDay = (period: string): boolean => period.length > 7;

function following(period: string): string | undefined {
  const date = dateOf(period);
  const next = date &&
    new Date(date.getTime() + DAY_MS * (isDay(period) ? 1 : 31)).toJSON().slice(0, period.length);
  return next && dateOf(next) && next;
}

/** A longer silence is one marked break, so that it does not cost pages of empty bars. */
const MAX_GAP = 14;
const BREAK = "…";

/** Whether this entry of a timeline stands for periods that are left out. */
export const isBreak = (entry: string): boolean => entry.endsWith(BREAK);

/** The periods oldest first, with the empty ones that Studio leaves out, or a break, between them. */
export function timeline(periods: string[]): string[] {
  return [...new Set(periods)].sort().flatMap((period, index, sorted) => {
    const run = [period];
    const end = sorted[index + 1] ?? period;
    for (let gap = following(period); gap && gap < end; gap = following(gap)) {
      if (run.length > MAX_GAP) return [period, period + BREAK];
      run.push(gap);
    }
    return run;
  });
}

export function periodLabel(period: string, locale: string, length: "short" | "full"): string {
  return dateOf(period)?.toLocaleDateString(locale, {
    timeZone: "UTC",
    year: length === "full" ? "numeric" : undefined,
    month: "short",
    day: isDay(period) ? "numeric" : undefined,
  }) ?? period;
}
