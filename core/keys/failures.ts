/** What a caller is told when the pool has no key for it. */
import { isoTime } from "../../common/clock.ts";
import { Failure } from "../../common/errors.ts";
import { refillTime } from "./choice.ts";
import type { Provider } from "./provider.ts";
import type { ProviderKey } from "./records.ts";

interface FailedChoice {
  keys: ProviderKey[];
  /** Those that could take the call later. */
  ranked: ProviderKey[];
  /** The last one that the call met. */
  refusal?: Failure;
  now: number;
}

function lastWords(key: ProviderKey | undefined): string {
  return key?.lastError ? ` ${key.lastError.message}` : "";
}

export function noKey({ label, setting }: Provider, disabled?: ProviderKey): Failure {
  const reason = disabled?.disabled?.reason === "rejected" ? lastWords(disabled) : "";
  const cure = `Its owner should set ${setting.name} or add one in the console.`;
  return new Failure("no_provider_key", `This server has no working ${label} key.${reason} ${cure}`);
}

/** For the one key that can reach a resource, which is disabled or no longer stored. */
export function keyIsGone({ label }: Provider, key: ProviderKey | undefined): Failure {
  const [problem, cure] = key ? ["is disabled", "enable it"] : ["was removed", "add it again"];
  const message = `The ${label} key that made this ${problem}. The server's owner should ${cure}.`;
  return new Failure("no_provider_key", message);
}

export function whyNoKey(provider: Provider, { keys, ranked, refusal, now }: FailedChoice): Failure {
  const { label, metered } = provider;
  if (ranked.length > 0) {
    const soonest = Math.min(...ranked.map((key) => (key.cooldown?.until ?? 0) - now));
    const options = { retryable: true, retryAfterMs: soonest > 0 ? soonest : undefined, cause: refusal };
    return new Failure(
      "provider_keys_busy",
      `Every suitable ${label} key is busy. Try again shortly.`,
      options,
    );
  }
  // With no balance to go by, the provider's own reason is the most useful thing to say.
  if (!metered && refusal) return refusal;
  const enabled = keys.filter((key) => !key.disabled);
  if (enabled.length === 0) return noKey(provider, keys[0]);
  const retryAt = Math.min(...enabled.map((key) => key.cooldown?.until ?? refillTime(now)));
  const reason = metered ? "" : lastWords(enabled[0]);
  const message = `No ${label} key that can take this call has enough quota left.${reason} ` +
    `Try again after ${isoTime(Math.max(retryAt, now))}, or ask the server's owner to add quota.`;
  return new Failure("provider_quota_exhausted", message);
}
