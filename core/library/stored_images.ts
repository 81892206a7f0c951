/** How a job's record names its input images. `inputs.ts` keeps their bytes. */
import { z } from "zod";

const fit = z.object({
  formats: z.array(z.string()),
  maxSide: z.number().optional(),
  maxPixels: z.number().optional(),
  maxBytes: z.number().optional(),
  pixelArt: z.boolean().optional(),
});
export const storedImage = z.union([
  z.object({ url: z.string() }),
  z.object({ assetId: z.string(), part: z.string().optional(), fit }),
  z.object({
    digest: z.string(),
    length: z.number(),
    format: z.string(),
    width: z.number(),
    height: z.number(),
  }),
]);
export const storedImages = z.record(z.string(), storedImage);
export type StoredImages = z.infer<typeof storedImages>;
