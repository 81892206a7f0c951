/** Descriptions are billed by the token, so an access key's image limits bound their number. */
import { z } from "zod";
import { DAY, isoTime } from "../../common/clock.ts";
import { Failure } from "../../common/errors.ts";
import type { Transaction } from "../../store/database.ts";
import type { AccessKey } from "../accounts/access_keys.ts";
import { limitsLeft } from "../spending/limits.ts";

const DESCRIPTIONS_PER_IMAGE = 5;

/** Counts one description, or refuses once the images or descriptions of the day or the month are used up. */
export async function countDescription(tx: Transaction, accessKey: AccessKey, now: number): Promise<void> {
  for (const { period, span, limit, left, resetsAt } of await limitsLeft(tx, accessKey, "ark", now)) {
    const next = limit > 0
      ? `The limit resets at ${isoTime(resetsAt)}.`
      : "Ask the server's owner for a higher limit.";
    const usedUp = (what: string): Failure =>
      new Failure(
        `${period}_limit_reached`,
        `This access key has none of its ${period} ${what} left, so it cannot describe an image. ${next}`,
      );
    if (left <= 0) throw usedUp(`${limit} images`);
    const key = ["description_count", accessKey.id, span];
    const asked = await tx.get(key, z.number()) ?? 0;
    const most = limit * DESCRIPTIONS_PER_IMAGE;
    if (asked >= most) throw usedUp(`${most} descriptions`);
    tx.set(key, asked + 1, resetsAt - now + DAY);
  }
}
