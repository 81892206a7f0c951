/** `deno task soak [--seed text] [--jobs 1000] [--processes 3] [--minutes 10] [--postgres] [--s3]` */
import { parseArgs } from "node:util";
import { z } from "zod";
import { MINUTE, SECOND } from "../../common/clock.ts";
import { print } from "../harness/print.ts";
import { Tally } from "./chance.ts";
import { RULES } from "./rules.ts";
import { soak } from "./soak.ts";
import type { Order } from "./user.ts";

const SHOWN_BREACHES = 5;
const OUTCOMES = ["done", "failed", "unknown", "refused", "unanswered"];

const count = z.coerce.number().int();
const flags = z.object({
  seed: z.string().default(crypto.randomUUID().slice(0, 8)),
  jobs: count.min(1).max(10_000).default(1000),
  processes: count.min(2).max(8).default(3),
  minutes: count.min(1).max(20).default(10),
  postgres: z.boolean().optional(),
  s3: z.boolean().optional(),
});

function outcomeOf({ answer, endings }: Order): string {
  if (answer?.code) return answer.code === "outcome_unknown" ? "unknown" : "refused";
  return endings.at(-1)?.state ?? "unanswered";
}

function row(name: string, cells: (string | number)[], width = 20): void {
  print(name.padEnd(width) + cells.map((cell) => String(cell).padStart(12)).join(""));
}

const [text, flag] = [{ type: "string" }, { type: "boolean" }] as const;
const options = { seed: text, jobs: text, processes: text, minutes: text, postgres: flag, s3: flag };
const { minutes, ...given } = flags.parse(parseArgs({ args: Deno.args, options }).values);
const { seed, jobs, processes } = given;
print(`Seed ${seed}: ${jobs} jobs on ${processes} processes, for at most ${minutes} minutes.\n`);
const startedAt = Date.now();
const result = await soak({ ...given, jobsPerIncident: 20, limitMs: minutes * MINUTE });

row("Tool", OUTCOMES);
for (const [tool, orders] of [...Map.groupBy(result.orders, ({ tool }) => tool)].sort()) {
  const tally = new Tally();
  for (const order of orders) tally.add(outcomeOf(order));
  row(tool, OUTCOMES.map((outcome) => tally.get(outcome) ?? 0));
}
print();
for (const [name, times] of [...result.faults].sort()) row(name, [times], 50);
print();
row("Ledger", ["billed", "readable", "entered", "upper bound"]);
for (const [provider, { billed, readable, entered, upperBound }] of Object.entries(result.totals)) {
  row(provider, [billed, readable, entered, upperBound]);
}
print();
for (const [rule, words] of Object.entries(RULES)) {
  const breaches = result.breaches.filter((breach) => breach.rule === rule);
  row(words, [breaches.length > 0 ? `${breaches.length} BROKEN` : "holds"], 50);
  for (const { detail } of breaches.slice(0, SHOWN_BREACHES)) print(`  ${detail}`);
}
print(`\n${result.orders.length} jobs in ${Math.round((Date.now() - startedAt) / SECOND)} s.`);
Deno.exit(result.breaches.length > 0 || result.orders.length < jobs ? 1 : 0);
