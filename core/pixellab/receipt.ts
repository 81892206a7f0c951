/** A job that makes or animates a sprite, as the tool that started it and `check_generation` show it. */
import { z } from "zod";
import type { AssetKind } from "../../clients/pixellab/vocabulary.ts";
import { type Item, totalPrice } from "../jobs/item.ts";
import type { Job } from "../jobs/kind.ts";

const strings = z.array(z.string());

export const spriteKind = z.enum(["character", "object"]);

export const receiptOutput = z.object({
  kind: spriteKind,
  status: z.string().describe(
    "queued, processing, completed, review, partial, failed, unknown, dry_run, quote or already_exists.",
  ),
  id: z.string().optional().describe("The new asset, or the animated one."),
  name: z.string().optional(),
  animation_group_id: z.string().optional(),
  directions: strings.optional(),
  queued_directions: strings.optional(),
  unsent_directions: strings.optional().describe("Those that were not made."),
  unknown_directions: strings.optional(),
  generations: z.number().optional().describe("The bill, or the price where that is fixed."),
  estimated_cost: z.object({ min: z.number(), max: z.number() }).optional(),
  next: z.string(),
});

export type Receipt = z.input<typeof receiptOutput>;

export function statusOf({ state, items }: Job<unknown>): string {
  if (state === "done") return items.every((item) => item.state === "done") ? "completed" : "partial";
  if (state === "failed" || state === "unknown") return state;
  return items.every((item) => item.state === "waiting" || item.state === "failed") ? "queued" : "processing";
}

function nextStep(status: string, kind: AssetKind, items: Item[]): string {
  const problem = items.find(({ error }) => error)?.error?.message;
  switch (status) {
    case "completed":
      return "See it with view_asset, or export_asset.";
    case "partial":
      return `Not all was made. ${
        problem ?? ""
      } Look with get_${kind}, then ask for the rest with animation_group_id.`;
    case "failed":
      return "Nothing was made.";
    case "unknown":
      return `This may have been made and billed. Look with get_${kind} before asking again.`;
    default:
      return `Call get_${kind} with wait_seconds 45 until done is true. Do not ask again.`;
  }
}

export function costOf(items: Item[]): Pick<Receipt, "generations" | "estimated_cost"> {
  const { min, max } = totalPrice(
    items.map(({ price, bill }) => ({ price: bill ? { min: bill.count, max: bill.count } : price })),
  );
  const isSettled = items.every(({ bill }) => bill);
  return { generations: min === max ? max : undefined, estimated_cost: isSettled ? undefined : { min, max } };
}

/** What the receipts of creates and animations share. */
export function viewReceipt(job: Job<unknown>, kind: AssetKind): Receipt {
  const status = statusOf(job);
  const id = job.items[0]?.assetId;
  return { kind, status, id, ...costOf(job.items), next: nextStep(status, kind, job.items) };
}
