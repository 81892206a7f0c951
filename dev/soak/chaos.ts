/** Random faults at the three upstreams. */
import { SECOND } from "../../common/clock.ts";
import type { World } from "../harness/world.ts";
import { ARK_ROUTES } from "../simulators/ark/mod.ts";
import type { NetworkFault, SeenRequest } from "../simulators/kit.ts";
import type { Fault } from "../simulators/pixellab/mod.ts";
import { Chance, type Tally } from "./chance.ts";

const NETWORK_SHARE = 0.1;
const REFUSAL_SHARE = 0.08;
const JOB_FAILURE_SHARE = 0.12;

const THROTTLED: NetworkFault = {
  kind: "reply",
  status: 429,
  body: JSON.stringify({ error: { code: "RequestBurstTooFast", message: "Too many requests." } }),
  headers: { "retry-after": "2", "content-type": "application/json" },
};
const UNAVAILABLE: NetworkFault = { kind: "reply", status: 503, body: "<html><h1>503</h1></html>" };

const NETWORK_FAULTS: [string, NetworkFault][] = [
  ["upstream reply dropped", { kind: "lose-reply" }],
  ["upstream reply dropped", { kind: "gateway", status: 504 }],
  ["upstream body stalled", { kind: "stall" }],
  ["upstream 429", THROTTLED],
  ["upstream 429", THROTTLED],
];

const JOB_FAILURES: [string, Fault][] = [
  ["PixelLab job failed and refunded", "heavy-load"],
  ["PixelLab job failed and refunded", "worker-hiccup"],
  ["PixelLab job failed and billed", "billed-failure"],
];

type Upstream = "ark" | "pixellab" | "studio";

export class Chaos {
  /** The PixelLab jobs that a server has asked about. It knew their ids, so it could read their bills. */
  readonly polledJobs = new Set<string>();
  #outages = new Map<Upstream, { until: number; only?: "POST" }>();
  #isOver = false;

  constructor(private world: World, seed: string, private faults: Tally) {
    const { ark, pixellab, studio } = world;
    const atArk = new Chance(seed, "ark");
    const atLab = new Chance(seed, "pixellab");
    const atStudio = new Chance(seed, "studio");
    ark.network.chaos = (request) => {
      if (ARK_ROUTES.generate(request)) this.#refuseAtArk(atArk);
      return this.#onNetwork("ark", request, atArk);
    };
    studio.network.chaos = (request) => this.#onNetwork("studio", request, atStudio);
    pixellab.network.chaos = (request) => {
      const [, jobId] = /^\/v2\/background-jobs\/(.+)/.exec(request.path) ?? [];
      if (jobId) this.polledJobs.add(jobId);
      return this.#onNetwork("pixellab", request, atLab);
    };
    pixellab.setChaos(({ tool }) => /^(create|animate)_/.test(tool) ? this.#spoil(tool, atLab) : undefined);
  }

  /** Every request to the upstream, or every POST, gets a 503 and has no effect. */
  outage(upstream: Upstream, seconds: number, only?: "POST"): void {
    this.#outages.set(upstream, { until: this.world.clock.now() + seconds * SECOND, only });
  }

  end(): void {
    this.#isOver = true;
    this.world.ark.clearFaults();
  }

  #onNetwork(upstream: Upstream, { method }: SeenRequest, chance: Chance): NetworkFault | undefined {
    if (this.#isOver) return undefined;
    const { until = 0, only = method } = this.#outages.get(upstream) ?? {};
    if (this.world.clock.now() < until && only === method) return UNAVAILABLE;
    if (!chance.happens(NETWORK_SHARE)) return undefined;
    const [name, fault] = chance.pick(NETWORK_FAULTS);
    this.faults.add(name);
    return fault;
  }

  #refuseAtArk(chance: Chance): void {
    const { ark } = this.world;
    if (!chance.happens(REFUSAL_SHARE)) return;
    this.faults.add("refusal or broken receipt");
    chance.pick([
      () => ark.failNext("InternalServiceError"),
      () => ark.failImages([0]),
      () => ark.errorIn200(),
      () => ark.cutStream(1),
    ])();
  }

  #spoil(tool: string, chance: Chance): Fault | undefined {
    if (this.#isOver) return undefined;
    if (chance.happens(REFUSAL_SHARE)) {
      this.faults.add("refusal or broken receipt");
      return chance.pick([tool.startsWith("create") ? "create-slots" : 529, "garbled", 500, "bad-argument"]);
    }
    if (!chance.happens(JOB_FAILURE_SHARE)) return undefined;
    const [name, fault] = chance.pick(JOB_FAILURES);
    this.faults.add(name);
    return fault;
  }
}
