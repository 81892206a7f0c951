/** The Ark client, its key pool, and the one way that a paid request is sent. */
import { ArkClient } from "../../clients/ark/client.ts";
import { ArkFailure, type KeyProblem } from "../../clients/ark/errors.ts";
import { MINUTE } from "../../common/clock.ts";
import { Failure } from "../../common/errors.ts";
import { retry } from "../../common/retry.ts";
import { type KeyInUse, KeyPool } from "../keys/pool.ts";
import type { Verdict } from "../keys/provider.ts";
import { noteQuotaError } from "../keys/quota_errors.ts";
import { type App, service } from "../app.ts";
import { type JobRun, type Sending, Suspended } from "../jobs/run.ts";

/** Two calls of the largest size side by side, which is well under Ark's 500 images a minute. */
const REQUESTS_PER_KEY = 30;
/** Frees the places of a process that died. It only paces requests, so lapsing early does no harm. */
const HOLD_MS = 3 * MINUTE;
/** Short, because only a refusal shows that an account has been topped up, and a refusal is free. */
const EMPTY_MS = MINUTE;
const MAX_REFUSALS = 5;

export const arkClient = service(({ settings, clock }) =>
  new ArkClient({ baseUrl: settings.ARK_BASE_URL, clock })
);

function verdictOn(problem: KeyProblem, now: number): Verdict {
  if (problem === "quota") return { kind: "empty", until: now + EMPTY_MS };
  return { kind: problem === "model" ? "unsuited" : problem };
}

function keyProblem(error: unknown): KeyProblem | undefined {
  return error instanceof ArkFailure ? error.keyProblem : undefined;
}

export const arkPool = service((app) =>
  new KeyPool(app.db, app.secrets, {
    name: "ark",
    label: "Ark",
    setting: { name: "ARK_API_KEY", keys: app.settings.ARK_API_KEY },
    defaultSlots: REQUESTS_PER_KEY,
    metered: false,
    probe: (secret) => arkClient(app).models(secret).then(() => undefined),
    classify(failure): Verdict | undefined {
      const problem = keyProblem(failure);
      return problem && verdictOn(problem, app.clock.now());
    },
  })
);

/** A good key is rejected while ARK_BASE_URL names the wrong region, so correcting that must be enough. */
export async function reviveKeys(app: App): Promise<void> {
  const pool = arkPool(app);
  const keys = (await pool.list()).filter((key) => pool.takesNewWork(key));
  if (keys.some((key) => !key.disabled)) return;
  const rejected = keys.filter((key) => key.disabled?.reason === "rejected");
  await Promise.allSettled(rejected.map(({ id }) => pool.refresh(id, true)));
}

/** Sends one paid request of `job`, on another key or after a pause only when Ark has refused it unbilled. */
export async function sendPaid<Data, T>(
  job: JobRun<Data>,
  sending: Sending,
  request: (key: KeyInUse) => Promise<T>,
): Promise<T> {
  const { app, signal } = job;
  const pool = arkPool(app);
  const attempt = (): Promise<T> => {
    const claim = { holdId: crypto.randomUUID(), holdMs: HOLD_MS, slots: 1, cost: 0 };
    return pool.use(claim, async (key) => {
      try {
        return await sending(() => request(key));
      } catch (error) {
        if (error instanceof Failure && keyProblem(error) === "quota") {
          await noteQuotaError(app.db, "ark", error);
        }
        throw error;
      } finally {
        app.background("ark_release", () => pool.release(key.id, claim.holdId));
      }
    });
  };
  let [faults, refusals] = [0, 0];
  const when = ({ code, cause }: Failure): boolean => {
    if (code === "upstream_error") return ++faults < 2;
    const isQueueing = code === "provider_keys_busy" && !cause;
    return isQueueing ? app.clock.now() < job.record.deadline : ++refusals < MAX_REFUSALS;
  };
  try {
    return await retry(app.clock, attempt, { attempts: Infinity, maxMs: MINUTE, when, signal });
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    if (error.retryable && signal.aborted) throw new Suspended();
    throw error.cause instanceof ArkFailure ? error.cause : error;
  }
}
