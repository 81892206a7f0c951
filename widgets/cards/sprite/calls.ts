import { checkJob, type ToolCall, WAIT_SECONDS } from "../kit/follow.ts";
import type { Sprite } from "./schema.ts";

export const isEstimate = ({ status }: Sprite): boolean => status === "dry_run" || status === "quote";
export const hasFailed = ({ state, status }: Sprite): boolean => state === "failed" || status === "failed";
export const isUnknown = ({ state, status }: Sprite): boolean => state === "unknown" || status === "unknown";

export function readSprite(kind: Sprite["kind"], id: string, wait_seconds = WAIT_SECONDS): ToolCall {
  return {
    name: `get_${kind}`,
    args: { [`${kind}_id`]: id, wait_seconds, include_preview: false, detail: "full" },
  };
}

/** Some hosts drop `_meta`, and with it the links. */
function lacksLinks({ description, rotations, candidates }: Sprite): boolean {
  return description === undefined && rotations.length === 0 && !candidates.some(({ url }) => url);
}

/** The sprite is followed and not its job, which the server forgets after a week. */
export function nextCall(data: Sprite): ToolCall | undefined {
  if ((data.done && !lacksLinks(data)) || isEstimate(data) || hasFailed(data) || isUnknown(data)) {
    return undefined;
  }
  if (data.id) return readSprite(data.kind, data.id);
  return data.jobId ? checkJob(data.jobId) : undefined;
}
