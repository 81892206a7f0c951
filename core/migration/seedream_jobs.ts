import { z } from "zod";
import { platformOf } from "../../clients/ark/models.ts";
import { parseDimensions } from "../../clients/ark/sizes.ts";
import { format1Key } from "../../store/format.ts";
import { FREE, type Item, item } from "../jobs/item.ts";
import { isOpen } from "../jobs/record.ts";
import type { Money, NewAsset } from "../library/asset.ts";
import { IMAGE_PATH, listPriceOn } from "../seedream/pictures.ts";
import { ledgerRow } from "../spending/ledger.ts";
import { imageDraft } from "./assets.ts";
import { imageSettings, isSettled, type ReleasedJob, type Upgrade } from "./released.ts";
import { doneItem, failedItem, type Translator, unknownItem, unsentItem } from "./translation.ts";

const outcome = z.discriminatedUnion("state", [
  z.object({ state: z.literal("made"), url: z.string(), size: z.string().optional(), expiresAt: z.number() }),
  z.object({ state: z.enum(["failed", "unknown"]), code: z.string(), message: z.string() }),
]);

const imagesData = z.object({
  settings: imageSettings,
  pixels: z.number(),
  folder: z.string().optional(),
  /** By index, from 1. */
  outcomes: z.record(z.string(), outcome),
});

const descriptionData = z.object({ question: z.string(), model: z.string() });

type ImagesData = z.infer<typeof imagesData>;

function imageId({ id, createdAt }: ReleasedJob, index: number): string {
  const time = Math.floor(createdAt).toString(36).padStart(9, "0");
  return `img_${time}${id.replaceAll("-", "").slice(0, 12)}${index.toString(36)}`;
}

/** Only a request's ledger row says which key it went to. A settled job's rows are copied, so nothing asks. */
async function requestOf({ db }: Upgrade, job: ReleasedJob, step: string): Promise<Item["request"]> {
  const key = format1Key(["ledger", job.createdAt, job.id, step]);
  const row = isSettled(job) ? undefined : await db.get(key, ledgerRow);
  return { id: step, keyId: row?.providerKeyId ?? "", sentAt: job.createdAt };
}

function priceOf({ settings }: Upgrade, data: ImagesData, size = ""): Money | undefined {
  const { width = data.pixels, height = 1 } = parseDimensions(size) ?? {};
  const outputs = { pixels: [width * height], references: data.settings.references.length };
  return listPriceOn(platformOf(settings.ARK_BASE_URL), data.settings.model, outputs);
}

async function translateImage(
  upgrade: Upgrade,
  job: ReleasedJob,
  data: ImagesData,
  index: number,
): Promise<{ item: Item; draft?: NewAsset }> {
  const { settings, folder, outcomes: { [index]: outcome } } = data;
  const step = `draw-${settings.series ? 1 : index}`;
  const id = imageId(job, index);
  const origin = {
    id,
    workspace: job.owner,
    jobId: job.id,
    index,
    settings,
    folder,
    createdAt: job.createdAt,
  };
  const draft = imageDraft(origin, upgrade.settings);
  const unsent = {
    name: String(index),
    assetId: id,
    price: { min: 1, max: 1, money: priceOf(upgrade, data) },
  };
  if (!outcome && !job.steps[step]) {
    // References were held in memory alone.
    const canBeSent = isOpen(job) && settings.references.length === 0;
    return canBeSent
      ? { item: item.parse({ ...unsent, state: "waiting" }), draft }
      : { item: unsentItem(unsent, job) };
  }
  const sent = { ...unsent, request: await requestOf(upgrade, job, step) };
  if (outcome?.state !== "made") {
    return {
      item: outcome?.state === "failed" ? failedItem(sent, job, outcome) : unknownItem(sent, job, outcome),
    };
  }
  const made = doneItem({ ...sent, bill: { count: 1, money: priceOf(upgrade, data, outcome.size) } }, job);
  // The process may have died between noting the link and recording the image.
  const isRecorded = !isOpen(job) ||
    await upgrade.db.get(format1Key(["image", job.owner, id]), z.unknown());
  const files = [{ path: IMAGE_PATH, urls: [outcome.url], urlsExpireAt: outcome.expiresAt }];
  return { item: made, draft: isRecorded ? undefined : { ...draft, status: "completed", files } };
}

export const translateImages: Translator = async (job, upgrade) => {
  const data = imagesData.parse(job.data);
  const { settings, pixels } = data;
  const images = await Promise.all(
    Array.from({ length: settings.count }, (_, at) => translateImage(upgrade, job, data, at + 1)),
  );
  return {
    data: { settings, pixels },
    plan: { provider: "ark", batching: settings.series ? "all" : "each", prompt: settings.prompt },
    items: images.map(({ item }) => item),
    drafts: images.flatMap(({ draft }) => draft ?? []),
  };
};

export const translateDescription: Translator = async (job, upgrade) => {
  const data = descriptionData.parse(job.data);
  const { ask } = job.steps;
  const unsent = { name: "answer", price: FREE };
  const sent = { ...unsent, request: await requestOf(upgrade, job, "ask") };
  let answer = ask ? unknownItem(sent, job, job.error) : unsentItem(unsent, job);
  if (ask?.state === "done") answer = doneItem({ ...sent, value: ask.value, bill: { count: 0 } }, job);
  return { data, plan: { provider: "ark", batching: "each", prompt: data.question }, items: [answer] };
};
