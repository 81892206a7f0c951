/** Checks and prices every step of a build, however far down the graph, and sends nothing. */
import { Failure, invalidArgument, StorageFailure } from "../../common/errors.ts";
import type { ToolContext } from "../context.ts";
import { totalPrice } from "../jobs/item.ts";
import type { Planning } from "../jobs/operation.ts";
import type { ProviderName } from "../keys/providers.ts";
import { type Asset, asset as assetSchema, type NewAsset } from "../library/asset.ts";
import { assetReference, resolveImage } from "../library/resolver.ts";
import { UPLOAD_FIT } from "../library/uploads.ts";
import { roundAmount } from "../spending/amounts.ts";
import { assetOfRef, chosenAsset, type Drawing } from "./drawings.ts";
import type { Existing } from "./existing.ts";
import { ASSET, drawnKind, KINDS } from "./kinds.ts";
import type { Manifest, Node } from "./manifest.ts";
import type { Matches } from "./matching.ts";
import { joinFamilies, setPriorities, type Work } from "./schedule.ts";
import type { Source } from "./source.ts";
import { createdFor, inputsOf, missingDirections, planStep, reworded, type Step } from "./steps.ts";

const USUAL_SECONDS = 120;
const MAX_ITEMS_A_CALL = 64;

export interface Quote {
  steps: Step[];
  price: Partial<Record<ProviderName, { min: number; max: number }>>;
  /** Whether any step needs a budget. */
  isPaid: boolean;
  /** Nodes that cannot be built now, for a reason that is no mistake in the manifest. */
  problems: string[];
  notes: string[];
}

export interface Quoting {
  context: ToolContext;
  workspace: string;
  source: Source;
  manifest: Manifest;
  matches: Matches;
  existing: Existing;
  /** Whether sprites that only the lock file knows may be taken into the library. */
  adopt: boolean;
}

export function inDoubt(name: string, { pending }: Drawing): string {
  return `${name}: job ${pending?.job} may have been billed for it, so it is not sent again. ` +
    "Look with check_generation, or name it in redo.";
}

function lacked(name: string): Failure {
  return invalidArgument(
    `It builds on ${name}, which is not in this library or on an account of this server. Add the key of its ` +
      `account, build on its exported picture as a file, or draw it anew with redo.`,
  );
}

class Quoter {
  readonly quote: Quote = { steps: [], price: {}, isPaid: false, problems: [], notes: [] };
  readonly works: Work[] = [];
  readonly accounts = new Map<string, string>();
  /** What each node will be once its step has run. */
  #planned = new Map<string, Asset>();
  #lastStep = new Map<string, Step>();
  #blocked = new Set<string>();

  constructor(private on: Quoting) {}

  async addLevel(level: Node[]): Promise<void> {
    const { matches: { chosen, drafts, wanted } } = this.on;
    const toDraw: Node[] = [];
    for (const node of level) {
      const one = chosen.get(node.name);
      if (!one || !wanted.has(node.name) || node.isBroken || !KINDS.has(node.kind)) continue;
      const isDraft = drafts.has(node.name);
      const host = chosen.get(String(node.fields.of));
      const isShort = node.playback && missingDirections(node, one, host?.directions ?? []).length > 0;
      if (one.pending) this.quote.problems.push(inDoubt(node.name, one));
      if (one.pending || node.needs.some((name) => this.#blocked.has(name))) this.#blocked.add(node.name);
      else if (isDraft) toDraw.push(node);
      else if (isShort) await this.#add("extend", [node], one);
      else if (one.review && !chosenAsset(one)) await this.#add("pick", [node], one);
    }
    const sets = Map.groupBy(toDraw, (node) => drawnKind(node.kind).list ? node.entry : node);
    for (const set of sets.values()) {
      while (set.length > 0) {
        const nodes = set.splice(0, MAX_ITEMS_A_CALL);
        const one = chosen.get(nodes[0]?.name ?? "");
        if (one) await this.#add("draw", nodes, one);
      }
    }
  }

  #plannedAsset(about: Partial<NewAsset>): Asset {
    const blank = { id: crypto.randomUUID(), kind: "character", workspace: this.on.workspace, createdAt: 0 };
    return assetSchema.parse({ ...blank, ...about, status: "processing" });
  }

  /** The asset of a node that another builds on. One with a mistake has a stand-in, so that the other is checked too. */
  async #assetOf(name: string): Promise<Asset | undefined> {
    const { context: { app }, workspace, manifest, matches, existing, adopt } = this.on;
    const one = matches.chosen.get(name);
    const planned = this.#planned.get(name);
    if (planned) return planned;
    if (!one || matches.drafts.has(name)) {
      return manifest.nodes.get(name)?.kind === "character" ? this.#plannedAsset({}) : undefined;
    }
    if (existing.files.has(one.id)) return this.#plannedAsset({ id: one.id, kind: "upload" });
    const ref = chosenAsset(one);
    if (!ref) throw invalidArgument(`It builds on ${name}, which is no picture.`);
    const asset = await assetOfRef(app, workspace, ref, { adopt });
    if (!asset) throw lacked(name);
    return asset;
  }

  #image(assets: Map<string, Asset>): Planning["image"] {
    const { context, workspace, existing } = this.on;
    return (label, text, fit) => {
      const { id: assetId = "", part } = assetReference(text) ?? {};
      const path = existing.files.get(assetId);
      const asset = assets.values().find(({ id }) => id === assetId);
      if (path || asset?.status !== "processing") {
        return resolveImage(context, workspace, label, path ?? text, fit);
      }
      const { width, height } = asset;
      return Promise.resolve({
        assetId,
        part,
        fit,
        width,
        height,
        digest: text,
        summary: text,
        parent: assetId,
      });
    };
  }

  async #add(action: Step["action"], nodes: Node[], drawing: Drawing): Promise<void> {
    const [node] = nodes;
    if (!node) return;
    const kind = drawnKind(node.kind);
    try {
      await this.#plan(action, node, nodes, drawing);
    } catch (error) {
      if (!(error instanceof Failure) || error instanceof StorageFailure) throw error;
      const message = reworded(kind, error.message);
      const key = Object.keys(node.fields).find((key) =>
        key !== "of" && message.split(/\W+/, 6).includes(key)
      );
      const path = kind.list ? node.path.slice(0, 2) : node.path;
      this.on.source.report(key ? [...path, key] : path, message);
    }
  }

  async #plan(action: Step["action"], node: Node, nodes: Node[], drawing: Drawing): Promise<void> {
    const { context, workspace, adopt } = this.on;
    const kind = drawnKind(node.kind);
    const assets = new Map<string, Asset>();
    for (const name of action === "pick" ? [] : inputsOf(node)) {
      const asset = await this.#assetOf(name);
      if (!asset) return;
      assets.set(name, asset);
    }
    const [review] = action === "pick" ? drawing.assets : [];
    const candidates = review && await assetOfRef(context.app, workspace, review, { adopt });
    if (review && !candidates) throw lacked("its candidates");
    if (candidates) assets.set(node.name, candidates);

    const id = crypto.randomUUID();
    const inputs = { nodes, drawing, assets, image: this.#image(assets) };
    const { operation, planned } = await planStep(context, workspace, { id, action }, inputs);
    const pool = operation.pool(context.app);
    const sources = [...assets].filter(([, { id }]) => !planned.computed && planned.sources?.includes(id));
    for (const [name, { upstream }] of sources) {
      if (!upstream || this.accounts.has(name)) continue;
      if (!await pool.get(upstream.keyId)) throw lacked(name);
      this.accounts.set(name, upstream.keyId);
    }

    const provider = pool.provider.name;
    const after = [...new Set(node.needs.flatMap((name) => this.#lastStep.get(name)?.id ?? []))];
    const step: Step = { id, action, nodes: nodes.map(({ name }) => name), after, provider, priority: 0 };
    const { min, max } = totalPrice(planned.items);
    const isFree = planned.free || planned.computed !== undefined;
    const seconds = isFree ? 0 : kind.seconds ?? USUAL_SECONDS;
    this.#record({
      step,
      seconds,
      slots: planned.items.length,
      cost: max,
      sources: sources.map(([name]) => name),
    });
    if (action === "draw" && kind.choice) {
      const pick: Step = { ...step, id: crypto.randomUUID(), action: "pick", after: [id] };
      this.#record({ step: pick, seconds: 0, slots: 0, cost: 0, sources: [] });
    }
    for (const one of nodes) {
      const [created] = createdFor(one, planned);
      if (created) this.#planned.set(one.name, this.#plannedAsset(created));
    }
    this.quote.notes.push(...(planned.notes ?? []).map((note) => `${node.name}: ${reworded(kind, note)}`));
    if (isFree) return;
    const sum = this.quote.price[provider] ?? { min: 0, max: 0 };
    this.quote.price[provider] = { min: roundAmount(sum.min + min), max: roundAmount(sum.max + max) };
    this.quote.isPaid = true;
  }

  #record(work: Work): void {
    this.works.push(work);
    this.quote.steps.push(work.step);
    for (const name of work.step.nodes) this.#lastStep.set(name, work.step);
  }
}

/** An entry that names a file or an id must be one that can be exported, unless that has been done. */
export async function checkExisting(on: Quoting, entries: Set<string>): Promise<void> {
  const { context, workspace, source, manifest, existing, adopt } = on;
  for (const [name, one] of existing.drawings) {
    const [node, path, ref] = [manifest.nodes.get(name), existing.files.get(one.id), one.assets[0]];
    if (!node?.entry || !entries.has(node.entry) || !ref) continue;
    try {
      if (path) await resolveImage(context, workspace, "The file", path, UPLOAD_FIT);
      if (node.kind === ASSET && !await assetOfRef(context.app, workspace, ref, { adopt })) {
        throw invalidArgument("You have no asset with that id. Find it with list_assets.");
      }
    } catch (error) {
      if (!(error instanceof Failure) || error.retryable) throw error;
      source.report(node.path, error.message);
    }
  }
}

/** Mistakes are reported to the source. */
export async function quoteSteps(on: Quoting): Promise<Quote> {
  const quoter = new Quoter(on);
  for (const level of on.manifest.levels) await quoter.addLevel(level);
  for (const { nodes: [name = ""] } of joinFamilies(quoter.works, quoter.accounts)) {
    const message = "It joins assets that are on different accounts. Draw one of them anew with redo.";
    on.source.report(on.manifest.nodes.get(name)?.path ?? [], message);
  }
  setPriorities(quoter.works);
  return quoter.quote;
}
