import type { AddCommands } from "../command.ts";

const addCommands: AddCommands = (program, respond) => {
  program.command("config <CLIENT>").option("--remote").option("--url <URL>").option("--file <PATH>")
    .description(
      "Print a client's stdio configuration, or its remote one with the access key in the file (- is standard input).",
    )
    .action(async (client, options) => respond((await import("../config.ts")).config(client, options)));
};

export default addCommands;
