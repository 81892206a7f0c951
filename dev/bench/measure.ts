import { print } from "../harness/print.ts";
import type { Ask } from "./wire.ts";

export const QUICK = Deno.args.includes("--quick");
const ROUNDS = QUICK ? 1 : 5;
/** Every server here goes on getting faster for about 3 s, while its runtime compiles it. */
const WARM_UP_ROUNDS = QUICK ? 1 : 6;
const ROUND_MS = 500;

export interface Rate {
  perSecond: number;
  p99: number;
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? NaN;
}

/** Keeps every connection busy for a while. A reply without `expected` in it stops the benchmark. */
async function load(connections: Ask[], expected: string, durationMs: number): Promise<Rate> {
  const times: number[] = [];
  const started = performance.now();
  await Promise.all(connections.map(async (ask) => {
    for (let sent = started; sent < started + durationMs; sent = performance.now()) {
      const reply = await ask();
      times.push(performance.now() - sent);
      if (!reply.includes(expected)) {
        throw new Error(`A reply lacks ${expected}: ${reply.toString().slice(0, 600)}`);
      }
    }
  }));
  const perSecond = times.length / (performance.now() - started) * 1000;
  return { perSecond, p99: times.sort((a, b) => a - b)[Math.floor(times.length * 0.99)] ?? NaN };
}

export interface Contender {
  /** Opened for each round, since servers close idle connections. */
  open(): Promise<{ asks: Ask[]; close(): unknown }>;
}

/** Contenders take turns round by round, so that a change in the machine's speed reaches all alike. */
export async function race(
  contenders: (Contender | undefined)[],
  expected: string,
): Promise<(Rate | undefined)[]> {
  const rounds = contenders.map((): Rate[] => []);
  for (let round = 0; round < WARM_UP_ROUNDS + ROUNDS; round++) {
    for (const [index, contender] of contenders.entries()) {
      if (!contender) continue;
      const { asks, close } = await contender.open();
      const rate = await load(asks, expected, ROUND_MS);
      if (round >= WARM_UP_ROUNDS) rounds[index]?.push(rate);
      await close();
    }
  }
  return rounds.map((rates) =>
    rates.length === 0
      ? undefined
      : { perSecond: median(rates.map((rate) => rate.perSecond)), p99: median(rates.map((rate) => rate.p99)) }
  );
}

export async function timed(work: () => Promise<unknown>): Promise<number> {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

/** The median time of each kind of work. They take turns, after `warmUps` turns that do not count. */
export async function medianTimes(
  works: (() => Promise<number>)[],
  { turns, warmUps = 1 }: { turns: number; warmUps?: number },
): Promise<number[]> {
  const times = works.map((): number[] => []);
  for (let turn = 0; turn < warmUps + turns; turn++) {
    for (const [index, work] of works.entries()) times[index]?.push(await work());
  }
  return times.map((each) => median(each.slice(warmUps)));
}

export function figure(value: number): string {
  return value.toLocaleString("en", { maximumSignificantDigits: 3 });
}

export function showRate(rate: Rate | undefined): string {
  return rate ? `${figure(rate.perSecond)} (${figure(rate.p99)} ms)` : "–";
}

export function heading(title: string, columns: string[]): void {
  print(`\n### ${title}\n`);
  row(columns);
  row(columns.map(() => "---"));
}

export function row(cells: (string | number)[]): void {
  print(`| ${cells.join(" | ")} |`);
}

/** Resident memory in MB, now or at its highest. Linux only. */
export function memoryMb(pid: number, field: "VmRSS" | "VmHWM" = "VmRSS"): number {
  return Number(new RegExp(`${field}:\\s+(\\d+)`).exec(Deno.readTextFileSync(`/proc/${pid}/status`))?.[1]) /
    1024;
}
