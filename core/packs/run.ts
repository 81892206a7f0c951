/** One process's run of a build. After a kill another starts from the top, and finds its way from the rows. */
import { z } from "zod";
import { MINUTE, SECOND, sleep } from "../../common/clock.ts";
import { Failure, UnknownOutcome } from "../../common/errors.ts";
import { deleteBlob } from "../../store/blobs.ts";
import { asFailure } from "../failures.ts";
import { jobCancelled, jobExpired, type JobRun, Suspended } from "../jobs/run.ts";
import { Children, type Graph, stepRow, stepsKey } from "./children.ts";
import { Delivery } from "./delivery.ts";
import { chosenAsset, type Drawing, isUsable, readDrawings, saveDrawings } from "./drawings.ts";
import { entriesOf, folderOf } from "./folders.ts";
import { abridged, type Cell, type PackData } from "./job.ts";
import { unsavedKey } from "./lock_file.ts";
import { inDoubt } from "./quote.ts";
import { type Progress, Scheduler } from "./scheduler.ts";
import { getJson, type StoredBuild, storedBuild } from "./stored_build.ts";

/** How often progress is written, and a cancellation from another process looked for. */
const REPORT_MS = SECOND;
const ASSETS_SHOWN = 24;
/** They are kept in the job's record, which is small. */
const MAX_CELLS = 60;

type Summary = Pick<PackData, "counts" | "billed" | "problems" | "cells">;

class Build {
  #children: Children;
  #scheduler: Scheduler;
  #delivery: Delivery;
  #drafts: Set<string>;
  /** The entries that are still to be exported, each with its steps. */
  #unexported: Map<string, Progress[]>;
  #entries;

  constructor(private run: JobRun<PackData>, private stored: StoredBuild, private graph: Graph) {
    this.#drafts = new Set(stored.drafts);
    this.#entries = entriesOf(stored.nodes);
    this.#children = new Children(run, graph);
    this.#scheduler = new Scheduler(
      run,
      this.#children,
      stored.steps,
      (name) => this.#made(name) !== undefined,
    );
    this.#delivery = new Delivery(run, stored.project);
    const entryOf = (name = ""): string => graph.nodes.get(name)?.entry ?? "";
    const steps = Map.groupBy(this.#scheduler.progress.values(), ({ step }) => entryOf(step.nodes[0]));
    this.#unexported = new Map(
      stored.wanted.map(entryOf).filter(Boolean).map((entry) => [entry, steps.get(entry) ?? []]),
    );
  }

  async runAll(): Promise<void> {
    const { run } = this;
    const rows = await Array.fromAsync(run.app.db.scan({ prefix: stepsKey(run.id) }, stepRow));
    const ended = new AbortController();
    const reporting = this.#keepReporting(ended.signal);
    try {
      await this.#scheduler.runAll(rows, () => this.#exportReady());
      if (!run.signal.aborted) this.#exportReady();
    } finally {
      await this.#delivery.idle();
      ended.abort();
      await reporting;
    }
    if (run.signal.aborted) throw new Suspended();
    const archive = await this.#delivery.finish(this.#entries, [...this.graph.rows.values()]);
    if (run.signal.aborted) throw new Suspended();
    const summary = this.#summary();
    const isInDoubt = this.stored.wanted.some((name) => this.#children.drawingOf(name).pending);
    const result = { shown: this.#shown(), archive, isInDoubt };
    await run.report({ ...summary, result });
    if (!run.holds(run.record)) throw new Suspended();
  }

  #made(name: string): Drawing | undefined {
    const one = this.#children.drawingOf(name);
    return isUsable(one) && (this.graph.rows.has(one.id) || !this.#drafts.has(name)) ? one : undefined;
  }

  #exportReady(): void {
    let histories: Map<string, Drawing[]> | undefined;
    const history = (name: string): Drawing[] =>
      (histories ??= Map.groupBy(this.graph.rows.values(), ({ node }) => node)).get(name) ?? [];
    for (const [entry, steps] of this.#unexported) {
      if (steps.some(({ state }) => state === "waiting" || state === "running")) continue;
      this.#unexported.delete(entry);
      const folder = folderOf(entry, this.#entries.get(entry) ?? [], {
        node: (name) => this.graph.nodes.get(name),
        made: (name) => this.#made(name),
        history,
      });
      if (folder) this.#delivery.add(folder);
    }
  }

  /** What was just drawn comes first. */
  #shown(): string[] {
    const drawn = new Set(this.stored.steps.map(({ nodes }) => this.graph.nodes.get(nodes[0] ?? "")?.entry));
    return this.#delivery.folders
      .toSorted((a, b) =>
        Number(drawn.has(b.entry)) - Number(drawn.has(a.entry)) || (a.entry < b.entry ? -1 : 1)
      )
      .flatMap(({ asset, icons }) => asset ? [asset.id] : icons.map(({ asset }) => asset.id)).slice(
        0,
        ASSETS_SHOWN,
      );
  }

  /** What this build draws comes before what was there already. An animation is no asset, so it has no cell. */
  #cells(states: Map<string, Cell["state"]>): Cell[] {
    return [...states].filter(([name]) => !this.graph.nodes.get(name)?.playback)
      .sort(([, a], [, b]) => Number(a === "current") - Number(b === "current"))
      .slice(0, MAX_CELLS)
      .map(([name, state]) => {
        const made = state === "made" || state === "current" ? this.#made(name) : undefined;
        const isInDoubt = state === "failed" && this.#children.drawingOf(name).pending !== undefined;
        return { name, state, id: made && chosenAsset(made)?.id, isInDoubt };
      });
  }

  #summary(): Summary {
    const { stored, graph } = this;
    const states = new Map<string, keyof Summary["counts"]>();
    for (const name of stored.wanted) {
      if (graph.nodes.get(name)?.entry) states.set(name, this.#made(name) ? "current" : "skipped");
    }
    const byProblem = new Map<string, string[]>();
    const doubts: string[] = [];
    for (const { id } of stored.steps) {
      const { step, state, problem } = this.#scheduler.progress.get(id) ?? {};
      if (!step || !state) continue;
      for (const name of step.nodes) {
        // A node's second step, which keeps a candidate, counts only once its first is made.
        if (step.after.length > 0 && step.action === "pick" && states.get(name) !== "made") continue;
        const isLeftOut = state === "made" && !this.#made(name);
        states.set(name, isLeftOut ? "failed" : state);
        const one = this.#children.drawingOf(name);
        if (state === "waiting" || state === "running" || !problem) continue;
        if (one.pending) doubts.push(inDoubt(name, one));
        else if (isLeftOut || state !== "made" || step.nodes.length === 1) {
          byProblem.set(problem, [...byProblem.get(problem) ?? [], name]);
        }
      }
    }
    const counts = Array.from(
      Map.groupBy(states.values(), (state) => state),
      ([state, { length }]) => [state, length],
    );
    const failures = Array.from(
      byProblem,
      ([problem, names]) =>
        `${names.slice(0, 5).join(", ")}${
          names.length > 5 ? ` and ${names.length - 5} more` : ""
        }: ${problem}`,
    );
    const billedBy = (provider: "pixellab" | "ark"): number =>
      this.#scheduler.spent(provider, { reserved: false });
    return {
      counts: Object.fromEntries(counts),
      cells: this.#cells(states),
      billed: { pixellab: billedBy("pixellab"), ark: billedBy("ark") },
      problems: abridged([...stored.problems, ...doubts, ...failures, ...this.#delivery.problems]) ?? [],
    };
  }

  async #keepReporting(ended: AbortSignal): Promise<void> {
    const { run } = this;
    let reported = "";
    while (!ended.aborted && !run.signal.aborted) {
      const summary = this.#summary();
      const { made = 0, running = 0, waiting = 0, failed = 0 } = summary.counts;
      const line = `${made} of ${made + running + waiting + failed} made`;
      const json = JSON.stringify(summary);
      const hasChanged = json !== reported;
      reported = json;
      await (hasChanged ? run.report(summary, line) : run.refresh())
        .catch((error: unknown) => asFailure(run.app, error));
      await sleep(run.app.clock, REPORT_MS, ended);
    }
  }
}

/** A build that was to make something and made nothing is no success. */
function failIfNothingMade(
  { record, data: { counts: { made, failed, skipped }, result } }: JobRun<PackData>,
): void {
  if (made || !(failed || skipped)) return;
  if (result?.isInDoubt) throw new UnknownOutcome("Nothing is known to have been made. See problems.");
  throw record.cancelled ? jobCancelled() : new Failure("pack_failed", "Nothing was made. See problems.");
}

export async function runPack(run: JobRun<PackData>): Promise<void> {
  const { app, data: { pack, build, output, result } } = run;
  const { db } = app;
  // The project is on the machine of a stdio server.
  if (output && app.transport !== "stdio") throw new Suspended({ wakeInMs: MINUTE });
  if (!result) {
    const stored = await getJson(db, build, storedBuild);
    if (!stored) throw jobExpired();
    await run.step("choices", z.null(), async () => {
      if (output) await run.changeIfHeld((_job, tx) => tx.set(unsavedKey(pack), true));
      await saveDrawings(run, stored.saved, stored.dropped);
      return null;
    });
    const graph = {
      nodes: new Map(stored.nodes.map((one) => [one.name, one])),
      chosen: new Map(stored.chosen),
      rows: new Map((await readDrawings(db, pack)).map((one) => [one.id, one])),
    };
    await new Build(run, stored, graph).runAll();
  }
  await deleteBlob(db, build);
  failIfNothingMade(run);
}
