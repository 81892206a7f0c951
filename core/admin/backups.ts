import { isoTime } from "../../common/clock.ts";
import { isRecord } from "../../common/json.ts";
import { backUp, type Counts } from "../../store/backup/back_up.ts";
import { restore } from "../../store/backup/restore.ts";
import type { Key } from "../../store/database.ts";
import { unconvertedEntries } from "../../store/migration/migration.ts";
import { secretCheckOf } from "../../store/open.ts";
import type { App } from "../app.ts";
import { holdUnsentJobs, releaseHeldJobs } from "../jobs/hold.ts";
import { fileStorage } from "../library/storage.ts";
import { type Admin, audit } from "./admin.ts";

export interface BackupReport extends Counts {
  /** Entries of format 1 that the migration has yet to convert, which the backup lacks. */
  unconverted: number;
}

export interface RestoreReport extends Counts {
  backedUpAt: string;
  heldJobs: number;
  /** The backup was made under another secret than the one set here. */
  secretChanged: boolean;
}

export async function createBackup(app: App, admin: Admin, path: string): Promise<BackupReport> {
  await app.catchUp(true);
  const counts = await backUp(app.db, fileStorage(app), path);
  await audit(admin, "backup.create");
  return { ...counts, unconverted: await unconvertedEntries(app.db) };
}

/** Held from the moment that it is written, in case a server was left running on the empty database. */
function heldIfOpen([type]: Key, job: unknown): unknown {
  const isOpen = type === "job" && isRecord(job) && (job.state === "queued" || job.state === "running");
  return isOpen ? { ...job, held: true } : undefined;
}

export async function restoreBackup(app: App, admin: Admin, path: string): Promise<RestoreReport> {
  let heldJobs = 0;
  const { createdAt, secretCheck, ...counts } = await restore(app.db, fileStorage(app), path, {
    adjust: heldIfOpen,
    async beforeOpening() {
      heldJobs = await holdUnsentJobs(app.db);
    },
  });
  const backedUpAt = isoTime(createdAt);
  await audit(admin, "backup.restore", { detail: backedUpAt });
  return { ...counts, backedUpAt, heldJobs, secretChanged: secretCheck !== secretCheckOf(app.secrets) };
}

export async function releaseJobs(admin: Admin): Promise<{ released: number }> {
  const released = await releaseHeldJobs(admin.db);
  if (released > 0) await audit(admin, "jobs.release", { detail: String(released) });
  return { released };
}
