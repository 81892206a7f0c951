/** How a pack stands against its manifest, and what a build would do about it. Nothing here pays or writes a file. */
import { invalidArgument } from "../../common/errors.ts";
import { canonicalJson } from "../../common/json.ts";
import { digest } from "../../common/secrets.ts";
import type { ToolContext } from "../context.ts";
import { getJob } from "../jobs/records.ts";
import { pathsRefused } from "../local_paths.ts";
import { type Drawing, isUsable, readDrawings, settled } from "./drawings.ts";
import { type Existing, findExisting } from "./existing.ts";
import { abandonedFolders, entriesOf, folderName, folderOf } from "./folders.ts";
import { type Lock, mergeLock, readLock } from "./lock_file.ts";
import { type Manifest, nodeName, readManifest } from "./manifest.ts";
import { type Choices, type Matches, matchNodes } from "./matching.ts";
import { nameFiles } from "./name_files.ts";
import { hasNameFiles, stampOf } from "./output.ts";
import { type Project, projectOf, readManifestFile } from "./project.ts";
import { checkExisting, type Quote, quoteSteps } from "./quote.ts";
import { Source } from "./source.ts";
import type { StoredBuild } from "./stored_build.ts";

export interface PackRequest extends Choices {
  manifest?: string;
  path?: string;
  output_dir?: string;
}

export interface OpenedPack {
  /** Names its rows: a file's pack goes by its path, and any other by its name. */
  pack: string;
  text: string;
  source: Source;
  manifest: Manifest;
  project?: Project;
}

export interface Survey {
  matches: Matches;
  existing: Existing;
  quote: Quote;
  /** The files of a local pack that a build would write without drawing anything. */
  staleFiles: string[];
  build: StoredBuild;
}

export function openPack({ app, caller }: ToolContext, workspace: string, request: PackRequest): OpenedPack {
  const { path: given, output_dir: outputDir } = request;
  if (!request.manifest === !given) {
    throw invalidArgument("Give either manifest, as text, or the path of one.");
  }
  if (!caller.local && (given || outputDir)) {
    throw pathsRefused(
      "path and output_dir cannot be used",
      "Give manifest as text, and download the result.",
    );
  }
  const { path, text } = given ? readManifestFile(given) : { path: undefined, text: request.manifest ?? "" };
  const source = new Source(text);
  const manifest = readManifest(source);
  const { name } = manifest;
  const project = caller.local
    ? projectOf({ path, name, outputDir }, app.settings.ATELIER_OUTPUT_DIR)
    : undefined;
  return {
    pack: digest(canonicalJson([workspace, path, !path && nodeName(name)])),
    text,
    source,
    manifest,
    project,
  };
}

function isSame(one: Drawing | undefined, other: Drawing): boolean {
  return one !== undefined &&
    (JSON.stringify(one) === JSON.stringify(other) || canonicalJson(one) === canonicalJson(other));
}

function findStaleFiles({ name, nodes }: Manifest, project: Project, lock: Lock, matches: Matches): string[] {
  const { chosen, drafts, drawings, wanted } = matches;
  const entries = entriesOf(nodes.values());
  const histories = Map.groupBy(drawings, ({ node }) => node);
  const made = (name: string): Drawing | undefined => {
    const one = chosen.get(name);
    return isUsable(one) && !drafts.has(name) ? one : undefined;
  };
  const holdings = {
    made,
    node: (name: string) => nodes.get(name),
    history: (name: string) => histories.get(name) ?? [],
  };
  const stale = [...entries].filter(([entry, own]) => {
    const folder = own.some(({ name }) => wanted.has(name)) && folderOf(entry, own, holdings);
    return folder && (stampOf(project, folder) ?? "none") !== lock.exports[folderName(entry)];
  }).map(([entry]) => entry);
  const locked = new Map(lock.drawings.map((one) => [one.id, one]));
  const inUse = new Set(chosen.values());
  return [
    ...stale,
    ...abandonedFolders(Object.keys(lock.exports), entries),
    ...hasNameFiles(project, nameFiles(name, entries)) ? [] : ["(names)"],
    ...drawings.every((one) => !inUse.has(one) || isSame(locked.get(one.id), one)) ? [] : ["(lock file)"],
  ];
}

/** Throws every mistake at once. */
export async function surveyPack(
  context: ToolContext,
  workspace: string,
  { pack, source, manifest, project }: OpenedPack,
  choices: Choices,
): Promise<Survey> {
  const { app: { db }, caller } = context;
  const lock = project && readLock(project);
  const [rows, existing] = await Promise.all([
    readDrawings(db, pack),
    findExisting(context, workspace, source, manifest, project),
  ]);
  const known = await Promise.all(
    (lock ? await mergeLock(db, pack, rows, lock) : rows).map(async (one) => {
      const job = one.pending && await getJob(db, one.pending.job);
      return job?.owner === workspace ? await settled(db, one, job) ?? [] : one;
    }),
  );
  const matches = matchNodes(source, manifest, known.flat(), existing.drawings, choices);
  const staleFiles = project && lock ? findStaleFiles(manifest, project, lock, matches) : [];
  const quoting = { context, workspace, source, manifest, matches, existing, adopt: caller.local };
  await checkExisting(quoting, new Set(project ? staleFiles : entriesOf(manifest.nodes.values()).keys()));
  const quote = await quoteSteps(quoting);
  source.refuseMistakes();

  const stored = new Map(rows.map((one) => [one.id, one]));
  const remaining = new Set(matches.drawings.map(({ id }) => id));
  const build = {
    nodes: [...manifest.nodes.values()],
    chosen: [...matches.chosen],
    drafts: [...matches.drafts.keys()],
    wanted: [...matches.wanted],
    steps: quote.steps,
    saved: matches.drawings.filter((one) => !isSame(stored.get(one.id), one)),
    dropped: rows.map(({ id }) => id).filter((id) => !remaining.has(id)),
    problems: quote.problems,
    project,
  };
  return { matches, existing, quote, staleFiles, build };
}
