import { z } from "zod";
import { flag, jobState, list, maybe, number, text, url } from "../kit/fields.ts";
import { tiles } from "../kit/tiles.ts";

const color = maybe(z.string().regex(/^#[0-9a-f]{6}$/i));

const draft = z.object({
  slug: text,
  title: text,
  headline: text,
  cta: text,
  palette: maybe(z.object({ backgroundColor: color, primaryColor: color, secondaryColor: color })),
  welcomePortraitUrl: url,
  welcomeLandscapeUrl: url,
  appBackgroundUrl: url,
  regenerated: list(z.string()),
  remainingFullGenerations: number,
  remainingRegens: number,
  edited: list(z.string()),
});

const booth = z.object({
  title: text,
  boothUrl: url,
  dashboardUrl: url,
  imageUrl: url,
  ownFrameCount: number,
  catalogFrameCount: number,
  filterCount: number,
  aiEffect: text,
  notAttached: list(z.object({ item: text, reason: text })),
});

/** Any job, and the drafts, frames and filters that Studio's other tools return. */
export const work = z.object({
  kind: z.string(),
  jobId: text,
  state: jobState,
  what: text,
  progress: text,
  waitingForSignIn: flag,
  error: text,
  errorCode: text,
  name: text,
  isPublic: flag,
  dashboardUrl: url,
  imageUrl: url,
  thumbnailUrl: url,
  layout: text,
  canvasWidth: number,
  canvasHeight: number,
  placeholderCount: number,
  previewUrl: url,
  adjustments: maybe(z.record(z.string(), number)),
  notPreviewed: list(z.string()),
  draft: maybe(draft),
  applied: list(z.string()),
  rejected: list(z.object({ field: text, reason: text })),
  slugAvailable: flag,
  liveBooth: maybe(z.object({ dashboardUrl: url })),
  booth: maybe(booth),
  /** The screen that a redraw was asked for. */
  redrawn: text,
  /** Of `describe_image`. */
  answer: text,
});

const listedJob = z.object({
  jobId: text,
  state: jobState,
  what: text,
  error: text,
  status: text,
  waitingForSignIn: flag,
  failures: list(z.object({})),
  unknowns: list(z.object({})),
});

/** What `check_generation` gives for `jobIds`. */
export const jobList = z.object({ kind: z.literal("jobs"), jobs: list(listedJob), tiles });

export type ListedJob = z.infer<typeof listedJob>;
export type JobList = z.infer<typeof jobList>;
export type Work = z.infer<typeof work>;
export type Draft = z.infer<typeof draft>;
export type Booth = z.infer<typeof booth>;
