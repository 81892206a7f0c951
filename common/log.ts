import { writeAll } from "./runtime/stdio.ts";

export type LogFields = Record<string, string | number | boolean | undefined>;

/** Writes one event. Fields hold ids and outcomes: never a token, key, session id or signed URL. */
export type Log = (event: string, fields?: LogFields) => void;

let pending = "";

/** Lines are written in batches, as a system call for each would be a large part of a fast call's time. */
export function flushLog(): void {
  const lines = pending;
  pending = "";
  try {
    writeAll("stderr", lines);
  } catch {
    // Paid work must be finished even if the log is on a full disk.
  }
}

export function logLine(event: string, fields?: LogFields): string {
  return JSON.stringify({ time: new Date().toISOString(), event, ...fields }) + "\n";
}

/** JSON lines on stderr, because stdout is the stdio transport. */
export const stderrLog: Log = (event, fields) => {
  if (pending === "") setTimeout(flushLog, 10);
  pending += logLine(event, fields);
};
