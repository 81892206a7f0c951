import { Failure } from "./common/errors.ts";
import { flushLog } from "./common/log.ts";
import { readSettings } from "./common/settings.ts";
import { loadTools } from "./server/catalogue/load.ts";
import { runServer } from "./server/run.ts";

async function main(args: string[]): Promise<number> {
  const settings = readSettings(Deno.env.toObject());
  await runServer(args.includes("--stdio") ? "stdio" : "http", settings, await loadTools());
  return 0;
}

const status = await main(Deno.args).catch(async (error: unknown) => {
  if (!(error instanceof Failure)) throw error;
  await Deno.stderr.write(new TextEncoder().encode(`${error.message}\n`));
  return 1;
});
flushLog();
Deno.exit(status);
