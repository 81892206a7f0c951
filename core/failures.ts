import { Failure } from "../common/errors.ts";
import type { App } from "./app.ts";

/**
 * An expected failure as it is, and anything else as an id that finds it in the log. Long words are cut from
 * the logged message, since they may be credentials or signed links.
 */
export function asFailure({ log }: Pick<App, "log">, error: unknown): Failure {
  if (error instanceof Failure) return error;
  const id = crypto.randomUUID().slice(0, 8);
  const frames = error instanceof Error
    ? error.stack?.split("\n").filter((line) => /^\s+at /.test(line))
    : [];
  const message = error instanceof Error ? error.message.replace(/\S{24,}/g, "…").slice(0, 500) : undefined;
  log("internal_error", {
    id,
    error: error instanceof Error ? error.name : typeof error,
    message,
    stack: frames?.map((line) => line.trim()).join(" | "),
  });
  return new Failure("internal_error", `The server hit an unexpected error. Give its owner the id ${id}.`);
}
