import type { ReactNode } from "react";
import { FromLibrary } from "../assets/FromLibrary.tsx";
import { kindNames, words as assetWords } from "../assets/words.ts";
import {
  Actions,
  Card,
  Ending,
  Header,
  LinkButton,
  Problem,
  type Setback,
  Setbacks,
  Status,
} from "../kit/Card.tsx";
import { Estimate } from "../kit/Estimate.tsx";
import { type Following, useFollow } from "../kit/follow.ts";
import { formatNumber, formatSize, say, sayTerm } from "../kit/language.ts";
import { Progress, UnderWay } from "../kit/Progress.tsx";
import { common } from "../kit/words.ts";
import { hasFailed, isEstimate, isUnknown, nextCall } from "./calls.ts";
import { Review } from "./Review.tsx";
import { type Sprite, sprite } from "./schema.ts";
import { STAGE, Viewer } from "./Viewer.tsx";
import { compass, words } from "./words.ts";

type Failures = Sprite["failed"];

/** The part of a sprite that a card is about. */
interface Subject {
  /** The animation to open on. */
  group?: string;
  failures: Failures;
  /** Their reply was lost, so they may yet be drawn. */
  lost: Failures;
  /** How much of it was made. */
  made: number;
}

/** A card that asked for an animation is about that one. Any other is about the whole sprite, newest first. */
function subjectOf(receipt: Sprite, { animations, failed, unknown, groups }: Sprite): Subject {
  // Outside `_meta`, a reason that several directions share comes only with the first of them.
  const explained = failed.map((failure, index) => ({
    ...failure,
    reason: failed.slice(0, index + 1).findLast(({ reason }) => reason)?.reason,
  }));
  const newest = animations.at(-1)?.group_id;
  const asked = [
    receipt.directions,
    receipt.queued_directions,
    receipt.unsent_directions,
    receipt.unknown_directions,
  ]
    .flat();
  if (asked.length === 0) return { group: newest, failures: explained, lost: unknown, made: 1 };

  const isOwn = ({ jobId = receipt.jobId }: Failures[number]): boolean => jobId === receipt.jobId;
  const [failures, lost] = [explained.filter(isOwn), unknown.filter(isOwn)];
  const made = Math.max(0, asked.length - failures.length - lost.length);
  // A queued receipt names no group, and a host that drops `_meta` drops `groups`.
  const guess = !groups && made > 0 ? newest : undefined;
  const group = groups?.[receipt.jobId ?? ""] ?? receipt.animation_group_id ?? guess;
  return { group, failures, lost, made: animations.some(({ group_id }) => group_id === group) ? made : 0 };
}

function directionNames(directions: (string | undefined)[]): string {
  if (new Set(directions).size === Object.keys(compass).length) {
    return say(words.allDirections, { n: directions.length });
  }
  return directions.flatMap((name) => name && name !== "unknown" ? sayTerm(compass, name) : []).join(", ");
}

function setbacksOf(failures: Failures): Setback[] {
  const groups = Map.groupBy(failures, ({ animation, reason }) => `${animation}\n${reason}`);
  return [...groups.values()].map((alike) => {
    const directions = directionNames(alike.map(({ direction }) => direction));
    const name = alike[0]?.animation;
    return [name && directions ? `${name} (${directions})` : name ?? directions, alike[0]?.reason];
  });
}

const isQueued = ({ status, state, queued_jobs, pending, progress }: Sprite): boolean =>
  status === "queued" || state === "queued" || (queued_jobs.length > 0 && pending.length === 0 && !progress);

function progressLine(data: Sprite): string {
  const { pending, progress, rotations } = data;
  if (isQueued(data)) return say(words.inQueue);
  if (pending.length > 0) {
    return [say(words.animating), ...new Set(pending.flatMap(({ animation }) => animation ?? []))].join(
      " · ",
    );
  }
  const doing = say(rotations.length > 0 ? common.working : assetWords.drawing);
  return progress === undefined ? doing : `${doing} · ${formatNumber(progress / 100, { style: "percent" })}`;
}

function statusOf(following: Following<Sprite>, { made, failures, lost }: Subject): ReactNode {
  const { data } = following;
  if (isEstimate(data)) return <Status phrase={common.estimate} />;
  if (nextCall(data)) return <UnderWay following={following} queued={isQueued(data)} />;
  if (data.status !== "completed") return null;
  if (made === 0 && lost.length > 0) return <Status color="warning" phrase={common.notKnown} />;
  // With nothing made and nothing failed, the animation has been deleted or asked for again since.
  return made + failures.length > 0 && <Ending made={made} missing={failures.length + lost.length} />;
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

export function SpriteCard({ data: initial }: { data: Sprite }): ReactNode {
  const following = useFollow(initial, { schema: sprite, next: nextCall });
  const { data } = following;
  if (isUnknown(data)) return <Problem unknown message={data.error} />;
  if (hasFailed(data)) return <Problem message={data.error} />;

  const kindName = say(kindNames[initial.kind]);
  const title = [data.name ?? initial.name ?? kindName, data.state_name].filter(Boolean).join(" · ");
  const kind = [title === kindName ? "PixelLab" : kindName, formatSize(data.width, data.height)].filter(
    Boolean,
  ).join(" · ");
  const unfinished = nextCall(data) !== undefined;
  if (data.id && following.untracked) return <FromLibrary ids={[data.id]} kind={kind} title={title} />;
  if (data.id && data.candidates.length > 0) {
    return (
      <Review
        key={String(unfinished)}
        id={data.id}
        first={data}
        isStale={!following.isFresh}
        kind={kind}
        title={title}
      />
    );
  }
  const subject = subjectOf(initial, data);
  const drawn = data.rotations.length + data.animations.length > 0;

  function body(): ReactNode {
    if (isEstimate(data)) {
      return <Estimate {...data} facts={[[say(words.directions), directionNames(data.directions)]]} />;
    }
    if (drawn) return <Viewer sprite={data} title={title} group={subject.group} />;
    return unfinished
      ? <Placeholder progress={data.progress} />
      : <p className="text-sm">{say(common.seeChat)}</p>;
  }

  return (
    <Card live={following.live}>
      <Header kind={kind} status={statusOf(following, subject)} title={title} />
      {body()}
      <Setbacks title={words.missing} items={setbacksOf(subject.failures)} />
      <Setbacks title={common.unknown} items={setbacksOf(subject.lost)} />
      {unfinished ? <Progress following={following} line={progressLine(data)} /> : (
        <Actions>
          <LinkButton href={drawn ? data.download_url : undefined} label={say(common.download)} />
        </Actions>
      )}
    </Card>
  );
}
