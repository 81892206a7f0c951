/** The simulator's records. `mod.ts` explains those that tests see. */
import type { SimulatorOptions } from "../kit.ts";
import type { Switches } from "./switches.ts";

export type Args = Record<string, unknown>;
export type Maybe<T> = T | null | undefined;

export interface Size {
  width: number;
  height: number;
}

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

/** `price` is in generations. It was paid with `generations`, and the rest with `usd` of credits. */
export interface Bill {
  price: number;
  generations: number;
  usd: number;
}

export interface Job {
  id: string;
  account: Account;
  tool: string;
  price: number;
  /** Absent if nothing was charged, or all was refunded. */
  billed?: Bill & { charge: Charge };
  createdAt: number;
  /** Until then it waits in the queue. */
  startsAt: number;
  /** Infinite for a job that hangs. */
  endsAt: number;
  expectedMs: number;
  fault?: Fault;
  /** Why it will have failed when it ends. */
  failure?: string;
  isCancelled: boolean;
  readsAfterEnd: number;
  /** What `last_response` repeats of the request. */
  echo: Record<string, unknown>;
  /** What `last_response` gains on completion. A function, so that only what is read gets drawn. */
  result(): Record<string, unknown>;
  /** What the getter of a font or a portrait adds. */
  downloads?: object;
}

/** One direction of an animation. */
export interface Clip {
  direction: string;
  storageId: string;
  action: string;
  frames: number;
  canvas: Size;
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
  /** The words that it is drawn from, which a rename does not change. */
  look: string;
  /** A pack's words for single candidates. */
  items?: string[];
  palette?: Maybe<string[]>;
  /** The states of one character or object share this record. */
  group: { id: string; states: Asset[] };
  width: number;
  height: number;
  view: string;
  /** `mannequin`, a quadruped, `custom` or `prop`. */
  body: string;
  hasSkeleton: boolean;
  isFromRest: boolean;
  createdAt: number;
  directions: string[];
  tags: string[];
  /** Which of the looks that fit the description it has. */
  variant: number;
  /** While in review: the variant at each index, with holes where one was taken. */
  candidates?: (number | undefined)[];
  animations: Animation[];
  job: Job;
}

/** A tileset, a set of tiles or a panel. */
export interface Artwork {
  id: string;
  kind: "topdown" | "sidescroller" | "isometric" | "tiles-pro" | "ui";
  job: Job;
  /** Its own fields in a list. */
  row: object;
  /** What its getter gives once it is drawn. */
  detail(): object;
}

export interface StoredFile {
  job: Job;
  bytes(): Uint8Array<ArrayBuffer>;
}

export interface Charge extends Bill {
  account: string;
  tool: string;
  route?: string;
  description: string;
  ids: string[];
  parentId?: string;
  animationGroupId?: string;
  directions?: string[];
  jobIds: string[];
  /** Generations given back for failed and cancelled jobs. The bill is what remains. */
  refunded: number;
  at: number;
}

export interface Call {
  key: string | undefined;
  tool: string;
  args: Args;
  /** Method and path, if it came through REST. */
  route?: string;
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
  | ("quota-in-flight" | "heavy-load" | "worker-hiccup" | "high-demand" | "billed-failure")
  | ("hang" | "garbled" | "short-images" | "expired" | "unknown-status" | "ends-during-cancel");

export interface FaultTarget {
  times?: number;
  key?: string;
  tool?: string;
  direction?: string | string[];
  retryAfter?: number;
}

export interface Outage {
  /** How long it lasts on the simulator's clock. Without it, until it is ended. */
  ms?: number;
  status?: number;
  only?: "POST";
  key?: string;
  /** The requests take effect, and only their replies are replaced. */
  takesEffect?: boolean;
}

export type Chaos = (call: Call) => Fault | undefined;

export interface Durations {
  create: number;
  animate: number;
  queue?: number;
  listLag?: number;
  balanceLag?: number;
}

export interface PixelLabOptions extends SimulatorOptions {
  durations?: Partial<Durations>;
  clockSkew?: number;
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
