/** The simulator's records. `mod.ts` explains those that tests see. */
import type { SimulatorOptions } from "../kit.ts";

export type Args = Record<string, unknown>;

export interface Account {
  key: string;
  userId: string;
  generations: number;
  total: number;
  usd: number;
  slots: number;
  status: "active" | "trial" | "expired" | "none" | "enterprise";
  plan: string | null;
  resetsOn: string;
  revoked: boolean;
  balanceProbes: number;
  peakSlots: number;
}

export interface Job {
  id: string;
  tool: string;
  startsAt: number;
  /** Infinite for a job that hangs. */
  endsAt: number;
  expectedMs: number;
  /** Why it will have failed when it ends. */
  failure?: string;
}

/** One direction of an animation. */
export interface Clip {
  direction: string;
  storageId: string;
  action: string;
  frames: number;
  margin: number;
  job: Job;
}

export interface Animation {
  groupId: string;
  name: string;
  type: string;
  action: string;
  clips: Clip[];
}

export interface Asset {
  id: string;
  kind: "character" | "object";
  account: Account;
  name: string;
  stateName: string;
  description: string;
  /** The states of one character or object share this record. */
  group: { id: string; states: Asset[] };
  width: number;
  height: number;
  view: string;
  /** `mannequin`, a quadruped, or `prop`. */
  body: string;
  directions: string[];
  tags: string[];
  /** Which of the looks that fit the description it has. */
  variant: number;
  /** While in review: the variant at each index, with holes where one was taken. */
  candidates?: (number | undefined)[];
  animations: Animation[];
  job: Job;
}

export interface Charge {
  account: string;
  tool: string;
  description: string;
  ids: string[];
  parentId?: string;
  animationGroupId?: string;
  directions?: string[];
  generations: number;
  usd: number;
  at: number;
}

export interface Call {
  key: string | undefined;
  tool: string;
  args: Args;
}

export interface Reply {
  text: string;
  /** PNGs in base64. */
  images?: string[];
  isError?: boolean;
}

export type Fault =
  | ("no-token" | "bad-key" | "not-found" | "not-ready" | "bad-argument")
  | (401 | 429 | 500 | 502 | 503 | 529)
  | ("create-slots" | "animation-slots" | "quota" | "duplicate")
  | ("quota-in-flight" | "heavy-load" | "worker-hiccup" | "hang" | "garbled");

export interface FaultTarget {
  times?: number;
  key?: string;
  tool?: string;
  direction?: string;
  retryAfter?: number;
}

export type Chaos = (call: Call) => Fault | undefined;

export interface Durations {
  create: number;
  animate: number;
}

export interface Switches {
  helpTool: "search_help" | "agent_help";
  framing: "sse" | "json" | "noisy-sse";
  prose: boolean;
  animationUrls: "template" | "listed" | "per-direction";
  reviewUrls: "listed" | "template";
  groupInReceipt: boolean;
  idInStateReceipt: boolean;
  sizeSign: "x" | "×";
  imagesFirst: boolean;
  flagRefusals: boolean;
  renumberCandidates: boolean;
  zipLayout: "states" | "flat";
  hostileZipNames: boolean;
  largerFrames: boolean;
  emptyToolList: boolean;
}

export interface PixelLabOptions extends SimulatorOptions {
  durations?: Partial<Durations>;
  switches?: Partial<Switches>;
}

export const DIRECTIONS = [
  "south",
  "south-east",
  "east",
  "north-east",
  "north",
  "north-west",
  "west",
  "south-west",
];
