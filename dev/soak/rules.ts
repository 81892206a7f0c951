export const RULES = {
  once: "nothing is billed twice",
  ends: "every acknowledged job ends",
  delivered: "what is made is delivered or reported unknown",
  stored: "done means that the result is stored",
  failed: "failed means that nothing was made",
  final: "done and failed never change",
  cancelled: "what is cancelled unsent is never made",
  apart: "nothing crosses accounts or workspaces",
  ledger: "our ledger equals every bill that could be read",
  bound: "the other bills are within an upper bound",
  limits: "daily limits hold, and agree with the ledger",
  released: "slots, reservations and keys come back",
  quiet: "no process logs an internal error",
} as const;

export interface Breach {
  rule: keyof typeof RULES;
  detail: string;
}

export function sum<T>(items: T[], amount: (item: T) => number): number {
  return Math.round(items.reduce((total, item) => total + amount(item), 0) * 1e6) / 1e6;
}
