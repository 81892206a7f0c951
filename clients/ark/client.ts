import { z } from "zod";
import { type Clock, MINUTE, SECOND } from "../../common/clock.ts";
import type { Failure } from "../../common/errors.ts";
import { parseJson } from "../../common/json.ts";
import { download } from "../download.ts";
import { exchange, retryAfterMs, type UpstreamRequest } from "../http.ts";
import type { RequestBody } from "./body.ts";
import { type ErrorContext, replyFailure } from "./errors.ts";
import { type ArkImage, readStream, readWholeReply } from "./images.ts";
import { type Model, type Region, regionOf } from "./models.ts";
import { MB } from "./references.ts";

const SERVICE = "Ark";
export const IMAGE_HOSTS = [".volces.com", ".bytepluses.com"];
/** Above a 4K PNG of pure noise. */
const MAX_DOWNLOAD_BYTES = 80 * MB;
/** Giving up loses a paid image, so this is well above the longest series. */
const GENERATION_TIMEOUT = 15 * MINUTE;
const VISION_TIMEOUT = 2 * MINUTE;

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

export interface PaidRequest {
  model: Model;
  body: RequestBody;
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
  readonly region: Region;
  #baseUrl: string;
  #clock: Clock;

  constructor({ baseUrl, clock }: { baseUrl: string; clock: Clock }) {
    this.#baseUrl = baseUrl.replace(/\/+$/, "");
    this.#clock = clock;
    this.region = regionOf(baseUrl);
  }

  /** The catalogue. It is free and needs a good key, so it is also the key check. */
  models(key: string): Promise<ListedModel[]> {
    const context = { region: this.region, key, paid: false };
    return this.#call(context, "/models", { timeoutMs: 10 * SECOND }, async (response) => {
      const { data } = await parseReply(context, response, modelList);
      return data.map(({ id, status }) => ({ id, status: STATUSES.get(status) ?? "live" }));
    });
  }

  /** One paid request. What it reported before it threw stands, so it may be repeated only if that is nothing. */
  generate(key: string, request: PaidRequest, report: (outcome: ArkImage | Failure) => void): Promise<void> {
    const context = { region: this.region, key, model: request.model, paid: true };
    const reading = { context, report, now: () => this.#clock.now() };
    const post = { method: "POST", body: request.body, timeoutMs: GENERATION_TIMEOUT } as const;
    return this.#call(context, "/images/generations", post, async (response) => {
      const streamed = response.headers.get("content-type")?.includes("text/event-stream");
      if (streamed && response.body) await readStream(response.body, reading);
      else readWholeReply(parseJson(await response.text()), reading);
    });
  }

  describe(key: string, { model, body }: PaidRequest): Promise<Description> {
    const context = { region: this.region, key, model, paid: true, vision: true };
    const post = { method: "POST", body, timeoutMs: VISION_TIMEOUT } as const;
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
