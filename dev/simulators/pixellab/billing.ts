/** Balances and the ledger. Work is charged when it is accepted, unless it is going to fail unbilled. */
import { refusals } from "./faults.ts";
import type { Account, Bill, Charge, Job } from "./model.ts";
import { USD_PER_GENERATION } from "./prices.ts";
import type { Visit, World } from "./world.ts";

type Purchase = Pick<Charge, "description" | "ids" | "parentId" | "animationGroupId" | "directions">;

const rounded = (amount: number): number => Math.round(amount * 1e6) / 1e6;

export function spendable(account: Account): number {
  return account.status === "expired" ? 0 : Math.max(0, account.generations);
}

export function checkBalance({ account, call }: Visit, price: number): void {
  if (spendable(account) + Math.max(0, account.usd) / USD_PER_GENERATION < price) {
    throw refusals.quota(call.tool);
  }
}

/** Moves a bill from the account to the ledger entry, or back if `sign` is -1. */
function transfer(account: Account, charge: Charge, bill: Bill, sign: 1 | -1): void {
  account.generations = rounded(account.generations - sign * bill.generations);
  account.usd = rounded(account.usd - sign * bill.usd);
  for (const field of ["price", "generations", "usd"] as const) {
    charge[field] = rounded(charge[field] + sign * bill[field]);
  }
}

function debit(account: Account, charge: Charge, price: number): Bill {
  const generations = Math.min(price, spendable(account));
  const bill = { price, generations, usd: rounded((price - generations) * USD_PER_GENERATION) };
  transfer(account, charge, bill, 1);
  return bill;
}

/** Writes one ledger entry for a call: each of its jobs, and a `fee` for what it did at once. */
export function bill({ world, account, call }: Visit, purchase: Purchase, jobs: Job[], fee = 0): Charge {
  const charge: Charge = {
    account: account.key,
    tool: call.tool,
    route: call.route,
    ...purchase,
    jobIds: jobs.map(({ id }) => id),
    price: 0,
    generations: 0,
    usd: 0,
    refunded: 0,
    at: world.now(),
  };
  world.ledger.push(charge);
  debit(account, charge, fee);
  for (const job of jobs) {
    job.billed = { charge, ...debit(account, charge, job.price) };
    if (job.failure && job.fault !== "billed-failure") refund(job);
  }
  return charge;
}

export function refund(job: Job): void {
  if (!job.billed) return;
  const { charge, price } = job.billed;
  transfer(job.account, charge, job.billed, -1);
  charge.refunded = rounded(charge.refunded + price);
  job.billed = undefined;
}

export function usageOf({ price, generations, usd }: Bill): object {
  return generations > 0 ? { type: "generations", generations: price } : { type: "usd", usd };
}

/** The balance as the service shows it, which can lag behind the bills. */
export function shownBalance(world: World, account: Account): Pick<Bill, "generations" | "usd"> {
  const { balanceLag = 0 } = world.durations;
  const recent = balanceLag === 0
    ? []
    : world.ledger.filter((charge) => charge.account === account.key && world.now() < charge.at + balanceLag);
  const before = (field: "generations" | "usd") =>
    rounded(recent.reduce((sum, charge) => sum + charge[field], account[field]));
  return { generations: before("generations"), usd: before("usd") };
}
