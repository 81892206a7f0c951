/** Random faults at the three upstreams. */
import type { NetworkFault, SeenRequest } from "../simulators/kit.ts";
import { ARK_ROUTES } from "../simulators/ark/mod.ts";
import type { World } from "../harness/world.ts";
import { Chance, type Tally } from "./chance.ts";

const NETWORK_SHARE = 0.1;
const REFUSAL_SHARE = 0.08;

const THROTTLED: NetworkFault = {
  kind: "reply",
  status: 429,
  body: JSON.stringify({ error: { code: "RequestBurstTooFast", message: "Too many requests." } }),
  headers: { "retry-after": "2", "content-type": "application/json" },
};

const NETWORK_FAULTS: [string, NetworkFault][] = [
  ["upstream reply dropped", { kind: "lose-reply" }],
  ["upstream reply dropped", { kind: "gateway", status: 504 }],
  ["upstream body stalled", { kind: "stall" }],
  ["upstream 429", THROTTLED],
  ["upstream 429", THROTTLED],
];

/** Returns a function that ends it. */
export function startChaos({ ark, pixellab, studio }: World, seed: string, faults: Tally): () => void {
  const onNetwork = (chance: Chance): NetworkFault | undefined => {
    if (!chance.happens(NETWORK_SHARE)) return undefined;
    const [name, fault] = chance.pick(NETWORK_FAULTS);
    faults.add(name);
    return fault;
  };
  const atArk = new Chance(seed, "ark");
  const atLab = new Chance(seed, "pixellab");
  const atStudio = new Chance(seed, "studio");
  const refuseAtArk = (request: SeenRequest): void => {
    if (!ARK_ROUTES.generate(request) || !atArk.happens(REFUSAL_SHARE)) return;
    faults.add("refusal or broken receipt");
    atArk.pick([
      () => ark.failNext("InternalServiceError"),
      () => ark.failImages([0]),
      () => ark.errorIn200(),
      () => ark.cutStream(1),
    ])();
  };
  ark.network.chaos = (request) => (refuseAtArk(request), onNetwork(atArk));
  studio.network.chaos = () => onNetwork(atStudio);
  pixellab.network.chaos = () => onNetwork(atLab);
  pixellab.setChaos(({ tool }) => {
    if (!/^(create|animate)_/.test(tool) || !atLab.happens(REFUSAL_SHARE)) return undefined;
    faults.add("refusal or broken receipt");
    return atLab.pick([tool.startsWith("create") ? "create-slots" : 529, "garbled", 500, "bad-argument"]);
  });
  return () => [ark, pixellab, studio].forEach((simulator) => simulator.clearFaults());
}
