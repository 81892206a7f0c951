/** Parts that several replies have. */
import type { Pixels } from "../art/pixels.ts";
import { lazy, startWork, type Work } from "../artworks.ts";
import { jobImage } from "../images.ts";
import type { Asset, Job } from "../model.ts";
import { Picture } from "../pictures.ts";
import { ENHANCE_PROMPT_PRICE } from "../prices.ts";
import type { Visit } from "../world.ts";

export function jobReceipt({ id }: Job, status = "processing"): object {
  return { background_job_id: id, status, usage: null };
}

export function receipt({ id, kind, job }: Asset, status?: string): object {
  return { ...jobReceipt(job, status), [`${kind}_id`]: id };
}

/** Starts a job whose pictures are only in its `last_response`, as a list or as one `image`. */
export function imageJob(
  visit: Visit,
  work: Work,
  draw: () => Pixels[],
  key: "image" | "images" = "images",
  more: Record<string, unknown> = {},
): object {
  const job = startWork(visit, work);
  const pictures = lazy(() => draw().map((pixels) => new Picture(pixels)));
  job.result = () => {
    const images = pictures().map((picture) => jobImage(visit.world, picture));
    const result = key === "image" ? images[0] : images;
    // Only the Pro edits, which name their mode, also give a quantized copy.
    return { ...more, [key]: result, ...more.generation_mode ? { [`quantized_${key}`]: result } : {} };
  };
  return jobReceipt(job);
}

export function enhancement(wasAsked: boolean, prompt: string): object {
  return {
    enhanced_prompt: wasAsked ? `${prompt}, in clear detail` : null,
    enhance_usage: wasAsked ? { type: "generations", generations: ENHANCE_PROMPT_PRICE } : null,
  };
}
