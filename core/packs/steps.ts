/** A step is one call of an operation. A quote plans it on assets that are only planned, and a build on real ones. */
import { z } from "zod";
import { Failure, invalidArgument } from "../../common/errors.ts";
import { quietContext, type ToolContext } from "../context.ts";
import { type OperationKind, type Planned, planOperation } from "../jobs/engine.ts";
import type { Planning } from "../jobs/operation.ts";
import { PROVIDERS } from "../keys/providers.ts";
import type { Asset } from "../library/asset.ts";
import { assetReference } from "../library/resolver.ts";
import { directionsOfSprite } from "../pixellab/sprite.ts";
import type { Drawing } from "./drawings.ts";
import { drawnKind } from "./kinds.ts";
import { mapInputs, type Node, renameInput } from "./manifest.ts";
import type { Fields, NodeKind, OperationCall } from "./node_kind.ts";

export const step = z.object({
  /** That of its job, chosen beforehand so that it is started only once. */
  id: z.string(),
  /** `extend` adds the directions that an animation lacks, and `pick` keeps a candidate. */
  action: z.enum(["draw", "extend", "pick"]),
  /** Several are icons of one set. */
  nodes: z.array(z.string()),
  /** The steps that it waits for. */
  after: z.array(z.string()),
  provider: z.enum(PROVIDERS),
  priority: z.number().default(0),
  /** The node whose account it must be drawn on. */
  joins: z.string().optional(),
  /** What all the steps that must share its account take, in seconds of a slot and in the upper price. */
  family: z.object({ name: z.string(), seconds: z.number(), cost: z.number() }).optional(),
});

export type Step = z.infer<typeof step>;

export interface PlannedStep {
  operation: OperationKind;
  planned: Planned<unknown>;
  /** The only key that can take it, once its inputs exist. */
  keyId?: string;
}

/** The nodes whose assets its call names. */
export function inputsOf({ needs, copies }: Node): string[] {
  return needs.filter((name) => !copies?.includes(name));
}

/** The directions that an animation should have and does not. A mirrored one needs no west side. */
export function missingDirections({ playback }: Node, one: Drawing, ofSprite: string[]): string[] {
  const wanted = playback?.directions ??
    ofSprite.filter((direction) => !(playback?.mirror && direction.endsWith("west")));
  return wanted.filter((direction) => !one.directions?.includes(direction));
}

/** In the manifest's words. */
export function reworded({ renamed = {} }: NodeKind, message: string): string {
  return message.replace(/\w+_\w+/g, (word) => Object.hasOwn(renamed, word) ? renamed[word] ?? word : word);
}

/** An argument that the chosen operation does not take would be dropped without a word. */
function checkedArguments(kind: NodeKind, { operation, args }: OperationCall, name: string): unknown {
  const shape = operation.args instanceof z.ZodObject ? operation.args.shape : {};
  const given = Object.entries(args).filter(([key, value]) => value !== undefined && key !== "name");
  const named = given.map(([key, value]) => {
    const own = Object.keys(shape).find((argument) => kind.renamed?.[argument] === key) ?? key;
    if (!Object.hasOwn(shape, own)) {
      throw invalidArgument(`${key} does not go with the rest of it. Leave it out.`);
    }
    return [own, value];
  });
  const { data, error } = operation.args.safeParse({ ...Object.fromEntries(named), name });
  if (!error) return data;
  throw invalidArgument(error.issues.map(({ path, message }) => `${path.join(".")}: ${message}.`).join(" "));
}

export interface StepInputs {
  nodes: Node[];
  /** That of the first node. */
  drawing: Drawing;
  /** The asset of each node that it needs. For `pick`, the review, under the node's own name. */
  assets: Map<string, Asset>;
  image: Planning["image"];
}

function callOf(
  { action }: Pick<Step, "action">,
  { nodes, drawing, assets }: StepInputs,
  node: Node,
): OperationCall {
  const kind = drawnKind(node.kind);
  const review = assets.get(node.name);
  if (action === "pick" && kind.choice && review) return kind.choice(review, drawing.pick ?? 0);
  const fields: Fields = mapInputs(node, (text) => renameInput(text, (name) => assets.get(name)?.id ?? name));
  const sprite = node.playback && assets.get(String(node.fields.of));
  if (sprite) {
    const directions = missingDirections(node, drawing, directionsOfSprite(sprite));
    Object.assign(fields, { directions, group: drawing.group, name: node.part });
  }
  const { list, operations: [operation] } = kind;
  if (list && node.part) {
    fields[list] = Object.fromEntries(nodes.map(({ part, fields }) => [part, fields[list]]));
  }
  const call = kind.call?.(fields, (id) => assets.values().find((asset) => asset.id === id));
  if (call) return call;
  if (!operation) throw new Error(`The kind ${kind.name} has no operation`);
  return { operation, args: fields };
}

export async function planStep(
  context: ToolContext,
  workspace: string,
  one: Pick<Step, "id" | "action">,
  inputs: StepInputs,
): Promise<PlannedStep> {
  const { app, caller } = context;
  const [node] = inputs.nodes;
  if (!node) throw new Error("A step has no node");
  const kind = drawnKind(node.kind);
  const { toolset } = kind;
  if (
    !app.settings.ATELIER_TOOLSETS.includes(toolset) || caller.accessKey?.toolsets.includes(toolset) === false
  ) {
    throw new Failure(
      "toolset_not_allowed",
      `It needs the ${toolset} tools. Ask the server's owner for them.`,
    );
  }
  const call = callOf(one, inputs, node);
  const inputOf = (id: string | undefined): Asset => {
    const asset = inputs.assets.values().find((asset) => asset.id === id);
    if (asset) return asset;
    throw invalidArgument("A picture can be named only in a key that takes another asset.");
  };
  // As for a remote caller, so that no argument can name a path, and no file is saved outside the project.
  const confined = quietContext(app, { accessKey: caller.accessKey, local: false }, "build_pack");
  const args = checkedArguments(kind, call, node.entry ?? node.name);
  const planned = await planOperation(confined, workspace, call.operation, args, {
    job: { id: one.id, createdAt: app.clock.now() },
    asset(id, wanted) {
      const asset = inputOf(id);
      if (!wanted || asset.kind === wanted) return Promise.resolve(asset);
      throw invalidArgument(`It must build on a ${wanted}, and names an asset of the kind ${asset.kind}.`);
    },
    image(label, text, fit) {
      inputOf(assetReference(text)?.id);
      return inputs.image(label, text, fit);
    },
  });
  return { operation: call.operation, planned };
}

/** The assets that a plan makes for one of its nodes: an icon's is the one of its name. */
export function createdFor(
  node: Node,
  { creates = [], items }: Planned<unknown>,
): NonNullable<typeof creates> {
  if (drawnKind(node.kind).list && node.part) return creates.filter(({ name }) => name === node.part);
  return creates.filter(({ id }) => items.some(({ assetId }) => assetId === id));
}
