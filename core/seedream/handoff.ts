/** Input images are too large for the database, so they reach their job through memory, which is rationed. */
import type { RequestBody } from "../../clients/ark/body.ts";
import { MAX_INLINE_BYTES, MB } from "../../clients/ark/references.ts";
import { Failure } from "../../common/errors.ts";
import { type App, service } from "../app.ts";
import { type JobStart, type Started, startJob } from "../jobs/calls.ts";
import type { JobKind } from "../jobs/kind.ts";
import type { ToolContext } from "../context.ts";

/** Two of the largest calls, which leaves the process well inside Deno Deploy's 768 MB. */
const MAX_HELD_BYTES = 2 * MAX_INLINE_BYTES;

/** A request's body, and the room in memory that its images have taken. */
export interface Handoff {
  body: RequestBody;
  room: DisposableStack;
}

const held = service(() => ({ bytes: 0 }));
const handoffs = service(() => new Map<string, Handoff>());

/** Sets memory aside for input images until `room` is disposed of, or refuses. */
export function makeRoom(app: App, room: DisposableStack, bytes: number): void {
  if (held(app).bytes + bytes > MAX_HELD_BYTES) {
    const message = `The server holds at most ${MAX_HELD_BYTES / MB} MB of input images at a time, and ` +
      "running jobs are using it, so this call sent nothing. Wait for yours with check_generation and call " +
      "again, or give public URLs.";
    throw new Failure("server_busy", message, { retryable: true });
  }
  held(app).bytes += bytes;
  room.defer(() => held(app).bytes -= bytes);
}

export async function startWithBody<Data>(
  context: ToolContext,
  kind: JobKind<Data>,
  start: JobStart<Data>,
  handoff: Handoff,
): Promise<Started<Data>> {
  const id = crypto.randomUUID();
  handoffs(context.app).set(id, handoff);
  try {
    return await startJob(context, kind, { ...start, id });
  } finally {
    handoffs(context.app).delete(id);
    // A job that began has moved the room away. A repeated call needs none while it waits.
    handoff.room.dispose();
  }
}

/**
 * Takes over the body and its room. Call it before a job's first `await`. A job that is carried on later, or
 * elsewhere, finds nothing.
 */
export function takeBody(app: App, jobId: string): (Disposable & { body: RequestBody }) | undefined {
  const handoff = handoffs(app).get(jobId);
  return handoff && Object.assign(handoff.room.move(), { body: handoff.body });
}

export function inputsLost(): Failure {
  return new Failure(
    "inputs_lost",
    "The server restarted before this was sent, and input images are not stored. Nothing was charged: ask again.",
  );
}
