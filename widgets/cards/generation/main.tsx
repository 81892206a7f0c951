import { CheckCircle } from "@openai/apps-sdk-ui/components/Icon";
import type { ReactNode } from "react";
import { z } from "zod";
import { ImageJobCard } from "../gallery/ImageJobCard.tsx";
import { imageJob } from "../gallery/schema.ts";
import { Card, Header, Problem } from "../kit/Card.tsx";
import { isUnderWay } from "../kit/fields.ts";
import { type Following, useJob } from "../kit/follow.ts";
import { type Phrase, say } from "../kit/language.ts";
import { mount } from "../kit/mount.tsx";
import { Progress, UnderWay } from "../kit/Progress.tsx";
import { common } from "../kit/words.ts";
import { BoothCard, DraftCard } from "./BoothCards.tsx";
import { FilterCard } from "./FilterCard.tsx";
import { DrawnFrame, SavedFrame } from "./FrameCards.tsx";
import { type Work, work } from "./schema.ts";
import { PhoneSkeleton, SheetSkeleton, Showcase } from "./Showcase.tsx";
import { words } from "./words.ts";

const SHAPES = new Map<string, { name: Phrase; Skeleton: () => ReactNode }>([
  ["generation", { name: words.frame, Skeleton: SheetSkeleton }],
  ["booth-draft", { name: words.draft, Skeleton: PhoneSkeleton }],
  ["booth", { name: words.booth, Skeleton: PhoneSkeleton }],
]);

function Running({ following }: { following: Following<Work> }): ReactNode {
  const { kind, state, what, progress, waitingForSignIn } = following.data;
  const shape = SHAPES.get(kind);
  const name = say(shape?.name ?? words.job);
  return (
    <Card live={following.live && !waitingForSignIn}>
      <Showcase stage={shape && <shape.Skeleton />}>
        <Header
          kind={name}
          status={!waitingForSignIn && <UnderWay following={following} queued={state === "queued"} />}
          title={what ?? name}
        />
        <Progress
          following={following}
          line={progress ?? say(words.takesAWhile)}
          paused={waitingForSignIn ? say(words.signInAgain) : undefined}
        />
      </Showcase>
    </Card>
  );
}

function WorkCard({ initial }: { initial: Work }): ReactNode {
  const following = useJob(initial, work);
  const { data } = following;
  if (isUnderWay(data.state)) return <Running following={following} />;
  if (data.state === "failed") return <Problem message={data.error} />;
  if (data.state === "unknown" || data.status === "unknown") return <Problem unknown message={data.error} />;
  if (data.booth) return <BoothCard {...data} booth={data.booth} />;
  if (data.draft) return <DraftCard {...data} draft={data.draft} />;
  if (data.kind === "generation") return <DrawnFrame frame={data} />;
  if (data.kind === "frame") return <SavedFrame frame={data} />;
  if (data.kind === "filter" || data.kind === "filter-preview") return <FilterCard filter={data} />;
  return (
    <Card>
      <Header
        icon={<CheckCircle />}
        title={data.what ?? data.name ?? say(words.job)}
        detail={data.answer ?? say(data.status === "processing" ? words.sentToPixelLab : common.seeChat)}
      />
    </Card>
  );
}

mount(
  z.union([imageJob, work]),
  ({ data }) => "images" in data ? <ImageJobCard data={data} /> : <WorkCard initial={data} />,
);
