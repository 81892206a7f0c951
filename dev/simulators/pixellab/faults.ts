/** The service's ways of saying no, and the queue of those that a test has ordered. */
import type { Account, Call, Chaos, Fault, FaultTarget } from "./model.ts";

/** A "no" that travels as an HTTP 200 result. Without `isError`, the `flagRefusals` switch decides. */
export class Refusal extends Error {
  constructor(text: string, readonly isError?: boolean) {
    super(text);
  }
}

export function demand(condition: unknown, complaint: string): asserts condition {
  if (!condition) throw new Refusal(`error: ${complaint}`);
}

export const refusals = {
  noToken: (tool: string) =>
    new Refusal(
      `Error calling tool '${tool}': 401: Missing Authorization header. Send a Bearer token.`,
      true,
    ),
  badKey: (tool: string) => new Refusal(`Error calling tool '${tool}': 401: Invalid API token`, true),
  createSlots: (used: number, slots: number) =>
    new Refusal(`error: rate limit exceeded (${used}/${slots} jobs)`, false),
  animationSlots: (needed: number, used: number, slots: number) =>
    new Refusal(
      `error: need ${needed} job slots but only ${Math.max(0, slots - used)} available ` +
        `(${used}/${slots} used)\n\nhint: wait for jobs to finish (~30-60s each), then retry`,
      false,
    ),
  quota: (tool: string) =>
    new Refusal(
      `error: no generations or credits remaining${tool.startsWith("animate") ? " for animation" : ""}`,
    ),
  duplicate: () => new Refusal("already queued or complete (nothing re-queued)", false),
  notFound: (kind: string) => new Refusal(`error: ${kind === "object" ? "Object" : "Character"} not found`),
  notReady: () => new Refusal("error: 404: Character rotation image not found for direction: south"),
};

/** The refusal that an injected fault stands for, if it is one that stops the call. */
export function refusalFor(fault: Fault, { tool, args }: Call, { slots }: Account): Refusal | undefined {
  const needed = Array.isArray(args.directions) ? args.directions.length : 8;
  const byFault: Partial<Record<Fault, () => Refusal>> = {
    "no-token": () => refusals.noToken(tool),
    "bad-key": () => refusals.badKey(tool),
    "not-found": () => refusals.notFound(tool.includes("object") ? "object" : "character"),
    "not-ready": refusals.notReady,
    "bad-argument": () => new Refusal("error: frame_count must be an even number between 4 and 16"),
    "create-slots": () => refusals.createSlots(slots, slots),
    "animation-slots": () => refusals.animationSlots(needed, slots, slots),
    "quota": () => refusals.quota(tool),
    "duplicate": refusals.duplicate,
  };
  return byFault[fault]?.();
}

export const JOB_FAILURES: Partial<Record<Fault, string>> = {
  "quota-in-flight": "You have run out of generations and credits",
  "heavy-load": "Generation failed due to heavy load. Please try again in a moment.",
  "worker-hiccup": "Generation failed: Worker hiccup, please try again",
};

const FOR_ANY_TOOL: Fault[] = ["no-token", "bad-key", "not-found", "not-ready", "bad-argument"];

function fits(fault: Fault, tool: string): boolean {
  return typeof fault === "number" || FOR_ANY_TOOL.includes(fault) || /^(create|animate)_/.test(tool) ||
    (fault === "garbled" && tool === "select_object_frames");
}

export interface Injected extends FaultTarget {
  fault: Fault;
  /** A fault of a job counts as used only once a job has started with it, not if the call is refused. */
  spend?(): void;
}

export class Faults {
  chaos?: Chaos;
  #waiting: (Injected & { times: number })[] = [];

  add(fault: Fault, target: FaultTarget = {}): void {
    this.#waiting.push({ ...target, fault, times: target.times ?? 1 });
  }

  clear(): void {
    this.#waiting = [];
    this.chaos = undefined;
  }

  take(call: Call): Injected | undefined {
    const next = this.#waiting.find(({ fault, times, key = call.key, tool = call.tool }) =>
      times > 0 && key === call.key && tool === call.tool && fits(fault, tool)
    );
    if (next) {
      const left = next.times - 1;
      const spend = () => next.times = left;
      if (next.fault !== "hang" && !JOB_FAILURES[next.fault]) spend();
      return { ...next, spend };
    }
    const fault = this.chaos?.(call);
    return fault && fits(fault, call.tool) ? { fault } : undefined;
  }
}
