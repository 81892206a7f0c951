/** A job in words. */
import type { Job } from "../api/schema.ts";
import type { Look } from "../ui/StateBadge.tsx";
import { costs, counted, duration, PROVIDERS } from "../words.ts";

export const JOB_STATES: Record<Job["state"], Look> = {
  queued: { label: "Queued", color: "secondary" },
  running: { label: "Running", color: "info" },
  done: { label: "Done", color: "success" },
  failed: { label: "Failed", color: "danger" },
  unknown: { label: "Outcome unknown", color: "warning" },
};

export function lookOf({ state, made, asked, error, cancelled, endedAt }: Job): Look {
  if (state === "done" && made < asked) return { label: `${made} of ${asked}`, color: "warning" };
  if (state === "failed" && error?.code === "cancelled") return { label: "Cancelled", color: "secondary" };
  if (cancelled && !endedAt) return { label: "Cancelling", color: "secondary" };
  return JOB_STATES[state];
}

export function canCancel({ endedAt, cancelled }: Job): boolean {
  return !endedAt && !cancelled;
}

/** Why it waits, and why any of it was not made. */
export function causesOf({ problems, error, progress, asked, endedAt }: Job): string[] {
  const causes = problems.map(({ count, message }) =>
    count && count < asked ? `${count} not made: ${message}` : message
  );
  if (causes.length === 0 && error) causes.push(error.message);
  return progress && !endedAt ? [progress, ...causes] : causes;
}

export function callerOf({ accessKeyLabel, workspace }: Job): string {
  return accessKeyLabel ?? (workspace === "local" ? "stdio" : workspace) ?? "Studio user";
}

export function elapsed({ createdAt, endedAt }: Job): string {
  return duration((endedAt ? Date.parse(endedAt) : Date.now()) - Date.parse(createdAt));
}

/** Empty for a Studio job, which its own account pays for. */
export function billOf({ bill, provider }: Job): [label: string, amount: string][] {
  if (!bill || !provider) return [];
  const amount = (count: number, cost = {}): string =>
    [counted(count, PROVIDERS[provider].unit), costs(cost)].filter(Boolean).join(", ");
  const lines: [string, string][] = [];
  if (bill.billed > 0) lines.push(["Billed", amount(bill.billed, bill.billedCost)]);
  else if (bill.tokens > 0) lines.push(["Billed", counted(bill.tokens, "token")]);
  if (bill.perhapsBilled > 0) {
    lines.push(["Perhaps billed", amount(bill.perhapsBilled, bill.perhapsBilledCost)]);
  }
  if (bill.reserved > 0) lines.push(["Reserved", amount(bill.reserved)]);
  return lines;
}
