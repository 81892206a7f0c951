/**
 * A stateful stand-in for Volcengine Ark and BytePlus ModelArk (Seedream), on loopback.
 *
 * ```ts
 * await using ark = startArk({ now: clock.now });
 * const env = { ARK_API_KEY: ark.addKey(), ARK_BASE_URL: ark.baseUrl };
 * ark.failNext("ServerOverloaded", { times: 2 });
 * // ... generate three images ...
 * assert.equal(ark.ledger.length, 3);
 * assert.deepEqual(ark.ignored, []);
 * ```
 *
 * **Routes**, under `baseUrl`: `POST /images/generations`, `POST /chat/completions`, `GET /models`.
 * Checks run in this order: key, model, activation, required fields, the model's own fields, size,
 * references, images per minute, injected faults. So a bad request never uses up a fault.
 *
 * **Models.** In China (ids start with `doubao-`) 5.5, 5.0 pro, 5.0 flash and the 4.0 rebuild
 * (`doubao-seedream-4-0-20260415`, the only one there that makes sets) work; 5.0 lite, 4.5 and
 * `doubao-seedream-4-0-250828` are shut down and answer 404. On BytePlus all of them work.
 *
 * **A subscription plan** (`plan`) has no model list, and serves `doubao-seedream-5.0-pro`,
 * `doubao-seedream-5.0-lite` and the chat model `doubao-seed-2.0-pro`. Others answer `UnsupportedModel`.
 *
 * **Layers.** A split gives a base and two layers (see `setLayers`), each a PNG larger than its box.
 *
 * **Counts.** A sequential request makes the least of `max_images`, 15 minus its references, and the
 * largest count in its prompt ("3 images", "four related scenes", "a set of 5", "生成三张"), or 1 if there
 * is none. A preset size is square unless the prompt names a usual ratio, such as "16:9" or "3:4".
 *
 * **Images** are landscapes of the stated size and format, coloured by words such as "morning", "sunset"
 * or "night". Scenes repeat, but no two files have the same bytes. Links are `<url>/tos/...`; one that is
 * altered or 24 hours old answers 403, and one fetched with an `Authorization` header answers 400.
 *
 * **References** are never fetched. Data URLs and the simulator's own live links are decoded and measured,
 * any https URL is taken on trust, and any other http URL is refused as unreachable.
 *
 * **Chat** answers each image with a sentence like `A 64x48 png image with mean colour #ff0000.`, or
 * `A linked image.` for an https URL.
 *
 * @module
 */
import { Network } from "../kit.ts";
import type { ArkErrorCode } from "./errors.ts";
import { type Faults, Gate, type Pause, type Scope } from "./faults.ts";
import type { Model, ModelStatus, Region } from "./models.ts";
import { routes } from "./routes.ts";
import { type ArkOptions, ArkState, type BilledChat, type BilledImage } from "./state.ts";
import type { IgnoredField, KeySettings } from "./state.ts";

/** `ARK_ERRORS` lists `{ code, status, retry: "no" | "yes" | "once", message }` for every error. */
export { ACCOUNT_NUMBER, ARK_ERRORS, type ArkErrorCode, type ArkErrorRow } from "./errors.ts";
export type { ArkOptions, BilledChat, BilledImage, IgnoredField, KeySettings, Pause, Region, Scope };

/** Matches for `network.seen`, `network.inject` and `network.hold` that hold in either region. */
export const ARK_ROUTES = {
  generate: ({ path }: { path: string }): boolean => path.endsWith("/images/generations"),
  chat: ({ path }: { path: string }): boolean => path.endsWith("/chat/completions"),
  models: ({ path }: { path: string }): boolean => path.endsWith("/models"),
  download: "GET /tos/",
};

/**
 * Faults apply to the next valid paid request, or as their last argument says:
 * `{ times, key, prompt }` is how many requests (`Infinity` for all), only with this key, and only with a
 * prompt that contains this text. Faults of one kind queue up; faults of different kinds combine.
 */
export class ArkSimulator {
  /** The origin, which also serves the image links. */
  readonly url: string;
  /** `<url>/api/v3` in China, `<url>/bytepluses/api/v3` on BytePlus, `<url>/api/plan/v3` for a plan. */
  readonly baseUrl: string;
  /** The request log and network faults, e.g. `network.inject(ARK_ROUTES.generate, { kind: "lose-reply" })`. */
  readonly network: Network;
  #state: ArkState;

  constructor(options: ArkOptions) {
    this.#state = new ArkState(options);
    const { region, isPlan } = this.#state;
    const base = `${region === "china" ? "" : "/bytepluses"}/api${isPlan ? "/plan" : ""}/v3`;
    const app = routes(this.#state, base);
    this.network = new Network((request) => app.fetch(request), options);
    this.url = this.network.url;
    this.baseUrl = this.url + base;
  }

  /**
   * Every image billed, delivered or not, oldest first:
   * `{ key, model, prompt, url, size, requestId, index, format, watermark, references }`.
   */
  get ledger(): BilledImage[] {
    return this.#state.ledger;
  }

  /** Every chat answer billed: `{ key, model, question, answer, totalTokens, requestId }`. */
  get chats(): BilledChat[] {
    return this.#state.chats;
  }

  /** `{ field, requestId }` for each field that was accepted but had no effect, such as `seed` or a typo. */
  get ignored(): IgnoredField[] {
    return this.#state.ignored;
  }

  /** Generation requests under way now. They overlap only with `latencyMs`, `hang` or `holdStream`. */
  get concurrency(): number {
    return this.#state.running;
  }

  /** The most generation requests that were ever under way at once. */
  get peakConcurrency(): number {
    return this.#state.peak;
  }

  /** Changes the real time that each image takes from now on. */
  setLatency(ms: number): void {
    this.#state.latencyMs = ms;
  }

  /**
   * Registers a key (a random one by default) and returns it. Adding it again replaces its settings:
   * `region` (the other one gives 401), `plan`, `notActivated` and `capped` (model ids),
   * `imagesPerMinute`, and `error`, a code
   * such as `"AccountOverdueError"` that answers its every paid call.
   */
  addKey(key: string = crypto.randomUUID(), settings: KeySettings = {}): string {
    this.#state.keys.set(key, settings);
    return key;
  }

  /** From now on the key gets 401. */
  removeKey(key: string): void {
    this.#state.keys.delete(key);
  }

  /** For this long on the clock, a gateway answers every API call in HTML. Nothing is billed, and links work. */
  outage(ms: number, status = 503): void {
    this.#state.outage = { until: this.#state.now() + ms, status };
  }

  /** For this long on the clock, good keys get 401 too. */
  rejectKeys(ms: number): void {
    this.#state.rejectsUntil = this.#state.now() + ms;
  }

  /** Sets how many layers a split finds beside its base. */
  setLayers(count: number): void {
    this.#state.layers = count;
  }

  /** Makes an id such as `ep-20270102-abcde` reach a model, and returns it. */
  addEndpoint(id: string, modelId: string): string {
    this.#model(modelId).aliases.push(id);
    return id;
  }

  /** Sets what `GET /models` says of a model. `"Shutdown"` also makes it answer 404. */
  setModelStatus(modelId: string, status: ModelStatus): void {
    this.#model(modelId).status = status;
  }

  /** Refuses a generation or chat, unbilled, with the code's own HTTP status. `retryAfter` is in seconds. */
  failNext(code: ArkErrorCode, options: Scope & { retryAfter?: number; message?: string } = {}): void {
    this.#state.faults.add("refuse", { ...options, code }, options);
  }

  /** Answers 200 with only `error` (in a stream, an `error` event), unbilled. */
  errorIn200(code: ArkErrorCode = "OutputImageSensitiveContentDetected", scope: Scope = {}): void {
    this.#state.faults.add("errorIn200", { code }, scope);
  }

  /**
   * Fails the images at these positions (from 0) of one request, unbilled. The set goes on, except after
   * `InternalServiceError`. A plain request left with no image is refused with the code's HTTP status.
   */
  failImages(
    indexes: number[],
    code: ArkErrorCode = "OutputImageSensitiveContentDetected",
    scope: Scope = {},
  ): void {
    this.#state.faults.add("failImages", { indexes, code }, scope);
  }

  /**
   * Breaks a stream in the middle of the frame that follows `after` images; with `cleanly` it just ends
   * there, without `completed`. The rest of the set is billed unseen, unless `billRest` is false. The whole
   * reply is sent at once, when the billing is done.
   */
  cutStream(after: number, options: Scope & { cleanly?: boolean; billRest?: boolean } = {}): void {
    const { cleanly = false, billRest = true } = options;
    this.#state.faults.add("cut", { after, cleanly, billRest }, options);
  }

  /**
   * Pauses a stream once it has sent `after` images: `await pause.reached`, later `pause.release()`. The
   * rest are made and billed on release, even if the client has left.
   */
  holdStream(after: number, scope: Scope = {}): Pause {
    const gate = new Gate();
    this.#state.faults.add("hold", { after, gate }, scope);
    return gate.pause;
  }

  /**
   * Bills a generation or chat in full, then sends nothing, not even headers, until `release()`. With
   * `times`, `reached` resolves at the first request and `release()` frees them all.
   */
  hang(scope: Scope = {}): Pause {
    const gate = new Gate();
    this.#state.faults.add("hang", { gate }, scope);
    return gate.pause;
  }

  /** Fails the next downloads: with an HTTP status, `"cut"` half way, or as a 200 with an `"html"` page. */
  failDownloads(times = 1, how: Faults["download"]["how"] = 503): void {
    this.#state.faults.add("download", { how }, { times });
  }

  /** Drops every fault still waiting, those of `network` too. Paused requests stay paused. */
  clearFaults(): void {
    this.#state.faults.clear();
    this.#state.outage = undefined;
    this.#state.rejectsUntil = 0;
    this.network.clearFaults();
  }

  /** Ends every pause and stops listening. */
  async close(): Promise<void> {
    if (this.#state.closing.signal.aborted) return;
    this.#state.closing.abort();
    await this.network.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #model(id: string): Model {
    const model = this.#state.findModel(id);
    if (!model) throw new TypeError(`Ark has no model "${id}" in ${this.#state.region}`);
    return model;
  }
}

/**
 * Starts a simulator with no keys. Options: `region` (`"china"`, or `"byteplus"`), `plan`, `now`, `port`,
 * `recordRequests`, `latencyMs` (real time for each image, 0) and `imagesPerMinute` (500 for each key and
 * model, as on Ark; pass `Infinity` for benchmarks and long runs).
 */
export function startArk(options: ArkOptions = {}): ArkSimulator {
  return new ArkSimulator(options);
}
