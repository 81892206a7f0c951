/** Everyone's jobs, as the owner sees them. */
import { z } from "zod";
import { isoTime } from "../../common/clock.ts";
import { Failure, invalidArgument } from "../../common/errors.ts";
import type { App } from "../app.ts";
import { cancelJob } from "../jobs/calls.ts";
import { assetIdsOf, countOf, isMade, isUnfinished } from "../jobs/item.ts";
import { type JobKind, parseJob } from "../jobs/kind.ts";
import { callerOf, jobLists } from "../jobs/lists.ts";
import { isOpen, JOB_STATES, type JobRecord } from "../jobs/record.ts";
import { getJob, listJobs } from "../jobs/records.ts";
import { getAsset } from "../library/records.ts";
import { packJob } from "../packs/job.ts";
import { sumOf } from "../spending/amounts.ts";
import { type Admin, audit, optionalTime } from "./admin.ts";
import { billOfItem, sumBills } from "./bills.ts";
import { fields, paging, parseInput } from "./input.ts";
import { keyNames, labelledKeys, withKeyNames } from "./key_names.ts";
import type { JobView, PageOf } from "./views.ts";

/** One filter picks the list, and another is checked job by job for so many pages before a cursor is given. */
const MAX_PAGES_SEARCHED = 25;
const STATE_FILTERS = [...JOB_STATES, "partial"] as const;

const jobsQuery = fields({
  ...paging,
  open: z.stringbool("must be true or false").optional(),
  state: z.string().toLowerCase().pipe(z.enum(STATE_FILTERS, `must be one of ${STATE_FILTERS.join(", ")}`))
    .optional(),
  caller: z.string().toLowerCase().regex(
    /^([\da-f]{16}|local|studio)$/,
    "must be an access key's id, local or studio",
  ).optional(),
});

function problemsOf({ items }: JobRecord): JobView["problems"] {
  const errors = items.flatMap((item) => isUnfinished(item) ? [] : item.error ?? []);
  return [...Map.groupBy(errors, ({ message }) => message).values()]
    .flatMap((same) => same[0] ? { ...same[0], count: same.length } : []);
}

type Results = Pick<JobView, "asked" | "made" | "problems" | "assetIds">;

function resultsOfItems(job: JobRecord): Results {
  const made = job.items.filter(isMade);
  const assetIds = [...new Set(made.flatMap(assetIdsOf))];
  return { asked: job.items.length, made: made.length, problems: problemsOf(job), assetIds };
}

/** A pack has nodes in place of items, and each of its problems names its own. Its steps are billed as jobs. */
function resultsOfPack(job: JobRecord): Results {
  const { counts: { made = 0, running = 0, waiting = 0, failed = 0, skipped = 0 }, problems, result } =
    parseJob(packJob, job).data;
  return {
    asked: made + running + waiting + failed + skipped,
    made,
    problems: problems.map((message) => ({ code: "pack_problem", message })),
    assetIds: result?.shown ?? [],
  };
}

function view({ workspaceJobs }: Admin, job: JobRecord): JobView {
  const { id, kind, tool, state, what, progress, cancelled, error, plan, items } = job;
  return {
    ...{ id, kind, tool, state, what, progress, cancelled, error },
    prompt: plan?.prompt,
    workspace: workspaceJobs.includes(kind) ? job.owner : undefined,
    accessKeyId: job.accessKeyId,
    provider: plan?.provider,
    spent: sumOf(items, (item) => item.state === "waiting" ? 0 : countOf(item)),
    bill: plan && sumBills(items.map(billOfItem)),
    ...kind === packJob.name ? resultsOfPack(job) : resultsOfItems(job),
    createdAt: isoTime(job.createdAt),
    endedAt: optionalTime(job.endedAt),
  };
}

function hasState(job: JobView, state: string): boolean {
  return state === "partial" ? job.state === "done" && job.made < job.asked : state === job.state;
}

export async function list(admin: Admin, input: unknown): Promise<PageOf<JobView>> {
  const query = parseInput(jobsQuery, input);
  const { state, caller, limit } = query;
  const open = query.open || state === "queued" || state === "running";
  // Most jobs are done, so a caller's list is the shorter then, and any other state's otherwise.
  const ofCaller = caller && (!state || state === "done") ? jobLists.caller(caller) : undefined;
  const list = ofCaller ?? (state ? jobLists.state(state) : jobLists.all);
  const items: JobView[] = [];
  let { cursor } = query;
  for (let pages = 0; pages < MAX_PAGES_SEARCHED && items.length < limit; pages++) {
    const page = await listJobs(admin.db, { open, list, cursor, limit: limit - items.length });
    const own = page.items.filter((job) => !caller || callerOf(job) === caller);
    items.push(...own.map((job) => view(admin, job)).filter((job) => !state || hasState(job, state)));
    cursor = page.cursor;
    if (!cursor) break;
  }
  return { items: await withKeyNames(admin.db, items), cursor };
}

async function requireJob({ db }: Admin, id: string): Promise<JobRecord> {
  const job = await getJob(db, id.toLowerCase());
  if (!job) throw new Failure("resource_not_found", "No job has that id. Jobs are kept for 7 days.");
  return job;
}

/** A job keeps only the start of its first prompt, while each asset that it was to make has its own, whole. */
async function wholePrompt({ db }: Admin, { id, plan, items }: JobRecord): Promise<string | undefined> {
  const assets = await Promise.all(items.flatMap(({ assetId }) => assetId ? getAsset(db, assetId) : []));
  const prompts = assets.map((asset) => asset?.jobId === id ? asset.description : "(deleted)");
  if (!plan?.prompt || !prompts[0]?.startsWith(plan.prompt)) return plan?.prompt;
  const areAlike = assets.every((asset) => !asset || asset.description === prompts[0]);
  return areAlike ? prompts[0] : prompts.map((prompt, at) => `${at + 1}. ${prompt}`).join("\n");
}

export async function show(admin: Admin, id: string): Promise<JobView> {
  const job = await requireJob(admin, id);
  const [keys, prompt] = await Promise.all([labelledKeys(admin.db, [job]), wholePrompt(admin, job)]);
  return { ...view(admin, job), ...keyNames(keys, job.accessKeyId), prompt };
}

/** Drops what is unsent or still waiting upstream. What is being drawn finishes, and is billed. */
export async function cancel(app: App, admin: Admin, kinds: JobKind[], id: string): Promise<JobView> {
  const job = await requireJob(admin, id);
  if (!isOpen(job)) throw new Failure("job_ended", "That job has ended already, so nothing was cancelled.");
  const kind = kinds.find(({ name }) => name === job.kind);
  if (!kind) throw invalidArgument("That job's toolset is off. Add it to ATELIER_TOOLSETS first.");
  await cancelJob(app, kind, job.id);
  if (!job.cancelled) await audit(admin, "job.cancel", { target: job.id, detail: job.what });
  return await show(admin, job.id);
}
