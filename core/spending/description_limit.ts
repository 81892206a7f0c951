/** Descriptions are billed by the token, so an access key's daily image limit bounds their number. */
import { z } from "zod";
import { DAY, isoTime, nextUtcMidnight, utcDay } from "../../common/clock.ts";
import { Failure } from "../../common/errors.ts";
import type { AccessKey } from "../accounts/access_keys.ts";
import { usedToday } from "./limits.ts";
import type { Database } from "../../store/database.ts";

const DESCRIPTIONS_PER_IMAGE = 5;

/** Counts one description, or refuses once the day's images or descriptions are used up. */
export async function countDescription(db: Database, { id, dailyLimits }: AccessKey): Promise<void> {
  const images = dailyLimits.ark;
  if (images === undefined) return;
  await db.transact(async (tx) => {
    const now = db.clock.now();
    const usedUp = (what: string): Failure =>
      new Failure(
        "daily_limit_reached",
        `This access key has none of its daily ${what} left, so it cannot describe an image. ` +
          `The limit resets at ${isoTime(nextUtcMidnight(now))}.`,
      );
    if (await usedToday(tx, id, "ark", now) >= images) throw usedUp(`${images} images`);
    const [key, most] = [["description_count", id, utcDay(now)], images * DESCRIPTIONS_PER_IMAGE];
    const asked = await tx.get(key, z.number()) ?? 0;
    if (asked >= most) throw usedUp(`${most} descriptions`);
    tx.set(key, asked + 1, 2 * DAY);
  });
}
