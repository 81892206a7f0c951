import { appendFileSync, renameSync, statSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { type LogFields, logLine } from "../../common/log.ts";
import type { Settings } from "../../common/settings.ts";

const MAX_BYTES = 256 * 1024;

/** Shared by all the workers on one data folder. */
export function workerLogPath(settings: Pick<Settings, "ATELIER_DATA_DIR">): string {
  return join(settings.ATELIER_DATA_DIR, "worker.log");
}

/** A full file becomes `worker.log.1`, in place of the one before. */
export function appendToWorkerLog(settings: Settings, event: string, fields?: LogFields): void {
  const path = workerLogPath(settings);
  try {
    if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) > MAX_BYTES) renameSync(path, `${path}.1`);
    appendFileSync(path, logLine(event, { pid: process.pid, ...fields }), { mode: 0o600 });
  } catch {
    // A full disk must not stop paid work.
  }
}
