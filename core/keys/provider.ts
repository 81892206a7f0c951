/** What a key pool needs to know of the upstream that its keys are for. */
import type { Failure } from "../../common/errors.ts";
import type { Balance } from "./records.ts";
import type { ProviderName } from "./providers.ts";

/** What an unbilled refusal says about the key that met it. */
export type Verdict =
  /** Leave it out until a probe finds that it works again. */
  | { kind: "rejected" }
  /** Nothing left: cool it until `until`, or until just after midnight UTC. */
  | { kind: "empty"; until?: number }
  /** Too little for this call, or no right to it. Another key may do, and this one stays in use. */
  | { kind: "unsuited" }
  | { kind: "throttled" }
  | { kind: "busy"; slotLimit?: number };

export interface Provider {
  name: ProviderName;
  label: string;
  /** The setting that keys come from, and its value. */
  setting: { name: string; keys: string[] };
  defaultSlots: number;
  /** Whether `probe` gives a balance. If not, it is used only to check keys for the admin. */
  metered: boolean;
  /**
   * For an upstream that answers with a quick receipt: a burst's first request goes alone, and the rest follow its
   * answer or this much later. An outage then costs one request and not the burst.
   */
  paceMs?: number;
  /** A free call that fails for a bad key. */
  probe(secret: string): Promise<Balance | undefined>;
  /** `undefined` for a caller's mistake, an unknown outcome, or anything else that is not the key's doing. */
  classify(failure: Failure): Verdict | undefined;
}
