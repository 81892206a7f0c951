import type { z } from "zod";
import type { JobRecord } from "./record.ts";
import type { Reader } from "../../store/database.ts";
import type { App } from "../app.ts";
import type { ToolContext } from "../context.ts";
import type { JobRun } from "./run.ts";

/** A stored job with its kind's data parsed. */
export type Job<Data> = Omit<JobRecord, "data"> & { data: Data };

/** What a caller may do with a job. */
export interface JobAccess {
  /** Whether its poll may carry the job on. */
  drive: boolean;
  /** Handed to `run` as `job.credential`. Never stored. */
  credential?: string;
}

export interface JobKind<Data = unknown, Output extends z.ZodObject = z.ZodObject> {
  /** Stored with each job, so it never changes. */
  name: string;
  /** Input and results so far: at most about 30,000 characters, and no secret. */
  data: z.ZodType<Data>;
  /** What `view` adds to the fields that every job has. */
  output: Output;
  /** No paid request is sent later than this after the start. */
  deadlineMs?: number;
  /** Whether this job runs on its caller's credential, so that only a poll can carry it on. */
  needsCredential?(job: Job<Data>): boolean;
  /** Asked when an identical call finds this job. False makes new work, since the result has changed or gone. */
  isCurrent?(job: Job<Data>, app: App, reader: Reader): Promise<boolean>;
  /** A poll runs it again while it is `unknown`, so that `reconcile` can look once more. */
  recheckUnknown?: boolean;
  /**
   * The work. After a crash it runs again from the top, and finished steps give their recorded values.
   * Returning is `done`; throwing a `Failure` is `failed`, or `unknown` while a paid request is unaccounted for.
   */
  run(job: JobRun<Data>): Promise<void>;
  /** The job in any state, as callers see it. It may override `kind`. */
  view(job: Job<Data>, context: ToolContext): z.input<Output> | Promise<z.input<Output>>;
  /** By default, whoever owns a job may read and drive it. `undefined` hides the job. */
  access?(job: Job<Data>, context: ToolContext): Promise<JobAccess | undefined>;
}

export function defineJob<Data, Output extends z.ZodObject>(
  kind: JobKind<Data, Output>,
): JobKind<Data, Output> {
  return kind;
}

export function parseJob<Data>(kind: Pick<JobKind<Data>, "data">, record: JobRecord): Job<Data> {
  return { ...record, data: kind.data.parse(record.data) };
}

export function needsCredential(kind: JobKind, record: JobRecord): boolean {
  return kind.needsCredential?.(parseJob(kind, record)) ?? false;
}
