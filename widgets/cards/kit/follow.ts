import { useLayoutEffect, useRef, useState } from "react";
import type { z } from "zod";
import { isUnderWay, type JobState } from "./fields.ts";
import { callTool, host } from "./host.ts";
import { isUntracked, needsSignIn, type Outcome } from "./outcome.ts";

export interface ToolCall {
  name: string;
  args: Record<string, unknown>;
}

/** Short, so that progress and early images show while the rest is still being made. */
export const WAIT_SECONDS = 5;

export const checkJob = (jobId: string): ToolCall => ({
  name: "check_generation",
  args: { jobId, wait_seconds: WAIT_SECONDS },
});

const MIN_INTERVAL_MS = 2000;
const MAX_FAILURES = 3;
const MAX_FOLLOW_MS = 15 * 60_000;

export interface Following<T> {
  data: T;
  /** Whether `data` came from a call of the card's own. */
  isFresh: boolean;
  /** Whether the card is asking for updates. When it is not, nothing may suggest that it is. */
  live: boolean;
  /** The server no longer knows the work, which says nothing of how it ended. */
  untracked: boolean;
  /** The server refused the card's credential. The work waits, or goes on unseen. */
  signedOut: boolean;
  /** Its calls kept failing, or it has followed for as long as it will. */
  stalled: boolean;
  resume?: () => void;
}

interface FollowOptions<T> {
  schema: z.ZodType<T>;
  /** The call that brings an update, or nothing once the work has ended. */
  next: (data: T) => ToolCall | undefined;
  /** For a short wait with a deadline of its own: failed calls do not end it. */
  persistent?: boolean;
  /** Recognises a lost sign-in in a reply that is no refusal. */
  showsSignedOut?: (outcome: Outcome) => boolean;
}

/** Keeps `initial` up to date until its work ends, the host stops answering, or the card is torn down. */
export function useFollow<T>(
  initial: T,
  { schema, next, persistent, showsSignedOut }: FollowOptions<T>,
): Following<T> {
  const [latest, setLatest] = useState<T>();
  const data = latest ?? initial;
  const [stopped, setStopped] = useState<"stalled" | "untracked" | "signed-out">();
  const reachable = host.callTool !== undefined && !host.tornDown;
  const live = reachable && !stopped && next(data) !== undefined;
  // The loop outlives the render that started it.
  const persists = useRef(persistent);
  persists.current = persistent;

  async function follow(signal: AbortSignal): Promise<void> {
    const deadline = Date.now() + MAX_FOLLOW_MS;
    let failures = 0;
    for (let call = next(data); call && !signal.aborted;) {
      if (Date.now() > deadline || (failures >= MAX_FAILURES && !persists.current)) {
        return setStopped("stalled");
      }
      const interval = new Promise((resolve) => setTimeout(resolve, MIN_INTERVAL_MS));
      const outcome = await callTool(call.name, call.args, signal);
      if (signal.aborted) return;
      const isSignedOut = outcome.ok ? showsSignedOut?.(outcome) : needsSignIn(outcome.code);
      if (isSignedOut && !persists.current) return setStopped("signed-out");
      if (isUntracked(outcome)) return setStopped("untracked");
      const update = outcome.ok ? schema.safeParse(outcome.data).data : undefined;
      failures = update ? 0 : failures + 1;
      const asked: string = call.name;
      if (update) {
        setLatest(update);
        call = next(update);
      }
      if (call?.name === asked) await interval;
    }
  }

  // A passive effect is cleaned up late enough for one more call to leave after teardown.
  useLayoutEffect(() => {
    const controller = new AbortController();
    if (live) follow(controller.signal);
    return () => controller.abort();
  }, [live]);

  return {
    data,
    isFresh: latest !== undefined,
    live,
    untracked: stopped === "untracked",
    stalled: stopped === "stalled",
    signedOut: stopped === "signed-out",
    resume: reachable ? () => setStopped(undefined) : undefined,
  };
}

export function useJob<T extends { jobId?: string; state?: JobState }>(
  initial: T,
  schema: z.ZodType<T>,
  showsSignedOut?: FollowOptions<T>["showsSignedOut"],
): Following<T> {
  return useFollow(initial, {
    schema,
    showsSignedOut,
    next: ({ jobId, state }) => jobId && isUnderWay(state) ? checkJob(jobId) : undefined,
  });
}
