/** An animation needs a slot for each direction at once, so on a smaller plan it is sent in parts. */
import type { Asset } from "../../../clients/pixellab/asset.ts";
import type { Dispatch, Part } from "./record.ts";

/** The group that the parts so far went into. PixelLab lists a group only once some of it is finished. */
function groupOf(last: Part, asset: Asset | undefined): string | undefined {
  return last.groupId ??
    asset?.animations?.findLast(({ group_id = "", directions }) =>
      !last.earlierGroups?.includes(group_id.slice(0, 8)) &&
      directions.some(({ direction }) => last.directions.includes(direction))
    )?.group_id;
}

/** The next request's share of `directions`, or `undefined` while it must wait to learn its group. */
export function nextShare(
  directions: string[],
  slotLimit: number,
  last: Part | undefined,
  asset: Asset | undefined,
): Omit<Dispatch, "keyId" | "sentAt"> | undefined {
  const groupId = last && groupOf(last, asset);
  if (last && !groupId && asset?.pending) return undefined;
  const rest = directions.slice(slotLimit);
  const groups = asset?.animations?.flatMap(({ group_id }) => group_id?.slice(0, 8) ?? []).slice(-100);
  return {
    directions: directions.slice(0, slotLimit),
    rest,
    groupId,
    earlierGroups: rest.length > 0 && !groupId ? groups : undefined,
  };
}
