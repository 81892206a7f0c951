/** Starting the job of one step, at most once however often the build is killed, and seeing it to its end. */
import { z } from "zod";
import { MINUTE, SECOND } from "../../common/clock.ts";
import { Failure } from "../../common/errors.ts";
import type { Key, Transaction } from "../../store/database.ts";
import { getAccessKey, isActiveKey } from "../accounts/access_keys.ts";
import { quietContext, type ToolContext } from "../context.ts";
import { cancelJob } from "../jobs/calls.ts";
import { startOperation } from "../jobs/engine.ts";
import { countOf, totalPrice } from "../jobs/item.ts";
import { isActive, type JobRecord } from "../jobs/record.ts";
import { watchJob } from "../jobs/records.ts";
import { type JobRun, Suspended } from "../jobs/run.ts";
import { jobRunner } from "../jobs/runner.ts";
import type { Asset } from "../library/asset.ts";
import { assetNotFound } from "../library/records.ts";
import { resolveImage } from "../library/resolver.ts";
import { sumOf } from "../spending/amounts.ts";
import { assetOfRef, type AssetRef, chosenAsset, type Drawing, drawingKey, settled } from "./drawings.ts";
import type { PackData } from "./job.ts";
import { OPERATIONS } from "./kinds.ts";
import type { Node } from "./manifest.ts";
import { Placement } from "./placement.ts";
import { createdFor, inputsOf, type PlannedStep, planStep, type Step } from "./steps.ts";
import { BUILD_KEPT_MS } from "./stored_build.ts";

/** It is written with its job's admission. `cost` is the upper estimate until the job has ended, and then the bill. */
export const stepRow = z.object({
  id: z.string(),
  cost: z.number(),
  hasEnded: z.boolean().optional(),
  problem: z.string().optional(),
});

export type StepRow = z.infer<typeof stepRow>;

export function stepsKey(build: string): Key {
  return ["pack_step", build];
}

/** A build's nodes, and the drawings of those that exist or are under way. */
export interface Graph {
  nodes: Map<string, Node>;
  chosen: Map<string, Drawing>;
  /** The pack's rows, by id. */
  rows: Map<string, Drawing>;
}

export class Children {
  #placement: Placement;

  constructor(private run: JobRun<PackData>, private graph: Graph) {
    this.#placement = new Placement(run.app.clock);
  }

  drawingOf(name: string): Drawing {
    const one = this.graph.chosen.get(name);
    if (!one) throw new Error("A node has no drawing");
    return this.graph.rows.get(one.id) ?? one;
  }

  async plan(step: Step): Promise<PlannedStep> {
    const { app, record: { owner } } = this.run;
    const context = await this.#context(step);
    const nodes = step.nodes.flatMap((name) => this.graph.nodes.get(name) ?? []);
    const [name = ""] = step.nodes;
    const drawing = this.drawingOf(name);
    const refs = step.action === "pick"
      ? [[name, drawing.assets[0]] as const]
      : nodes.slice(0, 1).flatMap(inputsOf).map((need) => [need, chosenAsset(this.drawingOf(need))] as const);
    const assets = new Map(
      await Promise.all(refs.map(async ([need, ref]) => [need, await this.#asset(ref)] as const)),
    );
    const result = await planStep(context, owner, step, {
      ...{ nodes, drawing, assets },
      image: (label, text, fit) => resolveImage({ app, caller: { local: false } }, owner, label, text, fit),
    });
    const anchor = step.joins && await this.#asset(chosenAsset(this.drawingOf(step.joins)));
    if (anchor) result.planned.keyId ??= anchor.upstream?.keyId;
    const source = assets.values().find(({ id }) => result.planned.sources?.includes(id));
    return { ...result, keyId: result.planned.keyId ?? source?.upstream?.keyId };
  }

  /** The job, its drawings and its row are one write, so a job never exists that the pack does not know of. */
  async start(step: Step, { operation, planned, keyId }: PlannedStep): Promise<StepRow> {
    const { run, graph } = this;
    const { pack } = run.data;
    const row = { id: step.id, cost: totalPrice(planned.items).max };
    const isFirst = step.action === "draw" || undefined;
    const drawings = step.nodes.flatMap((name) => graph.nodes.get(name) ?? []).map((node) => {
      const one = this.drawingOf(node.name);
      const assets = isFirst ? createdFor(node, planned).map(({ id }) => ({ id })) : one.assets;
      return { ...one, assets, pending: { job: step.id, isFirst } };
    });
    const admit = async (tx: Transaction): Promise<void> => {
      const key = [...stepsKey(run.id), step.id];
      const [build, earlier] = await Promise.all([run.requireLease(tx), tx.get(key, stepRow)]);
      // The run that follows reads how things stand.
      if (build.cancelled || earlier) throw new Suspended();
      await planned.admit?.(tx);
      tx.set(key, row, BUILD_KEPT_MS);
      for (const one of drawings) tx.set(drawingKey(pack, one.id), one);
    };
    const { preferredKeyId, priority } = await this.#placement.place(operation.pool(run.app), step, keyId);
    await startOperation(await this.#context(step), operation, { ...planned, admit, preferredKeyId }, {
      repeat: true,
      priority,
    });
    for (const one of drawings) graph.rows.set(one.id, one);
    return row;
  }

  /** Waits for a step's job, and records what came of it. Gives nothing if the run stops first. */
  async finish(step: Step, row: StepRow, cancellation: AbortSignal): Promise<StepRow | undefined> {
    const { run, graph: { rows } } = this;
    const { db } = run.app;
    let job = await this.#wait(step, AbortSignal.any([run.signal, cancellation]));
    if (job && isActive(job) && !run.signal.aborted) {
      const operation = OPERATIONS.get(job.kind);
      if (operation) await cancelJob(run.app, operation, job.id);
      job = await this.#wait(step, run.signal);
    }
    if (job && isActive(job)) return undefined;
    const before = step.nodes.map((name) => this.drawingOf(name));
    const after = await Promise.all(before.map((one) => settled(db, one, job)));
    const failed = job?.items.filter(({ error }) => error) ?? [];
    const which = job?.state === "done" && failed.length > 0
      ? `Not made: ${failed.map(({ name }) => name).join(", ")}. `
      : "";
    const isLeftOut = after.some((one) => !one || one.pending);
    const reason = failed[0]?.error?.message ?? (isLeftOut ? "It did not come with the reply." : undefined);
    const cost = job ? sumOf(job.items, countOf) : row.cost;
    const ended = { id: step.id, cost, hasEnded: true, problem: reason && which + reason };
    await db.transact(async (tx) => {
      await run.requireLease(tx);
      tx.set([...stepsKey(run.id), step.id], ended, BUILD_KEPT_MS);
      for (const [at, { id }] of before.entries()) {
        if (after[at]) tx.set(drawingKey(run.data.pack, id), after[at]);
        else tx.delete(drawingKey(run.data.pack, id));
      }
    });
    for (const [at, { id }] of before.entries()) {
      const one = after[at];
      if (one) rows.set(id, one);
      else rows.delete(id);
    }
    return ended;
  }

  /** A job that runs here announces its changes, so only one that runs elsewhere is polled. */
  async #wait({ id }: Step, signal: AbortSignal): Promise<JobRecord | undefined> {
    const runner = jobRunner(this.run.app);
    const pollMs = (): number => runner.isRunning(id) ? MINUTE : SECOND;
    let job: JobRecord | undefined;
    for await (job of watchJob(this.run.app.db, id, { pollMs, signal })) {
      const operation = job && OPERATIONS.get(job.kind);
      if (!job || !operation || !isActive(job)) break;
      await runner.resume(operation, job);
    }
    return job;
  }

  /** A step counts against the caller's access key as it stands now. */
  async #context({ id }: Step): Promise<ToolContext> {
    const { app, record: { accessKeyId, local } } = this.run;
    const accessKey = accessKeyId ? await getAccessKey(app.db, accessKeyId) : undefined;
    if (accessKeyId && !(accessKey && isActiveKey(accessKey, app.clock.now()))) {
      throw new Failure(
        "access_revoked",
        "The access key that started this build was revoked or has expired.",
      );
    }
    return quietContext(app, { local, accessKey }, "build_pack", id);
  }

  async #asset(ref: AssetRef | undefined): Promise<Asset> {
    const { app, record: { owner } } = this.run;
    const asset = ref && await assetOfRef(app, owner, ref, { adopt: false });
    if (!asset) throw assetNotFound(ref?.id ?? "");
    return asset;
  }
}
