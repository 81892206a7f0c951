/** `deno task soak [--seed text] [--jobs 1000] [--processes 3] [--minutes 10]` */
import { parseArgs } from "node:util";
import { z } from "zod";
import { MINUTE, SECOND } from "../../common/clock.ts";
import { print } from "../harness/print.ts";
import { Tally } from "./chance.ts";
import { RULES } from "./judge.ts";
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
});

function outcomeOf({ answer, endings }: Order): string {
  if (answer?.code) return answer.code === "outcome_unknown" ? "unknown" : "refused";
  return endings.at(-1)?.state ?? "unanswered";
}

function row(name: string, cells: (string | number)[], width = 20): void {
  print(name.padEnd(width) + cells.map((cell) => String(cell).padStart(11)).join(""));
}

const options = Object.fromEntries(
  Object.keys(flags.shape).map((name) => [name, { type: "string" as const }]),
);
const { seed, jobs, processes, minutes } = flags.parse(parseArgs({ args: Deno.args, options }).values);
print(`Seed ${seed}: ${jobs} jobs on ${processes} processes, for at most ${minutes} minutes.\n`);
const startedAt = Date.now();
const result = await soak({ seed, jobs, processes, jobsPerKill: 20, limitMs: minutes * MINUTE });

row("Tool", OUTCOMES);
for (const [tool, orders] of [...Map.groupBy(result.orders, ({ tool }) => tool)].sort()) {
  const tally = new Tally();
  for (const order of orders) tally.add(outcomeOf(order));
  row(tool, OUTCOMES.map((outcome) => tally.get(outcome) ?? 0));
}
print();
for (const [name, times] of [...result.faults].sort()) row(name, [times], 50);
row("Studio work made again under a new token", [result.madeUnderTwoTokens], 50);
print();
for (const [rule, words] of Object.entries(RULES)) {
  const breaches = result.breaches.filter((breach) => breach.rule === rule);
  row(words, [breaches.length > 0 ? `${breaches.length} BROKEN` : "holds"], 50);
  for (const { detail } of breaches.slice(0, SHOWN_BREACHES)) print(`  ${detail}`);
}
print(`\n${result.orders.length} jobs in ${Math.round((Date.now() - startedAt) / SECOND)} s.`);
Deno.exit(result.breaches.length > 0 || result.orders.length < jobs ? 1 : 0);
