/** Reads a generation's reply, whole or streamed, into one outcome per image. */
import { z } from "zod";
import { DAY, SECOND } from "../../common/clock.ts";
import { type Failure, UnknownOutcome } from "../../common/errors.ts";
import { parseJson } from "../../common/json.ts";
import { arkError, type ErrorContext, refusal, replyFailure } from "./errors.ts";
import { formatDimensions, parseDimensions } from "./sizes.ts";

export interface ArkImage {
  url: string;
  size?: string;
  expiresAt: number;
}

export interface Reading {
  context: ErrorContext;
  now: () => number;
  /** Called for each image, or refusal of one, in the order of the set and as soon as it is known. */
  report: (outcome: ArkImage | Failure) => void;
}

const made = z.object({ url: z.string().min(1), size: z.string().optional().catch(undefined) });
const item = z.union([made, z.object({ error: arkError })]);
/** An entry that cannot be read must not take the paid images beside it along. */
const wholeReply = z.object({ data: z.array(item.optional().catch(undefined)) });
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

function outcomeOf(entry: z.infer<typeof item>, { context, now }: Reading): ArkImage | Failure {
  if ("error" in entry) return refusal(context, entry.error);
  const dimensions = parseDimensions(entry.size ?? "");
  return {
    url: entry.url,
    size: dimensions && formatDimensions(dimensions),
    expiresAt: linkExpiry(entry.url, now()),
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
      throw refusal(reading.context, entry.error);
    }
    if ("url" in entry) images++;
    reading.report(outcomeOf(entry, reading));
  }
  throw new UnknownOutcome(
    "Ark's stream ended early, so the rest of the series may or may not have been made.",
  );
}
