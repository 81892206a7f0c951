import type { AddCommands } from "../command.ts";

const addCommands: AddCommands = (program, respond) => {
  program.command("doctor")
    .description("Check the settings, database, upstreams and keys with free calls, and say what to fix.")
    .action(async () => respond((await import("../doctor.ts")).doctor()));
};

export default addCommands;
