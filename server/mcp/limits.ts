const MEGABYTE = 1024 * 1024;

export const MAX_BODY_BYTES = 4 * MEGABYTE;
/** With an access key, and over stdio, where requests may carry reference images. */
export const MAX_KEYED_BODY_BYTES = 48 * MEGABYTE;
export const MAX_BATCH = 50;
/** For callers with an access key, and as many again for the rest. */
export const MAX_STREAMS = 1000;
/** For one credential or address, so that nobody can take them all. */
export const MAX_STREAMS_EACH = 100;

export function tooLarge(limit: number): string {
  return `A request may be ${limit / MEGABYTE} MB at most. Give large images as URLs.`;
}
