import type { CommandLine } from "./command_line.ts";
import type { Output } from "./output.ts";

/** Each command loads only its own code. */
export async function runCommand(line: CommandLine): Promise<Output> {
  const { command, subject, options } = line;
  if (!command) {
    const { help, version } = await import("./help.ts");
    return options.help ? help(subject) : version();
  }
  if (command === "config") return await (await import("./config.ts")).config(line);
  if (command === "doctor") return await (await import("./doctor.ts")).doctor();
  return await (await import("./manage.ts")).manage(command, line);
}
