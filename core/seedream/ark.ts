/** The Ark client, its key pool, and which models are on offer. */
import { ArkClient, type ListedModel } from "../../clients/ark/client.ts";
import { ArkRefusal, type KeyProblem } from "../../clients/ark/errors.ts";
import { type Platform, resolveModel } from "../../clients/ark/models.ts";
import { HOUR, MINUTE } from "../../common/clock.ts";
import { expectedFailure, Failure } from "../../common/errors.ts";
import { type App, service } from "../app.ts";
import { KeyPool } from "../keys/pool.ts";
import type { Verdict } from "../keys/provider.ts";

/** Two calls of the largest size side by side, which is well under Ark's 500 images a minute. */
const REQUESTS_PER_KEY = 30;
/** Short, because only a refusal shows that an account has been topped up, and a refusal is free. */
const EMPTY_MS = MINUTE;

export const arkClient = service(({ settings, clock }) =>
  new ArkClient({ baseUrl: settings.ARK_BASE_URL, clock })
);

function verdictOn(problem: KeyProblem, now: number): Verdict {
  if (problem === "quota") return { kind: "empty", until: now + EMPTY_MS };
  return { kind: problem === "model" ? "unsuited" : problem };
}

export const arkPool = service((app) =>
  new KeyPool(app.db, app.secrets, {
    name: "ark",
    label: "Ark",
    setting: { name: "ARK_API_KEY", keys: app.settings.ARK_API_KEY },
    defaultSlots: REQUESTS_PER_KEY,
    metered: false,
    probe: (secret) => arkClient(app).checkKey(secret).then(() => undefined),
    classify(failure): Verdict | undefined {
      const problem = failure instanceof ArkRefusal ? failure.keyProblem : undefined;
      return problem && verdictOn(problem, app.clock.now());
    },
  })
);

/** The models that Ark offers now, or why it could not be asked. */
export function listModels(app: App): Promise<ListedModel[] | Failure> {
  return arkPool(app).call(undefined, (key) => arkClient(app).models(key.secret)).catch(expectedFailure);
}

/** The platform, with what a listing showed of a subscription plan. */
export function platformFrom(app: App, listed: ListedModel[] | Failure): Platform {
  const { platform } = arkClient(app);
  if (listed instanceof Failure) return platform;
  return { ...platform, served: listed.flatMap(({ id }) => resolveModel(id, platform).family?.name ?? []) };
}

const planListing = service((): { listed?: ReturnType<typeof listModels>; until: number } => ({ until: 0 }));

/** Which models a subscription plan serves changes over time, so it is asked, once an hour. */
export async function currentPlatform(app: App): Promise<Platform> {
  const { platform } = arkClient(app);
  if (!platform.isPlan) return platform;
  const cache = planListing(app);
  if (!cache.listed || cache.until <= app.clock.now()) {
    cache.listed = listModels(app);
    cache.until = app.clock.now() + HOUR;
  }
  const listed = await cache.listed;
  if (listed instanceof Failure) cache.until = 0;
  return platformFrom(app, listed);
}
