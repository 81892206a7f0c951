import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** `flaky` fails a commit now and then, and `down` fails every read and write. */
type State = "sound" | "flaky" | "down";

/** How the database treats the run's processes, which all learn of it from one file. */
export class DatabaseFaults {
  /** Has a line for each commit that was failed: `before` or `after` it landed. */
  readonly logFile: string;
  #stateFile: string;

  constructor(folder: string) {
    this.logFile = join(folder, "failed-commits");
    this.#stateFile = join(folder, "database-state");
  }

  get state(): State {
    return existsSync(this.#stateFile) ? readFileSync(this.#stateFile, "utf8") as State : "sound";
  }

  set state(state: State) {
    writeFileSync(`${this.#stateFile}.next`, state);
    renameSync(`${this.#stateFile}.next`, this.#stateFile);
  }

  failedCommits(): string[] {
    return existsSync(this.logFile) ? readFileSync(this.logFile, "utf8").trim().split("\n") : [];
  }
}
