/** Parts that several replies have. */
import type { Asset } from "../model.ts";
import { ENHANCE_PROMPT_PRICE } from "../prices.ts";

export function receipt({ id, kind, job }: Asset, status = "processing"): object {
  return { background_job_id: job.id, [`${kind}_id`]: id, status, usage: null };
}

export function enhancement(wasAsked: boolean, prompt: string): object {
  return {
    enhanced_prompt: wasAsked ? `${prompt}, in clear detail` : null,
    enhance_usage: wasAsked ? { type: "generations", generations: ENHANCE_PROMPT_PRICE } : null,
  };
}
