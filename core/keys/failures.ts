/** What a caller is told when the pool has no key for it. */
import { isoTime } from "../../common/clock.ts";
import { Failure } from "../../common/errors.ts";
import { refillTime } from "./choice.ts";
import type { Provider } from "./provider.ts";
import type { ProviderKey } from "./records.ts";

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
  const [problem, cure] = !key
    ? ["was removed", "add it again"]
    : key.disabled?.reason === "rejected"
    ? [`is being rejected by ${label}`, "check it"]
    : ["is disabled", "enable it"];
  const message = `The ${label} key that made this ${problem}. The server's owner should ${cure}.`;
  return new Failure("no_provider_key", message);
}

/** When waiting would not help. `refusal` is the last one that the request met. */
export function whyNoKey(
  provider: Provider,
  keys: ProviderKey[],
  refusal: Failure | undefined,
  now: number,
): Failure {
  const { label, metered } = provider;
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
