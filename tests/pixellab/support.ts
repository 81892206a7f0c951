import assert from "node:assert/strict";
import type { Args, Loose, TestClient } from "../../dev/harness/client.ts";
import { eventually, startWorld } from "../../dev/harness/world.ts";
import type { Account, PixelLabOptions } from "../../dev/simulators/pixellab/mod.ts";

export const KNIGHT = { description: "a knight", mode: "standard" };
export const POTIONS = { description: "potions", size: 128 };
export const WAIT = { wait_seconds: 45 };
/** Long enough that no job ends unless a test ends it. */
export const SLOW = { durations: { create: 3_000_000, animate: 3_000_000 } };

export const shapes = ({ animations = [] }: Loose) =>
  animations.map(({ name, directions }: Loose) => [name, directions.length]);

/** A server whose pool holds these accounts, and a client with an access key. */
export async function startLab(
  settings: Partial<Account>[] = [{}],
  pixellab: PixelLabOptions = {},
  env: Record<string, string> = {},
) {
  const accounts: Account[] = [];
  const world = await startWorld({
    pixellab,
    env({ pixellab }) {
      accounts.push(...settings.map((one) => pixellab.addAccount(one)));
      const PIXELLAB_API_KEYS = accounts.map(({ key }) => key).join(",");
      return { PIXELLAB_API_KEYS, ATELIER_TOOLSETS: "pixellab", ...env };
    },
  });
  const key = await world.accessKey();
  const client = await world.connect({ key });
  const lab = world.pixellab;
  let made = 0;

  /** Ends PixelLab's jobs as they come, until the sprite is done, and gives it in full. */
  async function done(id: string, kind = "character", caller: TestClient = client): Promise<Loose> {
    const ticker = setInterval(() => lab.finishJobs(), 20);
    try {
      const args = { [`${kind}_id`]: id, ...WAIT, detail: "full", include_preview: false };
      const sprite = await caller.call(`get_${kind}`, args);
      assert.ok(sprite.done, JSON.stringify(sprite));
      return sprite;
    } finally {
      clearInterval(ticker);
    }
  }

  /** The simulator's record of one of our assets. */
  async function upstream(id: string, kind = "character") {
    const { pixellab_id } = await client.call(`get_${kind}`, { [`${kind}_id`]: id, detail: "full" });
    const asset = lab.assets.get(pixellab_id);
    assert.ok(asset, `PixelLab has no ${kind} for ${id}`);
    return asset;
  }

  return {
    world,
    lab,
    accounts,
    key,
    client,
    done,
    upstream,
    /** A new, finished character. */
    async character(args: Args = {}): Promise<string> {
      const { id } = await client.call("create_character", {
        ...KNIGHT,
        description: `knight ${++made}`,
        ...args,
      });
      return (await done(id)).id;
    },
    /** A new, finished object or review. */
    async object(tool: string, args: Args): Promise<string> {
      return (await done((await client.call(tool, args)).id, "object")).id;
    },
    /** A client in a workspace of its own, with a daily limit. */
    limited: async (pixellab: number) =>
      world.connect({ key: await world.accessKey({ dailyLimits: { pixellab } }) }),
    /** Lets time race until `check` holds. */
    until: (check: () => unknown) => world.clock.race(eventually(check)),
    /** Which of the accounts made a character. */
    accountOf: async (id: string) => accounts.indexOf((await upstream(id)).account),
    sent: (tool: string) => lab.calls.filter((call) => call.tool === tool),
    billed: () => lab.ledger.reduce((sum, { price }) => sum + price, 0),
    [Symbol.asyncDispose]: () => world[Symbol.asyncDispose](),
  };
}
