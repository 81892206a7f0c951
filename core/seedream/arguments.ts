/** What callers give to the Seedream operations, read as people and other image APIs spell it. */
import { z } from "zod";
import { briefly } from "../../common/listing.ts";
import { LAYER_SIZES } from "../../clients/ark/layers.ts";
import { FAMILIES, SERIES_PLACES } from "../../clients/ark/models.ts";
import { DEFAULT_SIZE } from "../../clients/ark/sizes.ts";
import { attachment } from "../library/attachment.ts";

export const MAX_NUM_IMAGES = SERIES_PLACES;
const MAX_PROMPTS = 50;

/** Other image APIs spell "no preference" this way. */
function unlessAuto(value: unknown): unknown {
  return typeof value === "string" && /^\s*(auto|default|adaptive)\s*$/i.test(value) ? undefined : value;
}

const prompt = z.string().trim().min(1).max(8000);
const image = z.string().trim().min(1);
const oneImage = briefly(
  image.optional().describe("An asset id, a URL, a data URL, or a path (stdio only)."),
);
/** Short names such as 5.5 arrive as numbers from some clients. */
const model = z.preprocess(
  (value) => typeof value === "number" ? String(value) : unlessAuto(value),
  z.string().max(128).optional(),
);
const watermark = z.boolean().default(true).describe('The "AI generated" label.');
const name = briefly(
  z.string().trim().min(1).max(100).optional().describe(
    "Its name in the library, and of its file.",
  ),
);
const outputDir = briefly(
  z.string().max(1024).optional().describe(
    "Where to save (stdio only): a full path, or a name for a subfolder of the usual folder.",
  ),
);

const oneFile = briefly(
  attachment.optional().describe("An attachment, in place of image."),
  "Or an attachment.",
);

export const imageArguments = z.object({
  prompt: briefly(
    prompt.optional().describe(
      'What to draw or change, in any language. Cite references by position: "image 1".',
    ),
    "Cite references as image 1, image 2.",
  ),
  prompts: briefly(
    z.array(prompt).min(1).max(MAX_PROMPTS).optional().describe(
      "In place of prompt: different pictures, one for each.",
    ),
    "Or unrelated pictures, one each.",
  ),
  // The default is applied later, as a series without a number is a mistake and a series of one is not.
  num_images: briefly(
    z.int().min(1).max(MAX_NUM_IMAGES).optional().meta({ default: 1 }).describe(
      "Exactly this many.",
    ),
    "Takes on one prompt.",
  ),
  series: briefly(
    z.boolean().optional().describe(
      "Make the images as one related set, one scene each. Needs num_images.",
    ),
    "Set, with num_images, when the prompt lists scenes or panels: one image each.",
  ),
  size: briefly(
    z.preprocess(unlessAuto, z.string().max(40).default(DEFAULT_SIZE)).describe(
      "A preset (1K to 4K, by model) or WIDTHxHEIGHT.",
    ),
    "1K to 4K, or WIDTHxHEIGHT.",
  ),
  aspect_ratio: briefly(
    z.preprocess(unlessAuto, z.string().max(40).optional()).describe(
      "Such as 16:9 or 3:4. Default: that of the image being edited, or the model's choice.",
    ),
    "Such as 16:9. An edit keeps its own.",
  ),
  watermark,
  model: model.describe(`${FAMILIES.map(({ name }) => name).join(", ")}, or any Ark id.`),
  images: briefly(
    z.array(image).max(14).default([]).describe(
      "References to edit or blend: asset ids, URLs, data URLs, or paths (stdio only).",
    ),
    "To edit or blend.",
  ),
  files: briefly(
    z.array(attachment).max(14).optional().describe("Attachments, as references after those in images."),
    "Attachments, after images.",
  ),
  region: briefly(
    z.object({ x: z.int().min(0), y: z.int().min(0), width: z.int().min(1), height: z.int().min(1) })
      .optional().describe("Edit inside this box, in pixels of image 1 from its top left."),
    "Edit only these pixels of image 1.",
  ),
  output_format: z.preprocess(
    (value) => typeof value === "string" ? value.replace(/^\s*\.?jpg\s*$/i, "jpeg") : value,
    z.enum(["jpeg", "png"]),
  ).optional(),
  background: z.preprocess(unlessAuto, z.enum(["opaque", "transparent"]).optional()).describe(
    "transparent needs model 5.5.",
  ),
  name,
  output_dir: outputDir,
});

export const descriptionArguments = z.object({
  image: oneImage,
  file: oneFile,
  question: prompt.default("Describe this image in detail."),
});

export const layerArguments = z.object({
  image: oneImage,
  file: oneFile,
  prompt: briefly(
    prompt.optional().describe("Which things to separate. Default: the main ones."),
    "What to separate.",
  ),
  max_layers: briefly(
    z.int().min(1).max(99).optional().meta({ default: 16 }).describe(
      "The most layers beside the background. Any other number needs model 5.5.",
    ),
    "Only model 5.5 takes another.",
  ),
  model: model.describe("5.0-flash, 5.5 or 5.0-pro."),
  size: z.enum(LAYER_SIZES).default("auto"),
  watermark,
  name,
  output_dir: outputDir,
});

export type Attachment = z.infer<typeof attachment>;
export type ImageArguments = z.infer<typeof imageArguments>;
export type LayerArguments = z.infer<typeof layerArguments>;
