/** The background workers of stdio servers, which outlive them on purpose. They are found by their log. */
import { existsSync, readFileSync } from "node:fs";
import process from "node:process";
import { parseJson } from "../../common/json.ts";
import { workerLogPath } from "../../server/worker/log_file.ts";
import type { Loose } from "./client.ts";

export function isRunning(pid: number): boolean {
  try {
    process.kill(pid, 0);
    // Where nothing reaps orphans, as in some containers, a process that has ended stays listed.
    return !existsSync("/proc/self") || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

export function workerLog(dataFolder: string): Loose[] {
  const path = workerLogPath({ ATELIER_DATA_DIR: dataFolder });
  return existsSync(path)
    ? readFileSync(path, "utf8").split("\n").flatMap((line) => parseJson(line) ?? [])
    : [];
}

/** The process ids of the workers on a data folder that have started and not ended. */
export function runningWorkers(dataFolder: string): number[] {
  const log = workerLog(dataFolder);
  const pidsAt = (wanted: string) => log.filter(({ event }) => event === wanted).map(({ pid }) => pid);
  return pidsAt("worker_started").filter((pid) => !pidsAt("worker_ended").includes(pid) && isRunning(pid));
}

export async function killWorkers(dataFolder: string): Promise<void> {
  for (const pid of runningWorkers(dataFolder)) {
    try {
      process.kill(pid, "SIGKILL");
    } catch {
      // It has just ended by itself.
    }
    while (isRunning(pid)) await new Promise((resolve) => setTimeout(resolve, 5));
  }
}
