/** What an export is asked for with, and what it gives. */
import { z } from "zod";
import { briefly } from "../../common/listing.ts";
import { size } from "../library/asset.ts";

export const MAX_ASSETS = 500;

// A GIF cannot play faster than 50.
const fps = z.number().int().min(1).max(50);

export const exportOptions = z.object({
  name: briefly(
    z.string().trim().max(200).optional().describe("For the folder and files. Default: the asset's."),
  ),
  animations: briefly(
    z.array(z.string().max(200)).max(50).optional().describe("Only these, by name. Default: all."),
    "Only these.",
  ),
  fps: fps.default(8),
  mirror: briefly(
    z.boolean().default(false).describe("Fill missing directions by flipping the opposite side."),
    "Flip to fill missing directions.",
  ),
  playback: briefly(
    z.array(z.strictObject({
      animation: z.string().max(200),
      fps: fps.optional(),
      loop: z.boolean().optional(),
      mirror: z.boolean().optional(),
    })).max(50).optional().describe("Settings for single animations. The others loop."),
    "Overrides. Others loop.",
  ),
  padding: briefly(z.number().int().min(0).max(16).default(2).describe("Pixels between cells.")),
});

const path = z.string().optional();
const directions = z.array(z.string()).optional();

export const report = z.object({
  /** Each file by what it is for. */
  files: z.object({
    sheet: path,
    atlas: path,
    godot: path,
    aseprite: path,
    gifs: path,
    portrait: path,
    tiled: path,
    font: path,
    image: path,
    openraster: path,
    layers: path,
  }).optional(),
  sheet_size: size.optional(),
  frame_size: size.optional(),
  anchor: z.object({ x: z.number(), y: z.number() }).optional(),
  margin: z.number().optional(),
  spacing: z.number().optional(),
  fps: z.number().optional(),
  animations: z.array(z.object({
    name: z.string().describe("Play it as <name>_<direction>, or as <name> if it has no directions."),
    frames: z.number().describe("In its longest direction."),
    directions,
    missing_directions: directions,
    mirrored_directions: directions,
    fps: z.number().optional(),
    loop: z.boolean().optional(),
  })).optional(),
  assets: z.array(z.object({
    id: z.string(),
    frame: z.string().optional().describe("Its name in the atlas."),
    folder: path,
    animations: z.array(z.string()).optional(),
  })).optional(),
  warnings: z.array(z.string()).optional(),
});

export type ExportOptions = z.output<typeof exportOptions>;
export type Report = z.infer<typeof report>;

/** The files of one asset, or of several. */
export interface Bundle {
  /** Of the folder, and of the main files in it. */
  name: string;
  /** By path within the folder, with `/` between the parts. */
  files: Map<string, Uint8Array>;
  report: Report;
}

export function withWarnings(bundle: Bundle, added: (string | false)[]): Bundle {
  const warnings = [...added.filter((warning) => warning !== false), ...bundle.report.warnings ?? []];
  return warnings.length > 0 ? { ...bundle, report: { ...bundle.report, warnings } } : bundle;
}
