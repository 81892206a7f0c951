/** What the tools that spend generations have in common: each becomes an order. */
import { Buffer } from "node:buffer";
import { z } from "zod";
import { type Cost, times } from "../../clients/pixellab/costs.ts";
import { referencesIn } from "../../clients/pixellab/references.ts";
import { type Arguments, type AssetKind, directionsOf } from "../../clients/pixellab/vocabulary.ts";
import { HOUR } from "../../common/clock.ts";
import { Failure, invalidArgument } from "../../common/errors.ts";
import { deleteBlob, putBlob } from "../../store/blobs.ts";
import type { Resource } from "../../core/pixellab/resources.ts";
import { workspaceAccess } from "../_access.ts";
import { repeatArgument, startJob, waitForJob } from "../../core/jobs/calls.ts";
import type { ToolContext } from "../../core/context.ts";
import { defineTool, type Tool } from "../_tool.ts";
import { ownResource } from "../../core/pixellab/assets.ts";
import { withLocalImages } from "../../core/pixellab/local_images.ts";
import { orderJob } from "../../core/pixellab/order/job.ts";
import { answeredParts, jobCount, type Order, order } from "../../core/pixellab/order/record.ts";
import { viewOrder } from "../../core/pixellab/order/view.ts";
import { REPLY_WAIT_SECONDS, throwUnlessAnswered } from "../../core/pixellab/outcome.ts";
import { receiptOutput } from "../../core/pixellab/output.ts";
import { pixelLabPool } from "../../core/pixellab/upstream.ts";

const MAX_QUEUE = 100;
/** Longer arguments are stored apart from their job. */
const INLINE_CHARACTERS = 4000;

/** What is known of the asset that a call works on. */
export interface Sprite {
  directions: string[];
  /** Its longer side in pixels. */
  side?: number;
  /** The directions that the named animation group already has. */
  animated: string[];
}

export interface Plan {
  /** Of the whole of a create, and of each direction of an animation. */
  price: Cost;
  directions: string[];
  /** The call only asks for a quote or for instructions. */
  inquiry?: boolean;
}

interface PaidTool<Input extends z.ZodObject> extends Pick<Tool, "name" | "title" | "description"> {
  kind: AssetKind;
  action: "create" | "animate";
  input: Input;
  plan(args: z.output<Input>, sprite: Sprite): Plan;
}

const ownArguments = z.object({
  dry_run: z.boolean().optional().describe(
    "Only report the estimated cost and the directions. Nothing is sent.",
  ),
  repeat: repeatArgument,
});

/** An upload, job or gallery image is the owner's, and its account is known only if the pool has just one. */
async function keyOfUntraceable({ app, caller }: ToolContext, reference: string): Promise<string> {
  const [only, ...others] = caller.local ? await pixelLabPool(app).list() : [];
  if (only && others.length === 0) return only.id;
  const message = `The image ${JSON.stringify(reference.slice(0, 60))} was not made through this server. ` +
    "Give an https URL or base64.";
  throw new Failure("resource_not_found", message);
}

/** The assets that the arguments name, which must be the caller's and on one account, and that account's key. */
async function routeOf(
  context: ToolContext,
  workspace: string,
  kind: AssetKind,
  args: Arguments,
): Promise<{ sources: Resource[]; keyId?: string }> {
  const { assets, untraceable } = referencesIn(args);
  const ownersKey = untraceable && await keyOfUntraceable(context, untraceable);
  const sources: Resource[] = [];
  for (const id of assets) {
    sources.push(await ownResource(context, workspace, id, id === args[`${kind}_id`] ? kind : undefined));
  }
  if (new Set(sources.map(({ keyId }) => keyId)).size > 1) {
    throw invalidArgument(
      "These assets are on different PixelLab accounts, so one call cannot name them all by id. " +
        "Give the images by their https URLs.",
    );
  }
  return { sources, keyId: sources[0]?.keyId ?? ownersKey };
}

function spriteOf(source: Resource | undefined, args: Arguments): Sprite {
  return {
    directions: directionsOf(source?.direction_count ?? 8),
    side: source?.width && Math.max(source.width, source.height ?? 0),
    animated: source?.animated?.[String(args.animation_group_id)] ?? [],
  };
}

function subjectOf(args: Arguments): string {
  const words = args.description ?? args.edit_description;
  if (words !== undefined) return String(words).slice(0, 2000);
  const { animation_name, display_name, template_animation_id, action_description, animation_description } =
    args;
  const name = animation_name ?? display_name ?? template_animation_id ?? action_description ??
    animation_description;
  return String(name ?? "animation").slice(0, 200);
}

async function place(
  context: ToolContext,
  workspace: string,
  draft: Order,
  { args, repeat }: { args: Arguments; repeat?: boolean },
): Promise<z.input<typeof receiptOutput>> {
  const { db } = context.app;
  const json = JSON.stringify(args);
  const blob = json.length > INLINE_CHARACTERS ? await putBlob(db, Buffer.from(json), 2 * HOUR) : undefined;
  const full =
    `This workspace already has ${MAX_QUEUE} PixelLab requests waiting. Let some finish, then ask again.`;
  const started = await startJob(context, orderJob, {
    owner: workspace,
    data: { ...draft, args: blob ?? json },
    what: draft.subject,
    identity: args,
    repeat,
    limit: {
      group: "pixellab",
      max: MAX_QUEUE,
      refusal: new Failure("provider_keys_busy", full, { retryable: true }),
    },
    spending: {
      provider: "pixellab",
      amount: draft.inquiry ? 0 : draft.price.max * jobCount(draft, draft.directions),
    },
  });
  if (blob && started.repeated) await deleteBlob(db, blob);
  const job = await waitForJob(context, orderJob, started, {
    seconds: REPLY_WAIT_SECONDS,
    until: ({ state }) => state === "queued",
  });
  context.note({
    route: draft.keyId ? "sticky" : "acquire",
    key: answeredParts(job)[0]?.keyId ?? draft.keyId,
  });
  // A receipt that names no id is still delivered.
  if (draft.assetId || answeredParts(job).length === 0) throwUnlessAnswered(job);
  return { ...viewOrder(job), repeated: job.repeated };
}

export function paidTool<Input extends z.ZodObject>(
  { kind, action, input, plan, ...tool }: PaidTool<Input>,
): Tool {
  const takesImages = Object.keys(input.shape).some((name) => /base64|image/.test(name));
  return defineTool({
    ...tool,
    description: tool.description +
      (takesImages ? " Over stdio, a file path can stand in for any base64." : ""),
    input: input.extend(ownArguments.shape),
    output: receiptOutput,
    hints: { readOnly: false, destructive: false, idempotent: false, openWorld: true },
    access: workspaceAccess,
    card: { name: "sprite", invoking: "Asking PixelLab…", invoked: "Asked PixelLab" },
    async run(given, context, workspace) {
      const { dry_run: _dryRun, repeat: _repeat, ...forUpstream }: Arguments = given;
      const { dry_run: isDryRun, repeat } = ownArguments.parse(given);
      const args = await withLocalImages(forUpstream, context.caller);
      const { sources, keyId } = await routeOf(context, workspace, kind, args);
      const [source] = sources;
      const { directions, ...planned } = plan(given as z.output<Input>, spriteOf(source, args));
      const draft = order.parse({
        ...planned,
        kind,
        args: "",
        subject: subjectOf(args),
        sources: sources.map(({ id }) => id),
        keyId,
        assetId: action === "animate" ? source?.id : undefined,
        directions: [...new Set(directions)],
      });
      if (!isDryRun) return await place(context, workspace, draft, { args, repeat });
      return {
        kind,
        status: "dry_run",
        directions: draft.directions,
        estimated_cost: times(draft.price, jobCount(draft, draft.directions)),
        next: "Nothing was sent. Call again without dry_run to go ahead.",
      };
    },
  });
}
