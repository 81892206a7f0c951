/** What can be asked of `main.ts`. This file stays light, since every start and `--help` load it. */
import { parseArgs } from "node:util";
import { invalidArgument } from "../common/errors.ts";

const text = { type: "string" } as const;
const flag = { type: "boolean" } as const;

const OPTIONS = {
  stdio: flag,
  help: { ...flag, short: "h" },
  version: { ...flag, short: "v" },
  json: flag,
  file: text,
  force: flag,
  workspace: text,
  toolsets: text,
  expires: text,
  "pixellab-limit": text,
  "ark-limit": text,
  client: text,
  remote: flag,
  url: text,
  open: flag,
  days: text,
  limit: text,
  cursor: text,
} as const;

const PAGED = "[--limit N] [--cursor TEXT]";

/** Each usage line is also the rule: a command takes the words and options that its line shows. */
export const COMMANDS = {
  "keys list": ["[PROVIDER]", "List the provider keys, masked."],
  "keys add": [
    "PROVIDER [--file PATH]",
    "Check and add pixellab or ark keys. They are read from the file, or else from standard input.",
  ],
  "keys health": ["", "Show each pool's states, quota, slots and cooldowns."],
  "keys refresh": ["ID", "Ask the provider about a key again."],
  "keys disable": ["ID", "Stop using a key."],
  "keys enable": ["ID", "Use a key again."],
  "keys remove": ["ID [--force]", "Remove a key. One that resources depend on needs --force."],
  "access-keys list": ["", "List the access keys, with today's spending."],
  "access-keys create": [
    "NAME [--workspace NAME] [--toolsets LIST] [--expires DATE|DAYS] [--pixellab-limit N] [--ark-limit N] " +
    "[--client CLIENT]",
    "Make a key and show its token once. Limits are generations and images a day.",
  ],
  "access-keys rotate": ["ID [--client CLIENT]", "Replace a key's token, keeping its workspace and limits."],
  "access-keys revoke": ["ID", "End a key, with its streams, sign-ins and queued jobs."],
  "grants list": ["", "List the clients that have signed in by OAuth with an access key."],
  "grants revoke": ["ID", "End one such sign-in."],
  jobs: [`[--open] ${PAGED}`, "List jobs, newest first."],
  usage: [`[--days N] ${PAGED}`, "Show spending by day, access key and tool."],
  audit: [PAGED, "List admin changes, newest first."],
  config: [
    "CLIENT [--remote] [--url URL] [--file PATH]",
    "Print a client's stdio configuration, or its remote one with the access key in the file (- is standard input).",
  ],
  doctor: ["", "Check the settings, database, upstreams and keys with free calls, and say what to fix."],
} as const;

export type CommandName = keyof typeof COMMANDS;
export type Options = ReturnType<typeof parseArgs<{ options: typeof OPTIONS }>>["values"];

export interface CommandLine {
  /** Absent when the server is to run. */
  command?: CommandName;
  /** The one word that a command may take: an id, a name, a provider or a client. */
  subject: string;
  options: Options;
}

export const COMMAND_NAMES = Object.keys(COMMANDS).filter((name): name is CommandName => name in COMMANDS);

function parse(args: string[]): { values: Options; positionals: string[] } {
  try {
    return parseArgs({ args, options: OPTIONS, allowPositionals: true });
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    throw invalidArgument(`${error.message.split(/\.\s/)[0]}. See --help.`);
  }
}

function checkUsage(command: CommandName, words: string[], options: Options): void {
  const [usage] = COMMANDS[command];
  const [least, most] = /^[A-Z]/.test(usage) ? [1, 1] : [0, /^\[[A-Z]/.test(usage) ? 1 : 0];
  const allowed: string[] = ["json", ...usage.match(/(?<=--)[\w-]+/g) ?? []];
  // An unset shell variable must not quietly become "no limit".
  const [empty] = Object.entries(options).find(([, value]) => String(value).trim() === "") ?? [];
  if (empty) throw invalidArgument(`--${empty} needs a value.`);
  const stray = Object.keys(options).find((name) => !allowed.includes(name));
  if (!stray && words.length >= least && words.length <= most) return;
  const problem = stray
    ? `--${stray} does not go with this command. `
    : command === "keys add" && words.length > most
    ? "Keys are read from standard input or a file, so that they stay out of the shell's history. "
    : "";
  throw invalidArgument(`${problem}Usage: ${command} ${usage}`.trim());
}

export function parseCommandLine(args: string[]): CommandLine {
  const { values: options, positionals } = parse(args);
  const [first, second = "list", ...rest] = positionals;
  if (options.help || options.version || first === "help") {
    const subject = first === "help" ? positionals[1] : first;
    return { subject: subject ?? "", options: first === "help" ? { help: true } : options };
  }
  if (first === undefined) {
    const stray = Object.keys(options).find((name) => name !== "stdio");
    if (stray) throw invalidArgument(`--${stray} needs a command. See --help.`);
    return { subject: "", options };
  }
  const command = COMMAND_NAMES.find((name) => name === first || name === `${first} ${second}`);
  if (!command) {
    const near = COMMAND_NAMES.filter((name) => name.startsWith(`${first} `));
    throw invalidArgument(
      `There is no such command. ${near.length ? `Use ${near.join(", ")}.` : "See --help."}`,
    );
  }
  const words = command === first ? positionals.slice(1) : rest;
  checkUsage(command, words, options);
  return { command, subject: words[0]?.trim() ?? "", options };
}
