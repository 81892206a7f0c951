/** Asking Ark's vision model about an image. It is billed by the token, so it counts as no image. */
import { z } from "zod";
import { visionModel } from "../../clients/ark/models.ts";
import { VISION_LIMITS } from "../../clients/ark/references.ts";
import { visionRequest } from "../../clients/ark/request.ts";
import { defineOperation } from "../jobs/engine.ts";
import { FREE } from "../jobs/item.ts";
import { descriptionArguments } from "./arguments.ts";
import { arkClient, arkPool } from "./ark.ts";
import { countDescription } from "./description_limit.ts";
import { sentences } from "./pictures.ts";
import { byPosition, notesOn, onlyImage, readReference, referenceAt } from "./references.ts";

const ITEM = "answer";

const description = z.object({
  text: z.string(),
  cutBy: z.enum(["length", "moderation"]).optional(),
  tokens: z.number().optional(),
});

const CUT_NOTES = {
  length: "The answer reached its length limit. Ask a narrower question for the rest.",
  moderation: "Ark's moderation cut the answer short.",
};
const LOST_NOTE = "The answer was lost and may have been billed. To ask again, set repeat.";

export const describeImage = defineOperation({
  name: "description",
  pool: arkPool,
  args: descriptionArguments,
  input: z.object({ question: z.string(), model: z.string() }),
  async plan(args, planning) {
    const { app, caller: { accessKey } } = planning.context;
    const { question } = args;
    const image = await readReference(planning, onlyImage(args), VISION_LIMITS);
    return {
      input: { question, model: app.settings.ARK_VISION_MODEL ?? visionModel(arkClient(app).platform) },
      what: question,
      identity: question,
      items: [{ name: ITEM, price: FREE }],
      images: byPosition([image]),
      notes: notesOn([image]),
      admit: accessKey && ((tx) => countDescription(tx, accessKey, app.clock.now())),
    };
  },
  request({ app, job: { data: { model, question } }, key, images }) {
    const request = visionRequest(model, referenceAt(images, 0), question);
    return {
      async send(report) {
        const value = await arkClient(app).describe(key.secret, request);
        report(ITEM, { state: "made", value, bill: { count: 0, tokens: value.tokens } });
      },
    };
  },
  output: z.object({ answer: z.string().optional(), model: z.string(), tokens: z.number().optional() }),
  view({ state, data: { model }, items, plan }) {
    const reply = description.optional().parse(items[0]?.value);
    const note = state === "unknown"
      ? LOST_NOTE
      : reply && sentences(reply.cutBy && CUT_NOTES[reply.cutBy], ...plan?.notes ?? []);
    return { answer: reply?.text || undefined, model, tokens: reply?.tokens, ...note && { note } };
  },
});
