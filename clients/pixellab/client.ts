import { z } from "zod";
import { type Clock, SECOND } from "../../common/clock.ts";
import { parseJson } from "../../common/json.ts";
import { isLoopback } from "../../common/loopback.ts";
import { download } from "../download.ts";
import { retryAfterMs, send } from "../http.ts";
import { type BackgroundJob, backgroundJob } from "./background_job.ts";
import { callTool, type CharacterNotes, readCharacterNotes, readReceipt } from "./mcp.ts";
import { type Animating, animating, type Created, created } from "./receipts.ts";
import { failureOfStatus, isRefusal, refused, serverFault } from "./refusals.ts";
import type { Submission } from "./requests.ts";
import { type FetchedSprite, fetchedSprite, type SpriteSummary, spriteSummary } from "./sprites.ts";
import { type Arguments, type AssetKind, type Page, SERVICE } from "./vocabulary.ts";

export const IMAGE_ORIGIN = "https://backblaze.pixellab.ai";
export const PAGE_SIZE = 100;

const FREE_TIMEOUT = 15 * SECOND;
const PAID_TIMEOUT = 60 * SECOND;

/** Concurrent jobs by monthly allowance. PixelLab does not publish them, so a refusal's figure overrules. */
const SLOTS_BY_ALLOWANCE = [[10_000, 20], [5000, 10], [0, 8]] as const;

const balanceReply = z.object({
  credits: z.object({ usd: z.number() }).nullish(),
  subscription: z.object({
    status: z.string().nullish(),
    plan: z.string().nullish(),
    generations: z.number().nullish(),
    total: z.number().nullish(),
  }).nullish(),
}).refine(({ credits, subscription }) => credits || subscription);

const listReply = z.union([
  z.object({ characters: z.array(spriteSummary) }).transform(({ characters }) => characters),
  z.object({ objects: z.array(spriteSummary) }).transform(({ objects }) => objects),
]);

/** A delete that did not work is still a 200. */
const deleteReply = z.object({
  success: z.boolean(),
  error: z.string().nullish(),
  deleted_count: z.number().nullish(),
});

export interface Balance {
  /** Generations that can be spent now. */
  generations: number;
  /** US dollars, which PixelLab spends once the generations are gone. */
  credits: number;
  /** How many jobs the plan is expected to run at once. */
  slots: number;
  plan?: string;
}

/** A character or object, by its id at PixelLab. */
export interface SpriteId {
  kind: AssetKind;
  id: string;
}

interface RestRequest {
  method?: "GET" | "POST" | "PATCH" | "DELETE";
  path: string;
  body?: Arguments;
  /** It pays for or makes something, so it must not be sent again when its reply is lost. */
  paid?: boolean;
  timeoutMs?: number;
}

function pathOf({ kind, id }: SpriteId): string {
  return `/${kind}s/${encodeURIComponent(id)}`;
}

/** Each method makes one attempt. A `Refusal` is thrown for what PixelLab turned down, unbilled. */
export class PixelLabClient {
  /** Where the REST API and the download routes are. */
  readonly origin: string;
  readonly #mcpUrl: string;
  readonly #clock: Clock;

  constructor({ mcpUrl, clock }: { mcpUrl: string; clock: Clock }) {
    this.origin = new URL(mcpUrl).origin;
    this.#mcpUrl = mcpUrl;
    this.#clock = clock;
  }

  /** The cheapest check of a key. It is free. */
  async balance(key: string): Promise<Balance> {
    const { credits, subscription } = await this.#rest(key, { path: "/balance" }, balanceReply);
    const allowance = subscription?.total ?? 0;
    return {
      // What is left on an expired plan is frozen.
      generations: subscription?.status === "expired" ? 0 : Math.max(0, subscription?.generations ?? 0),
      credits: Math.max(0, credits?.usd ?? 0),
      slots: subscription?.status === "trial"
        ? 1
        : SLOTS_BY_ALLOWANCE.find(([from]) => allowance >= from)?.[1] ?? 8,
      plan: subscription?.plan ?? undefined,
    };
  }

  /** Sends any paid REST request, and reads its receipt. */
  submit<T>(key: string, request: RestRequest, receipt: z.ZodType<T>): Promise<T> {
    return this.#rest(key, { ...request, method: "POST", paid: true }, receipt);
  }

  async create(key: string, submission: Submission): Promise<Created> {
    if ("path" in submission) return await this.submit(key, submission, created);
    const { id, generations } = readReceipt(await this.#tool(key, submission.tool, submission.args, true));
    if (!id) throw serverFault("its receipt named no id", true);
    return { id, generations };
  }

  async animate(key: string, submission: Submission): Promise<Animating> {
    if ("path" in submission) {
      return await this.submit(key, submission, animating).catch((error: unknown) => {
        // PixelLab answers alike when no slot is free and when a character has no skeleton, so this is not waited out.
        const isDoubtful = isRefusal(error, "slots") && error.status === 500 &&
          submission.body.mode === "skeleton-v3";
        throw isDoubtful
          ? refused("overloaded", "no slot is free, or the character has no skeleton.")
          : error;
      });
    }
    const text = await this.#tool(key, submission.tool, submission.args, true);
    const { directions, group, generations } = readReceipt(text);
    if (directions.length === 0) throw serverFault("its receipt named no direction", true);
    const started = new Map(directions.map((direction) => [direction, undefined]));
    return { group, started, generations: generations && generations / directions.length };
  }

  /** `undefined` if this account has nothing at `path`. */
  find<T>(key: string, path: string, reply: z.ZodType<T>): Promise<T | undefined> {
    return unlessMissing(this.#rest(key, { path }, reply));
  }

  /** `undefined` once PixelLab has dropped the job, 8 hours after its end. */
  job(key: string, id: string): Promise<BackgroundJob | undefined> {
    return unlessMissing(
      this.#rest(key, { path: `/background-jobs/${encodeURIComponent(id)}` }, backgroundJob),
    );
  }

  /** False if the job had ended already. One that has begun may be billed all the same. */
  async cancelJob(key: string, id: string): Promise<boolean> {
    try {
      await this.#rest(
        key,
        { method: "DELETE", path: `/background-jobs/${encodeURIComponent(id)}` },
        z.unknown(),
      );
      return true;
    } catch (error) {
      if (isRefusal(error, "argument", "not_found")) return false;
      throw error;
    }
  }

  /** `undefined` if this account has no such character or object. */
  sprite(key: string, sprite: SpriteId): Promise<FetchedSprite | undefined> {
    return unlessMissing(this.#rest(key, { path: pathOf(sprite) }, fetchedSprite));
  }

  /** A page of the account's sprites, newest first, and the time by PixelLab's clock if it gives one. */
  list(key: string, kind: AssetKind, offset: number): Promise<Page<SpriteSummary>> {
    return this.page(key, `/${kind}s?limit=${PAGE_SIZE}&offset=${offset}`, listReply);
  }

  async rename(key: string, sprite: SpriteId, name: string): Promise<void> {
    await this.#rest(key, { method: "PATCH", path: pathOf(sprite), body: { name } }, z.unknown());
  }

  /** Gives the tags as PixelLab keeps them. */
  async setTags(key: string, sprite: SpriteId, tags: string[]): Promise<string[]> {
    const request = { method: "PATCH", path: `${pathOf(sprite)}/tags`, body: { tags } } as const;
    return (await this.#rest(key, request, z.object({ tags: z.array(z.string()) }))).tags;
  }

  /** One that is gone already counts as deleted. */
  async deleteSprite(key: string, sprite: SpriteId): Promise<void> {
    await unlessMissing(this.#delete(key, pathOf(sprite)));
  }

  /** Gives the number of directions that were deleted. */
  deleteAnimation(
    key: string,
    sprite: SpriteId,
    { group, type, direction }: { group?: string; type?: string; direction?: string },
  ): Promise<number> {
    const query = new URLSearchParams(group ? { animation_group_id: group } : { animation_type: type ?? "" });
    if (direction) query.set("direction", direction);
    return this.#delete(key, `${pathOf(sprite)}/animations?${query}`);
  }

  /** Makes an object of each candidate, and gives their ids. Free, but not safe to repeat. */
  async selectFrames(key: string, id: string, indices: number[], tag?: string): Promise<string[]> {
    const request = {
      path: `${pathOf({ kind: "object", id })}/select-frames`,
      body: { indices, common_tag: tag },
    };
    const reply = z.object({ created_object_ids: z.array(z.string()).length(indices.length) });
    return (await this.submit(key, request, reply)).created_object_ids;
  }

  async dismissReview(key: string, id: string): Promise<void> {
    const path = `${pathOf({ kind: "object", id })}/dismiss-review`;
    await unlessMissing(this.#rest(key, { method: "POST", path }, z.unknown()));
  }

  /** The help tool has had two names. */
  async help(key: string, question: string): Promise<string> {
    try {
      return await this.#tool(key, "search_help", { question });
    } catch (error) {
      if (!isRefusal(error, "unknown_tool")) throw error;
      return await this.#tool(key, "agent_help", { question });
    }
  }

  /** How to write the poses of a custom skeleton animation. Free over MCP, whereas REST would draw one. */
  poseInstructions(key: string, id: string, action: string | undefined): Promise<string> {
    const args = { character_id: id, mode: "skeleton-v3", action_description: action };
    return this.#tool(key, "animate_character", args, true);
  }

  async characterNotes(key: string, id: string): Promise<CharacterNotes> {
    return readCharacterNotes(
      await this.#tool(key, "get_character", { character_id: id, include_preview: false }),
    );
  }

  /** PixelLab's own ZIP files of a sprite, which need no key. */
  downloadLinks(sprite: SpriteId): { archive: string; spritesheet: string } {
    const base = `${this.origin}/mcp${pathOf(sprite)}`;
    return { archive: `${base}/download`, spritesheet: `${base}/spritesheet` };
  }

  /** Whether a URL is on PixelLab's own origin or its image host. A stand-in on loopback has its images there. */
  isOwnUrl = (url: URL): boolean =>
    url.origin === this.origin || url.origin === IMAGE_ORIGIN ||
    (isLoopback(new URL(this.origin).hostname) && isLoopback(url.hostname));

  /** Fetches one of PixelLab's files, with no key. */
  download(url: string, maxBytes: number): Promise<Uint8Array> {
    return download(this.#clock, { service: SERVICE, url, allowed: this.isOwnUrl, maxBytes });
  }

  async page<Row>(key: string, path: string, rows: z.ZodType<Row[]>): Promise<Page<Row>> {
    const { data, headers } = await this.#exchange(key, { path }, rows);
    return { rows: data, now: Date.parse(headers.get("date") ?? "") || undefined };
  }

  async #delete(key: string, path: string): Promise<number> {
    const { success, error, deleted_count } = await this.#rest(key, { method: "DELETE", path }, deleteReply);
    if (success) return deleted_count ?? 0;
    throw refused(/not found/i.test(error ?? "") ? "not_found" : "other", error ?? "it could not delete it.");
  }

  #tool(key: string, tool: string, args: Arguments, paid = false): Promise<string> {
    const timeoutMs = paid ? PAID_TIMEOUT : FREE_TIMEOUT;
    return callTool(this.#clock, { url: this.#mcpUrl, key, tool, args, timeoutMs, paid });
  }

  async #rest<T>(key: string, request: RestRequest, schema: z.ZodType<T>): Promise<T> {
    return (await this.#exchange(key, request, schema)).data;
  }

  async #exchange<T>(
    key: string,
    { method, path, body, paid = false, timeoutMs }: RestRequest,
    schema: z.ZodType<T>,
  ): Promise<{ data: T; headers: Headers }> {
    const reply = await send(this.#clock, {
      service: SERVICE,
      url: `${this.origin}/v2${path}`,
      method,
      headers: { authorization: `Bearer ${key}`, ...body && { "content-type": "application/json" } },
      body: body && JSON.stringify(body),
      timeoutMs: timeoutMs ?? (paid ? PAID_TIMEOUT : FREE_TIMEOUT),
      write: paid,
    });
    if (!reply.ok) throw failureOfStatus(reply, paid, retryAfterMs(this.#clock, reply.headers));
    const parsed = schema.safeParse(parseJson(reply.text));
    if (!parsed.success) throw serverFault("its reply was not readable", paid);
    return { data: parsed.data, headers: reply.headers };
  }
}

async function unlessMissing<T>(request: Promise<T>): Promise<T | undefined> {
  try {
    return await request;
  } catch (error) {
    if (isRefusal(error, "not_found")) return undefined;
    throw error;
  }
}
