import { Command, CommanderError } from "commander";
import { type Failure, invalidArgument } from "../common/errors.ts";
import type { AddCommands, Respond } from "./command.ts";
import accessKeys from "./commands/access_keys.ts";
import assets from "./commands/assets.ts";
import backups from "./commands/backups.ts";
import build from "./commands/build.ts";
import config from "./commands/config.ts";
import doctor from "./commands/doctor.ts";
import grants from "./commands/grants.ts";
import keys from "./commands/keys.ts";
import reports from "./commands/reports.ts";
import { help, usageOf, version } from "./help.ts";
import { print, render } from "./output.ts";
import { serve } from "./serve.ts";

/** In the order that `--help` shows. */
const COMMANDS: AddCommands[] = [build, keys, accessKeys, grants, assets, reports, backups, config, doctor];

/** In our own words, since commander's quote what was typed, which may be a key. */
function wrongUsage(command: Command, { code, message }: CommanderError): Failure {
  const option = message.match(/'(--?[\w-]+)/)?.[1];
  const advice = command.parent ? `Usage: ${usageOf(command)}` : "See --help.";
  if (code === "commander.optionMissingArgument") {
    return invalidArgument(`${option} needs a value. ${advice}`);
  }
  if (code !== "commander.unknownOption") return invalidArgument(advice);
  if (!command.parent || command.commands.length > 0) {
    return invalidArgument(`Unknown option '${option}'. See --help.`);
  }
  return invalidArgument(`${option} does not go with this command. ${advice}`);
}

function throwInsteadOfExiting(command: Command): void {
  command.exitOverride((error) => {
    throw error.exitCode === 0 ? error : wrongUsage(command, error);
  });
  command.commands.forEach(throwInsteadOfExiting);
}

function checkInput(program: Command, command: Command): void {
  if (command !== program && program.opts().stdio) {
    throw invalidArgument(`--stdio does not go with this command. Usage: ${usageOf(command)}`);
  }
  command.processedArgs = command.processedArgs.map((word) => typeof word === "string" ? word.trim() : word);
  for (const option of command.options) {
    const value: unknown = command.getOptionValue(option.attributeName());
    // An unset shell variable must not quietly become "no limit", or take the next option as its value.
    if (typeof value === "string" && /^\s*$|^--[a-z]/.test(value)) {
      throw invalidArgument(`${option.long} needs a value.`);
    }
  }
}

/** Returns the exit code. Wrong usage is thrown, as any other `Failure` is. */
export async function runCommandLine(args: string[]): Promise<number> {
  const asJson = args.includes("--json");
  let status = 0;
  const respond: Respond = async (output) => {
    status = print(await output, asJson);
  };
  const program = new Command("atelier")
    .configureOutput({ writeOut: (text) => print({ json: {}, text: text.trimEnd() }), writeErr() {} })
    .configureHelp({ formatHelp: (command) => render(help(command), asJson) })
    .version(render(version(), asJson), "-v, --version")
    .option("--json")
    .option("--stdio")
    .argument("[words...]")
    .hook("preAction", checkInput)
    .action(async (words: string[], { stdio }: { stdio?: boolean }) => {
      if (words.length > 0) throw invalidArgument("There is no such command. See --help.");
      if (asJson) throw invalidArgument("--json needs a command. See --help.");
      status = await serve(stdio ? "stdio" : "http");
    });
  for (const addCommands of COMMANDS) addCommands(program, respond);
  program.command("help").argument("[words...]").action(([topic]: string[]) =>
    respond(help(program.commands.find((command) => command.name() === topic) ?? program))
  );
  throwInsteadOfExiting(program);
  try {
    await program.parseAsync(args, { from: "user" });
  } catch (error) {
    // Commander throws to say that it has shown the help or the version.
    if (!(error instanceof CommanderError)) throw error;
  }
  return status;
}
