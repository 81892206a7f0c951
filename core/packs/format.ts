/** The manifest's format: what is common to all kinds, the published schema, and the brief that a model is given. */
import { z } from "zod";
import { DIRECTIONS } from "../../clients/pixellab/vocabulary.ts";
import { exportOptions } from "../export/options.ts";
import { ENTRIES, type Entry } from "./kinds.ts";
import { packStyle } from "./node_kind.ts";

export const MAX_NODES = 2000;
export const NAME = /^[\p{L}\p{N}][\p{L}\p{M}\p{N}_ -]{0,39}$/u;
export const NAME_RULE = "must be up to 40 letters, digits, spaces, _ and -, starting with a letter or digit";

export const header = z.object({
  $schema: z.string().optional(),
  name: z.string().trim().regex(NAME, NAME_RULE),
});

/** How an animation is shown. None of it is part of its identity. */
export const playback = z.object({
  directions: z.array(z.enum(DIRECTIONS)).min(1).optional().describe("Default: all that its sprite has."),
  mirror: z.boolean().optional().describe("Draw only the east side, and flip it for the west."),
  loop: z.boolean().optional(),
  fps: exportOptions.shape.fps.unwrap().optional(),
});

function entrySchema({ name, fields, animation }: Entry): z.ZodObject {
  const shape = { kind: z.literal(name), ...fields.shape };
  if (!animation) return z.strictObject(shape);
  const one = z.strictObject({ ...animation.fields.shape, ...playback.shape });
  return z.strictObject({ ...shape, animations: z.record(z.string(), one).optional() });
}

export function manifestJsonSchema(): object {
  const manifest = z.strictObject({
    ...header.shape,
    name: z.string().min(1).max(40),
    style: packStyle.optional(),
    assets: z.record(z.string(), z.union([...ENTRIES.values()].map(entrySchema))),
  });
  return { title: "An Atelier pack", ...z.toJSONSchema(manifest, { io: "input", target: "draft-7" }) };
}

function keysOf({ shape }: z.ZodObject): string {
  return Object.entries(shape).map(([key, schema]) =>
    z.safeParse(schema, undefined).success ? key : `${key}*`
  )
    .join(" ");
}

export function formatInBrief(): string {
  const animation = ENTRIES.get("character")?.animation?.fields.shape;
  return `name: forest
style: {size: 48, view: low top-down, prompt: "soft greens"} # also palette, image
assets:
  hero:
    kind: character
    description: a young ranger
    animations:
      walk: {template: walking}
      attack: {description: swinging a sword, mirror: true, loop: false, fps: 12}
  slime: {kind: character, description: a slime knight, style_of: hero}
  items: {kind: icons, size: 32, items: {sword: an iron sword}}
# Keys by kind (* needed), with the values of the matching tool:
${[...ENTRIES.values()].map(({ name, fields }) => `# ${name}: ${keysOf(fields)}`).join("\n")}
# each of animations: ${keysOf(playback.extend(animation ?? {}))}
# An input names an asset (hero, hero:east, items.sword), a library id, or an image file beside the manifest.`;
}
