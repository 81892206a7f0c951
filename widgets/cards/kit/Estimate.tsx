import type { ReactNode } from "react";
import { type Fact, Facts } from "../../shared/Facts.tsx";
import type { Price } from "./fields.ts";
import { formatMoney, say } from "./language.ts";
import { common } from "./words.ts";

export function formatRange(range: Price["estimated_cost"]): string | undefined {
  return range && [...new Set([range.min, range.max])].join("–");
}

/** What a dry run would cost, in generations or in money. */
export function Estimate({ estimated_cost: range, cost, facts = [] }: Price & { facts?: Fact[] }): ReactNode {
  return (
    <Facts
      facts={[
        ...facts,
        [say(common.generations), formatRange(range)],
        [say(common.estimatedCost), cost && formatMoney(cost.amount, cost.currency)],
      ]}
    />
  );
}
