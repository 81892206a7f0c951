import { flushLog } from "./common/log.ts";
import { parseCommandLine } from "./cli/command_line.ts";
import { print, printFailure } from "./cli/output.ts";

async function serve(transport: "http" | "stdio"): Promise<void> {
  const [{ readSettings }, { loadTools }, { runServer }] = await Promise.all([
    import("./common/settings.ts"),
    import("./server/catalogue/load.ts"),
    import("./server/run.ts"),
  ]);
  await runServer(transport, readSettings(Deno.env.toObject()), await loadTools());
}

async function main(args: string[]): Promise<number> {
  const line = parseCommandLine(args);
  if (line.command || line.options.help || line.options.version) {
    const { runCommand } = await import("./cli/run.ts");
    return print(await runCommand(line), line.options.json);
  }
  await serve(line.options.stdio ? "stdio" : "http");
  return 0;
}

const status = await main(Deno.args).catch((error) => printFailure(error, Deno.args.includes("--json")));
flushLog();
Deno.exit(status);
