import { CLIENT_NAMES } from "../server/admin/configurations.ts";
import { NAME, VERSION } from "../server/version.ts";
import { COMMAND_NAMES, COMMANDS } from "./command_line.ts";
import type { Output } from "./output.ts";

const SERVING = `Atelier is an MCP server for Dreambooth Studio, PixelLab and Seedream.

Usage: deno task atelier [COMMAND] [OPTIONS]

With no command it serves MCP and the console over HTTP, or MCP alone with --stdio.
Settings come from the environment and .env. Commands work on the database that they name.
`;

const FOOTER = `CLIENT is one of ${CLIENT_NAMES.join(", ")}.
Every command takes --json. -h, --help shows this, and -v, --version the version.
Exit codes: 0 done, 1 failed, 2 wrong usage or input.`;

export function version(): Output {
  return { json: { name: NAME, version: VERSION }, text: `${NAME} ${VERSION}` };
}

/** The commands under `topic`, or everything if it is not one. */
export function help(topic: string): Output {
  const under = COMMAND_NAMES.filter((name) => name.split(" ")[0] === topic);
  const commands = (under.length > 0 ? under : COMMAND_NAMES)
    .map((name) => ({ usage: `${name} ${COMMANDS[name][0]}`.trim(), summary: COMMANDS[name][1] }));
  const lines = commands.map(({ usage, summary }) => `  ${usage}\n      ${summary}`);
  return {
    json: { commands },
    text: [...under.length > 0 ? [] : [SERVING], ...lines, "", FOOTER].join("\n"),
  };
}
