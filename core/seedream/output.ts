import { z } from "zod";
import { isoTime } from "../../common/clock.ts";
import type { ImageRecord } from "./images.ts";
import { signedLink } from "../links.ts";
import type { ToolContext } from "../context.ts";

export const money = z.object({ amount: z.number(), currency: z.string() });

export const imageOutput = z.object({
  id: z.string().describe("Pass it in `images` to edit this image."),
  url: z.string(),
  size: z.string(),
  expires_at: z.string().describe("When url stops working."),
  expired: z.boolean().optional(),
  path: z.string().optional().describe("The saved file."),
  kept: z.boolean().optional().describe("url is this server's own copy."),
  copy_error: z.string().optional(),
});

/** An image as this caller can reach it: a path only on its own machine, and our own link where there is one. */
export function viewImage({ app, caller }: ToolContext, image: ImageRecord): z.infer<typeof imageOutput> {
  const { id, size, kept, copyError } = image;
  const now = app.clock.now();
  const link = kept && caller.origin
    ? {
      url: signedLink(app, caller.origin, ["images", `${id}.${kept.format}`], kept.until),
      until: kept.until,
      kept: kept.until > now || undefined,
    }
    : { url: image.url, until: image.urlExpiresAt };
  const expired = link.until <= now || undefined;
  const retrying = expired ? "" : " The url works, and the copy is tried again while it does.";
  const isOwnCopy = caller.local || !image.folder;
  return {
    id,
    url: link.url,
    size,
    expires_at: isoTime(link.until),
    expired,
    path: caller.local ? image.path : undefined,
    kept: link.kept,
    copy_error: copyError && isOwnCopy ? `No copy was made: ${copyError}${retrying}` : undefined,
  };
}
