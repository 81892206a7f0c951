import { z } from "zod";
import { MINUTE } from "../../common/clock.ts";
import { Failure, UnknownOutcome } from "../../common/errors.ts";
import { activeAccessKey } from "../accounts/access_keys.ts";
import { countDescription } from "../spending/description_limit.ts";
import type { Charge } from "../spending/ledger.ts";
import { defineJob } from "../jobs/kind.ts";
import { arkClient, reviveKeys, sendPaid } from "./ark.ts";
import { inputsLost, takeBody } from "./handoff.ts";

const reply = z.object({
  text: z.string(),
  cutBy: z.enum(["length", "moderation"]).optional(),
  tokens: z.number().optional(),
});

const CUT_NOTES = {
  length: "The answer reached its length limit. Ask a narrower question for the rest.",
  moderation: "Ark's moderation cut the answer short.",
};
const LOST_NOTE = "The answer was lost and may have been billed. To ask again, set repeat.";

export const descriptionJob = defineJob({
  name: "description",
  data: z.object({ question: z.string(), model: z.string(), reply: reply.optional() }),
  output: z.object({ answer: z.string().optional(), model: z.string(), tokens: z.number().optional() }),
  deadlineMs: 2 * MINUTE,
  async run(job) {
    const { app, data: { question, model } } = job;
    using handed = takeBody(app, job.id);
    let providerKeyId: string | undefined;
    const charge = (outcome: Charge["outcome"], errorCode?: string): Promise<void> => {
      const durationMs = app.clock.now() - job.record.createdAt;
      // It is billed by the token, so it counts as no image.
      const entry = { provider: "ark", count: 0, prompt: question, providerKeyId, durationMs } as const;
      return job.charge("ask", { ...entry, outcome, errorCode });
    };
    // Counted here and not in the tool, so that a resent call is neither counted nor refused.
    const { accessKeyId } = job.record;
    const accessKey = handed && accessKeyId && await activeAccessKey(app.db, accessKeyId);
    if (accessKey) await countDescription(app.db, accessKey);
    await reviveKeys(app);
    const answered = await job.paid("ask", {
      schema: reply,
      send(sending): Promise<z.infer<typeof reply>> {
        if (!handed) throw inputsLost();
        return sendPaid(job, sending, (key) => {
          providerKeyId = key.id;
          return arkClient(app).describe(key.secret, { model: { id: model }, body: handed.body });
        });
      },
    }).catch(async (error: unknown) => {
      if (error instanceof Failure) {
        await charge(error instanceof UnknownOutcome ? "unknown" : "refused", error.code);
      }
      throw error;
    });
    await job.update((data) => void (data.reply = answered));
    await charge("billed");
  },
  view({ state, data: { model, reply } }) {
    const note = state === "unknown" ? LOST_NOTE : reply?.cutBy && CUT_NOTES[reply.cutBy];
    return { answer: reply?.text || undefined, model, tokens: reply?.tokens, ...note && { note } };
  },
});
