import { type ReactNode, useEffect, useState } from "react";
import { z } from "zod";
import { Facts } from "../../shared/Facts.tsx";
import { Actions, Card, Ending, Header, LinkButton, Setbacks, Status } from "../kit/Card.tsx";
import { Estimate, formatRange } from "../kit/Estimate.tsx";
import { isUnderWay, list } from "../kit/fields.ts";
import { type Following, useJob } from "../kit/follow.ts";
import { attempt, host } from "../kit/host.ts";
import { say } from "../kit/language.ts";
import { Progress, UnderWay } from "../kit/Progress.tsx";
import { common } from "../kit/words.ts";
import { FromLibrary } from "./FromLibrary.tsx";
import { type PackResult, packResult } from "./schema.ts";
import { TileGrid } from "./Tiles.tsx";
import { kindNames, words } from "./words.ts";

/** A build's first result comes before its assets have ids, so the card notes them for when the job is forgotten. */
const savedState = z.object({ assetIds: list(z.string()) });

function statusOf(following: Following<PackResult>): ReactNode {
  const { state, current, counts: { made = 0, failed = 0, skipped = 0 } = {} } = following.data;
  if (!state) return current !== undefined && <Status phrase={common.estimate} />;
  if (isUnderWay(state)) return <UnderWay following={following} queued={state === "queued"} />;
  if (state === "unknown") return <Status color="warning" phrase={common.notKnown} />;
  return <Ending made={made} missing={failed + skipped + Number(state === "failed")} />;
}

export function PackCard({ data: initial }: { data: PackResult }): ReactNode {
  const [saved] = useState(() => savedState.safeParse(host.saved).data);
  const following = useJob(initial, packResult);
  const { data } = following;
  const { assetIds, estimated_cost: cost, counts: { made = 0, running = 0, waiting = 0, failed = 0 } = {} } =
    data;
  useEffect(() => {
    if (following.isFresh) attempt(host.save, { assetIds });
  }, [assetIds.length]);

  const kind = say(kindNames.pack);
  const title = data.what ?? kind;
  if (following.untracked) return <FromLibrary ids={saved?.assetIds ?? assetIds} kind={kind} title={title} />;
  const hasExpired = Date.parse(data.expires_at ?? "") <= Date.now();
  return (
    <Card live={following.live}>
      <Header
        kind={data.what ? kind : say(words.assets)}
        status={statusOf(following)}
        title={title}
        detail={data.state || cost ? undefined : say(common.seeChat)}
      />
      {data.tiles.length > 0 && <TileGrid tiles={data.tiles} />}
      {cost && (
        <Estimate
          estimated_cost={cost.generations}
          facts={[
            [say(words.new), data.new.join(", ")],
            [say(words.changed), data.changed.join(", ")],
            [say(words.current), data.current],
            [say(words.images), formatRange(cost.images)],
          ]}
        />
      )}
      <Facts facts={[[say(words.savedTo), data.folder]]} />
      <Setbacks
        items={data.problems.map((line) => {
          const [, names, reason = line] = line.match(/^([^:]{1,200}): (.*)$/s) ?? [];
          return [names, reason];
        })}
      />
      {isUnderWay(data.state) && (
        <Progress
          following={following}
          line={say(common.ready, { n: made, total: made + running + waiting + failed })}
        />
      )}
      <Actions>
        <LinkButton primary href={hasExpired ? undefined : data.download_url} label={say(common.download)} />
      </Actions>
    </Card>
  );
}
