import type { z } from "zod";
import { times } from "../../../clients/pixellab/costs.ts";
import { isOpen } from "../../jobs/record.ts";
import type { Job } from "../../jobs/kind.ts";
import type { receiptOutput } from "../output.ts";
import { answeredParts, jobCount, type Order, type Part } from "./record.ts";

type View = z.input<typeof receiptOutput>;

function statusOf(job: Job<Order>, parts: Part[], id: string | undefined): string {
  const [first] = parts;
  if (!first) return isOpen(job) ? "queued" : job.state;
  if (!parts.some(({ outcome }) => outcome === "processing")) return first.outcome;
  return id ? "processing" : isOpen(job) ? "queued" : "unknown";
}

function nextStep(
  { data: { kind, gaveUp }, tool }: Job<Order>,
  status: string,
  id: string | undefined,
): string {
  if (status === "quote") return "Nothing was started. The text says how to go on.";
  if (status === "failed") return "Nothing was made.";
  if (status === "unknown") {
    const look = id ? `get_${kind}` : "check_generation with this jobId";
    return `This may have been made and billed. Look with ${look} before asking again.`;
  }
  if (!id) return "Call check_generation with this jobId for the new id. Do not ask again.";
  const getter = tool === "create_map_object" ? "get_map_object" : `get_${kind}`;
  const unsent = gaveUp ? ` The unsent directions were given up: ${gaveUp}` : "";
  return `Call ${getter} with ${kind}_id ${id} and wait_seconds 45 until done is true.${unsent}`;
}

/** An order as it stands, in the same form for the tool that placed it and for `check_generation`. */
export function viewOrder(job: Job<Order>): View {
  const { data: order } = job;
  const parts = answeredParts(job);
  const [first, last] = [parts[0], parts.at(-1)];
  const id = order.assetId ?? first?.id ?? order.adoptedId;
  const status = statusOf(job, parts, id);
  const rest = order.assetId ? last?.rest ?? order.directions : [];
  const costs = parts.flatMap(({ cost, outcome }) => outcome === "processing" ? cost ?? [] : []);
  const made = parts.filter(({ outcome }) => outcome !== "already_exists")
    .flatMap(({ started, directions }) => started ?? directions);
  const unlessEmpty = (list: string[]): string[] | undefined => list.length > 0 ? list : undefined;
  const quoted = first?.outcome === "quote" ? first.cost : undefined;
  return {
    kind: order.kind,
    status,
    id,
    jobId: job.id,
    name: first?.name,
    animation_group_id: order.assetId && last?.groupId,
    directions: unlessEmpty(made),
    [isOpen(job) ? "queued_directions" : "unsent_directions"]: job.state === "unknown"
      ? undefined
      : unlessEmpty(rest),
    generations: costs.length > 0 ? costs.reduce((sum, cost) => sum + cost) : undefined,
    estimated_cost: quoted
      ? { min: quoted, max: quoted }
      : times(order.price, jobCount(order, order.directions)),
    next: nextStep(job, status, id),
    text: parts.flatMap(({ text }) => text ?? []).join("\n\n") || undefined,
  };
}
