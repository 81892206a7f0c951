import { Failure } from "../../common/errors.ts";
import { type App, service } from "../_app.ts";
import { type JobStart, type Started, startJob } from "../_jobs/calls.ts";
import type { JobKind } from "../_jobs/kind.ts";
import type { ToolContext } from "../_tool.ts";

/** Input images are too large for the database, so a request's body reaches its job through memory. */
const bodies = service(() => new Map<string, Blob>());

export async function startWithBody<Data>(
  context: ToolContext,
  kind: JobKind<Data>,
  start: JobStart<Data>,
  body: Blob,
): Promise<Started<Data>> {
  const id = crypto.randomUUID();
  bodies(context.app).set(id, body);
  try {
    return await startJob(context, kind, { ...start, id });
  } finally {
    bodies(context.app).delete(id);
  }
}

/** Call it before a job's first `await`. A job that is carried on later, or elsewhere, finds nothing. */
export function handedBody(app: App, jobId: string): Blob | undefined {
  return bodies(app).get(jobId);
}

export function inputsLost(): Failure {
  return new Failure(
    "inputs_lost",
    "The server restarted before this was sent, and input images are not stored. Nothing was charged: ask again.",
  );
}
