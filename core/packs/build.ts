/** What `build_pack` and the `build` command do: quote a pack, or start its job. */
import { z } from "zod";
import { Failure } from "../../common/errors.ts";
import { digest } from "../../common/secrets.ts";
import { prepareFolder } from "../../store/files/local.ts";
import { whyNothingIsKept } from "../../store/files/open.ts";
import type { ToolContext } from "../context.ts";
import { jobConflict, lockHolder } from "../jobs/admission.ts";
import { earlierJob, type Started, startJob } from "../jobs/calls.ts";
import { type Job, parseJob } from "../jobs/kind.ts";
import { JOB_KEPT_MS } from "../jobs/records.ts";
import { keepExisting } from "./existing.ts";
import { abridged, type PackData, packJob, type PackQuote } from "./job.ts";
import { putJson } from "./stored_build.ts";
import { type OpenedPack, openPack, type PackRequest, type Survey, surveyPack } from "./survey.ts";

export { formatInBrief } from "./format.ts";

const NAMES_SHOWN = 40;

export interface BuildRequest extends PackRequest {
  max_generations?: number;
  max_images?: number;
  /** Only quote, even if the build would cost nothing. */
  check?: boolean;
}

export type BuildOutcome =
  | { quote: PackQuote }
  | { job: Started<PackData> }
  /** Another build of the pack is under way. */
  | { busyWith: Job<PackData> };

function listed(names: string[]): string[] | undefined {
  const more = names.length > NAMES_SHOWN ? [`…and ${names.length - NAMES_SHOWN} more`] : [];
  return names.length > 0 ? [...names.slice(0, NAMES_SHOWN), ...more] : undefined;
}

function countCurrent(
  { manifest }: OpenedPack,
  { matches: { wanted, drafts, chosen }, quote }: Survey,
): number {
  const busy = new Set(quote.steps.flatMap(({ nodes }) => nodes));
  return [...wanted].filter((name) =>
    manifest.nodes.get(name)?.entry && !busy.has(name) && !drafts.has(name) && !chosen.get(name)?.pending
  ).length;
}

function viewQuote(opened: OpenedPack, survey: Survey): PackQuote {
  const { matches: { drafts }, quote: { steps, price, problems, notes }, staleFiles } = survey;
  const names = [...new Set(steps.flatMap(({ nodes }) => nodes))].sort();
  return {
    new: listed(names.filter((name) => drafts.get(name) === "new")),
    changed: listed(names.filter((name) => drafts.get(name) !== "new")),
    current: countCurrent(opened, survey),
    stale_files: listed(staleFiles.filter((name) => names.length === 0 || !name.startsWith("("))),
    estimated_cost: { generations: price.pixellab, images: price.ark },
    problems: abridged(problems),
    notes: abridged(notes),
  };
}

/** Without a budget it quotes, unless there is nothing to pay for. */
export async function buildPack(
  context: ToolContext,
  workspace: string,
  request: BuildRequest,
): Promise<BuildOutcome> {
  const { app } = context;
  const { max_generations, max_images, only, redo, accept, picks, check } = request;
  const opened = openPack(context, workspace, request);
  const { pack, project, manifest: { name }, text } = opened;
  const budget = { pixellab: max_generations ?? 0, ark: max_images ?? 0 };
  const hasBudget = max_generations !== undefined || max_images !== undefined;
  const call = {
    owner: workspace,
    identity: [pack, digest(text), project, budget, hasBudget, only, redo, accept, picks],
  };
  const earlier = check ? undefined : await earlierJob(context, packJob, call);
  if (earlier) return { job: earlier };
  const lock = `pack ${pack}`;
  const lastBuildKey = ["pack_build", pack];
  const lastBuild = await app.db.get(lastBuildKey, z.string());
  const holder = await lockHolder(app.db, lock, app.clock.now());
  if (holder) return { busyWith: parseJob(packJob, holder) };

  const survey = await surveyPack(context, workspace, opened, request);
  if (check || (!hasBudget && survey.quote.isPaid)) return { quote: viewQuote(opened, survey) };
  const reason = survey.quote.isPaid && whyNothingIsKept(app.settings);
  if (reason) {
    throw new Failure(
      "not_configured",
      `A pack needs its art to be kept, and this server keeps no files: ${reason}`,
    );
  }
  if (project) await Promise.all([project.folder, project.output].map(prepareFolder));
  await keepExisting(context, workspace, name, survey.existing);
  const waiting = new Set(survey.quote.steps.flatMap(({ nodes }) => nodes)).size;
  const data: PackData = {
    ...{ pack, name, budget, output: project?.output, isRedo: Boolean(redo?.length) },
    build: await putJson(app.db, survey.build),
    billed: { pixellab: 0, ark: 0 },
    counts: { current: countCurrent(opened, survey) || undefined, waiting: waiting || undefined },
    problems: [],
  };
  const job = await startJob(context, packJob, {
    ...call,
    data,
    lock,
    what: name,
    // A build that began and ended since the survey has drawn what this one would draw again.
    async along(tx, job) {
      const id = await tx.get(lastBuildKey, z.string());
      if (id && id !== lastBuild) throw jobConflict({ id });
      tx.set(lastBuildKey, job.id, JOB_KEPT_MS);
    },
  });
  return { job };
}
