/** `deno task bench [--quick] [part ...]` prints its tables as Markdown. */
import { execFileSync } from "node:child_process";
import { cpus } from "node:os";
import { MINUTE } from "../../common/clock.ts";
import { NODE } from "../harness/node.ts";
import { print } from "../harness/print.ts";
import { ROOT } from "../harness/process.ts";

const PARTS: Record<string, () => Promise<void>> = {
  paid: async () => await (await import("./paid_work.ts")).benchPaidWork(),
  packs: async () => await (await import("./packs.ts")).benchPacks(),
  waiting: async () => await (await import("./waiting.ts")).benchWaiting(),
  database: async () => await (await import("./database.ts")).benchDatabase(),
  export: async () => await (await import("./pictures.ts")).benchPictures(),
  growth: async () => await (await import("./growth.ts")).benchGrowth(),
  requests: async () => await (await import("./requests.ts")).benchRequests(),
  alone: async () => await (await import("./alone.ts")).benchAlone(),
  start: async () => await (await import("./start_up.ts")).benchStartUp(),
  memory: async () => await (await import("./memory.ts")).benchMemory(),
};
const PART_LIMIT_MS = 4 * MINUTE;

/** In a process group of its own, so that a crash or a hang costs no other part, and leaves no server behind. */
async function runApart(name: string, flags: string[]): Promise<boolean> {
  const args = [
    "run",
    "-q",
    "-P=tests",
    `--config=${ROOT}deno.json`,
    import.meta.url,
    ...flags,
    "--here",
    name,
  ];
  const child = new Deno.Command(Deno.execPath(), { args, stdin: "null", detached: true }).spawn();
  function endGroup(): void {
    try {
      Deno.kill(-child.pid, "SIGKILL");
    } catch {
      // Nothing of it is left.
    }
  }
  const limit = setTimeout(endGroup, PART_LIMIT_MS);
  addEventListener("unload", endGroup);
  const { success } = await child.status;
  clearTimeout(limit);
  removeEventListener("unload", endGroup);
  endGroup();
  return success;
}

const flags = Deno.args.filter((arg) => arg.startsWith("--"));
const named = Deno.args.filter((arg) => !flags.includes(arg));
const chosen = named.length > 0 ? named : Object.keys(PARTS);
if (chosen.some((name) => !Object.hasOwn(PARTS, name))) {
  print(`A part must be one of ${Object.keys(PARTS).join(", ")}.`);
  Deno.exit(2);
}
if (flags.includes("--here")) {
  for (const name of chosen) await PARTS[name]?.();
  Deno.exit(0);
}

Deno.addSignalListener("SIGINT", () => Deno.exit(130));
const node = NODE.includes("/")
  ? execFileSync(NODE, ["-p", "process.versions.node"]).toString().trim()
  : "24 missing";
print(`${cpus().length} cores of ${cpus()[0]?.model}, Deno ${Deno.version.deno}, Node ${node}`);
const outcomes: string[] = [];
for (const name of chosen) {
  const started = performance.now();
  const isDone = await runApart(name, flags);
  outcomes.push(
    `${name} ${isDone ? "" : "FAILED after "}${Math.round((performance.now() - started) / 1000)} s`,
  );
  if (!isDone) Deno.exitCode = 1;
}
print(`\n${outcomes.join(", ")}`);
