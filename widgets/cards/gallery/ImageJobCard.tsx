import { ImageSquare } from "@openai/apps-sdk-ui/components/Icon";
import type { ReactNode } from "react";
import { FromLibrary } from "../assets/FromLibrary.tsx";
import { Card, Ending, Header, Problem, type Setback, Setbacks, Status } from "../kit/Card.tsx";
import { Estimate } from "../kit/Estimate.tsx";
import { isUnderWay } from "../kit/fields.ts";
import { type Following, useJob } from "../kit/follow.ts";
import { say } from "../kit/language.ts";
import { Progress, UnderWay } from "../kit/Progress.tsx";
import { common } from "../kit/words.ts";
import { Gallery } from "./Gallery.tsx";
import { type ImageJob, imageJob } from "./schema.ts";
import { type Slot, withThumbnail } from "./Slots.tsx";
import { words } from "./words.ts";

/** One job makes at most this many images. */
const MAX_SLOTS = 50;

function slotsOf(job: ImageJob): Slot[] {
  const images = new Map(job.images.map((image, position) => [image.index ?? position + 1, image]));
  const length = Math.min(MAX_SLOTS, Math.max(job.requested ?? 1, ...images.keys()));
  return Array.from({ length }, (_, position): Slot => {
    const number = position + 1;
    const image = images.get(number);
    if (image) return { number, image: withThumbnail(image, job.tiles) };
    if (job.failures.some(({ index }) => index === number)) return { number, absence: common.notMade };
    if (job.state === "unknown" || job.unknowns.some(({ index }) => index === number)) {
      return { number, absence: common.maybeMade };
    }
    return { number, absence: isUnderWay(job.state) ? undefined : words.deleted };
  });
}

function reasonsOf({ failures, unknowns, images }: ImageJob): Setback[] {
  const unsaved = images.map(({ index, copy_error }) => ({ index, message: copy_error }));
  return [...failures, ...unknowns, ...unsaved].filter(({ message }) => message)
    .map(({ index = "", message }) => [say(words.image, { n: index }), message]);
}

function statusOf(following: Following<ImageJob>): ReactNode {
  const job = following.data;
  if (job.dry_run) return <Status phrase={common.estimate} />;
  if (isUnderWay(job.state)) return <UnderWay following={following} queued={job.state === "queued"} />;
  return <Ending made={job.images.length} missing={job.failures.length + job.unknowns.length} />;
}

export function ImageJobCard({ data }: { data: ImageJob }): ReactNode {
  const following = useJob(data, imageJob);
  const job = following.data;
  const title = job.prompt ?? say(words.images);
  if (following.untracked) return <FromLibrary ids={job.assetIds} kind="Seedream" title={title} />;
  if (job.images.length === 0 && (job.state === "failed" || job.state === "unknown")) {
    const message = job.error ?? [...job.unknowns, ...job.failures][0]?.message;
    return <Problem unknown={job.state === "unknown"} message={message} />;
  }
  const slots = slotsOf(job);
  return (
    <Card live={following.live}>
      <Header
        icon={<ImageSquare />}
        kind="Seedream"
        status={statusOf(following)}
        title={title}
      />
      {job.dry_run
        ? (
          <Estimate
            cost={job.cost}
            facts={[[say(words.images), job.requested], [say(words.model), job.model]]}
          />
        )
        : <Gallery slots={slots} />}
      <Setbacks items={reasonsOf(job)} />
      {isUnderWay(job.state) && (
        <Progress
          following={following}
          line={say(common.ready, { n: job.images.length, total: slots.length })}
        />
      )}
    </Card>
  );
}
