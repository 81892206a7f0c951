import type { ReactNode } from "react";
import { Card, Ending, Header, Problem, Status } from "../kit/Card.tsx";
import { Estimate } from "../kit/Estimate.tsx";
import { checkJob, type Following, useFollow } from "../kit/follow.ts";
import { formatSize, say, sayTerm } from "../kit/language.ts";
import { Progress, UnderWay } from "../kit/Progress.tsx";
import { common } from "../kit/words.ts";
import { FromLibrary } from "./FromLibrary.tsx";
import { type AssetResult, assetResult } from "./schema.ts";
import { isMade, isMissing, Tiles } from "./Tiles.tsx";
import { kindNames, words } from "./words.ts";

const phaseOf = ({ state, status }: AssetResult): string => state ?? status ?? "";
const isOpen = (data: AssetResult): boolean => ["queued", "running", "processing"].includes(phaseOf(data));
const isEstimate = ({ dry_run, status }: AssetResult): boolean => dry_run || status === "dry_run";

function statusOf(following: Following<AssetResult>): ReactNode {
  const { data } = following;
  if (isEstimate(data)) return <Status phrase={common.estimate} />;
  if (isOpen(data)) return <UnderWay following={following} queued={phaseOf(data) === "queued"} />;
  if (!data.jobId) return null;
  const missing = data.tiles.filter(isMissing).length || Number(data.status === "partial");
  return <Ending made={Number(phaseOf(data) !== "failed")} missing={missing} />;
}

function progressLine({ tiles }: AssetResult): string {
  return tiles.length > 1
    ? say(common.ready, { n: tiles.filter(isMade).length, total: tiles.length })
    : say(words.drawing);
}

export function AssetsCard({ data: initial }: { data: AssetResult }): ReactNode {
  const following = useFollow(initial, {
    schema: assetResult,
    next: (data) => data.jobId && isOpen(data) ? checkJob(data.jobId) : undefined,
  });
  const { data } = following;
  const { tiles } = data;
  const only = tiles.length === 1 ? tiles[0] : undefined;
  const kindKey = data.kind ?? only?.kind ?? "";
  const kind = Object.hasOwn(kindNames, kindKey) ? sayTerm(kindNames, kindKey) : say(words.assets);
  const title = data.name ?? (kindKey === "layers" ? undefined : only?.name ?? data.what) ?? kind;
  if (following.untracked) return <FromLibrary ids={data.assetIds} title={title} />;
  const phase = phaseOf(data);
  if (data.jobId && (phase === "failed" || phase === "unknown") && !tiles.some(isMade)) {
    return <Problem unknown={phase === "unknown"} message={data.error ?? tiles[0]?.error} />;
  }
  const size = only?.kind === "tileset" ? undefined : formatSize(only?.width, only?.height);
  return (
    <Card live={following.live}>
      <Header
        kind={[title === kind ? data.jobId && say(words.assets) : kind, size].filter(Boolean).join(" · ")}
        status={statusOf(following)}
        title={title}
        detail={tiles.length === 0 && !isOpen(data) && !isEstimate(data) ? say(common.seeChat) : undefined}
      />
      {isEstimate(data) && <Estimate {...data} />}
      <Tiles tiles={tiles} />
      {isOpen(data) && <Progress following={following} line={progressLine(data)} />}
    </Card>
  );
}
