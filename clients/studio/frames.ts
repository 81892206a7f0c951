/** Frame design: a thread holds versions, and saving one makes a frame. */
import { z } from "zod";
import type { ErrorCode } from "../../common/error_codes.ts";
import { Refusal } from "../../common/errors.ts";
import type { StudioAccount } from "./client.ts";
import { figure, flag, lenient, text, texts } from "./lenient.ts";
import { asSentence, unreadable } from "./refusals.ts";
import { ROUTES } from "./routes.ts";

const geometry = {
  canvasWidth: figure,
  canvasHeight: figure,
  placeholderCount: figure.describe("Photo windows on the sheet, not photos taken."),
};

export const Thread = z.object({ threadId: z.string().min(1), layout: text, shape: text, ...geometry });
export type Thread = z.infer<typeof Thread>;

export function openThread(account: StudioAccount, layout: string, shape?: string): Promise<Thread> {
  return account.call(ROUTES.openThread, Thread, { body: { layout, shape } });
}

const TurnReply = z.object({
  generation: lenient(z.object({ _id: text, status: text })),
  message: lenient(z.object({ content: text, failureReason: text })),
  imageUrls: texts,
  freeQuotaBlocked: flag,
  quotaResetAt: text,
  failureReason: text,
});

export const FrameVersion = z.object({ generationId: text, imageUrl: text, message: text });
export type FrameVersion = z.infer<typeof FrameVersion>;

/** Studio answers HTTP 200 whether or not it drew anything. */
function turnRefusal(reply: z.infer<typeof TurnReply>): Refusal | undefined {
  const failure = (code: ErrorCode, fallback: string, advice: string): Refusal =>
    new Refusal(code, `${asSentence(reply.message?.content ?? fallback)} ${advice}`);
  if (reply.freeQuotaBlocked) {
    const reset = `The daily frame allowance resets ${
      reply.quotaResetAt ? `at ${reply.quotaResetAt}` : "tomorrow"
    }.`;
    return failure("provider_quota_exhausted", "No frame generations are left today", reset);
  }
  const reason = reply.failureReason ?? reply.message?.failureReason;
  if (reason === "content_blocked") {
    return failure(
      "content_refused",
      "Studio refused the prompt",
      "Leave out brands, characters and franchises.",
    );
  }
  const isWordsOnly = reply.message?.content && !reply.generation?._id && !reply.imageUrls?.length;
  if (reason || reply.generation?.status === "failed" || isWordsOnly) {
    return failure("no_image", "Studio drew no image", "refine_frame can try again in the same thread.");
  }
}

export async function drawFrame(
  account: StudioAccount,
  { threadId, prompt, requestId }: { threadId: string; prompt: string; requestId: string },
): Promise<FrameVersion> {
  const body = { prompt, generationRequestId: requestId };
  const reply = await account.call(ROUTES.drawFrame, TurnReply, { id: threadId, body });
  const refusal = turnRefusal(reply);
  if (refusal) throw refusal;
  const generationId = reply.generation?._id;
  const imageUrl = reply.imageUrls?.map((url) => account.urls.viewable(url)).find(Boolean);
  if (!generationId && !imageUrl) throw unreadable(ROUTES.drawFrame);
  return { generationId, imageUrl, message: reply.message?.content };
}

export const SavedFrame = z.object({
  frameId: text,
  name: text,
  isPublic: flag,
  ...geometry,
  thumbnailUrl: text,
  threadId: text,
  generationId: text,
});

export async function saveFrame(
  account: StudioAccount,
  frame: { threadId: string; generationId: string; name?: string; isPublic: boolean },
): Promise<z.infer<typeof SavedFrame>> {
  const { threadId, generationId, name, isPublic } = frame;
  const body = { threadId, generationId, name, isPublic };
  const saved = await account.call(ROUTES.saveFrame, SavedFrame, { body });
  return { ...saved, thumbnailUrl: account.urls.viewable(saved.thumbnailUrl) };
}
