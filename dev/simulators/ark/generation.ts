/** Makes and bills images, and words them as a plain or a streamed reply. */
import { setTimeout as delay } from "node:timers/promises";
import { brokenReply } from "../kit.ts";
import { Refusal } from "./errors.ts";
import type { Faults } from "./faults.ts";
import { fileBytes, render } from "./files.ts";
import { type Picture, sceneFor } from "./landscape.ts";
import { type Order, readOrder } from "./order.ts";
import type { ArkState, Call } from "./state.ts";

const EVENT_STREAM = "text/event-stream";
const DONE = "data: [DONE]\n\n";

type Outcome = { image: object } | { refusal: Refusal };

/** Ark names layers in Chinese unless the prompt leads it elsewhere, and nothing keeps two names apart. */
const LAYER_NAMES = ["远山", "Lake & <shore>", "远山"];

/** Boxes of a third of each side step down the diagonal, and a layer's file is larger than its box. */
function layerBox(index: number, { width, height }: Order["look"]): { stated: object; file: object } {
  const start = 100 * (1 + (index - 1) % 5);
  const normalized = [start, start, start + 333, start + 333];
  const absolute = normalized.map((edge, at) => Math.round(edge / 1000 * (at % 2 ? height : width)));
  return { stated: { absolute, normalized }, file: { width: width >> 1, height: height >> 1 } };
}

class Generation {
  made = 0;

  constructor(readonly state: ArkState, readonly call: Call, readonly order: Order) {}

  fault<Kind extends keyof Faults>(kind: Kind): Faults[Kind] | undefined {
    return this.state.faults.take(kind, this.call.key, this.order.prompt);
  }

  /** Runs to the end even if the client has left, as paid work upstream does. */
  async run(count: number, emit: (outcome: Outcome, index: number) => void | Promise<void>): Promise<void> {
    const failing = this.fault("failImages");
    if (failing && this.order.fields.layer_decomposition) throw new Refusal(failing.code);
    for (let index = 0; index < count && !this.state.closing.signal.aborted; index++) {
      const refusal = failing?.indexes.includes(index) ? new Refusal(failing.code) : undefined;
      await emit(refusal ? { refusal } : { image: await this.#make(index) }, index);
      if (refusal?.status === 500) break;
    }
  }

  head(): object {
    return { model: this.call.model.id, created: Math.floor(this.state.now() / 1000) };
  }

  summary(): object {
    const { look, family, references, fields } = this.order;
    const tokens = Math.floor(this.made * look.width * look.height / 256);
    const searched = Boolean(fields.tools?.length);
    return {
      tools: searched ? fields.tools : undefined,
      safety_identifier: family.sets ? undefined : fields.safety_identifier,
      usage: {
        generated_images: this.made,
        input_images: family.sets ? undefined : references,
        output_tokens: tokens,
        total_tokens: tokens,
        tool_usage: searched ? { web_search: 1 } : undefined,
      },
    };
  }

  async #make(index: number): Promise<object> {
    const { state, call: { key, model, requestId, origin }, order } = this;
    const { prompt, family, fields, references } = order;
    const isLayer = fields.layer_decomposition && index > 0;
    const picture: Picture = { ...order.look, ...sceneFor(prompt, index, state.serial++) };
    const box = layerBox(index, order.look);
    if (isLayer) Object.assign(picture, { format: "png", transparent: true, ...box.file });
    if (state.latencyMs > 0) {
      // Rendering during the wait keeps it out of the download's time.
      const wait = delay(state.latencyMs, undefined, { signal: state.closing.signal }).catch(() => {});
      await Promise.all([wait, render(picture)]);
    }
    const { width, height, format, watermark, transparent } = picture;
    const url = origin + state.bucket.put(`${requestId}_${index}`, picture);
    const size = `${width}x${height}`;
    state.ledger.push({
      key,
      model: model.id,
      prompt,
      url,
      size,
      requestId,
      index,
      format,
      watermark,
      references,
    });
    this.made++;
    const content = fields.response_format === "b64_json"
      ? { b64_json: (await fileBytes(picture, new URL(url).pathname)).toString("base64") }
      : { url };
    return {
      ...content,
      size,
      output_format: family.sets ? undefined : format,
      background: family.freeAlpha ? (transparent ? "transparent" : "opaque") : undefined,
      z_index: fields.layer_decomposition ? index : undefined,
      ...(isLayer
        ? {
          name: LAYER_NAMES[(index - 1) % LAYER_NAMES.length],
          description: "Hills and a lake",
          bounding_box: box.stated,
        }
        : {}),
    };
  }
}

async function plainReply(generation: Generation): Promise<Response> {
  const { state, call: { requestId }, order } = generation;
  const fault = generation.fault("errorIn200");
  if (fault) return Response.json({ error: new Refusal(fault.code).brief(requestId) });
  const hang = generation.fault("hang");
  const outcomes: Outcome[] = [];
  await generation.run(order.count, (outcome) => void outcomes.push(outcome));
  await hang?.gate.wait(state.closed);
  const [first] = outcomes;
  if (generation.made === 0 && first && "refusal" in first) throw first.refusal;
  const data = outcomes.map((outcome) =>
    "image" in outcome ? outcome.image : { error: outcome.refusal.brief(requestId) }
  );
  return Response.json({ ...generation.head(), data, ...generation.summary() });
}

async function writeFrames(
  generation: Generation,
  cut: Faults["cut"] | undefined,
  write: (frame: string) => void,
): Promise<void> {
  const { state, call: { requestId }, order } = generation;
  const frame = (event: string, data: object): string => `event: ${event}\ndata: ${JSON.stringify(data)}\n\n`;
  const event = (name: string, data: object): string => {
    const type = `image_generation.${name}`;
    return frame(type, { type, ...generation.head(), ...data });
  };
  const fault = generation.fault("errorIn200");
  if (fault) return write(frame("error", { error: new Refusal(fault.code).brief(requestId) }) + DONE);

  const hold = generation.fault("hold");
  const count = cut && !cut.billRest ? Math.min(cut.after, order.count) : order.count;
  if (hold?.after === 0) await hold.gate.wait(state.closed);
  await generation.run(count, async (outcome, index) => {
    if (cut && index >= cut.after) return;
    write(
      "image" in outcome
        ? event("partial_succeeded", { image_index: index, ...outcome.image })
        : event("partial_failed", { image_index: index, error: outcome.refusal.brief(requestId) }),
    );
    if (hold?.after === index + 1) await hold.gate.wait(state.closed);
  });
  if (!cut && !state.closing.signal.aborted) write(event("completed", generation.summary()) + DONE);
}

async function streamedReply(generation: Generation, finish: () => void): Promise<Response> {
  const headers = { "content-type": EVENT_STREAM };
  const cut = generation.fault("cut");
  const hang = generation.fault("hang");
  if (cut || hang) {
    let text = "";
    try {
      await writeFrames(generation, cut, (frame) => text += frame);
      await hang?.gate.wait(generation.state.closed);
    } finally {
      finish();
    }
    if (!cut || cut.cleanly) return new Response(text, { headers });
    return brokenReply(`${text}event: image_generation.partial_succeeded\ndata: {"type":"ima`, EVENT_STREAM);
  }
  let listening = true;
  const body = new ReadableStream<string>({
    start(stream): void {
      writeFrames(generation, undefined, (frame) => listening && stream.enqueue(frame)).finally(() => {
        finish();
        if (listening) stream.close();
      });
    },
    cancel: () => void (listening = false),
  });
  return new Response(body.pipeThrough(new TextEncoderStream()), { headers });
}

export async function generateImages(state: ArkState, call: Call): Promise<Response> {
  const order = await readOrder(state, call);
  const reservation = state.reserve(call, order.reserves);
  const generation = new Generation(state, call, order);
  try {
    state.throwInjected(call.key, order.prompt);
  } catch (refusal) {
    reservation.images = 0;
    throw refusal;
  }
  state.peak = Math.max(state.peak, ++state.running);
  const finish = (): void => {
    state.running--;
    reservation.images = generation.made;
  };
  return await (order.fields.stream
    ? streamedReply(generation, finish)
    : plainReply(generation).finally(finish));
}
