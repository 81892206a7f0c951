import type { ReactNode } from "react";

export type Fact = [label: string, value: ReactNode];

/** Labelled values. One without a value is left out, never shown as zero or a dash. */
export function Facts({ facts }: { facts: Fact[] }): ReactNode {
  const known = facts.filter(([, value]) => value !== undefined && value !== "");
  if (known.length === 0) return null;
  return (
    <dl className="text-sm">
      {known.map(([label, value]) => (
        <div key={label} className="flex justify-between gap-4 border-t border-subtle py-1.5 first:border-0">
          <dt className="max-w-3/5 shrink-0 text-secondary">{label}</dt>
          <dd className="min-w-0 text-end font-medium tabular-nums">{value}</dd>
        </div>
      ))}
    </dl>
  );
}
