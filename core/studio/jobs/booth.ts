import { z } from "zod";
import { createBooth, findBooth, isSlugFree, type NewBooth } from "../../../clients/studio/booths.ts";
import { CatalogItem, listEffects } from "../../../clients/studio/catalog.ts";
import type { StudioAccount } from "../../../clients/studio/client.ts";
import { Draft } from "../../../clients/studio/drafts.ts";
import { listProjects, type Project } from "../../../clients/studio/projects.ts";
import { MINUTE, SECOND } from "../../../common/clock.ts";
import { Failure, Refusal } from "../../../common/errors.ts";
import { unlessEmpty } from "../../../common/lists.ts";
import { retry } from "../../../common/retry.ts";
import type { JobRun } from "../../jobs/run.ts";
import { effectNamed, isNoEffect } from "../attachments.ts";
import { readDraft, recordLiveBooth } from "../drafts.ts";
import {
  defaultFilter,
  fitting,
  NotAttached,
  ownFrames,
  Part,
  starters,
  together,
} from "./booth_contents.ts";
import { jobData } from "./data.ts";
import { defineStudioJob, lookUntil } from "./shared.ts";

/** Past Studio's own limit on a create, after which one that has not appeared is unlikely to. */
const CREATE_MS = 70 * SECOND;

const Booth = z.object({
  projectId: z.string().optional(),
  slug: z.string(),
  title: z.string(),
  boothUrl: z.string(),
  dashboardUrl: z.string(),
  imageUrl: z.string().optional(),
  ownFrameCount: z.number().optional().describe("Frames drawn for this booth."),
  catalogFrameCount: z.number().describe("Other frames sent to Studio."),
  filterCount: z.number().describe("Filters sent to Studio."),
  aiEffect: z.string().optional(),
  notAttached: NotAttached.optional(),
});

const data = jobData.extend({
  draftId: z.string(),
  title: z.string(),
  slug: z.string(),
  captureMode: z.string().optional(),
  aiEffectTitle: z.string().optional(),
  frameIds: z.array(z.string()).optional(),
  filterIds: z.array(z.string()).optional(),
  booth: Booth.optional(),
});
type Run = JobRun<z.infer<typeof data>>;

const Plan = z.object({ draft: Draft.optional(), effect: CatalogItem.optional() });
const Created = z.object({ slug: z.string(), id: z.string().optional() });

const UNREAD_DRAFT = {
  item: "frames, filters and an effect chosen on the draft",
  reason: "This Studio cannot read drafts back yet.",
};

/** Slugs are global, so the booth at one counts only if it is among the caller's own. */
async function ownBooth(account: StudioAccount, slug: string): Promise<Project | undefined> {
  return (await listProjects(account))?.find((booth) => booth.slug === slug);
}

/** A call that is resent under a refreshed token ends here, and must not be told to make a second booth. */
async function slugTaken(account: StudioAccount, slug: string): Promise<Refusal> {
  const own = await ownBooth(account, slug).catch(() => undefined);
  const message = own
    ? `This account already has a booth at ${account.urls.booth(slug)}, so no second one was made. ` +
      "Use another slug only if the operator wants two."
    : `The link "${slug}" is taken, so this made no booth. The draft is kept: unless list_projects shows ` +
      "that the booth is yours, call create_booth with another slug.";
  return new Refusal("slug_taken", message);
}

/** Everything that can stop the job, checked before anything is drawn. */
async function plan(job: Run, account: StudioAccount): Promise<z.infer<typeof Plan>> {
  const { clock } = job.app;
  const { draftId, slug, aiEffectTitle } = job.data;
  const isPlain = aiEffectTitle !== undefined && isNoEffect(aiEffectTitle);
  await job.progress("Checking the draft and its link");
  const [draft, isFree, effects] = await together([
    retry(clock, () => readDraft(account, draftId)),
    retry(clock, async () => await isSlugFree(account, slug) ?? !await findBooth(account, slug)),
    aiEffectTitle && !isPlain ? retry(clock, () => listEffects(account)) : [],
  ]);
  if (!isFree) throw await slugTaken(account, slug);
  if (isPlain) return { draft };
  if (aiEffectTitle) return { draft, effect: effectNamed(effects, aiEffectTitle) };
  const id = draft?.aiEffectId;
  if (!id) return { draft };
  // The catalogue would only supply the effect's title, so the id is used even if it cannot be read.
  const named = (await listEffects(account).catch(() => [])).find((effect) => effect.id === id);
  return { draft, effect: named ?? { id } };
}

function create(job: Run, account: StudioAccount, booth: NewBooth): Promise<z.infer<typeof Created>> {
  const { clock } = job.app;
  return job.paid("create", {
    schema: Created,
    async send(sending) {
      await job.progress("Creating the booth");
      try {
        return { slug: await retry(clock, () => sending(() => createBooth(account, booth), clock.now())) };
      } catch (error) {
        throw error instanceof Failure && error.code === "conflict"
          ? await slugTaken(account, booth.slug)
          : error;
      }
    },
    reconcile: (sentAt) =>
      lookUntil(job, { since: z.number().parse(sentAt), forMs: CREATE_MS, everyMs: 3 * SECOND }, async () => {
        const own = await ownBooth(account, booth.slug);
        return own && (own.title ?? booth.title) === booth.title
          ? { slug: booth.slug, id: own.id }
          : undefined;
      }),
  });
}

async function run(job: Run, account: StudioAccount): Promise<void> {
  const { draftId, title, frameIds = [], filterIds = [], ...wanted } = job.data;
  const { draft, effect } = await job.step("plan", Plan, () => plan(job, account));
  const chosenFrames = [...frameIds, ...draft?.frameIds ?? []];
  const [own, starting, normal] = await together([
    job.step("own-frames", Part, () => ownFrames(job, account, draftId)),
    job.step("starters", Part, () => starters(job, account, draft, chosenFrames)),
    job.step("default-filter", Part, () => defaultFilter(job, account)),
  ]);
  const frames = fitting("frame", [...chosenFrames, ...starting.ids]);
  const filters = fitting("filter", [...normal.ids, ...filterIds, ...draft?.filterIds ?? []]);
  const { slug, id } = await create(job, account, {
    draftId,
    title,
    slug: wanted.slug,
    captureMode: wanted.captureMode ?? draft?.captureMode,
    aiEffectId: effect?.id,
    frameIds: frames.ids,
    filterIds: filters.ids,
  });
  // The booth exists now, so nothing that goes wrong here may fail the job.
  const found = await findBooth(account, slug).catch(() => undefined);
  const projectId = id ?? found?.id;
  const notAttached = [own, starting, normal, frames, filters].flatMap(({ missing }) => missing);
  if (!draft) notAttached.push(UNREAD_DRAFT);
  const links = { boothUrl: account.urls.booth(slug), dashboardUrl: account.urls.project(projectId) };
  await recordLiveBooth(job, draftId, links);
  await job.storeResult({
    booth: {
      projectId,
      slug,
      title,
      ...links,
      imageUrl: found?.imageUrl ?? draft?.welcomePortraitUrl,
      ownFrameCount: own.count,
      catalogFrameCount: frames.ids.length,
      filterCount: filters.ids.length,
      aiEffect: effect?.name,
      notAttached: unlessEmpty(notAttached),
    },
  });
}

/** Turns a draft into a live booth. */
export const boothJob = defineStudioJob({
  name: "studio_booth",
  shownAs: "booth",
  // The work takes up to 6 minutes. The rest is time to sign in again.
  deadlineMs: 30 * MINUTE,
  recheckUnknown: true,
  data,
  output: z.object({
    draftId: z.string().optional(),
    slug: z.string().optional(),
    booth: Booth.optional(),
    dashboardUrl: z.string().optional(),
  }),
  run,
  view({ state, data: { draftId, slug, booth } }) {
    if (booth) {
      const note = `The booth is live at its link.${
        booth.notAttached ? " Tell the operator what is in notAttached." : ""
      }`;
      return { draftId, slug: booth.slug, booth, dashboardUrl: booth.dashboardUrl, note };
    }
    if (state !== "unknown") return { draftId, slug };
    const note = `No booth "${slug}" has been found in this account so far. Check this job again, or ` +
      "list_projects, before trying another slug.";
    return { draftId, slug, note };
  },
});
