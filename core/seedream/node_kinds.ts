/** The Seedream operations as kinds of node in a pack. */
import { z } from "zod";
import { defineNodeKind, type NodeKind, styleOf, withPrompt } from "../packs/node_kind.ts";
import { descriptionArguments, imageArguments, layerArguments } from "./arguments.ts";
import { describeImage } from "./describe_image.ts";
import { drawImages } from "./draw_images.ts";
import { splitLayers } from "./split_layers.ts";

const input = z.string().trim().min(1);
const words = z.string().trim().min(1).max(8000);

const painting = defineNodeKind({
  name: "painting",
  toolset: "seedream",
  operations: [drawImages],
  fields: imageArguments.omit({
    prompt: true,
    prompts: true,
    series: true,
    files: true,
    images: true,
    name: true,
    output_dir: true,
  }).extend({
    description: words.describe("What to draw or change."),
    images: z.array(input).max(13).optional().describe("Pictures to edit or blend."),
    style_of: styleOf,
  }),
  inputs: ["images", "style_of"],
  seconds: 20,
  renamed: { prompt: "description" },
  complete: (fields, style) => ({ ...fields, description: withPrompt(fields.description, style) }),
  call({ style_of, images = [], description, ...fields }) {
    const all = style_of ? [...images, style_of] : images;
    const prompt = style_of ? `${description}. Take only the style from image ${all.length}.` : description;
    return { operation: drawImages, args: { ...fields, prompt, images: all } };
  },
});

const layers = defineNodeKind({
  name: "layers",
  toolset: "seedream",
  operations: [splitLayers],
  fields: layerArguments.omit({ prompt: true, file: true, name: true, output_dir: true }).extend({
    image: input.describe("The picture to split."),
    description: layerArguments.shape.prompt,
  }),
  inputs: ["image"],
  seconds: 60,
  renamed: { prompt: "description" },
});

const caption = defineNodeKind({
  name: "caption",
  toolset: "seedream",
  operations: [describeImage],
  fields: descriptionArguments.omit({ file: true }).extend({
    image: input.describe("The picture to ask about."),
  }),
  inputs: ["image"],
  seconds: 10,
});

export const SEEDREAM_NODE_KINDS: NodeKind[] = [painting, layers, caption];
