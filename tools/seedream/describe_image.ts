import { z } from "zod";
import { VISION_MODELS } from "../../clients/ark/models.ts";
import {
  checkDimensions,
  inlineImage,
  MAX_VISION_BYTES,
  MAX_VISION_RATIO,
  type Reference,
} from "../../clients/ark/references.ts";
import { visionBody } from "../../clients/ark/request.ts";
import { invalidArgument } from "../../common/errors.ts";
import { workspaceAccess } from "../_access.ts";
import {
  jobOutput,
  MAX_WAIT_SECONDS,
  repeatArgument,
  throwIfFailed,
  viewJob,
  waitForJob,
} from "../../core/jobs/calls.ts";
import { defineTool } from "../_tool.ts";
import { arkClient } from "../../core/seedream/ark.ts";
import { descriptionJob } from "../../core/seedream/description_job.ts";
import { startWithBody } from "../../core/seedream/handoff.ts";
import { fingerprintOf, readInput } from "../../core/seedream/inputs.ts";
import { shrink } from "../../core/seedream/pixels.ts";

const LABEL = "The image";

/** The vision model takes a third of what a reference may be, so a larger image is scaled down for it. */
async function fitted(image: Reference): Promise<Reference> {
  if ("url" in image) return image;
  checkDimensions(LABEL, image, MAX_VISION_RATIO);
  if (image.bytes.length <= MAX_VISION_BYTES) return image;
  const smaller = await shrink(image.bytes, 3072, 85).catch(() => {
    throw invalidArgument(`${LABEL} is over 10 MB and could not be scaled down. Give a smaller JPEG or PNG.`);
  });
  return await inlineImage(LABEL, smaller);
}

export default defineTool({
  name: "describe_image",
  title: "Describe an image",
  description: "Call to ask Ark's vision model about an image that you cannot see yourself, or to check a " +
    "generated one in more detail than its preview shows. Paid by the token.",
  input: z.object({
    image: z.string().trim().min(1).describe(
      "A URL, a data URL, the id of an earlier image, or a path (stdio only).",
    ),
    question: z.string().trim().min(1).max(8000).default("Describe this image in detail."),
    repeat: repeatArgument,
  }),
  output: z.object({ ...jobOutput.shape, ...descriptionJob.output.shape }),
  hints: { readOnly: false, destructive: false, idempotent: false, openWorld: true },
  access: workspaceAccess,
  async run({ image: text, question, repeat }, context, workspace) {
    const { app, caller: { local } } = context;
    const model = app.settings.ARK_VISION_MODEL ?? VISION_MODELS[arkClient(app).region];
    using room = new DisposableStack();
    const asker = { app, workspace, local, room };
    const image = await fitted(await readInput(asker, { label: LABEL, text, asBytes: true }));
    const identity = [question, fingerprintOf(image)];
    const start = { owner: workspace, data: { question, model }, what: question, identity, repeat };
    const body = visionBody(model, image, question);
    const started = await startWithBody(context, descriptionJob, start, { body, room });
    const job = await waitForJob(context, descriptionJob, started, { seconds: MAX_WAIT_SECONDS });
    throwIfFailed(job);
    return await viewJob(context, descriptionJob, job);
  },
});
