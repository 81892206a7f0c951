/** The lock file tells a clone what has been paid for. It holds ids and digests: no secret, link or path. */
import fs from "node:fs";
import { z } from "zod";
import { Failure } from "../../common/errors.ts";
import { parseJson } from "../../common/json.ts";
import type { Database, Key } from "../../store/database.ts";
import { saveFailure } from "../../store/files/local.ts";
import { type Drawing, drawing } from "./drawings.ts";
import type { Project } from "./project.ts";

const MAX_LOCK_BYTES = 50_000_000;

const lockFile = z.object({
  format: z.literal(1),
  /** By folder: a digest of what it was exported from, and of the files that this gave. */
  exports: z.record(z.string().regex(/^[\p{L}\p{M}\p{N}_-]{1,60}$/u), z.string()),
  drawings: z.array(drawing),
});

export type Lock = Omit<z.infer<typeof lockFile>, "format">;

/** Set while the database may know more than the lock file. */
export function unsavedKey(pack: string): Key {
  return ["pack_unsaved", pack];
}

/** One that cannot be read is never taken for empty, since everything would then be drawn again. */
export function readLock({ lock: path }: Project): Lock {
  const entry = fs.lstatSync(path, { throwIfNoEntry: false });
  if (!entry) return { exports: {}, drawings: [] };
  const isReadable = entry.isFile() && entry.size <= MAX_LOCK_BYTES;
  const lock = isReadable &&
    lockFile.safeParse(parseJson(new TextDecoder().decode(fs.readFileSync(path)))).data;
  if (lock) return lock;
  throw new Failure(
    "invalid_arguments",
    `${path} is not a lock file that this version can read. Restore it from version control; after a merge, keep the lines of both sides.`,
  );
}

/** A line for each drawing, in a fixed order, so that teammates' changes merge. */
export function writeLock({ lock: path, folder }: Project, { exports, drawings }: Lock): void {
  const sorted = drawings.toSorted((a, b) =>
    a.node < b.node ? -1 : a.node > b.node ? 1 : a.version - b.version || (a.id < b.id ? -1 : 1)
  );
  const list = (lines: string[]): string => lines.map((line) => `\n    ${line}`).join(",") + "\n  ";
  const stamps = Object.keys(exports).sort().map((name) =>
    `${JSON.stringify(name)}: ${JSON.stringify(exports[name])}`
  );
  const rows = sorted.map((one) => JSON.stringify(drawing.parse(one)));
  const text = `{\n  "format": 1,\n  "exports": {${list(stamps)}},\n  "drawings": [${list(rows)}]\n}\n`;
  const next = `${path}.next`;
  try {
    fs.mkdirSync(folder, { recursive: true });
    fs.rmSync(next, { force: true });
    fs.writeFileSync(next, text, { flag: "wx" });
    fs.renameSync(next, path);
  } catch (error) {
    throw saveFailure(folder, error);
  }
}

/**
 * All the drawings of both. The lock file decides which is in use, since it follows the branch that is checked
 * out, unless a build was cut short before it could write there.
 */
export async function mergeLock(db: Database, pack: string, rows: Drawing[], lock: Lock): Promise<Drawing[]> {
  const isBehind = await db.get(unsavedKey(pack), z.boolean());
  const locked = new Set(lock.drawings.map(({ node }) => node));
  const all = isBehind
    ? [...lock.drawings, ...rows]
    : [...rows.map((row) => locked.has(row.node) ? { ...row, rank: 0 } : row), ...lock.drawings];
  return [...new Map(all.map((one) => [one.id, one])).values()];
}
