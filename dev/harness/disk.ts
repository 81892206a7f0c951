import { mkdirSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/**
 * A folder whose reads and writes can be made to fail, in every process at once. Make it before anything uses
 * the folder. Permissions would not stop root, so the folder is a link that is turned to a plain file.
 */
export class FailingFolder {
  constructor(private path: string) {
    mkdirSync(`${path}.real`, { recursive: true });
    writeFileSync(`${path}.file`, "");
    this.mend();
  }

  fail(): void {
    this.#pointAt(`${this.path}.file`);
  }

  mend(): void {
    this.#pointAt(`${this.path}.real`);
  }

  #pointAt(target: string): void {
    symlinkSync(target, `${this.path}.next`);
    renameSync(`${this.path}.next`, this.path);
  }
}

export function failingFileStore({ folder }: { folder: string }): FailingFolder {
  return new FailingFolder(join(folder, "data", "files"));
}
