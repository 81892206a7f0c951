import { z } from "zod";
import { FAMILIES, type Region, resolveModel } from "../../clients/ark/models.ts";
import { checkDimensions, type Reference } from "../../clients/ark/references.ts";
import { imageBody, type ImagePlan, planImages } from "../../clients/ark/request.ts";
import { DEFAULT_SIZE } from "../../clients/ark/sizes.ts";
import { invalidArgument } from "../../common/errors.ts";
import { outputFolder, prepareFolder } from "../../store/files/local.ts";
import { workspaceAccess } from "../_access.ts";
import {
  jobOutput,
  repeatArgument,
  throwIfFailed,
  viewJob,
  waitArgument,
  waitForJob,
} from "../../core/jobs/calls.ts";
import type { ToolContext } from "../../core/context.ts";
import { defineTool } from "../_tool.ts";
import { arkClient } from "../../core/seedream/ark.ts";
import { startWithBody } from "../../core/seedream/handoff.ts";
import { imagesJob, viewOrder } from "../../core/seedream/images_job.ts";
import {
  type Asker,
  fingerprintOf,
  pathsRefused,
  readInputs,
  summaryOf,
} from "../../core/seedream/inputs.ts";
import { costOf, indexesOf, type Order } from "../../core/seedream/order.ts";
import { hasAlpha } from "../../core/seedream/pixels.ts";

/** Other image APIs spell "no preference" this way. */
function unlessAuto(value: unknown): unknown {
  return typeof value === "string" && /^\s*(auto|default|adaptive)\s*$/i.test(value) ? undefined : value;
}

const input = z.object({
  prompt: z.string().trim().min(1).max(8000).describe(
    'What to draw or change, in any language. Cite references by position: "image 1".',
  ),
  // The default is applied later, as a series without a number is a mistake and a series of one is not.
  num_images: z.int().min(1).max(15).optional().meta({ default: 1 }).describe(
    "Exactly this many. The server allows 3 unless raised.",
  ),
  series: z.boolean().optional().describe(
    "Make the images as one related set, one scene each. Needs num_images.",
  ),
  size: z.preprocess(unlessAuto, z.string().max(40).default(DEFAULT_SIZE)).describe(
    "A preset (1K to 4K, by model) or WIDTHxHEIGHT.",
  ),
  aspect_ratio: z.preprocess(unlessAuto, z.string().max(40).optional()).describe(
    "Such as 16:9 or 3:4. Default: the model's choice.",
  ),
  watermark: z.boolean().default(true).describe('The "AI generated" label.'),
  // Short names such as 5.5 arrive as numbers from some clients.
  model: z.preprocess(
    (value) => typeof value === "number" ? String(value) : unlessAuto(value),
    z.string().max(128).optional(),
  ).describe(`${FAMILIES.map(({ name }) => name).join(", ")}, or any Ark id.`),
  images: z.array(z.string().trim().min(1)).max(14).default([]).describe(
    "References to edit or blend: URLs, data URLs, ids of earlier images, or paths (stdio only).",
  ),
  output_format: z.preprocess(
    (value) => typeof value === "string" ? value.replace(/^\s*\.?jpg\s*$/i, "jpeg") : value,
    z.enum(["jpeg", "png"]),
  ).optional(),
  background: z.preprocess(unlessAuto, z.enum(["opaque", "transparent"]).optional()).describe(
    "transparent needs model 5.5.",
  ),
  output_dir: z.string().max(1024).optional().describe(
    "Where to save (stdio only): a full path, or a name for a subfolder of the usual folder.",
  ),
  dry_run: z.boolean().optional().describe("Check the call and give its cost, sending nothing."),
  wait_seconds: waitArgument(45),
  repeat: repeatArgument,
});

const output = z.object({
  ...jobOutput.partial({ state: true }).shape,
  ...imagesJob.output.shape,
  dry_run: z.boolean().optional(),
});

type Input = z.output<typeof input>;

function plan(args: Input, { app }: ToolContext): ImagePlan {
  const { ARK_MAX_IMAGES: most, ARK_MODEL } = app.settings;
  const count = args.num_images ?? 1;
  if (args.series && !args.num_images) {
    throw invalidArgument("A series needs its length. Set num_images to the number of scenes.");
  }
  if (count > most) {
    throw invalidArgument(
      `num_images may be at most ${most} here. The server's owner can raise ARK_MAX_IMAGES to 15.`,
    );
  }
  const { prompt, model, size, watermark, background, aspect_ratio: aspectRatio, output_format: format } =
    args;
  const counts = { count, series: count > 1 && args.series === true, referenceCount: args.images.length };
  const options = { prompt, model, size, watermark, background, aspectRatio, format, ...counts };
  return planImages(options, arkClient(app).region, ARK_MODEL);
}

function folderFor({ output_dir }: Input, { app, caller }: ToolContext): string | undefined {
  const usual = app.settings.ATELIER_OUTPUT_DIR;
  if (caller.local) return output_dir ? outputFolder(output_dir, usual) : usual;
  if (output_dir) {
    throw pathsRefused("output_dir cannot be used", "Leave it out, and download each image's url.");
  }
}

async function readReferences(asker: Asker, { images }: Input, needsAlpha: boolean): Promise<Reference[]> {
  const label = (at: number): string => `Image ${at + 1}`;
  const references = await readInputs(asker, images.map((text, at) => ({ label: label(at), text })));
  for (const [at, reference] of references.entries()) {
    if ("url" in reference) continue;
    checkDimensions(label(at), reference);
    if (needsAlpha && await hasAlpha(reference.bytes) === false) {
      throw invalidArgument(`${label(at)} has no transparency for this model to keep. Set model to 5.5.`);
    }
  }
  return references;
}

function quote(order: Order, region: Region): z.input<typeof output> {
  const { model, size } = order.settings;
  const cost = costOf(order, region, indexesOf(order).map((index) => ({ index })));
  const note = [
    `Nothing was sent. The size would be ${size}.`,
    !cost && "This model's price is not known.",
    resolveModel(model, region).family?.retiredIn === region &&
    "This model is reported retired in this region.",
  ].filter(Boolean).join(" ");
  return { kind: imagesJob.name, dry_run: true, ...viewOrder(order), count: 0, images: [], cost, note };
}

export default defineTool({
  name: "generate_images",
  title: "Generate images",
  description:
    "Call to draw images from a prompt, or to edit or blend the ones in `images`, with Seedream. " +
    "Each image is paid for. num_images alone gives independent takes on the same prompt: when the prompt lists " +
    "several scenes, panels or variants (morning, noon, night), also set series. " +
    "If the state is still running, call check_generation rather than this again.",
  input,
  output,
  hints: { readOnly: false, destructive: false, idempotent: false, openWorld: true },
  access: workspaceAccess,
  card: { name: "gallery", invoking: "Drawing…", invoked: "Images" },
  async run(args, context, workspace) {
    const { app, caller: { local } } = context;
    const { region } = arkClient(app);
    const folder = folderFor(args, context);
    const { needsAlpha, pixels, ...planned } = plan(args, context);
    using room = new DisposableStack();
    const references = await readReferences({ app, workspace, local, room }, args, needsAlpha);
    const settings = { ...planned, references: args.images.map(summaryOf) };
    const data: Order = { settings, pixels, folder, outcomes: {} };
    if (args.dry_run) return quote(data, region);
    if (folder) await prepareFolder(folder);
    const started = await startWithBody(context, imagesJob, {
      owner: workspace,
      data,
      what: args.prompt,
      identity: [planned, folder, references.map(fingerprintOf)],
      repeat: args.repeat,
      spending: { provider: "ark", amount: settings.count },
    }, { body: imageBody(planned, region, references), room });
    const job = await waitForJob(context, imagesJob, started, { seconds: args.wait_seconds });
    throwIfFailed(job);
    return await viewJob(context, imagesJob, job);
  },
});
