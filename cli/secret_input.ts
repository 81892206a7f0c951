import { readFile } from "node:fs/promises";
import process from "node:process";
import { isatty } from "node:tty";
import { invalidArgument } from "../common/errors.ts";
import { inputText } from "../common/runtime/stdio.ts";
import { print } from "./output.ts";
import { fullPath } from "./paths.ts";

/** Keys come from a file, or from standard input when there is none or it is "-", and never from an argument. */
export async function readSecrets(file: string | undefined): Promise<string> {
  if (file === undefined || file === "-") {
    const endKey = process.platform === "win32" ? "Ctrl-Z and Enter" : "Ctrl-D";
    if (isatty(0)) {
      print({ json: {}, text: "", note: `Paste, then press Enter and ${endKey}.` });
    }
    return (await Array.fromAsync(inputText())).join("");
  }
  return await readFile(fullPath(file), "utf8").catch((error: unknown) => {
    throw invalidArgument(`--file cannot be read: ${error instanceof Error ? error.message : error}`);
  });
}
