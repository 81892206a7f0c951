/** The service's ways of saying no, and the queue of those that a test has ordered. */
import type { Account, Call, Chaos, Fault, FaultTarget, Outage } from "./model.ts";

interface RefusalForm {
  /** For MCP. Without it, the `flagRefusals` switch decides. */
  isError?: boolean;
  /** For REST. */
  status?: number;
  detail?: unknown;
}

/** A "no". MCP sends its text as an HTTP 200 result, and REST its status and detail. */
export class Refusal extends Error {
  readonly isError?: boolean;
  readonly status: number;
  readonly detail: unknown;

  constructor(text: string, { isError, status = 422, detail }: RefusalForm = {}) {
    super(text);
    this.isError = isError;
    this.status = status;
    this.detail = detail ?? text.replace(/^error: (\d+: )?/, "");
  }
}

export function demand(condition: unknown, complaint: string, status?: number): asserts condition {
  if (!condition) throw new Refusal(`error: ${complaint}`, { status });
}

export function problem(status: number, detail: unknown, headers?: HeadersInit): Response {
  return Response.json({ detail }, { status, headers });
}

export function httpFailure(status: number, retryAfter?: number): Response {
  const details: Record<number, string> = {
    401: "Invalid API token",
    429: "Too many requests",
    503: "Service Unavailable",
    529: "Rate limit exceeded",
  };
  const headers = retryAfter === undefined ? undefined : { "retry-after": String(retryAfter) };
  return problem(status, details[status] ?? "Internal Server Error", headers);
}

export const NO_JOB_STARTED = "Failed to start any animation jobs";

export const refusals = {
  noToken: (tool: string) =>
    new Refusal(
      `Error calling tool '${tool}': 401: Missing Authorization header. Send a Bearer token.`,
      { isError: true, status: 401, detail: "Not authenticated" },
    ),
  badKey: (tool: string) =>
    new Refusal(`Error calling tool '${tool}': 401: Invalid API token`, {
      isError: true,
      status: 401,
      detail: "Invalid API token",
    }),
  createSlots: (used: number, slots: number) =>
    new Refusal(`error: rate limit exceeded (${used}/${slots} jobs)`, { isError: false, status: 429 }),
  animationSlots: (tool: string, needed: number, used: number, slots: number) =>
    new Refusal(
      `error: need ${needed} job slots but only ${Math.max(0, slots - used)} available ` +
        `(${used}/${slots} used)\n\nhint: wait for jobs to finish (~30-60s each), then retry`,
      { isError: false, status: tool === "animate_character" ? 500 : 429, detail: NO_JOB_STARTED },
    ),
  quota: (tool: string) =>
    new Refusal(
      `error: no generations or credits remaining${tool.startsWith("animate") ? " for animation" : ""}`,
      { status: 402 },
    ),
  duplicate: () =>
    new Refusal("already queued or complete (nothing re-queued)", { isError: false, status: 409 }),
  notFound: (kind: string) =>
    new Refusal(`error: ${kind === "object" ? "Object" : "Character"} not found`, { status: 404 }),
  notReady: () =>
    new Refusal("error: 404: Character rotation image not found for direction: south", { status: 404 }),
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
    "animation-slots": () => refusals.animationSlots(tool, needed, slots, slots),
    "quota": () => refusals.quota(tool),
    "duplicate": refusals.duplicate,
  };
  return byFault[fault]?.();
}

export const JOB_FAILURES: Partial<Record<Fault, string>> = {
  "quota-in-flight": "You have run out of generations and credits",
  "heavy-load": "Generation failed due to heavy load. Please try again in a moment.",
  "worker-hiccup": "Generation failed: Worker hiccup, please try again",
  "high-demand": "Sorry, we are experiencing high demand and need to temporarily limit free tier.",
  "billed-failure": "Generation failed: the result could not be saved",
};

const OF_A_JOB: Fault[] = ["hang", "short-images", "expired", "unknown-status", "ends-during-cancel"];

const FOR_ANY_TOOL: Fault[] = ["no-token", "bad-key", "not-found", "not-ready", "bad-argument"];

function fits(fault: Fault, tool: string): boolean {
  return typeof fault === "number" || FOR_ANY_TOOL.includes(fault) ||
    /^(create|animate|edit|inpaint|image_to|remove|rotate)_/.test(tool) ||
    (fault === "garbled" && tool === "select_object_frames");
}

export interface Injected extends FaultTarget {
  fault: Fault;
  /** A fault of a job counts as used only once a job has started with it, not if the call is refused. */
  spend?(): void;
}

export class Faults {
  chaos?: Chaos;
  #outages = new Set<Outage & { endsAt: number }>();
  #waiting: (Injected & { times: number })[] = [];

  add(fault: Fault, target: FaultTarget = {}): void {
    this.#waiting.push({ ...target, fault, times: target.times ?? 1 });
  }

  /** Returns the function that ends it. */
  startOutage(outage: Outage, now: number): () => void {
    const running = { ...outage, endsAt: now + (outage.ms ?? Infinity) };
    this.#outages.add(running);
    return () => this.#outages.delete(running);
  }

  outageFor(method: string, key: string | undefined, now: number): Outage | undefined {
    return [...this.#outages].find((outage) =>
      now < outage.endsAt && (outage.only ?? method) === method && (outage.key ?? key) === key
    );
  }

  clear(): void {
    this.#outages.clear();
    this.#waiting = [];
    this.chaos = undefined;
  }

  take(call: Call): Injected | undefined {
    // Polls and probes come at any time, so they would use up faults that were meant for something else.
    const unnamed = call.route?.startsWith("GET") ? undefined : call.tool;
    const next = this.#waiting.find(({ fault, times, key = call.key, tool = unnamed }) =>
      times > 0 && key === call.key && tool === call.tool && fits(fault, tool)
    );
    if (next) {
      const left = next.times - 1;
      const spend = () => next.times = left;
      if (!OF_A_JOB.includes(next.fault) && !JOB_FAILURES[next.fault]) spend();
      return { ...next, spend };
    }
    const fault = this.chaos?.(call);
    return fault && fits(fault, call.tool) ? { fault } : undefined;
  }
}
