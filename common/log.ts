export type LogFields = Record<string, string | number | boolean | undefined>;

/** Writes one event. Fields hold ids and outcomes: never a token, key, session id or signed URL. */
export type Log = (event: string, fields?: LogFields) => void;

const encoder = new TextEncoder();
let pending = "";

/** Lines are written in batches, as a system call for each would be a large part of a fast call's time. */
export function flushLog(): void {
  let bytes = encoder.encode(pending);
  pending = "";
  try {
    while (bytes.length > 0) bytes = bytes.subarray(Deno.stderr.writeSync(bytes));
  } catch {
    // A desktop client that has quit closes our stderr, and paid work must still be finished.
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
