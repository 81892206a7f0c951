import process from "node:process";
import { printFailure } from "./cli/output.ts";
import { serve, work } from "./cli/serve.ts";
import { flushLog } from "./common/log.ts";
import { IS_DENO } from "./common/runtime/deno.ts";

async function main(args: string[]): Promise<number> {
  if (!IS_DENO) await (await import("./common/runtime/node.ts")).prepareNode();
  // A plain start does not pay for loading the parser and the commands.
  if (args.length === 0) return await serve("http");
  if (args.length === 1 && args[0] === "--stdio") return await serve("stdio");
  if (args.length === 1 && args[0] === "worker") return await work();
  const { runCommandLine } = await import("./cli/program.ts");
  return await runCommandLine(args);
}

const args = process.argv.slice(2);
const status = await main(args).catch((error) => printFailure(error, args.includes("--json")));
flushLog();
process.exit(status);
