/** What the operations for tilesets, pixel images and edits share: one request for each item, and its follower. */
import { z } from "zod";
import { ART_LISTS, ART_PAGE_SIZE, jobPictures, wordsOf } from "../../../clients/pixellab/art_replies.ts";
import type { ArtRequest } from "../../../clients/pixellab/art_requests.ts";
import { Failure } from "../../../common/errors.ts";
import type { Size } from "../../../common/geometry.ts";
import { digest } from "../../../common/secrets.ts";
import type { App } from "../../app.ts";
import type { Item } from "../../jobs/item.ts";
import type { Batch, Outcome, Plan, Planning, Rival, Yield } from "../../jobs/operation.ts";
import type { Asset } from "../../library/asset.ts";
import type { LoadedImage } from "../../library/image_input.ts";
import { requireFileStore } from "../../library/storage.ts";
import { billOf, followJob } from "../follow.ts";
import { findUnrecordedIn, INTAKE_MS } from "../lost_replies.ts";
import { definePixelLabOperation, type PixelLabOperation } from "../operations/define.ts";
import type { ImageArguments } from "../operations/images.ts";
import { pixelLabArt } from "../upstream.ts";
import { type ArtInput, artOutput, sentNote, viewArt } from "./view.ts";

/** Under load a job says that it is completed before all its pictures are there. */
const PATIENT_LOOKS = 10;

const receipt = z.object({
  jobId: z.string().optional(),
  id: z.string().optional(),
  looks: z.number().default(0),
});

/** A checked call. */
export interface Design<Settings>
  extends Pick<Plan<unknown>, "what" | "items" | "sources" | "computed" | "signature" | "notes"> {
  route: string;
  /** Stored with the job. */
  settings: Settings;
  creates: NonNullable<Plan<unknown>["creates"]>;
}

export interface Inputs {
  app: App;
  item: Item;
  sources: Asset[];
  images: Record<string, LoadedImage>;
}

/** What there is to make an item's assets from, once its work has ended. */
export interface Drawn extends z.output<typeof jobPictures> {
  app: App;
  secret: string;
  item: Item;
  /** Of what PixelLab keeps in the account. */
  upstreamId?: string;
  /** What is missing by now will not come. */
  isFinal: boolean;
}

export interface PaddedRequest extends ArtRequest {
  /** The picture went on a larger canvas, which is to be cut from the result. */
  padding?: { size: Size; canvas: Size };
}

export interface Art<Args extends z.ZodObject, Settings> {
  name: string;
  args: Args;
  settings: z.ZodType<Settings>;
  design(args: z.output<Args>, images: ImageArguments, planning: Planning): Promise<Design<Settings>>;
  request(settings: Settings, inputs: Inputs): Promise<PaddedRequest>;
  /** `undefined` if the result does not show yet. */
  collect(settings: Settings, drawn: Drawn): Promise<Yield[] | undefined>;
  compute?(settings: Settings, inputs: Inputs): Promise<Yield[]>;
}

type Collect<Settings> = Art<z.ZodObject, Settings>["collect"];

/** Work that was found after a lost reply has no job to read, and its failure shows only in its list. */
async function isListedAsFailed({ app, key }: Batch<unknown>, item: Item, id?: string): Promise<boolean> {
  const { listed } = sentNote.parse(item.note);
  const page = listed && await pixelLabArt(app).list(key.secret, listed.list, 0);
  return page?.rows.some((row) => row.id === id && row.hasFailed) ?? false;
}

async function follow<Settings>(
  collect: Collect<Settings>,
  batch: Batch<ArtInput<Settings>>,
  item: Item,
): Promise<Outcome> {
  const { app, key: { secret }, job: { data } } = batch;
  const work = receipt.parse(item.receipt);
  const isFinal = work.looks >= PATIENT_LOOKS;
  const outcome = await followJob(batch, item, work, async (job) => {
    if (!job && await isListedAsFailed(batch, item, work.id)) {
      return new Failure("upstream_error", "PixelLab could not draw it, and gave no reason. Ask again.");
    }
    const drawn = {
      ...jobPictures.parse(job?.result ?? {}),
      app,
      secret,
      item,
      upstreamId: work.id,
      isFinal,
    };
    const yields = await collect(data.settings, drawn);
    if (yields || !job) return yields;
    // What the account keeps may still show, but a job that holds the only copy has no more to give.
    if (isFinal && !work.id) {
      return new Failure("upstream_error", "PixelLab ended the work, and gave no picture that can be read.");
    }
    if (!isFinal) work.looks++;
  });
  return outcome.state === "accepted" ? { ...outcome, receipt: work } : outcome;
}

/** Only what stays in the account can be found again. A loose image has nothing but its job, which no list shows. */
async function reconcile(
  batch: Batch<unknown>,
  rivals: () => Promise<Rival[]>,
): Promise<Record<string, Outcome>> {
  const { app, key, job, items: [item] } = batch;
  const listed = sentNote.safeParse(item?.note).data?.listed;
  if (!item?.request || !listed) return {};
  const { sentAt, keyId } = item.request;
  // The sheets of one set of icons all have the same words.
  const isAmbiguous = job.items.some(({ name, state, request }) =>
    name !== item.name && request?.keyId === keyId && (state === "sent" || state === "unknown")
  );
  if (isAmbiguous) return {};
  const read = (offset: number) => pixelLabArt(app).list(key.secret, listed.list, offset);
  const [only, ...others] = await findUnrecordedIn(batch, { pageSize: ART_PAGE_SIZE, read }, {
    from: sentAt,
    until: sentAt + INTAKE_MS,
    rivals,
    matches: ({ words, hasFailed }) => !hasFailed && digest(words) === listed.words,
  });
  if (!only || others.length > 0) return {};
  return { [item.name]: { state: "accepted", receipt: { id: only.id }, upstreamId: only.id } };
}

export function defineArt<Args extends z.ZodObject, Settings>(
  art: Art<Args, Settings>,
): PixelLabOperation<Args, ArtInput<Settings>, typeof artOutput> {
  const { name, args, compute } = art;
  return definePixelLabOperation<Args, ArtInput<Settings>, typeof artOutput>({
    name,
    args,
    input: z.object({ kind: z.string(), route: z.string(), settings: art.settings }),
    async plan(given, read, planning) {
      requireFileStore(planning.context.app, "the result");
      const { route, settings, ...design } = await art.design(given, read, planning);
      const { images, parents } = read;
      const { sources = [], creates } = design;
      return {
        ...design,
        input: { kind: creates[0]?.kind ?? "pixel_image", route, settings },
        identity: { settings, sources, labels: creates.map(({ kind, name }) => [kind, name]) },
        creates: creates.map((draft) => ({ ...draft, parents: [...new Set([...sources, ...parents])] })),
        images,
        notes: [
          ...design.notes ?? [],
          ...Object.values(images).flatMap(({ note }) => note ?? []),
        ],
      };
    },
    async request({ app, key: { secret }, job: { data }, items: [item], sources, images }) {
      if (!item) throw new Error("A request needs an item");
      const { padding, ...request } = await art.request(data.settings, { app, item, sources, images });
      const list = ART_LISTS[request.route];
      const listed = list ? { list, words: digest(wordsOf(request.body)) } : undefined;
      const note: z.input<typeof sentNote> = { route: request.route, padding, listed };
      return {
        note,
        async send(report): Promise<void> {
          const reply = await pixelLabArt(app).draw(secret, request);
          if ("jobId" in reply) {
            return report(item.name, {
              state: "accepted",
              receipt: receipt.parse(reply),
              upstreamId: reply.id,
            });
          }
          const drawn = { ...jobPictures.parse(reply), app, secret, item: { ...item, note }, isFinal: true };
          const yields = await art.collect(data.settings, drawn);
          if (yields) report(item.name, { state: "made", yields, bill: billOf(reply.usage, item) });
        },
      };
    },
    compute: compute && (({ job, ...inputs }, item) => compute(job.data.settings, { ...inputs, item })),
    follow: (batch, item) => follow(art.collect, batch, item),
    reconcile,
    output: artOutput,
    view: viewArt,
  });
}
