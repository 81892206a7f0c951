import type { Command } from "commander";
import { COMMAND, DEMO_COMMAND } from "../common/runtime/launch.ts";
import { CLIENT_NAMES } from "../server/admin/configurations.ts";
import { NAME, VERSION } from "../server/version.ts";
import type { Output } from "./output.ts";

const SERVING = `Atelier is an MCP server for Dreambooth Studio, PixelLab and Seedream.

Usage: ${COMMAND} [COMMAND] [OPTIONS]

With no command it serves MCP and the console over HTTP, or MCP alone with --stdio.
Settings come from the environment and .env. Commands work on the database that they name.
To try every tool with no account, run: ${DEMO_COMMAND}
`;

const FOOTER = `CLIENT is one of ${CLIENT_NAMES.join(", ")}.
Every command takes --json. -h, --help shows this, and -v, --version the version.
Exit codes: 0 done, 1 failed, 2 wrong usage or input.`;

export function version(): Output {
  return { json: { name: NAME, version: VERSION }, text: `${NAME} ${VERSION}` };
}

function fullName(command: Command): string {
  return command.parent?.parent ? `${fullName(command.parent)} ${command.name()}` : command.name();
}

/** Such as `keys add PROVIDER [--file PATH]`. */
export function usageOf(command: Command): string {
  return [
    fullName(command),
    ...command.registeredArguments.map((word) => word.required ? word.name() : `[${word.name()}]`),
    ...command.options.map(({ flags }) => `[${flags.replace(/[<>]/g, "")}]`),
  ].join(" ");
}

/** A command with no description only leads to others, or is not for people. */
function describedUnder(command: Command): Command[] {
  return [...command.description() ? [command] : [], ...command.commands.flatMap(describedUnder)];
}

export function help(topic: Command): Output {
  const commands = describedUnder(topic)
    .map((command) => ({ usage: usageOf(command), summary: command.description() }));
  const lines = commands.map(({ usage, summary }) => `  ${usage}\n      ${summary}`);
  return { json: { commands }, text: [...topic.parent ? [] : [SERVING], ...lines, "", FOOTER].join("\n") };
}
