/** Arguments that several Studio tools take. */
import { z } from "zod";
import { briefly, commaSeparated } from "../../common/listing.ts";

export function line(min: number, max: number): z.ZodString {
  return z.string().trim().min(min).max(max);
}

function patterned(pattern: RegExp, message: string, base = z.string()): z.ZodString {
  // A refinement, unlike `regex`, adds nothing to the published schema.
  return base.trim().toLowerCase().refine((value) => pattern.test(value), message);
}

/** An id whose form is Studio's own affair. */
export const opaqueId = z.string().trim().refine(
  (id) => /^\S{1,200}$/.test(id),
  "must be an id, as it was returned",
);
const objectId = patterned(
  /^[a-f0-9]{24}$/,
  "must be a 24-character id from list_catalog or a saved item",
);
export const projectId = patterned(
  /^[a-f0-9]{24}$/,
  "must be a booth's id from list_projects, not its name or slug",
);
export const projectIds = commaSeparated(z.string().max(5000))
  .transform((list): string[] => list.match(/[^\s,;"[\]]+/g) ?? [])
  .pipe(z.array(projectId).min(1))
  .transform((ids) => ids.join(","));
export const draftId = patterned(
  /^dft_[a-f0-9]{24}$/,
  "must be the dft_… id that start_booth's job returned",
);
export const slug = patterned(
  /^[a-z0-9]+(?:-[a-z0-9]+)*$/,
  "must be letters and digits, joined by single hyphens",
  z.string().trim().min(3).max(44),
);
export const objectIds = z.array(objectId).max(20);
export const captureMode = z.enum(["standard", "frame-based"]);
export const language = line(2, 10)
  .overwrite((code) => code.replace("_", "-").replace(/^[a-z]+/i, (base) => base.toLowerCase()))
  .refine((code) => /^[a-z]{2,3}(-\w+)*$/.test(code), "must be a language code, such as en, id or es")
  .describe("Such as en, id or es.");
export const day = z.string().describe("YYYY-MM-DD, inclusive.").optional();
export const page = z.int().min(1).optional();
export const isPublic = z.boolean().default(false).describe("Share with all operators; only on request.");

const between = (min: number, max: number): z.ZodOptional<z.ZodNumber> =>
  z.number().min(min).max(max).optional();
const signed = between(-100, 100);
const plainSigned = briefly(signed);

export const adjustments = z.strictObject({
  brightness: between(0, 200),
  contrast: between(0, 200),
  saturation: between(0, 200),
  temperature: signed.describe("+ is warm."),
  tint: signed.describe("+ is magenta."),
  exposure: plainSigned,
  shadows: plainSigned,
  highlights: plainSigned,
  whites: plainSigned,
  blacks: plainSigned,
  vibrance: plainSigned,
  clarity: plainSigned,
  dehaze: plainSigned,
  sepia: between(0, 100),
  grayscale: between(0, 100),
  grain: between(0, 100),
  vignette: between(0, 200),
  blur: between(0, 10),
  hueRotate: between(0, 360),
}).describe(
  "Only what changes. Neutral is 100 for brightness, contrast and saturation, 0 for the rest. " +
    "-100..100 unless stated. Most looks take 2-5 keys within 25 of neutral.",
);
