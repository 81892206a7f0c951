import type { ReactNode } from "react";
import type { Pool } from "../api/schema.ts";
import { Panel, Stat, Stats, Time } from "../ui/layout.tsx";
import { StateBadge } from "../ui/StateBadge.tsx";
import { money, number, PROVIDERS } from "../words.ts";
import { KEY_STATES, looksOf, verdict } from "./states.ts";

const COOLDOWNS_LISTED = 3;

function States({ pool }: { pool: Pool }): ReactNode {
  const present = looksOf(pool).filter(({ count }) => count > 0);
  return (
    <div className="grid gap-2">
      <div aria-hidden="true" className="flex h-2 gap-0.5 overflow-hidden rounded-full">
        {present.map(({ label, count, fill }) => (
          <span key={label} style={{ flexGrow: count, background: fill }} />
        ))}
      </div>
      <ul aria-label="Keys by state" className="flex flex-wrap gap-x-4 gap-y-1 text-xs text-secondary">
        {present.map(({ label, count, fill }) => (
          <li key={label} className="flex items-center gap-1.5">
            <span className="size-2 rounded-full" style={{ background: fill }} />
            {count} {label.toLowerCase()}
          </li>
        ))}
      </ul>
    </div>
  );
}

function Cooldowns({ cooldowns }: Pool): ReactNode {
  if (cooldowns.length === 0) return null;
  const soonest = cooldowns.toSorted((a, b) => a.until.localeCompare(b.until)).slice(0, COOLDOWNS_LISTED);
  return (
    <ul aria-label="Resting keys" className="grid gap-1 border-t border-subtle pt-3 text-xs text-secondary">
      {soonest.map(({ id, masked, reason, until }) => (
        <li key={id}>
          <span className="font-mono text-default">{masked}</span> is{" "}
          {KEY_STATES[reason].label.toLowerCase()}, and is tried again <Time at={until} />
        </li>
      ))}
      {cooldowns.length > soonest.length && <li>{cooldowns.length - soonest.length} more are resting</li>}
    </ul>
  );
}

export function PoolHealth({ pool }: { pool: Pool }): ReactNode {
  // While some key's balance is not known, the total is a lower bound.
  const partial = pool.withoutBalance > 0;
  const { name, purpose } = PROVIDERS[pool.provider];
  const { quota, slots, total } = pool;
  return (
    <Panel title={`${name} pool`} actions={<StateBadge look={verdict(pool)} />}>
      <div className="grid gap-4 px-5 pb-5">
        {total === 0 ? <p className="text-sm text-secondary">Add a key for {purpose.toLowerCase()}.</p> : (
          <>
            <Stats>
              <Stat label={total === 1 ? "Key" : "Keys"} value={number(total)} />
              <Stat label="Slots in use" value={`${number(slots.inUse)} of ${number(slots.limit)}`} />
              {quota && (
                <Stat label="Generations left" value={number(quota.generations) + (partial ? "+" : "")} />
              )}
              {quota && quota.credits > 0 && <Stat label="Credits" value={money(quota.credits, "USD")} />}
            </Stats>
            <States pool={pool} />
            <Cooldowns {...pool} />
          </>
        )}
      </div>
    </Panel>
  );
}
