import type { Money } from "../library/asset.ts";

/** Amounts are summed in binary floating point, so they are rounded before they are kept or compared. */
export function roundAmount(amount: number): number {
  return Math.round(amount * 1e6) / 1e6;
}

export function sumOf<T>(list: readonly T[], amountOf: (entry: T) => number | undefined): number {
  return roundAmount(list.reduce((sum, entry) => sum + (amountOf(entry) ?? 0), 0));
}

/** For amounts of one provider, which has one currency. `undefined` if none is known. */
export function sumMoney(amounts: (Money | undefined)[]): Money | undefined {
  const known = amounts.filter((money) => money !== undefined);
  return known[0] && { amount: sumOf(known, ({ amount }) => amount), currency: known[0].currency };
}
