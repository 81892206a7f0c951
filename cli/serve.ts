import process from "node:process";
import { stderrLog } from "../common/log.ts";
import { envFileProblem } from "../common/runtime/env_file.ts";

/** Runs the server until it is told to stop. Returns the exit code. */
export async function serve(transport: "http" | "stdio"): Promise<number> {
  const [{ readSettings, unexpandedSettings }, { loadTools }, { runServer }] = await Promise.all([
    import("../common/settings.ts"),
    import("../server/catalogue/load.ts"),
    import("../server/run.ts"),
  ]);
  const env = process.env;
  for (const message of [envFileProblem(), ...unexpandedSettings(env)]) {
    if (message) stderrLog("setting_ignored", { message });
  }
  await runServer(transport, readSettings(env), await loadTools());
  return 0;
}

/** Not for people: a stdio server starts it, and gives it jobs on standard input. */
export async function work(): Promise<number> {
  const [{ readSettings }, { runWorker }] = await Promise.all([
    import("../common/settings.ts"),
    import("../server/run.ts"),
  ]);
  await runWorker(readSettings(process.env));
  return 0;
}
