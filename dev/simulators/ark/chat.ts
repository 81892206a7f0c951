/** Chat completions, answered from what can be measured in the images. */
import { z } from "zod";
import { invalid, missing, Refusal } from "./errors.ts";
import { droppedFields, parseFields } from "./order.ts";
import { type Measured, readImage } from "./references.ts";
import type { ArkState, Call } from "./state.ts";

const IMAGE_RULES = { param: "image_url", maxBytes: 10_000_000, maxRatio: 150, typeMustMatch: true };
const CHARACTERS_PER_TOKEN = 4;

const Part = z.discriminatedUnion("type", [
  z.object({ type: z.literal("text"), text: z.string() }),
  z.object({
    type: z.literal("image_url"),
    image_url: z.object({ url: z.string(), detail: z.enum(["auto", "low", "high"]).optional() }),
  }),
]);

const Fields = z.object({
  model: z.string(),
  messages: z.array(z.object({
    role: z.enum(["system", "user", "assistant"]),
    content: z.union([z.string(), z.array(Part).min(1)]),
  })).min(1),
  max_tokens: z.int().min(1).nullish(),
  temperature: z.number().min(0).max(2).nullish(),
  thinking: z.object({ type: z.enum(["enabled", "disabled", "auto"]) }).nullish(),
  stream: z.literal(false, "streamed chat is not simulated").nullish(),
});

function describe(image: Measured | undefined): string {
  if (!image) return "A linked image.";
  const colour = image.meanColour ? ` with mean colour ${image.meanColour}` : "";
  return `A ${image.width}x${image.height} ${image.format} image${colour}.`;
}

export async function completeChat(state: ArkState, call: Call): Promise<Response> {
  const { key, model, body, requestId, origin } = call;
  if (model.family) throw invalid("model", "the model does not support chat");
  if (!body.messages) throw missing("messages");
  const fields = parseFields(Fields, body);
  const parts = fields.messages.flatMap(({ content }): z.infer<typeof Part>[] =>
    typeof content === "string" ? [{ type: "text", text: content }] : content
  );
  const question = parts.flatMap((part) => part.type === "text" ? [part.text] : []).join("\n");
  const images = [];
  for (const part of parts) {
    if (part.type !== "image_url") continue;
    images.push(await readImage(part.image_url.url, IMAGE_RULES, { origin, bucket: state.bucket }));
  }
  for (const field of droppedFields(body, fields)) state.ignored.push({ field, requestId });
  state.throwInjected(key, question);
  const fault = state.faults.take("errorIn200", key, question);
  if (fault) return Response.json({ error: new Refusal(fault.code).brief(requestId) });

  const whole = images.map(describe).join(" ") || "No image was given.";
  const answer = whole.slice(0, (fields.max_tokens ?? 4096) * CHARACTERS_PER_TOKEN);
  const reasoning = fields.thinking?.type === "disabled" ? undefined : "I will measure the image first.";
  const tokens = (text: string): number => Math.ceil(text.length / CHARACTERS_PER_TOKEN);
  const input = tokens(question) + images.length * 1024;
  const output = tokens(answer + (reasoning ?? ""));
  state.chats.push({ key, model: model.id, question, answer, totalTokens: input + output, requestId });
  await state.faults.take("hang", key, question)?.gate.wait(state.closed);
  return Response.json({
    id: requestId,
    object: "chat.completion",
    model: model.id,
    created: Math.floor(state.now() / 1000),
    choices: [{
      index: 0,
      finish_reason: answer === whole ? "stop" : "length",
      message: { role: "assistant", content: answer, reasoning_content: reasoning },
    }],
    usage: { prompt_tokens: input, completion_tokens: output, total_tokens: input + output },
  });
}
