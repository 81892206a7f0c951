import type { ReactNode } from "react";
import { Facts } from "../../shared/Facts.tsx";
import { Actions, Card, Header, LinkButton, Problem, Setbacks, Status } from "../kit/Card.tsx";
import { checkJob, type Following, type ToolCall, useFollow, WAIT_SECONDS } from "../kit/follow.ts";
import { formatNumber, formatSize, say, sayTerm } from "../kit/language.ts";
import { mount } from "../kit/mount.tsx";
import { Progress, UnderWay } from "../kit/Progress.tsx";
import { common } from "../kit/words.ts";
import { Review } from "./Review.tsx";
import { type Sprite, sprite } from "./schema.ts";
import { STAGE, Viewer } from "./Viewer.tsx";
import { compass, words } from "./words.ts";

const isEstimate = ({ status }: Sprite): boolean => status === "dry_run" || status === "quote";
const hasFailed = ({ state, status }: Sprite): boolean => state === "failed" || status === "failed";
const isUnknown = ({ state, status }: Sprite): boolean => state === "unknown" || status === "unknown";

/** Some hosts drop `_meta`, and with it the links. */
function lacksLinks({ description, rotations, candidates }: Sprite): boolean {
  return description === undefined && rotations.length === 0 && !candidates.some(({ url }) => url);
}

function nextCall(data: Sprite): ToolCall | undefined {
  if ((data.done && !lacksLinks(data)) || isEstimate(data) || hasFailed(data) || isUnknown(data)) {
    return undefined;
  }
  if (data.jobId && data.status === "queued") return checkJob(data.jobId);
  if (!data.id) return undefined;
  const kind = data.kind === "character" ? "character" : "object";
  return {
    name: `get_${kind}`,
    args: { [`${kind}_id`]: data.id, wait_seconds: WAIT_SECONDS, include_preview: false, detail: "full" },
  };
}

function partName({ animation, direction = "unknown" }: Sprite["failed" | "pending"][number]): string {
  return [animation, direction !== "unknown" && sayTerm(compass, direction)].filter(Boolean).join(", ");
}

function progressLine({ pending, progress, status, state, rotations }: Sprite): string {
  if (status === "queued" || state === "queued") return say(words.inLine);
  if (pending.length > 0) {
    return [say(words.animating), ...new Set(pending.flatMap(({ animation }) => animation ?? []))].join(
      " · ",
    );
  }
  const doing = say(rotations.length > 0 ? common.working : words.drawing);
  return progress === undefined ? doing : `${doing} · ${formatNumber(progress / 100, { style: "percent" })}`;
}

function statusOf(following: Following<Sprite>): ReactNode {
  const { data } = following;
  if (isEstimate(data)) return <Status phrase={common.estimate} />;
  if (nextCall(data)) return <UnderWay following={following} queued={data.status === "queued"} />;
  return data.status === "completed" && <Status color="success" phrase={common.done} />;
}

function Estimate({ data: { estimated_cost: cost, directions } }: { data: Sprite }): ReactNode {
  return (
    <Facts
      facts={[
        [say(words.generations), cost && [...new Set([cost.min, cost.max])].join("–")],
        [
          say(words.directions),
          directions.map((direction) => partName({ direction })).filter(Boolean).join(" · "),
        ],
      ]}
    />
  );
}

function Placeholder({ progress }: { progress: number | undefined }): ReactNode {
  return (
    <div className={STAGE}>
      <div className="size-28 rounded-2xl skeleton" />
      {progress !== undefined && (
        <div
          className="absolute start-0 bottom-0 h-1 bg-info-solid transition-all"
          style={{ width: `${progress}%` }}
        />
      )}
    </div>
  );
}

mount(sprite, ({ data: initial }) => {
  const following = useFollow(initial, { schema: sprite, next: nextCall });
  const { data } = following;
  if (isUnknown(data)) return <Problem unknown message={data.error} />;
  if (hasFailed(data)) return <Problem message={data.error} />;

  const kind = say(initial.kind === "character" ? words.character : words.object);
  const title = [data.name ?? initial.name ?? kind, data.state_name].filter(Boolean).join(" · ");
  const unfinished = nextCall(data) !== undefined;
  const drawn = data.rotations.length + data.animations.length > 0;

  function body(): ReactNode {
    if (isEstimate(data)) return <Estimate data={data} />;
    if (data.id && data.candidates.length > 0) return <Review id={data.id} candidates={data.candidates} />;
    if (drawn) return <Viewer sprite={data} title={title} />;
    return unfinished
      ? <Placeholder progress={data.progress} />
      : <p className="text-sm">{say(common.seeChat)}</p>;
  }

  return (
    <Card live={following.live}>
      <Header
        kind={[title === kind ? "PixelLab" : kind, formatSize(data.width, data.height)].filter(Boolean).join(
          " · ",
        )}
        status={statusOf(following)}
        title={title}
      />
      {body()}
      <Setbacks title={words.missing} items={data.failed.map((part) => [partName(part), part.reason])} />
      <Setbacks title={common.unknown} items={data.unknown.map((part) => [partName(part)])} />
      {unfinished ? <Progress following={following} line={progressLine(data)} /> : (
        <Actions>
          <LinkButton href={drawn ? data.download_url : undefined} label={say(words.download)} />
        </Actions>
      )}
    </Card>
  );
});
