import { resolve } from "node:path";
import { text } from "node:stream/consumers";
import { invalidArgument } from "../common/errors.ts";
import { print } from "./output.ts";

/** Keys come from a file, or from standard input when there is none or it is "-", and never from an argument. */
export async function readSecrets(file: string | undefined): Promise<string> {
  if (file === undefined || file === "-") {
    const endKey = Deno.build.os === "windows" ? "Ctrl-Z and Enter" : "Ctrl-D";
    if (Deno.stdin.isTerminal()) {
      print({ json: {}, text: "", note: `Paste, then press Enter and ${endKey}.` });
    }
    return await text(Deno.stdin.readable);
  }
  // `deno task` moves to the project's folder, and says here where it was called from.
  const path = resolve(Deno.env.get("INIT_CWD") ?? ".", file);
  return await Deno.readTextFile(path).catch((error: unknown) => {
    throw invalidArgument(`--file cannot be read: ${error instanceof Error ? error.message : error}`);
  });
}
