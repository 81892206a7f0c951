/** Gets a build's files to its caller: into the project as each entry is ready, or as a ZIP to download. */
import { strFromU8, strToU8 } from "fflate";
import pLimit from "p-limit";
import { Failure, StorageFailure } from "../../common/errors.ts";
import { retry } from "../../common/retry.ts";
import type { BlobRef } from "../../store/blobs.ts";
import { fileStem } from "../../store/files/names.ts";
import type { App } from "../app.ts";
import { BUILDS_AT_ONCE } from "../export/build.ts";
import { listPaths } from "../export/folder.ts";
import type { Bundle } from "../export/options.ts";
import { asFailure } from "../failures.ts";
import { LEASE_MS } from "../jobs/leases.ts";
import { getJob } from "../jobs/records.ts";
import type { JobRun } from "../jobs/run.ts";
import type { Drawing } from "./drawings.ts";
import { abandonedFolders, assetsOf, filesOf, type Folder, folderName } from "./folders.ts";
import { type PackData, packJob } from "./job.ts";
import { type Lock, readLock, unsavedKey, writeLock } from "./lock_file.ts";
import type { Node } from "./manifest.ts";
import { nameFiles } from "./name_files.ts";
import { clearFolder, stampOf, writeFolder, writeNameFiles } from "./output.ts";
import type { Project } from "./project.ts";
import { getJson, putJson, storedArchive } from "./stored_build.ts";

/** It outlasts the lock that a killed export leaves in its folder. */
const PATIENCE = { attempts: 20, maxMs: 5000 };
/** A ZIP is held in memory. */
const MAX_ARCHIVE_BYTES = 256 * 2 ** 20;

export class Delivery {
  readonly problems: string[] = [];
  readonly folders: Folder[] = [];
  #inTurn = pLimit(BUILDS_AT_ONCE);
  #work: Promise<void>[] = [];
  #stamps: Lock["exports"];

  constructor(private run: JobRun<PackData>, private project: Project | undefined) {
    this.#stamps = project ? readLock(project).exports : {};
  }

  add(one: Folder): void {
    this.#work.push(this.#inTurn(() => this.#attempt(one.entry, () => this.#export(one))));
  }

  async idle(): Promise<void> {
    await Promise.all(this.#work);
  }

  /** Writes what is not one entry's. For a remote pack, it gives what the ZIP is built from. */
  async finish(entries: Map<string, Node[]>, drawings: Drawing[]): Promise<BlobRef | undefined> {
    const { project, run: { app, data: { name, pack } } } = this;
    const names = nameFiles(name, entries);
    if (!project) {
      const texts = Array.from(names, ([path, bytes]): [string, string] => [path, strFromU8(bytes)]);
      return await putJson(app.db, { folders: this.folders, texts });
    }
    // An entry that was not exported may be a renamed one, whose old files are then the only ones.
    const gone = this.folders.length < entries.size
      ? []
      : abandonedFolders(Object.keys(this.#stamps), entries);
    for (const one of gone) {
      await this.#attempt(one, () =>
        this.#ifHeld(() => {
          this.#noteKept(one, clearFolder(project, one));
          delete this.#stamps[one];
        }));
    }
    await this.#attempt(
      name,
      () => this.#ifHeld(() => this.#noteKept(name, writeNameFiles(project, names).kept)),
    );
    await this.#attempt("The lock file", async () => {
      await this.#ifHeld(() => this.#writeLock(project, drawings));
      await this.run.changeIfHeld((_job, tx) => tx.delete(unsavedKey(pack)));
    });
  }

  #writeLock(project: Project, drawings: Drawing[]): void {
    // A teammate's drawings may have been pulled in while this build ran.
    const pulled = readLock(project).drawings.filter(({ pending }) => !pending);
    const all = new Map([...pulled, ...drawings].map((one) => [one.id, one]));
    writeLock(project, { exports: this.#stamps, drawings: [...all.values()] });
  }

  /** A process that stalled learns only by a read that its lease is lost, so `write` follows one and never awaits. */
  async #ifHeld(write: () => void): Promise<void> {
    const { run } = this;
    const { clock } = run.app;
    while (run.holds(run.record)) {
      const askedAt = clock.now();
      await run.refresh();
      // The stall may have come during the read itself.
      if (run.holds(run.record) && clock.now() - askedAt < LEASE_MS) return write();
    }
  }

  async #export(one: Folder): Promise<void> {
    const { project, run: { app, record: { owner } } } = this;
    const name = folderName(one.entry);
    if (!project) await assetsOf(app, owner, one, false);
    else if (!this.#stamps[name] || stampOf(project, one) !== this.#stamps[name]) {
      const files = await filesOf(app, owner, one, true);
      await this.#ifHeld(() => {
        this.#noteKept(one.entry, writeFolder(project, one, files).kept);
        this.#stamps[name] = stampOf(project, one) ?? "";
      });
    }
    this.folders.push(one);
  }

  #noteKept(what: string, kept: string[]): void {
    if (kept.length > 0) {
      this.problems.push(`${what}: changed by hand, and left as they are: ${listPaths(kept)}.`);
    }
  }

  async #attempt(what: string, action: () => Promise<unknown>): Promise<void> {
    const { app, signal } = this.run;
    if (signal.aborted) return;
    const when = (failure: Failure): boolean =>
      failure instanceof StorageFailure || failure.code === "export_busy";
    await retry(app.clock, action, { ...PATIENCE, when, signal }).catch(
      (error: unknown) => {
        this.problems.push(`${what}: ${asFailure(app, error).message}`);
      },
    );
  }
}

/** The files of a remote pack's build. `jobId` is from a link whose signature has been checked. */
export async function buildArchive(
  app: App,
  jobId: string,
  signal: AbortSignal,
): Promise<Omit<Bundle, "report">> {
  const job = await getJob(app.db, jobId);
  const data = packJob.data.safeParse(job?.data).data;
  const archive = data?.result?.archive && await getJson(app.db, data.result.archive, storedArchive);
  if (!job || !data || !archive) {
    throw new Failure("resource_not_found", "This build is no longer kept. Build again, which is free.");
  }
  const files = new Map<string, Uint8Array>(archive.texts.map(([path, text]) => [path, strToU8(text)]));
  let total = 0;
  for (const one of archive.folders) {
    if (signal.aborted) break;
    for (const [path, bytes] of await filesOf(app, job.owner, one, false)) {
      files.set(`${folderName(one.entry)}/${path}`, bytes);
      total += bytes.length;
    }
    if (total > MAX_ARCHIVE_BYTES) {
      throw new Failure(
        "export_too_large",
        "This pack comes to over 256 MiB. Download it in parts, with only.",
      );
    }
  }
  return { name: fileStem(data.name), files };
}
