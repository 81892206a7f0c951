import { z } from "zod";
import { type Clock, SECOND } from "../../common/clock.ts";
import { parseJson } from "../../common/json.ts";
import { download } from "../download.ts";
import { retryAfterMs, send } from "../http.ts";
import { parseList } from "./receipts.ts";
import { failureInReply, failureOfStatus, serverFault } from "./refusals.ts";
import { rpc } from "./rpc.ts";
import { type Arguments, type AssetKind, SERVICE } from "./vocabulary.ts";

export const IMAGE_ORIGIN = "https://backblaze.pixellab.ai";

const READ_TIMEOUT = 20 * SECOND;
/** The state tools hold their reply for up to 30 s while their source finishes. */
const PAID_TIMEOUT = 60 * SECOND;
const PROBE_TIMEOUT = 10 * SECOND;
const MAX_SEARCH_PAGES = 10;

/** Concurrent jobs by monthly allowance. PixelLab does not publish them, so a refusal's figure overrules. */
const SLOTS_BY_ALLOWANCE = [[10_000, 20], [5000, 10], [0, 8]] as const;

const toolResult = z.object({
  content: z.array(z.object({
    type: z.string(),
    text: z.string().optional(),
    data: z.string().optional(),
    mimeType: z.string().optional(),
  })),
  isError: z.boolean().nullish(),
});

const toolList = z.object({
  tools: z.array(z.object({ name: z.string(), inputSchema: z.record(z.string(), z.unknown()) })),
});

const balanceReply = z.object({
  credits: z.object({ usd: z.number() }).nullish(),
  subscription: z.object({
    status: z.string().nullish(),
    plan: z.string().nullish(),
    generations: z.number().nullish(),
    total: z.number().nullish(),
  }).nullish(),
}).refine(({ credits, subscription }) => credits || subscription);

const assetOrigin = z.object({ prompt: z.string(), created_at: z.string() });

export type UpstreamTool = z.infer<typeof toolList>["tools"][number];

export interface Reply {
  text: string;
  images: { data: string; mimeType: string }[];
}

export interface Balance {
  /** Generations that can be spent now. */
  generations: number;
  /** US dollars, which PixelLab spends once the generations are gone. */
  credits: number;
  /** How many jobs the plan is expected to run at once. */
  slots: number;
  plan?: string;
}

export class PixelLabClient {
  /** Where the REST API and the download routes are. */
  readonly origin: string;
  readonly #url: string;
  readonly #clock: Clock;

  constructor({ mcpUrl, clock }: { mcpUrl: string; clock: Clock }) {
    this.origin = new URL(mcpUrl).origin;
    this.#url = mcpUrl;
    this.#clock = clock;
  }

  /** Calls a tool once. A refusal is thrown, and so is an `UnknownOutcome` when a paid call's reply is lost. */
  async call(key: string, name: string, args: Arguments, { paid = false } = {}): Promise<Reply> {
    const { data } = toolResult.safeParse(
      await rpc(this.#clock, {
        url: this.#url,
        key,
        method: "tools/call",
        params: { name, arguments: args },
        timeoutMs: paid ? PAID_TIMEOUT : READ_TIMEOUT,
        paid,
      }),
    );
    if (!data) throw serverFault("its reply was not a tool result", paid);
    const text = data.content.flatMap((block) => block.text ?? []).join("\n");
    const failure = failureInReply({ text, isError: data.isError ?? false }, paid);
    if (failure) throw failure;
    const images = data.content.flatMap(({ type, data, mimeType }) =>
      type === "image" && data && mimeType ? [{ data, mimeType }] : []
    );
    return { text, images };
  }

  /** PixelLab lists its tools to anyone, so this uses no key. */
  async listTools(signal?: AbortSignal): Promise<UpstreamTool[]> {
    const request = {
      url: this.#url,
      method: "tools/list",
      params: {},
      timeoutMs: PROBE_TIMEOUT,
      paid: false,
    };
    const { data } = toolList.safeParse(await rpc(this.#clock, { ...request, signal }));
    if (!data) throw serverFault("its reply was not a tool list", false);
    return data.tools;
  }

  /** The cheapest check of a key. It is free. */
  async balance(key: string): Promise<Balance> {
    const { credits, subscription } = await this.#rest(key, "/v2/balance", balanceReply);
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

  /** The ids of the account's assets whose name or description holds `words`. */
  async search(key: string, kind: AssetKind, words: string): Promise<string[]> {
    const found: string[] = [];
    let offset: number | undefined = 0;
    for (let page = 0; offset !== undefined; page++) {
      if (page === MAX_SEARCH_PAGES) throw serverFault("too many assets match", false);
      const { text } = await this.call(key, `list_${kind}s`, { search: words, limit: 50, offset });
      const { ids, nextOffset } = parseList(text);
      found.push(...ids);
      offset = nextOffset;
    }
    return found;
  }

  /** When an asset was made and from what words, which only the REST API tells. */
  async provenance(key: string, kind: AssetKind, id: string): Promise<{ prompt: string; createdAt: number }> {
    const { prompt, created_at } = await this.#rest(
      key,
      `/v2/${kind}s/${encodeURIComponent(id)}`,
      assetOrigin,
    );
    // PixelLab writes some times in UTC without saying so.
    const zoned = /(?:Z|[+-]\d\d:?\d\d)$/.test(created_at) ? created_at : `${created_at}Z`;
    // A time given in whole seconds may stand for any moment of that second.
    return { prompt, createdAt: Date.parse(zoned) + (created_at.includes(".") ? 0 : SECOND - 1) };
  }

  /** Fetches a file from PixelLab's own origin or its image host, with no key. */
  download(url: string, maxBytes: number): Promise<Uint8Array> {
    const allowed = ({ origin }: URL): boolean => origin === this.origin || origin === IMAGE_ORIGIN;
    return download(this.#clock, { service: SERVICE, url, allowed, maxBytes, timeoutMs: READ_TIMEOUT });
  }

  async #rest<T>(key: string, path: string, schema: z.ZodType<T>): Promise<T> {
    const reply = await send(this.#clock, {
      service: SERVICE,
      url: this.origin + path,
      headers: { authorization: `Bearer ${key}` },
      timeoutMs: PROBE_TIMEOUT,
    });
    if (!reply.ok) throw failureOfStatus(reply.status, false, retryAfterMs(this.#clock, reply.headers));
    const parsed = schema.safeParse(parseJson(reply.text));
    if (!parsed.success) throw serverFault("its reply was not readable", false);
    return parsed.data;
  }
}
