/** Node 24, which runs the packed build. */
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import process from "node:process";

function isRecent(node: string): boolean {
  return Number.parseInt(execFileSync(node, ["-p", "process.versions.node"], { encoding: "utf8" })) >= 24;
}

const found = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "node"))
  .find((path) => existsSync(path) && isRecent(path));

export const NODE = found ?? "node-24-is-not-installed";

/** Without it, its tests show as ignored, except in CI, where they fail. */
export const skipNode = !found && !process.env.CI;
