/** What all operations that make a new character or object share. */
import { z } from "zod";
import { unbilledFailure } from "../../../clients/pixellab/refusals.ts";
import type { Pictures, Submission } from "../../../clients/pixellab/requests.ts";
import type { FetchedSprite, SpriteSummary } from "../../../clients/pixellab/sprites.ts";
import { type AssetKind, directionsOf, FIRST_STATE_NAMES } from "../../../clients/pixellab/vocabulary.ts";
import { Failure } from "../../../common/errors.ts";
import type { Item, Price } from "../../jobs/item.ts";
import type { Batch, Outcome, Plan, Planning, Rival, Yield } from "../../jobs/operation.ts";
import type { Asset } from "../../library/asset.ts";
import { getAsset } from "../../library/records.ts";
import { followJob } from "../follow.ts";
import { findUnrecorded, INTAKE_MS } from "../lost_replies.ts";
import { receiptOutput, spriteKind, viewReceipt } from "../receipt.ts";
import { filesOf, newCandidates, takeFacts } from "../fetched_sprite.ts";
import {
  detailsOf,
  isSprite,
  requireUpstreamId,
  setDetails,
  type Sprite,
  type SpriteDetails,
} from "../sprite.ts";
import { pixelLab } from "../upstream.ts";
import { definePixelLabOperation, type PixelLabOperation } from "./define.ts";
import { type ImageArguments, picturesOf } from "./images.ts";

const ITEM = "sprite";

export const creationInput = z.object({
  kind: spriteKind,
  prompt: z.string(),
  name: z.string().optional(),
  /** Set for a further state of the source. */
  stateName: z.string().optional(),
  directions: z.array(z.string()),
  references: z.record(z.string(), z.string()),
});
const receipt = z.object({
  id: z.string(),
  jobId: z.string().optional(),
  generations: z.number().optional(),
});

type CreationInput = z.infer<typeof creationInput>;
type OnKey = Pick<Batch<unknown>, "app" | "key">;

/** A checked call: what to send, and what is known of the sprite before it is drawn. */
export interface Design<Request> {
  request: Request;
  price: Price;
  prompt: string;
  details: Partial<SpriteDetails> & { direction_count: number };
  size?: { width: number; height: number };
  /** The sprite that it is a state of, or takes its style from. */
  source?: Asset;
  notes?: string[];
}

export interface Creation<Args extends z.ZodObject, Request> {
  name: string;
  kind: AssetKind;
  args: Args;
  /** What is stored of the arguments. Parsing drops the rest, such as the images. */
  request: z.ZodType<Request>;
  design(args: z.output<Args>, images: ImageArguments, planning: Planning): Promise<Design<unknown>>;
  /** `sourceId` is PixelLab's. */
  submission(request: Request, pictures: Pictures, sourceId: string | undefined): Submission;
}

export function signatureOf(kind: AssetKind, words: string): string {
  return `${kind} ${words}`;
}

function planOf<Request>(
  kind: AssetKind,
  name: string | undefined,
  { request, price, prompt, details, size, source, notes }: Design<Request>,
  { images, references, keyId, parents }: ImageArguments,
): Plan<CreationInput & { request: Request }> {
  const id = crypto.randomUUID();
  const stateName = details.state_name;
  const directions = directionsOf(details.direction_count);
  return {
    input: { kind, prompt, name, stateName, directions, references, request },
    what: name ?? prompt,
    identity: { name, request, references, source: source?.id },
    items: [{ name: ITEM, assetId: id, price }],
    creates: [{
      id,
      kind,
      name: name ?? (stateName ? source?.name : undefined),
      description: prompt,
      parents: [...new Set([source?.id ?? [], parents].flat())],
      ...size,
      details,
    }],
    sources: source && [source.id],
    keyId,
    images,
    signature: signatureOf(kind, stateName ?? prompt),
    notes,
  };
}

/** Most routes take no name and none takes tags. Ours stand whether or not PixelLab takes them. */
async function label(
  { app, key }: OnKey,
  asset: Sprite,
  fetched: FetchedSprite,
  rename: boolean,
): Promise<void> {
  const sprite = { kind: asset.kind, id: fetched.id };
  try {
    if (rename && asset.name && asset.name !== fetched.name) {
      await pixelLab(app).rename(key.secret, sprite, asset.name);
      fetched.name = asset.name;
    }
    if (asset.tags.some((tag) => !fetched.tags.includes(tag))) {
      fetched.tags = await pixelLab(app).setTags(key.secret, sprite, asset.tags);
    }
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    app.log("pixellab_label_failed", { asset: asset.id, code: error.code });
  }
}

/** Only the MCP getter tells why a character failed whose job we cannot read. */
async function failureOf({ app, key, job }: Batch<CreationInput>, id: string): Promise<Failure> {
  const notes = job.data.kind === "character"
    ? await pixelLab(app).characterNotes(key.secret, id)
    : undefined;
  const failure = unbilledFailure(notes?.error ?? "it gave no reason.");
  // Without a bill to read, only the failures that are known to be free count as free.
  return failure.reason === "other" ? new Failure(failure.code, failure.message) : failure;
}

/** What a new sprite that PixelLab has finished adds to the library. */
export async function yieldOf(
  on: OnKey,
  item: Item,
  fetched: FetchedSprite,
  { isState }: { isState: boolean },
): Promise<Yield[]> {
  const made = await getAsset(on.app.db, item.assetId ?? "");
  if (!made || !isSprite(made)) return [];
  // All the states of a sprite share one name at PixelLab.
  await label(on, made, fetched, !isState);
  const edit = (asset: Asset): void => {
    asset.upstream = { provider: "pixellab", keyId: on.key.id, id: fetched.id };
    // A candidate may have been drawn from words of its own.
    if (!isState) asset.description = fetched.prompt || asset.description;
    takeFacts(asset, fetched, on.app.clock.now());
    // This may run again after some have been kept.
    if (detailsOf(asset).candidates.length === 0) setDetails(asset, { candidates: newCandidates(fetched) });
  };
  return [{ asset: made.id, files: filesOf(fetched), edit }];
}

function follow(batch: Batch<CreationInput>, item: Item): Promise<Outcome> {
  const { app, key, job: { data: { kind, stateName } } } = batch;
  const { id, ...work } = receipt.parse(item.receipt);
  return followJob(batch, item, work, async () => {
    const fetched = await pixelLab(app).sprite(key.secret, { kind, id });
    if (!fetched) {
      return new Failure("resource_not_found", `The ${kind} was deleted before it could be read.`);
    }
    if (fetched.status === "processing") return undefined;
    if (fetched.status === "failed") return await failureOf(batch, id);
    return await yieldOf(batch, item, fetched, { isState: stateName !== undefined });
  });
}

/** What PixelLab shows as a state's prompt is not documented, so a state is known by its name. */
function isSameDesign({ prompt, stateName, directions }: CreationInput, row: SpriteSummary): boolean {
  if (row.directionCount !== directions.length) return false;
  if (stateName) return row.stateName?.trim() === stateName;
  return row.prompt.trim() === prompt && (!row.stateName || FIRST_STATE_NAMES.includes(row.stateName));
}

async function reconcile(
  batch: Batch<CreationInput>,
  rivals: () => Promise<Rival[]>,
): Promise<Record<string, Outcome>> {
  const { job: { data }, items: [item] } = batch;
  if (!item?.request) return {};
  const { sentAt } = item.request;
  const [only, ...others] = await findUnrecorded(batch, {
    kind: data.kind,
    from: sentAt,
    until: sentAt + INTAKE_MS,
    rivals,
    // An earlier attempt that failed is still in the account, with the same description.
    matches: (row) => isSameDesign(data, row) && (row.status !== "failed" || item.retries === 0),
  });
  if (!only || others.length > 0) return {};
  return { [ITEM]: { state: "accepted", receipt: { id: only.id }, upstreamId: only.id } };
}

export function defineCreation<Args extends z.ZodObject, Request>(
  creation: Creation<Args, Request>,
): PixelLabOperation<Args, CreationInput & { request: Request }, typeof receiptOutput> {
  const { name, kind, args } = creation;
  return definePixelLabOperation<Args, CreationInput & { request: Request }, typeof receiptOutput>({
    name,
    args,
    input: creationInput.extend({ request: creation.request }),
    async plan(given, images, planning) {
      const design = await creation.design(given, images, planning);
      const request = creation.request.parse(design.request);
      return planOf(kind, creationInput.shape.name.parse(given.name), { ...design, request }, images);
    },
    request({ app, key, job: { data }, images, sources: [source] }) {
      const pictures = picturesOf(images, data.references);
      const submission = creation.submission(data.request, pictures, source && requireUpstreamId(source));
      return {
        async send(report): Promise<void> {
          const created = await pixelLab(app).create(key.secret, submission);
          report(ITEM, { state: "accepted", receipt: created, upstreamId: created.id });
        },
      };
    },
    follow,
    reconcile,
    output: receiptOutput,
    async view(job, { app }) {
      const shown = { ...viewReceipt(job, kind), name: job.data.name, directions: job.data.directions };
      const made = job.state === "done" ? await getAsset(app.db, shown.id ?? "") : undefined;
      if (made?.status !== "review") return shown;
      return {
        ...shown,
        status: "review",
        next: "See them with view_asset, then call select_object_frames.",
      };
    },
  });
}
