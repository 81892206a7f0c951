/** Only a caller on the server's own machine may name paths there. */
import { Failure } from "../common/errors.ts";
import { outputFolder } from "../store/files/local.ts";
import type { ToolContext } from "./context.ts";

export function pathsRefused(what: string, instead: string): Failure {
  return new Failure(
    "local_only",
    `${what}: only a caller on the server's own machine (stdio) may name paths. ${instead}`,
  );
}

/** Where the caller's files are saved. A remote caller has no such folder, and gets links. */
export function saveFolder({ app, caller }: ToolContext, outputDir: string | undefined): string | undefined {
  const usual = app.settings.ATELIER_OUTPUT_DIR;
  if (caller.local) return outputDir ? outputFolder(outputDir, usual) : usual;
  if (!outputDir) return undefined;
  throw pathsRefused("output_dir cannot be used", "Leave it out, and download from the result's link.");
}
