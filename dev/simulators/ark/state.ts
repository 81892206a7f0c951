import type { SimulatorOptions } from "../kit.ts";
import { ACCOUNT_NUMBER, type ArkErrorCode, invalid, missing, Refusal } from "./errors.ts";
import { FaultQueue } from "./faults.ts";
import { Bucket } from "./files.ts";
import { catalogue, type Model, planCatalogue, type Region } from "./models.ts";

export interface ArkOptions extends SimulatorOptions {
  /** `"china"` by default. */
  region?: Region;
  /** Serves a subscription plan in place of pay-as-you-go. `true` has pro and lite; a list names its model ids. */
  plan?: true | string[];
  /** Real time that each image takes; the images of a set come one after another. 0 by default. */
  latencyMs?: number;
  /** For each key and model, on `now`. 500 by default, as on Ark; `Infinity` suits long runs. */
  imagesPerMinute?: number;
}

export interface KeySettings {
  /** The simulator's by default. A key of the other region gets 401. */
  region?: Region;
  /** As the simulator by default. A key of the other kind gets 401. */
  plan?: boolean;
  /** Ids of models that answer `SetLimitExceeded`. The key's other models go on working. */
  capped?: string[];
  /** Ids of models that answer `ModelNotOpen`. All others are activated. */
  notActivated?: string[];
  /** Answers every paid call with this, such as `AccountOverdueError`. */
  error?: ArkErrorCode;
  imagesPerMinute?: number;
}

export interface BilledImage {
  key: string;
  /** The catalogue's id, even if the request used an alias or an endpoint id. */
  model: string;
  prompt: string;
  /** The signed link. With `b64_json` it is not sent, but it serves the same bytes. */
  url: string;
  /** `"2048x2048"` */
  size: string;
  requestId: string;
  /** Position in its set, from 0. */
  index: number;
  format: "png" | "jpeg";
  watermark: boolean;
  /** How many reference images the request had. */
  references: number;
}

export interface BilledChat {
  key: string;
  model: string;
  question: string;
  answer: string;
  totalTokens: number;
  requestId: string;
}

export interface IgnoredField {
  /** Dotted when nested: `"sequential_image_generation_options.count"`. */
  field: string;
  requestId: string;
}

/** An authenticated request for a model that the key may use. */
export interface Call {
  key: string;
  model: Model;
  body: Record<string, unknown>;
  requestId: string;
  origin: string;
}

interface Reservation {
  at: number;
  images: number;
}

export class ArkState {
  readonly region: Region;
  readonly isPlan: boolean;
  readonly now: () => number;
  readonly models: Model[];
  readonly bucket: Bucket;
  readonly keys = new Map<string, KeySettings>();
  readonly faults = new FaultQueue();
  readonly ledger: BilledImage[] = [];
  readonly chats: BilledChat[] = [];
  readonly ignored: IgnoredField[] = [];
  readonly closing = new AbortController();
  readonly closed = new Promise<void>((resolve) => this.closing.signal.onabort = () => resolve());
  latencyMs: number;
  /** How many layers a split finds beside its base, unless its request allows fewer. */
  layers = 2;
  outage?: { until: number; status: number };
  /** Until then, every key gets 401. */
  rejectsUntil = 0;
  serial = 0;
  running = 0;
  peak = 0;
  #reservations = new Map<string, Reservation[]>();

  constructor(private options: ArkOptions) {
    this.region = options.region ?? "china";
    this.now = options.now ?? Date.now;
    this.latencyMs = options.latencyMs ?? 0;
    this.isPlan = options.plan !== undefined;
    this.models = options.plan ? planCatalogue(options.plan) : catalogue(this.region);
    this.bucket = new Bucket(this.now, this.region === "china" ? "cn-beijing" : "ap-southeast-1");
  }

  authenticate(request: Request): string {
    const key = request.headers.get("authorization")?.match(/^Bearer (\S+)$/)?.[1] ?? "";
    const settings = this.keys.get(key);
    const { region = this.region, plan = this.isPlan } = settings ?? {};
    const belongs = settings && region === this.region && plan === this.isPlan;
    if (!belongs || this.now() < this.rejectsUntil) throw new Refusal("AuthenticationError");
    return key;
  }

  findModel(id: unknown): Model | undefined {
    return this.models.find((model) => [model.id, ...model.aliases].some((name) => name === id));
  }

  usableModel(key: string, id: unknown): Model {
    const { error, notActivated = [], capped = [] } = this.keys.get(key) ?? {};
    if (error) throw new Refusal(error);
    if (id === undefined || id === null || id === "") throw missing("model");
    if (typeof id !== "string") throw invalid("model", "expected a string");
    const model = this.findModel(id);
    if (!model && this.isPlan) {
      throw new Refusal("UnsupportedModel", `The model ${id} does not support the agent plan feature.`);
    }
    if (!model || model.status === "Shutdown") {
      const message = `The model or endpoint ${id} does not exist or you do not have access to it.`;
      throw new Refusal("InvalidEndpointOrModel.NotFound", message);
    }
    if (notActivated.some((name) => this.findModel(name) === model)) throw new Refusal("ModelNotOpen");
    if (capped.some((name) => this.findModel(name) === model)) {
      const message =
        `Your account [${ACCOUNT_NUMBER}] has reached the set inference limit for the [${id}] model.`;
      throw new Refusal("SetLimitExceeded", message);
    }
    return model;
  }

  throwInjected(key: string, prompt: string): void {
    const fault = this.faults.take("refuse", key, prompt);
    if (fault) throw Object.assign(new Refusal(fault.code, fault.message), { retryAfter: fault.retryAfter });
  }

  /** Counts images against the minute's limit. The caller lowers `images` to give back the unused. */
  reserve({ key, model }: Call, images: number): Reservation {
    const limit = this.keys.get(key)?.imagesPerMinute ?? this.options.imagesPerMinute ?? 500;
    const reservation = { at: this.now(), images };
    if (limit === Infinity) return reservation;
    const account = `${key} ${model.id}`;
    const recent = (this.#reservations.get(account) ?? []).filter(({ at }) => at > reservation.at - 60_000);
    if (recent.reduce((sum, taken) => sum + taken.images, images) > limit) {
      throw new Refusal("ModelAccountIpmRateLimitExceeded");
    }
    this.#reservations.set(account, [...recent, reservation]);
    return reservation;
  }
}
