import { z } from "zod";
import { type Clock, MINUTE, SECOND } from "../../common/clock.ts";
import type { Refusal } from "../../common/errors.ts";
import { parseJson } from "../../common/json.ts";
import { download } from "../download.ts";
import { exchange, retryAfterMs, type UpstreamRequest } from "../http.ts";
import { type Body, encodeBody } from "./body.ts";
import { ArkRefusal, type ErrorContext, replyFailure } from "./errors.ts";
import { type ArkImage, readStream, readWholeReply } from "./images.ts";
import { FAMILIES, type Model, modelOf, type Platform, platformOf, usualModel } from "./models.ts";
import { MB } from "./references.ts";

const SERVICE = "Ark";
export const IMAGE_HOSTS = [".volces.com", ".bytepluses.com"];
/** Above a 4K PNG of pure noise. */
const MAX_DOWNLOAD_BYTES = 80 * MB;
/** Giving up loses a paid image, so this is well above the longest series. */
const GENERATION_TIMEOUT = 15 * MINUTE;
const VISION_TIMEOUT = 2 * MINUTE;
const CHECK_TIMEOUT = 10 * SECOND;

const modelList = z.object({
  data: z.array(z.object({ id: z.string(), status: z.string().optional().catch(undefined) })),
});
const chatReply = z.object({
  choices: z.array(z.object({
    message: z.object({ content: z.string().nullish() }),
    finish_reason: z.string().nullish(),
  })),
  usage: z.object({ total_tokens: z.number() }).optional().catch(undefined),
});

export interface ListedModel {
  id: string;
  status: "live" | "retiring" | "retired";
}

const STATUSES = new Map<unknown, ListedModel["status"]>([["Retiring", "retiring"], ["Shutdown", "retired"]]);

export interface ModelRequest {
  model: Model;
  body: Body;
}

export interface Description {
  text: string;
  /** Why the answer stopped short, if it did. */
  cutBy?: "length" | "moderation";
  tokens?: number;
}

const CUTS = new Map<unknown, Description["cutBy"]>([["length", "length"], ["content_filter", "moderation"]]);

/** Volcengine Ark or BytePlus ModelArk. It makes single attempts: keys and retries are the caller's. */
export class ArkClient {
  readonly platform: Platform;
  #baseUrl: string;
  #clock: Clock;

  constructor({ baseUrl, clock }: { baseUrl: string; clock: Clock }) {
    this.#baseUrl = baseUrl.replace(/\/+$/, "");
    this.#clock = clock;
    this.platform = platformOf(baseUrl);
  }

  /** A free call that fails for a bad key. */
  async checkKey(key: string): Promise<void> {
    if (this.platform.isPlan) await this.#isOnPlan(key, usualModel(this.platform));
    else await this.models(key);
  }

  /** The models on offer, by free calls. A plan has no catalogue, so it is asked about each model. */
  async models(key: string): Promise<ListedModel[]> {
    if (!this.platform.isPlan) return await this.#catalogue(key);
    const models = FAMILIES.filter(({ planId }) => planId).map((family) => modelOf(family, this.platform));
    const served = await Promise.all(models.map((model) => this.#isOnPlan(key, model)));
    return models.filter((_, at) => served[at]).map(({ id }) => ({ id, status: "live" }));
  }

  /** Asks for an impossible size, which is refused as such only for a model that the key may use. */
  async #isOnPlan(key: string, model: Model): Promise<boolean> {
    const context = { platform: this.platform, key, model, paid: false };
    const body = JSON.stringify({ model: model.id, prompt: "test", size: "1x1" });
    const post = { method: "POST", body, timeoutMs: CHECK_TIMEOUT } as const;
    try {
      await this.#call(context, "/images/generations", post, (response) => response.text());
      return true;
    } catch (error) {
      if (!(error instanceof ArkRefusal)) throw error;
      if (error.status === 400) return true;
      if (error.keyProblem === "model") return false;
      throw error;
    }
  }

  #catalogue(key: string): Promise<ListedModel[]> {
    const context = { platform: this.platform, key, paid: false };
    return this.#call(context, "/models", { timeoutMs: CHECK_TIMEOUT }, async (response) => {
      const { data } = await parseReply(context, response, modelList);
      return data.map(({ id, status }) => ({ id, status: STATUSES.get(status) ?? "live" }));
    });
  }

  /** One paid request. What it reported before it threw stands, so it may be repeated only if that is nothing. */
  generate(key: string, request: ModelRequest, report: (outcome: ArkImage | Refusal) => void): Promise<void> {
    const context = { platform: this.platform, key, model: request.model, paid: true };
    const reading = { context, report, now: () => this.#clock.now() };
    const post = { method: "POST", body: encodeBody(request.body), timeoutMs: GENERATION_TIMEOUT } as const;
    return this.#call(context, "/images/generations", post, async (response) => {
      const streamed = response.headers.get("content-type")?.includes("text/event-stream");
      if (streamed && response.body) await readStream(response.body, reading);
      else readWholeReply(parseJson(await response.text()), reading);
    });
  }

  describe(key: string, { model, body }: ModelRequest): Promise<Description> {
    const context = { platform: this.platform, key, model, paid: true, vision: true };
    const post = { method: "POST", body: encodeBody(body), timeoutMs: VISION_TIMEOUT } as const;
    return this.#call(context, "/chat/completions", post, async (response) => {
      const { choices: [choice], usage } = await parseReply(context, response, chatReply);
      if (!choice) throw replyFailure(context, response.status, undefined);
      const text = choice.message.content ?? "";
      return { text, cutBy: CUTS.get(choice.finish_reason), tokens: usage?.total_tokens };
    });
  }

  mayDownload(url: URL): boolean {
    return url.origin === new URL(this.#baseUrl).origin ||
      (url.protocol === "https:" && !url.port && IMAGE_HOSTS.some((host) => url.hostname.endsWith(host)));
  }

  download(url: string): Promise<Uint8Array> {
    const allowed = (target: URL) => this.mayDownload(target);
    return download(this.#clock, { service: SERVICE, url, allowed, maxBytes: MAX_DOWNLOAD_BYTES });
  }

  #call<T>(
    context: ErrorContext,
    path: string,
    request: Pick<UpstreamRequest, "method" | "body" | "timeoutMs">,
    read: (response: Response) => Promise<T>,
  ): Promise<T> {
    const headers = { authorization: `Bearer ${context.key}`, "content-type": "application/json" };
    const target = { service: SERVICE, url: this.#baseUrl + path, headers, write: context.paid };
    return exchange(this.#clock, { ...target, ...request }, async (response) => {
      if (response.ok) return await read(response);
      const body = parseJson(await response.text());
      throw replyFailure(context, response.status, body, retryAfterMs(this.#clock, response.headers));
    });
  }
}

async function parseReply<T>(context: ErrorContext, response: Response, schema: z.ZodType<T>): Promise<T> {
  const body = parseJson(await response.text());
  const parsed = schema.safeParse(body);
  if (!parsed.success) throw replyFailure(context, response.status, body);
  return parsed.data;
}
