/**
 * An operation is one kind of paid work, declared once. It says what to send and how to read the replies. The
 * engine does the rest for all of them: keys, the queue, marking, following, retrying, storing and charging.
 */
import type { z } from "zod";
import type { Failure } from "../../common/errors.ts";
import type { Transaction } from "../../store/database.ts";
import type { App } from "../app.ts";
import type { ToolContext } from "../context.ts";
import type { KeyPool } from "../keys/pool.ts";
import type { Asset, NewAsset, NewFile } from "../library/asset.ts";
import type { ImageFit, LoadedImage, ResolvedImage } from "../library/image_input.ts";
import type { Bill, Item } from "./item.ts";
import type { Job } from "./kind.ts";

/** What an operation may use to check and price a call. Nothing here writes or pays. */
export interface Planning {
  context: ToolContext;
  workspace: string;
  /** The id and start of the job to be, for ids that follow from them. */
  job: { id: string; createdAt: number };
  /** One of the caller's assets, which may be unfinished. Throws `resource_not_found`. */
  asset(id: string, kind?: Asset["kind"]): Promise<Asset>;
  /** Reads an image argument. `label` names it in messages. */
  image(label: string, text: string, fit: ImageFit): Promise<ResolvedImage>;
}

/** A call that has been checked and priced. A dry run shows it, and a real one becomes a job. */
export interface Plan<Input> {
  /** Stored with the job: no secret and no image. */
  input: Input;
  /** A label, such as the prompt or the animation's name. */
  what: string;
  /** With the images, what makes two calls identical. It must hold no fresh id. */
  identity: unknown;
  items: Pick<Item, "name" | "prompt" | "assetId" | "others" | "price">[];
  /**
   * How items share requests: `each` has its own, side by side (the default); `all` go in one, on one slot; `fit`
   * sends as many as the key has free slots, one request at a time.
   */
  batching?: "each" | "all" | "fit";
  /** The assets that it makes. They are in the library at once, as `processing`, so their ids never change. One that no item names comes of the first. */
  creates?: Omit<NewAsset, "workspace" | "status" | "createdAt" | "jobId">[];
  /** Assets that it names by their upstream ids. It waits until they are finished, and goes to their key. */
  sources?: string[];
  /** The only key that can take it, for a reason other than `sources`. */
  keyId?: string;
  /** The key to use if it has a free slot. Any other will do. */
  preferredKeyId?: string;
  /** Stored with the job, and given back under the same names when it is sent. */
  images?: Record<string, ResolvedImage>;
  /** What a lost request is recognised by upstream. Requests that share one go one at a time on each key. */
  signature?: string;
  /** It starts no work upstream and costs nothing, so it takes no slot and stays out of the ledger. */
  free?: boolean;
  /** It needs no upstream and so no key: `compute` makes it, once these jobs of its sources have ended too. */
  computed?: { after: string[] };
  /** What the caller should know about how its arguments were taken. */
  notes?: string[];
  /** A further limit, checked and counted with the job's admission. It throws to refuse. */
  admit?(tx: Transaction): Promise<void>;
}

/** What a finished item adds to the library. */
export interface Yield {
  /** The id of an asset that the plan named, or a further one, whose id must be the same each time. */
  asset: string | NewAsset;
  /** Each replaces any file at its path. */
  files?: NewFile[];
  /** Fills in the rest. A new asset is `completed` unless this says otherwise. It may run more than once. */
  edit?(asset: Asset): void;
}

/** What the upstream has said about one item. */
export type Outcome =
  /** It is being drawn, or waits upstream. `upstreamId` is the id there of the asset that the item creates. */
  | { state: "accepted"; receipt: unknown; upstreamId?: string; percent?: number; bill?: Bill }
  | { state: "made"; bill?: Bill; yields?: Yield[]; value?: unknown; receipt?: unknown }
  /**
   * Nothing was made. A `Refusal` says that nothing was billed either, and is tried again if it is retryable or
   * another key may do. With any other failure, `bill` is what was billed, if that could be read.
   */
  | { state: "failed"; failure: Failure; bill?: Bill }
  /** It can no longer be found out. */
  | { state: "unknown"; failure: Failure };

/** Some items of a job, on the key that was chosen for them. */
export interface Batch<Input> {
  app: App;
  job: Job<Input>;
  items: Item[];
  key: { id: string; secret: string };
}

export interface PaidRequest {
  /** Stored with the mark that is written before the request leaves, as each item's `note`. */
  note?: unknown;
  /**
   * Makes one attempt, and reports each item as soon as it is known. What is thrown stands for the items not yet
   * reported: a `Refusal` as unbilled, anything else as lost. So do items that are never reported.
   */
  send(report: (item: string, outcome: Outcome) => void): Promise<void>;
}

/** Another request with the same signature on the same key, which is in flight or was lost. */
export interface Rival {
  jobId: string;
  workspace: string;
  sentAt: number;
}

export interface Operation<Args = unknown, Input = unknown, Output extends z.ZodObject = z.ZodObject> {
  /** Stored with each job, so it never changes. */
  name: string;
  pool(app: App): KeyPool;
  /** What callers give. */
  args: z.ZodType<Args>;
  input: z.ZodType<Input>;
  /** Refuses whatever the upstream is known to refuse, so that a dry run is as strict as the real call. */
  plan(args: Args, planning: Planning): Promise<Plan<Input>>;
  /** For `fit`: false while the next request needs something that the items under way have yet to reveal. */
  maySend?(job: Job<Input>): boolean;
  /** Builds the request, with free calls at most. `sources` are finished, and as they stand now. */
  request(
    batch: Batch<Input> & { sources: Asset[]; images: Record<string, LoadedImage> },
  ): PaidRequest | Promise<PaidRequest>;
  /** Makes an item of a `computed` plan. After a crash it runs again. */
  compute?(
    work: Omit<Batch<Input>, "key" | "items"> & { sources: Asset[]; images: Record<string, LoadedImage> },
    item: Item,
  ): Promise<Yield[]>;
  /**
   * One free look at an accepted item. What it throws is a failure to look, and it is asked again. If
   * `job.cancelled` is set, it also cancels the item upstream where that is still free.
   */
  follow?(batch: Batch<Input>, item: Item): Promise<Outcome>;
  /**
   * Looks, by free calls, for what a lost request made: outcomes by item name, for those that it is sure of.
   * `rivals` reads who else could have made the same, and is to be called after the look.
   */
  reconcile?(batch: Batch<Input>, rivals: () => Promise<Rival[]>): Promise<Record<string, Outcome>>;
  /** What `view` adds to the fields that every job has. */
  output: Output;
  /** The job in any state, as callers see it. Its outcomes are in `job.items`. */
  view(job: Job<Input>, context: ToolContext): z.input<Output> | Promise<z.input<Output>>;
}
