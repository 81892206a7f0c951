/** The `build` command. As over stdio, the work is done by the worker, so killing the command loses nothing. */
import process from "node:process";
import { Failure } from "../common/errors.ts";
import { counted } from "../common/plural.ts";
import { LOCAL_WORKSPACE } from "../core/accounts/workspaces.ts";
import { quietContext, type ToolContext } from "../core/context.ts";
import { cancelJob, viewJob, waitForJob } from "../core/jobs/calls.ts";
import { MAX_WAIT_SECONDS } from "../core/waiting.ts";
import type { Job } from "../core/jobs/kind.ts";
import { isOpen } from "../core/jobs/record.ts";
import { buildPack, type BuildRequest } from "../core/packs/build.ts";
import { type PackData, packJob, type PackQuote } from "../core/packs/job.ts";
import { delegateToWorker } from "../server/start.ts";
import { pastedPath } from "../store/files/local.ts";
import { withAdmin } from "./admin.ts";
import { type Output, plain } from "./output.ts";
import { fullPath } from "./paths.ts";

const BAR_WIDTH = 30;

function lines(...all: (string | false | undefined)[]): string {
  return all.flatMap((line) => line ? plain(line) : []).join("\n");
}

/** `unit` is plural. */
function amount(unit: string, min: number, max = min): string {
  return min === max ? counted(max, unit.slice(0, -1)) : `${min} to ${max} ${unit}`;
}

function showQuote(quote: PackQuote, isCheck: boolean): Output {
  const { generations, images } = quote.estimated_cost;
  const costs = Object.entries({ generations, images }).flatMap(([unit, range]) =>
    range ? { unit, ...range } : []
  );
  const isStale = Boolean(quote.new ?? quote.changed ?? quote.stale_files ?? quote.problems);
  const cost = costs.map(({ unit, min, max }) => amount(unit, min, max)).join(" and ");
  const flags = costs.map(({ unit, max }) => `--max-${unit} ${max}`).join(" ");
  return {
    json: quote,
    text: lines(
      quote.new && `New: ${quote.new.join(", ")}`,
      quote.changed && `Changed: ${quote.changed.join(", ")}`,
      quote.stale_files && `Stale files: ${quote.stale_files.join(", ")}`,
      `Current: ${quote.current}`,
      ...quote.problems ?? [],
      ...quote.notes ?? [],
      `Cost: ${cost || "nothing"}`,
    ),
    note: flags && `Nothing was sent. To build it: ${flags}`,
    failed: isCheck && isStale,
  };
}

function progressBar(
  { counts: { made = 0, running = 0, waiting = 0, failed = 0, skipped = 0 } }: PackData,
): string {
  const total = made + running + waiting + failed + skipped;
  const filled = Math.round(BAR_WIDTH * (total > 0 ? (made + failed + skipped) / total : 1));
  return `[${"#".repeat(filled).padEnd(BAR_WIDTH, "-")}] ${made} of ${total} made${
    failed ? `, ${failed} failed` : ""
  }`;
}

/** The first Ctrl-C cancels what is unsent. A second leaves the rest to the worker. */
async function follow(context: ToolContext, started: Job<PackData>): Promise<Job<PackData>> {
  const { app } = context;
  const { stderr } = process;
  const cancel = (): void => {
    stderr.write("\nCancelling. What is being drawn will finish.\n");
    app.background("pack_cancel", () => cancelJob(app, packJob, started.id));
  };
  let shown = "";
  const show = ({ data }: Job<PackData>): boolean => {
    const bar = progressBar(data);
    if (bar !== shown) stderr.write(stderr.isTTY ? `\r${bar}\x1b[K` : `${bar}\n`);
    shown = bar;
    return false;
  };
  process.once("SIGINT", cancel);
  let job = started;
  do job = await waitForJob(context, packJob, job, { seconds: MAX_WAIT_SECONDS, until: show }); while (
    isOpen(job) && !job.suspendedFor
  );
  process.off("SIGINT", cancel);
  show(job);
  if (stderr.isTTY) stderr.write("\n");
  return job;
}

async function showJob(context: ToolContext, job: Job<PackData>): Promise<Output> {
  const view = await viewJob({ ...context, withoutPictures: true }, packJob, job);
  const { counts, billed, problems, output } = job.data;
  return {
    json: view,
    text: lines(
      Object.entries(counts).map(([state, count]) => `${count} ${state}`).join(", "),
      `Billed: ${amount("generations", billed.pixellab)} and ${amount("images", billed.ark)}`,
      ...problems,
      job.error?.message ?? job.progress,
      `Files: ${output}`,
    ),
    failed: job.state !== "done" || problems.length > 0 || Boolean(counts.failed ?? counts.skipped),
  };
}

export function build({ path, output_dir, ...given }: BuildRequest & { path: string }): Promise<Output> {
  const request = {
    ...given,
    path: fullPath(pastedPath(path)),
    output_dir: output_dir && fullPath(pastedPath(output_dir)),
  };
  const hasBudget = request.max_generations !== undefined || request.max_images !== undefined;
  return withAdmin(async (_admin, app) => {
    delegateToWorker(app);
    const context = quietContext(app, { local: true }, "build_pack");
    while (true) {
      const outcome = await buildPack(context, LOCAL_WORKSPACE, request);
      if ("quote" in outcome) return showQuote(outcome.quote, Boolean(request.check));
      if ("job" in outcome) return await showJob(context, await follow(context, outcome.job));
      // Carrying an earlier build on spends money, which a quote or a check never does.
      if (request.check || !hasBudget) {
        throw new Failure(
          "job_conflict",
          "A build of this pack is under way. To wait for it, add --max-generations 0.",
        );
      }
      process.stderr.write("An earlier build of this pack is under way, and goes first.\n");
      const earlier = await follow(context, outcome.busyWith);
      if (earlier.cancelled || isOpen(earlier)) return await showJob(context, earlier);
    }
  });
}
