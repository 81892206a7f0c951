/** Checks a generation request in Ark's order, and works out what it will make. */
import { z } from "zod";
import { invalid, missing, unsupported } from "./errors.ts";
import type { Picture, Scene } from "./landscape.ts";
import type { Family } from "./models.ts";
import { countIn, sizeIn } from "./prompt.ts";
import { type Measured, readImage } from "./references.ts";
import type { ArkState, Call } from "./state.ts";

const REFERENCE_RULES = { param: "image", maxBytes: 30_000_000, maxRatio: 16, typeMustMatch: false };

const Fields = z.object({
  model: z.string(),
  prompt: z.string(),
  image: z.union([z.string(), z.array(z.string())]),
  size: z.string(),
  response_format: z.enum(["url", "b64_json"]),
  watermark: z.boolean(),
  output_format: z.enum(["png", "jpeg"]),
  background: z.enum(["opaque", "transparent", "auto"]),
  optimize_prompt_options: z.object({ mode: z.enum(["standard", "fast"]) }).partial(),
  sequential_image_generation: z.enum(["disabled", "auto"]),
  sequential_image_generation_options: z.object({ max_images: z.int().min(1).max(15) }).partial(),
  stream: z.boolean(),
  tools: z.array(z.object({ type: z.literal("web_search") })),
  layer_decomposition: z.boolean(),
  layer_decomposition_options: z.object({
    max_images: z.int().min(2).max(100),
    text_recognition: z.boolean(),
  })
    .partial(),
  safety_identifier: z.string().max(64),
}).partial();
type Fields = z.infer<typeof Fields>;

type Size = Pick<Picture, "width" | "height">;

export interface Order {
  family: Family;
  fields: Fields;
  prompt: string;
  look: Omit<Picture, keyof Scene>;
  references: number;
  count: number;
  /** What it takes from the minute's limit until it ends. */
  reserves: number;
}

export function parseFields<Shape>(schema: z.ZodType<Shape>, body: unknown): Shape {
  const result = schema.safeParse(body);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  throw invalid(issue?.path.join(".") ?? "body", issue?.message ?? "wrong type");
}

/** The paths in `sent` that parsing dropped. */
export function droppedFields(sent: unknown, kept: unknown): string[] {
  if (!sent || !kept || typeof sent !== "object" || typeof kept !== "object") return [];
  const known = new Map(Object.entries(kept));
  return Object.entries(sent).flatMap(([name, value]) =>
    known.has(name) ? droppedFields(value, known.get(name)).map((path) => `${name}.${path}`) : [name]
  );
}

function namesOf(conditions: Partial<Record<keyof Fields, unknown>>): string[] {
  return Object.entries(conditions).filter(([, holds]) => holds).map(([name]) => name);
}

function checkOptions(fields: Fields, family: Family): void {
  const [refused] = namesOf({
    sequential_image_generation: !family.sets && fields.sequential_image_generation,
    sequential_image_generation_options: !family.sets && fields.sequential_image_generation_options,
    stream: !family.sets && fields.stream,
    output_format: !family.format && fields.output_format === "png",
    background: family.sets ? fields.background : fields.background === "auto" && !family.freeAlpha,
    optimize_prompt_options: !family.fast && fields.optimize_prompt_options?.mode === "fast",
    tools: !family.webSearch && fields.tools?.length,
    layer_decomposition: family.sets && fields.layer_decomposition,
    layer_decomposition_options: !family.freeAlpha && fields.layer_decomposition_options,
  });
  if (refused) throw unsupported(refused);
  if (fields.background && fields.layer_decomposition) throw invalid("background", "not allowed with layers");
  if (fields.background === "transparent" && fields.output_format === "jpeg") {
    throw invalid("output_format", "a transparent background needs png");
  }
}

function withoutEffect(fields: Fields, family: Family): string[] {
  return namesOf({
    sequential_image_generation_options: fields.sequential_image_generation !== "auto",
    layer_decomposition_options: !fields.layer_decomposition,
    stream: !family.sets,
    output_format: !family.format,
    tools: !family.webSearch,
    layer_decomposition: family.sets,
    safety_identifier: family.sets,
  }).filter((name) => name in fields);
}

function checkSize(fields: Fields, family: Family): Size {
  const layers = fields.layer_decomposition;
  const asked = (layers && fields.size === "auto" ? undefined : fields.size) ?? family.defaultSize;
  const preset = family.presets[asked.toUpperCase()];
  const exact = preset ? sizeIn(fields.prompt ?? "", preset) : asked;
  const [width, height] = exact.match(/^(\d+)x(\d+)$/)?.slice(1).map(Number) ?? [];
  if (!width || !height || (layers && !preset)) {
    const choices = [layers ? "auto" : "WIDTHxHEIGHT", ...Object.keys(family.presets)];
    throw invalid("size", `size must be one of ${choices.join(", ")}`);
  }
  if (preset) return { width, height };
  const [min, max] = family.pixels;
  if (width * height < min) throw invalid("size", `image size must be at least ${min} pixels`);
  if (width * height > max) throw invalid("size", `image area must be at most ${max} pixels`);
  if (width > height * 16 || height > width * 16) throw invalid("size", "aspect ratio must be within 1:16");
  return { width, height };
}

async function checkReferences(
  state: ArkState,
  call: Call,
  fields: Fields,
  family: Family,
): Promise<(Measured | undefined)[]> {
  const sources = [fields.image ?? []].flat();
  if (sources.length > family.references) {
    throw invalid("image", `number of reference images cannot exceed ${family.references}`);
  }
  const images: (Measured | undefined)[] = [];
  const own = { origin: call.origin, bucket: state.bucket };
  for (const source of sources) images.push(await readImage(source, REFERENCE_RULES, own));
  const [first] = images;
  const needsAlpha = fields.background === "transparent" && !family.freeAlpha;
  if (needsAlpha && (images.length !== 1 || first?.hasAlpha === false)) {
    throw invalid("background", "transparent needs exactly one reference image, with an alpha channel");
  }
  const unsplittable = first &&
    (!["png", "jpeg"].includes(first.format) || first.width * first.height < 262_144);
  if (fields.layer_decomposition && (images.length !== 1 || unsplittable)) {
    throw invalid("image", "layers need exactly one png or jpeg of at least 262144 pixels");
  }
  return images;
}

/** A split keeps its image's shape. `auto` also keeps its size, if that is within the model's range. */
function splitSize(image: Measured, preset: Size, asked: string | undefined, family: Family): Size {
  const pixels = image.width * image.height;
  const [min, max] = family.pixels;
  const automatic = pixels < min ? 1024 ** 2 : pixels > max ? 2048 ** 2 : pixels;
  const scale = Math.sqrt(((asked ?? "auto") === "auto" ? automatic : preset.width * preset.height) / pixels);
  return { width: Math.round(image.width * scale), height: Math.round(image.height * scale) };
}

export async function readOrder(state: ArkState, call: Call): Promise<Order> {
  const { family } = call.model;
  if (!family) throw invalid("model", "the model does not generate images");
  const body = Object.fromEntries(Object.entries(call.body).filter(([, value]) => value !== null));
  if (!String(body.prompt ?? "").trim() && body.layer_decomposition !== true) throw missing("prompt");
  const fields = parseFields(Fields, body);
  checkOptions(fields, family);
  const asked = checkSize(fields, family);
  const images = await checkReferences(state, call, fields, family);
  const references = images.length;
  const size = fields.layer_decomposition && images[0]
    ? splitSize(images[0], asked, fields.size, family)
    : asked;
  for (const field of [...droppedFields(body, fields), ...withoutEffect(fields, family)]) {
    state.ignored.push({ field, requestId: call.requestId });
  }

  const prompt = fields.prompt ?? "";
  const transparent = fields.background === "transparent";
  const format = transparent ? "png" : fields.output_format ?? family.format ?? "jpeg";
  const look = { ...size, format, transparent, watermark: fields.watermark ?? true };
  const order = { family, fields, prompt, look, references };
  if (fields.layer_decomposition) {
    const reserves = family.freeAlpha ? fields.layer_decomposition_options?.max_images ?? 30 : 17;
    return { ...order, reserves, count: Math.min(reserves, state.layers + 1) };
  }
  const isSet = fields.sequential_image_generation === "auto";
  const reserves = isSet ? fields.sequential_image_generation_options?.max_images ?? 15 : 1;
  return { ...order, reserves, count: Math.min(countIn(prompt), reserves, 15 - references) };
}
