/** The requests that turn a draft into a live booth. */
import { z } from "zod";
import { SECOND } from "../../common/clock.ts";
import { Failure, Refusal } from "../../common/errors.ts";
import type { StudioAccount } from "./client.ts";
import { flag, listOf, renamed, text } from "./lenient.ts";
import { unreadable } from "./refusals.ts";
import { ROUTES } from "./routes.ts";

const AvailabilityReply = z.object({ available: flag });

/** `undefined` if Studio's reply does not say. Asking reserves nothing. */
export async function isSlugFree(account: StudioAccount, slug: string): Promise<boolean | undefined> {
  const query = { slug, checkOnly: true };
  return (await account.call(ROUTES.bySlug, AvailabilityReply, { query })).available;
}

const BoothReply = renamed(z.object({ id: text, thumbnail: text }), { id: "_id" });

/** The booth at `slug`, which may be anyone's. */
export async function findBooth(
  account: StudioAccount,
  slug: string,
): Promise<{ id?: string; imageUrl?: string } | undefined> {
  try {
    const { id, thumbnail } = await account.call(ROUTES.bySlug, BoothReply, { query: { slug } });
    return { id, imageUrl: account.urls.viewable(thumbnail) };
  } catch (error) {
    if (error instanceof Failure && error.code === "resource_not_found") return undefined;
    throw error;
  }
}

const DraftFramesReply = z.object({ status: text, frames: listOf(z.unknown()) });

const DRAWING_PAUSE_MS = 8 * SECOND;

/**
 * Has the draft's own frames drawn. While another request is at it, Studio draws nothing and says so: that is
 * the retryable failure `still_drawing`.
 */
export async function drawDraftFrames(account: StudioAccount, draftId: string): Promise<{ count?: number }> {
  const { status, frames } = await account.call(ROUTES.drawDraftFrames, DraftFramesReply, {
    body: { draftId },
  });
  if (status === "drawing") {
    const wait = { retryable: true, retryAfterMs: DRAWING_PAUSE_MS };
    throw new Refusal("still_drawing", "Studio was still drawing them.", wait);
  }
  if (status === "ready" || frames?.length) return { count: frames?.length };
  if (status === "unavailable") return { count: 0 };
  throw unreadable(ROUTES.drawDraftFrames);
}

export interface NewBooth {
  draftId: string;
  title: string;
  slug: string;
  captureMode?: string;
  aiEffectId?: string;
  frameIds: string[];
  filterIds: string[];
}

const CreatedReply = z.object({ slug: text });

/** Resolves to the slug that the booth got. */
export async function createBooth(account: StudioAccount, booth: NewBooth): Promise<string> {
  const { draftId, title, slug, captureMode, aiEffectId, frameIds, filterIds } = booth;
  const body = { mode: "creator", title, slug, draftId, captureMode, aiEffectId, frameIds, filterIds };
  return (await account.call(ROUTES.createBooth, CreatedReply, { body })).slug ?? slug;
}
