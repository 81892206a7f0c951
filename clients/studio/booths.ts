/** The requests that turn a draft into a live booth. */
import { z } from "zod";
import { Failure, UnknownOutcome } from "../../common/errors.ts";
import type { StudioAccount } from "./client.ts";
import { flag, listOf, renamed, text } from "./lenient.ts";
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
    if (error instanceof Failure && error.code === "not_found") return undefined;
    throw error;
  }
}

const DraftFramesReply = z.object({ status: text, frames: listOf(z.unknown()) });

/** Has the draft's own frames drawn. `drawing` means that another request is still at it. */
export async function drawDraftFrames(
  account: StudioAccount,
  draftId: string,
): Promise<{ status: "ready" | "drawing" | "unavailable"; count?: number }> {
  const { status, frames } = await account.call(ROUTES.drawDraftFrames, DraftFramesReply, {
    body: { draftId },
  });
  if (status === "drawing") return { status };
  if (status === "ready" || frames?.length) return { status: "ready", count: frames?.length };
  return { status: "unavailable" };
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
  try {
    return (await account.call(ROUTES.createBooth, CreatedReply, { body })).slug ?? slug;
  } catch (error) {
    // Studio does several things here, so even a worded server error may come after the booth exists.
    if (error instanceof Failure && (error.status ?? 0) >= 500) throw new UnknownOutcome(error.message);
    throw error;
  }
}
