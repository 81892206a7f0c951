/** The order of PixelLab jobs that could not be sent at once. */
import { z } from "zod";
import { DAY } from "../../common/clock.ts";
import type { Database, Key } from "../../store/database.ts";
import { editResource } from "./resources.ts";

/** Most looks stop at the head of the line. */
const FIRST_READ = 4;

const place = z.object({
  jobId: z.string(),
  /** When the job was asked for, which fixes its place. */
  askedAt: z.number(),
  /** The only key that can take it. Absent when any can. */
  keyId: z.string().optional(),
  /** The asset that it animates. */
  assetId: z.string().optional(),
  waitsFor: z.enum(["slots", "asset"]),
});

export type Place = z.infer<typeof place>;
export type Ticket = Omit<Place, "waitsFor">;

function keyOf({ askedAt, jobId }: Ticket): Key {
  return ["waiting_line", askedAt, jobId];
}

/** Those in line ahead of `ticket`, or everyone, first to last. */
export function placesAhead(db: Database, ticket?: Ticket): AsyncGenerator<Place> {
  const selector = ticket ? { start: ["waiting_line", 0], end: keyOf(ticket) } : { prefix: ["waiting_line"] };
  return db.scan(selector, place, false, FIRST_READ);
}

/** The asset learns of the job in the same step, so that a getter never calls it done too soon. */
export function joinLine(db: Database, joining: Place): Promise<void> {
  return db.transact(async (tx) => {
    if ((await tx.get(keyOf(joining), place))?.waitsFor === joining.waitsFor) return;
    tx.set(keyOf(joining), joining, DAY);
    if (!joining.assetId) return;
    await editResource(tx, joining.assetId, ({ queued }) => {
      if (!queued.includes(joining.jobId)) queued.push(joining.jobId);
    });
  });
}

/** Returns whether the job was in line. */
export function leaveLine(db: Database, ticket: Ticket): Promise<boolean> {
  return db.transact(async (tx) => {
    if (!await tx.get(keyOf(ticket), place)) return false;
    tx.delete(keyOf(ticket));
    if (ticket.assetId) {
      await editResource(tx, ticket.assetId, (asset) => {
        asset.queued = asset.queued.filter((id) => id !== ticket.jobId);
      });
    }
    return true;
  });
}
