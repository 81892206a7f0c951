import type { Command } from "commander";
import { invalidArgument } from "../common/errors.ts";
import type { Output } from "./output.ts";

/** Prints a command's result, as text or as JSON, and sets the exit code. */
export type Respond = (output: Output | Promise<Output>) => Promise<void>;

/**
 * The default export of a file in `commands/`, which `program.ts` lists. `--help` loads them all, so each imports
 * what is heavy only when it runs.
 */
export type AddCommands = (program: Command, respond: Respond) => void;

/** A word that leads to further commands. By itself it means its `list`. */
export function commandGroup(program: Command, name: string): Command {
  const group = program.command(name).argument("[words...]").action(async (words: string[]) => {
    const list = group.commands.find((command) => command.name() === "list");
    if (list && words.length === 0) {
      await list.parseAsync([], { from: "user" });
      return;
    }
    const names = group.commands.map((command) => `${name} ${command.name()}`);
    throw invalidArgument(`There is no such command. Use ${names.join(", ")}.`);
  });
  return group;
}
