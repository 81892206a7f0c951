/** Adding up what was billed, what may have been, and what is set aside. */
import { countOf, type Item } from "../jobs/item.ts";
import type { Money } from "../library/asset.ts";
import { roundAmount, sumOf } from "../spending/amounts.ts";
import type { BillView, Costs } from "./views.ts";

export function sumCosts(all: (Costs | undefined)[], less: Costs = {}): Costs {
  const currencies = new Set(all.flatMap((costs) => Object.keys(costs ?? {})));
  const sums = [...currencies].map((currency) =>
    [currency, roundAmount(sumOf(all, (costs) => costs?.[currency]) - (less[currency] ?? 0))] as const
  );
  return Object.fromEntries(sums.filter(([, amount]) => amount !== 0));
}

export function sumBills(bills: Partial<BillView>[]): BillView {
  return {
    billed: sumOf(bills, ({ billed }) => billed),
    perhapsBilled: sumOf(bills, ({ perhapsBilled }) => perhapsBilled),
    reserved: sumOf(bills, ({ reserved }) => reserved),
    tokens: sumOf(bills, ({ tokens }) => tokens),
    billedCost: sumCosts(bills.map(({ billedCost }) => billedCost)),
    perhapsBilledCost: sumCosts(bills.map(({ perhapsBilledCost }) => perhapsBilledCost)),
  };
}

function costsOf(money: Money | undefined): Costs | undefined {
  return money && { [money.currency]: money.amount };
}

/** An item reaches the ledger when it ends, and is reserved until then. */
export function billOfItem(item: Item): Partial<BillView> {
  const { bill, price, endedAt } = item;
  if (endedAt === undefined) return { reserved: countOf(item) };
  if (!bill) return { perhapsBilled: price.max, perhapsBilledCost: costsOf(price.money) };
  return { billed: bill.count, tokens: bill.tokens, billedCost: costsOf(bill.money) };
}
