/** Descriptions are billed by the token, so an access key's daily image limit bounds their number. */
import { z } from "zod";
import { DAY, isoTime, utcDay } from "../../common/clock.ts";
import { Failure } from "../../common/errors.ts";
import type { Transaction } from "../../store/database.ts";
import type { AccessKey } from "../accounts/access_keys.ts";
import { limitLeft } from "../spending/limits.ts";

const DESCRIPTIONS_PER_IMAGE = 5;

/** Counts one description, or refuses once the day's images or descriptions are used up. */
export async function countDescription(tx: Transaction, accessKey: AccessKey, now: number): Promise<void> {
  const images = await limitLeft(tx, accessKey, "ark", now);
  if (!images) return;
  const { limit, left, resetsAt } = images;
  const next = limit > 0
    ? `The limit resets at ${isoTime(resetsAt)}.`
    : "Ask the server's owner for a higher limit.";
  const usedUp = (what: string): Failure =>
    new Failure(
      "daily_limit_reached",
      `This access key has none of its daily ${what} left, so it cannot describe an image. ${next}`,
    );
  if (left <= 0) throw usedUp(`${limit} images`);
  const key = ["description_count", accessKey.id, utcDay(now)];
  const asked = await tx.get(key, z.number()) ?? 0;
  const most = limit * DESCRIPTIONS_PER_IMAGE;
  if (asked >= most) throw usedUp(`${most} descriptions`);
  tx.set(key, asked + 1, 2 * DAY);
}
