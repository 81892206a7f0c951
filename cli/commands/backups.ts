import { withAdmin } from "../admin.ts";
import type { AddCommands } from "../command.ts";
import type { Output } from "../output.ts";
import { fullPath } from "../paths.ts";

const load = () => import("../../core/admin/backups.ts");

const SECRET = "ATELIER_SECRET, or the file `secret` in the data folder";

function backup(file: string): Promise<Output> {
  return withAdmin(async (admin, app) => {
    const report = await (await load()).createBackup(app, admin, file);
    const { records, files, unconverted } = report;
    const notes = [
      `The backup does not hold the secret (${SECRET}). Keep a copy: stored keys and links need it.`,
      unconverted > 0 &&
      `It lacks ${unconverted} entries that are still to be migrated. Stop any older Atelier, and back up again.`,
    ];
    return {
      json: report,
      text: `Wrote ${records} records and ${files} files to ${file}.`,
      note: notes.filter(Boolean).join("\n"),
      failed: unconverted > 0,
    };
  });
}

function restore(file: string): Promise<Output> {
  return withAdmin(async (admin, app) => {
    const report = await (await load()).restoreBackup(app, admin, file);
    const { records, files, backedUpAt, heldJobs, secretChanged } = report;
    const notes = [
      secretChanged &&
      `The backup was made under another secret. Set that one (${SECRET}), or stored keys and links will not work.`,
      heldJobs > 0 &&
      `${heldJobs} open jobs are held, because the old server may have sent them since. ` +
        "See them with `jobs --open`, cancel those that it made, and run `jobs release` to send the rest.",
    ];
    return {
      json: report,
      text: `Restored ${records} records and ${files} files, as they were at ${backedUpAt}.`,
      note: notes.filter(Boolean).join("\n"),
    };
  }, { isRestoring: true });
}

function release(): Promise<Output> {
  return withAdmin(async (admin) => {
    const report = await (await load()).releaseJobs(admin);
    return { json: report, text: `Released ${report.released} jobs.` };
  });
}

const addCommands: AddCommands = (program, respond) => {
  program.commands.find((command) => command.name() === "jobs")?.command("release")
    .description(
      "Send the jobs that a restore has held. One that the old server also sent is paid for twice.",
    )
    .action(() => respond(release()));
  program.command("backup <FILE>").description("Write the database and the kept files to one archive.")
    .action((file) => respond(backup(fullPath(file))));
  program.command("restore <FILE>").description("Fill an empty database and file store from a backup.")
    .action((file) => respond(restore(fullPath(file))));
};

export default addCommands;
