/** Lets the model see what Studio drew, which otherwise only a card would show. */
import { download } from "../../clients/download.ts";
import type { Draft } from "../../clients/studio/drafts.ts";
import { IMAGE_ORIGINS, StudioUrls } from "../../clients/studio/urls.ts";
import { SECOND } from "../../common/clock.ts";
import type { ToolContext } from "../context.ts";
import { asFailure } from "../failures.ts";
import { attachPhotos } from "../library/contact_sheet.ts";

const MAX_BYTES = 20_000_000;
/** The result is worth more than its picture, so a slow host is not waited for. */
const TIMEOUT_MS = 4 * SECOND;

/** Attaches one small sheet of the images at `urls`, by label. Any that cannot be had is left out. */
export async function attachPictures(
  context: ToolContext,
  urls: Record<string, string | undefined>,
): Promise<void> {
  if (context.withoutPictures) return;
  const { app } = context;
  const studio = app.settings.DREAMBOOTH_API_URL;
  const origins = new StudioUrls(studio).isLoopback ? [studio] : IMAGE_ORIGINS;
  const request = {
    service: "Studio",
    allowed: ({ origin }: URL) => origins.includes(origin),
    maxBytes: MAX_BYTES,
    timeoutMs: TIMEOUT_MS,
  };
  const photos = await Promise.all(
    Object.entries(urls).map(async ([label, url]) => {
      try {
        return url ? [{ label, bytes: await download(app.clock, { ...request, url }) }] : [];
      } catch (error) {
        app.log("sheet_failed", { code: asFailure(app, error).code });
        return [];
      }
    }),
  );
  if (photos.flat().length > 0) await attachPhotos(context, photos.flat());
}

/** Labelled as `refine_booth` names them. */
export function draftPictures(draft: Draft | undefined): Record<string, string | undefined> {
  return {
    phone: draft?.welcomePortraitUrl,
    laptop: draft?.welcomeLandscapeUrl,
    "app-background": draft?.appBackgroundUrl,
  };
}
