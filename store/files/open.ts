import { join } from "node:path";
import type { Clock } from "../../common/clock.ts";
import type { Settings } from "../../common/settings.ts";
import { bucketStorage } from "./bucket.ts";
import { folderStorage } from "./folder.ts";
import type { LastingStorage } from "./storage.ts";

/** Why no copies are kept, or `undefined` if they are. */
export function whyNothingIsKept(settings: Settings): string | undefined {
  if (settings.ATELIER_KEEP_DAYS === 0) return "ATELIER_KEEP_DAYS is 0.";
  return settings.DENO_DEPLOY && !settings.ATELIER_BUCKET_URL
    ? "Deno Deploy has no lasting disk, and ATELIER_BUCKET_URL is not set."
    : undefined;
}

/** Whether every process that shares the database reaches the same files. */
export function filesAreShared(settings: Settings): boolean {
  const { ATELIER_BUCKET_URL, ATELIER_DATABASE_URL, ATELIER_KV_URL, DENO_DEPLOY } = settings;
  return Boolean(ATELIER_BUCKET_URL) || !(DENO_DEPLOY || ATELIER_KV_URL || ATELIER_DATABASE_URL);
}

export function openFileStorage(settings: Settings, clock: Clock): LastingStorage {
  if (!settings.ATELIER_BUCKET_URL) return folderStorage(join(settings.ATELIER_DATA_DIR, "files"));
  return bucketStorage({
    url: settings.ATELIER_BUCKET_URL,
    region: settings.AWS_REGION,
    accessKeyId: settings.AWS_ACCESS_KEY_ID,
    secretAccessKey: settings.AWS_SECRET_ACCESS_KEY,
    sessionToken: settings.AWS_SESSION_TOKEN,
  }, clock);
}
