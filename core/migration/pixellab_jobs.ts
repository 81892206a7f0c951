/** A job that creates or animates. The older release ended it at PixelLab's receipt, and may have split it. */
import { z } from "zod";
import { customMotionType, defaultStateName } from "../../clients/pixellab/vocabulary.ts";
import { digest } from "../../common/secrets.ts";
import type { Transaction } from "../../store/database.ts";
import { format1Key, receiptKey } from "../../store/format.ts";
import { type Item, item } from "../jobs/item.ts";
import { isOpen } from "../jobs/record.ts";
import { getProviderKey } from "../keys/records.ts";
import type { Asset, NewAsset } from "../library/asset.ts";
import { assetIdOfUpstream, getAsset } from "../library/records.ts";
import { animationSignature } from "../pixellab/operations/animation_plan.ts";
import { signatureOf } from "../pixellab/operations/creation.ts";
import { argumentsOf, type CarriedInput, LONGEST_WORK_MS } from "./carried_call.ts";
import * as released from "./released.ts";
import {
  doneItem,
  failedItem,
  type ItemDraft,
  type Translator,
  unknownItem,
  unsentItem,
} from "./translation.ts";

const text = z.string().optional().catch(undefined);
const labels = z.object({
  name: text,
  mode: text,
  state_name: text,
  template_animation_id: text,
  action_description: text,
  animation_group_id: text,
});

type Sent = released.ReleasedRequest & { step: string };

interface Call extends released.PaidCall {
  job: released.ReleasedJob;
  requests: Sent[];
  /** The sprite that it made or animates, if the library has it. */
  sprite?: Asset;
  /** Whether the work of an answered request is followed. The sprite itself shows what came of any other. */
  isFollowed(request: Sent): boolean;
}

function requestsOf({ steps }: released.ReleasedJob): Sent[] {
  return Object.entries(steps).filter(([step]) => /^request-\d+$/.test(step))
    .map(([step, { value }]) => ({ ...released.request.parse(value), step }));
}

function sentAs({ step, keyId, sentAt }: Sent): Item["request"] {
  return { id: step, keyId, sentAt };
}

function billOf({ price }: Call, { outcome, cost }: Sent, shares: number): Item["bill"] {
  if (!outcome) return undefined;
  if (outcome !== "processing") return { count: 0 };
  if (cost !== undefined) return { count: cost / shares };
  return price.min === price.max ? { count: price.max } : undefined;
}

/** One that is still open is looked for by the engine, which ends it as unknown if it is not found. */
function lostItem(draft: ItemDraft, { job }: Call): Item {
  return isOpen(job) ? item.parse({ ...draft, state: "sent" }) : unknownItem(draft, job, job.error);
}

function unsent(draft: ItemDraft, { job, inquiry, gaveUp }: Call): Item {
  // An inquiry was free, and sending it as a request would not be.
  if (isOpen(job) && !inquiry && !gaveUp) return item.parse({ ...draft, state: "waiting" });
  const message = gaveUp ??
    (job.state === "unknown" ? "It was not sent, since an earlier reply was lost." : "");
  return message ? failedItem(draft, job, { code: "not_sent", message }) : unsentItem(draft, job);
}

function creationItem(call: Call, madeId: string | undefined): Item {
  const { job, price, sprite, requests: [request] } = call;
  // A sprite that has no id yet takes its job's.
  const draft = { name: "sprite", price, assetId: job.state === "failed" ? undefined : job.id };
  if (!request) return unsent(draft, call);
  const sent = { ...draft, request: sentAs(request), bill: billOf(call, request, 1) };
  if (!madeId) {
    return released.isSettled(job) ? doneItem({ ...sent, assetId: undefined }, job) : lostItem(sent, call);
  }
  const accepted = { ...sent, assetId: sprite?.id ?? madeId, receipt: { id: madeId } };
  const wasDeleted = !sprite && job.steps[`${request.step}-accounted`];
  const isUnderWay = !wasDeleted && (sprite?.status ?? "processing") === "processing";
  return isUnderWay && call.isFollowed(request)
    ? item.parse({ ...accepted, state: "accepted" })
    : doneItem(accepted, job);
}

function animationItems(call: Call): Item[] {
  const { job, price, requests, sprite, assetId: spriteId } = call;
  const assetId = sprite?.id ?? spriteId;
  const sent = requests.flatMap((request) => {
    const { outcome, groupId: group } = request;
    const directions = request.started ?? request.directions;
    return directions.map((name) => {
      const draft = {
        ...{ name, assetId, price, request: sentAs(request) },
        bill: billOf(call, request, directions.length),
        note: { spriteId, group, namesakes: [], replaced: {} },
      };
      if (!outcome) return call.inquiry ? unsentItem({ name, price }, job) : lostItem(draft, call);
      const answered = { ...draft, receipt: { group } };
      const isFollowed = outcome === "processing" && call.isFollowed(request);
      return isFollowed ? item.parse({ ...answered, state: "accepted" }) : doneItem(answered, job);
    });
  });
  const rest = requests.at(-1)?.rest ?? call.directions;
  return [...sent, ...rest.map((name) => unsent({ name, assetId, price }, call))];
}

function inputOf(call: Call, given: z.infer<typeof labels>): CarriedInput {
  const { job, kind, subject, directions, requests, sprite, assetId } = call;
  const [first] = requests;
  const isIdle = first?.outcome && requests.every(({ outcome }) => outcome !== "processing");
  const shared = {
    // The books of a settled job are closed, so nothing more may be sent under it.
    args: released.isSettled(job) ? undefined : call.args,
    answer: isIdle && first.outcome ? { status: first.outcome, text: first.text ?? "" } : undefined,
  };
  if (!assetId) {
    const isState = job.tool.endsWith("_state");
    const stateName = isState ? given.state_name ?? defaultStateName(subject) : undefined;
    return {
      ...shared,
      creation: { kind, prompt: subject, name: given.name, stateName, directions, references: {} },
    };
  }
  const custom = given.action_description && customMotionType(given.action_description);
  const animation = {
    ...{ kind, assetId: sprite?.id ?? assetId, name: subject, replaces: [], references: {} },
    type: given.template_animation_id ?? custom,
    group: given.animation_group_id,
  };
  return { ...shared, animation };
}

function draftsOf(
  call: Call,
  input: CarriedInput,
  [made]: Item[],
  parents: string[],
  mode?: string,
): NewAsset[] {
  const { job, kind, subject: description, directions } = call;
  if (!input.creation || !made?.assetId || made.state === "done" || made.state === "failed") return [];
  const { name, stateName } = input.creation;
  return [{
    ...{ id: made.assetId, workspace: job.owner, kind, name, description, parents, createdAt: job.createdAt },
    status: "processing",
    details: { direction_count: directions.length, state_name: stateName, mode },
  }];
}

function signatureFor({ creation, animation }: CarriedInput): string | undefined {
  if (creation) return digest(signatureOf(creation.kind, creation.stateName ?? creation.prompt));
  return animation && digest(animationSignature(animation));
}

export const translatePaidCall: Translator = async (job, { db }) => {
  const data = released.paidCall.parse(job.data);
  const requests = requestsOf(job);
  const ourId = async (id: string): Promise<string> => await assetIdOfUpstream(db, "pixellab", id) ?? id;
  const spriteId = data.assetId ?? requests[0]?.id ?? data.adoptedId;
  const resourceKey = ["resource", spriteId ?? ""];
  const [sprite, resource, receipt, sources, args, key] = await Promise.all([
    spriteId ? ourId(spriteId).then((id) => getAsset(db, id)) : undefined,
    db.get(format1Key(resourceKey), released.resource),
    db.get(receiptKey(resourceKey), z.unknown()),
    Promise.all(data.sources.map(ourId)),
    argumentsOf(db, data.args),
    getProviderKey(db, "pixellab", requests[0]?.keyId ?? ""),
  ]);
  if (resource && !receipt) return undefined;

  const mayBeRunning = Boolean(key && sprite && resource?.holds.length);
  const isFollowed = ({ sentAt }: Sent): boolean =>
    !released.isSettled(job) || (mayBeRunning && db.clock.now() - sentAt < LONGEST_WORK_MS);
  const call = { ...data, job, requests, sprite, isFollowed };
  const items = data.assetId ? animationItems(call) : [creationItem(call, spriteId)];
  const given = labels.parse(args ?? {});
  const input = inputOf(call, given);
  const signature = signatureFor(input);
  const batching = data.assetId ? "fit" : "each";
  return {
    data: input,
    plan: { provider: "pixellab", batching, prompt: data.subject, sources, keyId: data.keyId, signature },
    items,
    drafts: draftsOf(call, input, items, sources, given.mode),
  };
};

/** Takes a job out of the older process's queue, where everything behind it would wait for good. */
export async function leaveReleasedQueue(tx: Transaction, job: released.ReleasedJob): Promise<void> {
  tx.delete(format1Key(["waiting_line", job.createdAt, job.id]));
  const { assetId } = released.paidCall.parse(job.data);
  if (!assetId) return;
  const key = format1Key(["resource", assetId]);
  const sprite = await tx.get(key, z.looseObject({ queued: z.array(z.string()).default([]) }));
  if (sprite?.queued.includes(job.id)) {
    tx.set(key, {
      ...sprite,
      queued: sprite.queued.filter((id) => id !== job.id),
    });
  }
}
