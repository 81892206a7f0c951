import { closeSync, mkdirSync, openSync, renameSync, statSync, writeSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { type LogFields, logLine } from "../../common/log.ts";
import type { Settings } from "../../common/settings.ts";

const MAX_BYTES = 256 * 1024;

/** Shared by all the workers on one data folder. */
export function workerLogPath(settings: Pick<Settings, "ATELIER_DATA_DIR">): string {
  return join(settings.ATELIER_DATA_DIR, "worker.log");
}

/**
 * A descriptor to append with, or nothing, since a full disk must not stop paid work. A full file becomes
 * `worker.log.1`, in place of the one before.
 */
export function openWorkerLog(settings: Settings): number | undefined {
  const path = workerLogPath(settings);
  try {
    mkdirSync(settings.ATELIER_DATA_DIR, { recursive: true, mode: 0o700 });
    if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) > MAX_BYTES) renameSync(path, `${path}.1`);
    return openSync(path, "a", 0o600);
  } catch {
    return undefined;
  }
}

export function appendToWorkerLog(settings: Settings, event: string, fields?: LogFields): void {
  const file = openWorkerLog(settings);
  if (file === undefined) return;
  try {
    writeSync(file, logLine(event, { pid: process.pid, ...fields }));
  } catch {
    // Only this line is lost.
  } finally {
    closeSync(file);
  }
}
