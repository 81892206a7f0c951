/** What an export is asked for with, and what it answers. */
import { z } from "zod";

/** All that is needed to build an export again, so a link can carry it and nothing has to be stored. */
export const order = z.object({
  kind: z.enum(["character", "object"]),
  id: z.string(),
  /** Of the folder and the files in it. */
  name: z.string(),
  fps: z.number(),
  animations: z.array(z.string()).optional(),
});

const size = z.object({ width: z.number(), height: z.number() });

export const report = z.object({
  files: z.object({ sheet: z.string(), atlas: z.string(), godot: z.string(), gifs: z.string().optional() }),
  sheet_size: size,
  frame_size: size,
  anchor: z.object({ x: z.number(), y: z.number() }),
  fps: z.number(),
  animations: z.array(z.object({
    name: z.string().describe("Play it as <name>_<direction>, or as <name> if it has no directions."),
    frames: z.number().describe("In its longest direction."),
    directions: z.array(z.string()).optional(),
    missing_directions: z.array(z.string()).optional(),
  })),
  warnings: z.array(z.string()).optional(),
});

export type Order = z.infer<typeof order>;
export type Report = z.infer<typeof report>;
