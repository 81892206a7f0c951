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

/** Longer silences are cut short: a stray date must not cost thousands of empty bars. */
const MAX_GAP = 62;

/** The periods oldest first, with the empty ones that Studio leaves out put back between them. */
export function timeline(periods: string[]): string[] {
  return [...new Set(periods)].sort().flatMap((period, index, sorted) => {
    const run = [period];
    const end = sorted[index + 1] ?? period;
    for (let gap = following(period); gap && gap < end && run.length <= MAX_GAP; gap = following(gap)) {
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
