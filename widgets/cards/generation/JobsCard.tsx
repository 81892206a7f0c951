import type { ReactNode } from "react";
import { isMade, TileGrid } from "../assets/Tiles.tsx";
import { Card, Ending, Header, Status } from "../kit/Card.tsx";
import { isUnderWay } from "../kit/fields.ts";
import { useFollow, WAIT_SECONDS } from "../kit/follow.ts";
import { say } from "../kit/language.ts";
import { forPeople } from "../kit/plain.ts";
import { Progress } from "../kit/Progress.tsx";
import { common } from "../kit/words.ts";
import { type JobList, jobList, type ListedJob } from "./schema.ts";
import { words } from "./words.ts";

function statusOf({ state, status, failures, unknowns, waitingForSignIn }: ListedJob): ReactNode {
  if (waitingForSignIn) return <Status color="warning" phrase={common.signInNeeded} />;
  if (isUnderWay(state)) {
    return <Status color="info" phrase={state === "queued" ? common.queued : common.working} />;
  }
  if (state === "unknown") return <Status color="warning" phrase={common.notKnown} />;
  const isShort = state === "failed" || status === "partial" || failures.length + unknowns.length > 0;
  return <Ending made={Number(state === "done")} missing={Number(isShort)} />;
}

export function JobsCard({ data: initial }: { data: JobList }): ReactNode {
  const args = { jobIds: initial.jobs.flatMap(({ jobId }) => jobId ?? []), wait_seconds: WAIT_SECONDS };
  const following = useFollow(initial, {
    schema: jobList,
    next: ({ jobs }) =>
      jobs.some(({ state }) => isUnderWay(state)) ? { name: "check_generation", args } : undefined,
  });
  const { jobs, tiles } = following.data;
  const open = jobs.filter(({ state }) => isUnderWay(state)).length;
  const made = tiles.filter(isMade);
  return (
    <Card live={following.live}>
      <Header title={say(words.jobs, { n: jobs.length })} />
      <ul tabIndex={0} className="max-h-60 overflow-y-auto text-sm">
        {jobs.map((job, index) => (
          <li key={index} className="border-t border-subtle py-1.5 first:border-0">
            <div className="flex items-center justify-between gap-3">
              <span className="truncate">{job.what ?? initial.jobs[index]?.what ?? say(words.job)}</span>
              {statusOf(job)}
            </div>
            <p className="text-xs text-secondary">{forPeople(job.error)}</p>
          </li>
        ))}
      </ul>
      {made.length > 0 && <TileGrid tiles={made} />}
      {open > 0 && (
        <Progress
          following={following}
          line={say(words.ended, { n: jobs.length - open, total: jobs.length })}
        />
      )}
    </Card>
  );
}
