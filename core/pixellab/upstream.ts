import { PixelLabClient, type Reply } from "../../clients/pixellab/client.ts";
import { Refusal } from "../../clients/pixellab/refusals.ts";
import { type Arguments, SERVICE } from "../../clients/pixellab/vocabulary.ts";
import { SECOND } from "../../common/clock.ts";
import { Failure } from "../../common/errors.ts";
import { retry } from "../../common/retry.ts";
import { type KeyInUse, KeyPool } from "../keys/pool.ts";
import type { Verdict } from "../keys/provider.ts";
import { type App, service } from "../app.ts";

/** The smallest paid plan's, for a key whose balance is not known yet. */
const DEFAULT_SLOTS = 8;
const LONGEST_PAUSE = 5 * SECOND;

export const pixelLab = service(({ settings, clock }) =>
  new PixelLabClient({ mcpUrl: settings.MCP_UPSTREAM_URL, clock })
);

function classify(failure: Failure): Verdict | undefined {
  if (!(failure instanceof Refusal)) return undefined;
  switch (failure.reason) {
    case "bad_key":
      return { kind: "rejected" };
    case "quota":
      return { kind: "unsuited" };
    case "throttled":
      return { kind: "throttled" };
    case "slots":
      return { kind: "busy", slotLimit: failure.slots?.limit };
  }
}

export const pixelLabPool = service((app) =>
  new KeyPool(app.db, app.secrets, {
    name: "pixellab",
    label: SERVICE,
    setting: { name: "PIXELLAB_API_KEYS", keys: app.settings.PIXELLAB_API_KEYS },
    defaultSlots: DEFAULT_SLOTS,
    metered: true,
    probe: (secret) => pixelLab(app).balance(secret),
    classify,
  })
);

/** Runs a request on the one key that can reach a resource, and records a refusal against that key. */
export async function onKey<T>(app: App, keyId: string, request: (key: KeyInUse) => Promise<T>): Promise<T> {
  const pool = pixelLabPool(app);
  const key = await pool.sticky(keyId);
  try {
    return await request(key);
  } catch (error) {
    const verdict = error instanceof Failure ? await pool.report(keyId, error) : undefined;
    // The pool has the words for a key that has just been disabled.
    if (verdict?.kind === "rejected") await pool.sticky(keyId);
    throw error;
  }
}

/** A free call that is safe to repeat. */
export function callFree(app: App, keyId: string, tool: string, args: Arguments): Promise<Reply> {
  const call = (): Promise<Reply> =>
    onKey(app, keyId, ({ secret }) => pixelLab(app).call(secret, tool, args));
  const giveUpAt = app.clock.now() + LONGEST_PAUSE;
  return retry(app.clock, call, { maxMs: LONGEST_PAUSE, when: () => app.clock.now() < giveUpAt });
}
