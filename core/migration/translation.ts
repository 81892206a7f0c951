/** What a workspace's job of format 1 is as an operation's job. */
import type { z } from "zod";
import type { NewAsset } from "../library/asset.ts";
import { type Item, item, LOST_REPLY } from "../jobs/item.ts";
import type { JobRecord, StoredPlan } from "../jobs/record.ts";
import { isSettled, type ReleasedJob, type Upgrade } from "./released.ts";

export interface Translation {
  data: unknown;
  plan: Pick<StoredPlan, "provider" | "batching" | "prompt"> & Partial<StoredPlan>;
  items: Item[];
  /** The assets that its items make, for those that the library may lack. */
  drafts?: NewAsset[];
}

/** Gives `undefined` while a record that the job needs has yet to be converted. */
export type Translator = (job: ReleasedJob, upgrade: Upgrade) => Promise<Translation | undefined>;

export type ItemDraft = Omit<z.input<typeof item>, "state">;
type Problem = NonNullable<JobRecord["error"]>;

export const INPUTS_LOST = {
  code: "inputs_lost",
  message: "The server was upgraded before this was sent. Nothing was sent or charged: ask again.",
};

export function doneItem(draft: ItemDraft, job: ReleasedJob): Item {
  return item.parse({ ...draft, state: "done", endedAt: job.endedAt ?? job.createdAt });
}

export function failedItem(draft: ItemDraft, job: ReleasedJob, error: Problem): Item {
  return { ...doneItem(draft, job), state: "failed", error, bill: { count: 0 } };
}

export function unknownItem(draft: ItemDraft, job: ReleasedJob, error?: Problem): Item {
  return {
    ...doneItem(draft, job),
    state: "unknown",
    error: error ?? { code: "outcome_unknown", message: LOST_REPLY },
  };
}

/** An item that was not sent, and that nothing will send. */
export function unsentItem(draft: ItemDraft, job: ReleasedJob): Item {
  return failedItem(draft, job, isSettled(job) && job.error || INPUTS_LOST);
}
