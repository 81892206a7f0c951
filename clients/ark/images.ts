/** Reads a generation's reply, whole or streamed, into one outcome per image. */
import { z } from "zod";
import { DAY, SECOND } from "../../common/clock.ts";
import { type Refusal, UnknownOutcome } from "../../common/errors.ts";
import type { Size } from "../../common/geometry.ts";
import { parseJson } from "../../common/json.ts";
import { arkError, type ErrorContext, finalRefusal, refusal, replyFailure } from "./errors.ts";
import { parseDimensions } from "./sizes.ts";

/** Left, top, right and bottom: in the base's pixels, or relative to it from 0 to 1000. */
type Edges = [number, number, number, number];

export interface ArkImage {
  url: string;
  size?: Size;
  expiresAt: number;
  /** Its place in a split. The base has a `z` of 0 and no more. */
  layer: { z?: number; name?: string; description?: string; box?: Edges; relativeBox?: Edges };
}

export interface Reading {
  context: ErrorContext;
  now: () => number;
  /** Called for each image, or refusal of one, in the order of the set and as soon as it is known. */
  report: (outcome: ArkImage | Refusal) => void;
}

/** A detail that cannot be read must not cost the paid image that it describes. */
const lenient = <T extends z.ZodType>(schema: T) => schema.optional().catch(undefined);
const box = lenient(z.tuple([z.number(), z.number(), z.number(), z.number()]));
const made = z.object({
  url: z.string().min(1),
  size: lenient(z.string()),
  z_index: lenient(z.number()),
  name: lenient(z.string()),
  description: lenient(z.string()),
  bounding_box: lenient(z.object({ absolute: box, normalized: box })),
});
const item = z.union([made, z.object({ error: arkError })]);
/** An entry that cannot be read must not take the paid images beside it along. */
const wholeReply = z.object({ data: z.array(lenient(item)) });
const typedEvent = z.object({ type: z.string() });
const completed = z.object({ usage: z.object({ generated_images: z.number() }) });

/** When a signed link dies, as the link itself states it. */
export function linkExpiry(url: string, now: number): number {
  const query = URL.parse(url)?.searchParams;
  const signed = Date.parse(
    query?.get("X-Tos-Date")?.replace(/^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)Z$/, "$1-$2-$3T$4:$5:$6Z") ??
      "",
  );
  return signed + Number(query?.get("X-Tos-Expires") ?? NaN) * SECOND || now + DAY;
}

function outcomeOf(entry: z.infer<typeof item>, { context, now }: Reading): ArkImage | Refusal {
  if ("error" in entry) return finalRefusal(context, entry.error);
  const { url, size = "", z_index, name, description, bounding_box } = entry;
  return {
    url,
    size: parseDimensions(size),
    expiresAt: linkExpiry(url, now()),
    layer: {
      z: z_index,
      name,
      description,
      box: bounding_box?.absolute,
      relativeBox: bounding_box?.normalized,
    },
  };
}

export function readWholeReply(body: unknown, reading: Reading): void {
  const items = wholeReply.safeParse(body).data?.data ?? [];
  const entries = items.filter((entry) => entry !== undefined);
  // With no image, a stated error is the answer for the whole request, even under HTTP 200.
  if (!entries.some((entry) => "url" in entry)) throw replyFailure(reading.context, 200, entries[0] ?? body);
  for (const entry of entries) reading.report(outcomeOf(entry, reading));
  if (entries.length < items.length) throw new UnknownOutcome("Part of Ark's reply could not be read.");
}

export async function readStream(body: ReadableStream<BufferSource>, reading: Reading): Promise<void> {
  const { EventSourceParserStream } = await import("eventsource-parser/stream");
  const events = body.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream());
  let images = 0;
  let hasBegun = false;
  for await (const { data } of events) {
    const payload = parseJson(data);
    const type = typedEvent.safeParse(payload).data?.type;
    const entry = item.safeParse(payload).data;
    if (type === "image_generation.completed") {
      if ((completed.safeParse(payload).data?.usage.generated_images ?? 0) <= images) return;
      throw new UnknownOutcome("Ark counted more images than it delivered.");
    }
    if (!entry) continue;
    if ("error" in entry && type !== "image_generation.partial_failed") {
      throw (hasBegun ? finalRefusal : refusal)(reading.context, entry.error);
    }
    hasBegun = true;
    if ("url" in entry) images++;
    reading.report(outcomeOf(entry, reading));
  }
  throw new UnknownOutcome(
    "Ark's stream ended early, so the rest of the series may or may not have been made.",
  );
}
