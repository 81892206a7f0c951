import { Button } from "@openai/apps-sdk-ui/components/Button";
import type { ReactNode } from "react";
import { Facts } from "../../shared/Facts.tsx";
import { change, read } from "../api/client.ts";
import { LIVE_MS, useLoad } from "../api/hooks.ts";
import { type Job, job as jobSchema } from "../api/schema.ts";
import { showAsset } from "../library/AssetDialog.tsx";
import { Picture } from "../library/Picture.tsx";
import { confirmFirst, openDialog } from "../ui/Dialog.tsx";
import { Await } from "../ui/layout.tsx";
import { StateBadge } from "../ui/StateBadge.tsx";
import { announce } from "../ui/Toast.tsx";
import { dateAndTime } from "../words.ts";
import { billOf, callerOf, canCancel, causesOf, elapsed, lookOf } from "./jobs.ts";

export function askToCancel({ id, what }: Job): void {
  confirmFirst({
    title: `Cancel ${what}?`,
    consequence:
      "What has not started is dropped, and costs nothing. What is being drawn will finish, and is billed.",
    verb: "Cancel job",
    decline: "Keep it",
    async act() {
      await change("POST", `/jobs/${id}/cancel`, jobSchema);
      announce(`Cancelled what had not started of ${what}.`);
    },
  });
}

function Details({ job }: { job: Job }): ReactNode {
  const { prompt, what, assetIds } = job;
  return (
    <>
      <div className="grid justify-items-start gap-1.5 text-sm text-secondary">
        <StateBadge look={lookOf(job)} />
        {causesOf(job).map((cause) => <p key={cause}>{cause}</p>)}
      </div>
      {assetIds.length > 0 && (
        <ul aria-label="Pictures" className="grid grid-cols-[repeat(auto-fill,minmax(7rem,1fr))] gap-2">
          {assetIds.map((id, index) => (
            <li key={id}>
              <button
                type="button"
                aria-label={`Open result ${index + 1}`}
                className="block w-full cursor-pointer rounded-xl"
                onClick={() => showAsset(id, what)}
              >
                <Picture
                  id={id}
                  size="thumbnail"
                  version={job.state}
                  className="aspect-square w-full rounded-xl"
                />
              </button>
            </li>
          ))}
        </ul>
      )}
      {prompt && prompt !== what && <p dir="auto" className="text-sm whitespace-pre-wrap">{prompt}</p>}
      <Facts
        facts={[
          ...billOf(job),
          ["Caller", callerOf(job)],
          ["Workspace", job.workspace],
          ["Tool", job.tool],
          ["Started", dateAndTime(job.createdAt)],
          ["Time", elapsed(job)],
          ["Id", <code key="id" className="text-xs select-all">{job.id}</code>],
        ]}
      />
      {canCancel(job) && (
        <Button
          color="danger"
          variant="soft"
          className="justify-self-end"
          onClick={() => askToCancel(job)}
        >
          Cancel job
        </Button>
      )}
    </>
  );
}

function JobBody({ id, endedAt }: Pick<Job, "id" | "endedAt">): ReactNode {
  const loaded = useLoad(() => read(`/jobs/${id}`, jobSchema), id, endedAt ? undefined : LIVE_MS);
  return <Await loaded={loaded}>{(job) => <Details job={job} />}</Await>;
}

export function showJob({ id, what, endedAt }: Job): void {
  openDialog({ title: what, wide: true, body: <JobBody id={id} endedAt={endedAt} /> });
}
