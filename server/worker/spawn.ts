import { type ChildProcess, spawn } from "node:child_process";
import { closeSync } from "node:fs";
import { Failure } from "../../common/errors.ts";
import { lackingPermissions } from "../../common/runtime/deno.ts";
import { WORKER_PERMISSIONS, workerLaunch } from "../../common/runtime/launch.ts";
import type { Settings } from "../../common/settings.ts";
import { openWorkerLog } from "./log_file.ts";

/** A narrowed permission cannot be read back in order to pass it on, and a worker must never have more than its server. */
function checkPermissions(): void {
  const lacking = lackingPermissions([...WORKER_PERMISSIONS, "run"]);
  if (lacking.length === 0) return;
  const flags = lacking.map((name) => `--allow-${name}`).join(" ");
  throw new Failure(
    "worker_unavailable",
    "Over stdio, paid work runs in a background process, which this server is not permitted to start. Nothing " +
      `was sent or charged. In the client's configuration, run it with -P=atelier, or give it ${flags} in full.`,
  );
}

/**
 * Starts a worker in a session of its own, so that what ends the client's processes misses it. It inherits the
 * environment and the folder, and so the settings, but none of the client's pipes.
 */
export function spawnWorker(settings: Settings, entry?: string[]): ChildProcess {
  checkPermissions();
  const { command, args } = workerLaunch(entry);
  // What the runtime prints as it fails is kept too.
  const stderr = openWorkerLog(settings);
  try {
    return spawn(command, args, {
      detached: true,
      windowsHide: true,
      stdio: ["pipe", "pipe", stderr ?? "ignore"],
    });
  } finally {
    if (stderr !== undefined) closeSync(stderr);
  }
}
