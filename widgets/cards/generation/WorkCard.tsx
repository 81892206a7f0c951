import { CheckCircle } from "@openai/apps-sdk-ui/components/Icon";
import { type ReactNode, useEffect, useState } from "react";
import { Card, Header, Problem } from "../kit/Card.tsx";
import { isUnderWay } from "../kit/fields.ts";
import { type Following, useJob } from "../kit/follow.ts";
import { attempt, host } from "../kit/host.ts";
import { type Phrase, say } from "../kit/language.ts";
import { isHiddenFromSignedOut } from "../kit/outcome.ts";
import { forPeople } from "../kit/plain.ts";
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
          line={forPeople(progress) ?? say(words.takesAWhile)}
          waitingForSignIn={waitingForSignIn}
        />
      </Showcase>
    </Card>
  );
}

export function WorkCard({ data: initial }: { data: Work }): ReactNode {
  // A reopened conversation gives the card its first result again, and the server keeps a job for only a week.
  const [saved] = useState(() => work.safeParse(host.saved).data);
  const isSaved = saved?.jobId !== undefined && saved.jobId === initial.jobId;
  const isStudios = SHAPES.has(initial.kind);
  const following = useJob(isSaved ? saved : initial, work, isStudios ? isHiddenFromSignedOut : undefined);
  const { data } = following;
  const isFinal = data.state === "done" || data.state === "failed";
  useEffect(() => {
    if (isFinal && following.isFresh) attempt(host.save, data);
  }, [isFinal]);

  if (isUnderWay(data.state)) return <Running following={following} />;
  if (data.state === "failed") return <Problem code={data.errorCode} message={data.error} />;
  if (data.state === "unknown") return <Problem unknown message={data.error} />;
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
        detail={data.answer ?? say(common.seeChat)}
      />
    </Card>
  );
}
