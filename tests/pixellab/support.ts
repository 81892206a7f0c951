import type { Account, PixelLabOptions } from "../../dev/simulators/pixellab/mod.ts";
import { eventually, startWorld } from "../../dev/harness/world.ts";

export const KNIGHT = { description: "a knight", mode: "standard" };
export const POTIONS = { description: "potions", size: 128 };
/** Long enough that no job ends unless a test ends it. */
export const SLOW = { durations: { create: 300_000, animate: 300_000 } };

/** A server whose pool holds these accounts, and a client with an access key. */
export async function startLab(settings: Partial<Account>[] = [{}], pixellab: PixelLabOptions = {}) {
  const accounts: Account[] = [];
  const world = await startWorld({
    pixellab,
    env({ pixellab }) {
      accounts.push(...settings.map((one) => pixellab.addAccount(one)));
      return { PIXELLAB_API_KEYS: accounts.map(({ key }) => key).join(","), ATELIER_TOOLSETS: "pixellab" };
    },
  });
  const key = await world.accessKey();
  const client = await world.connect({ key });
  const lab = world.pixellab;
  let made = 0;
  return {
    world,
    lab,
    accounts,
    key,
    client,
    /** A new, finished character. */
    async character(args = {}): Promise<string> {
      const { id } = await client.call("create_character", {
        ...KNIGHT,
        description: `knight ${++made}`,
        ...args,
      });
      lab.finishJobs();
      return id;
    },
    /** Lets time race until `check` holds. */
    until: (check: () => unknown) => world.clock.race(eventually(check)),
    /** Which of the accounts made an asset. */
    accountOf: (id: string) => accounts.findIndex((account) => account === lab.assets.get(id)?.account),
    sent: (tool: string) => lab.calls.filter((call) => call.tool === tool),
    [Symbol.asyncDispose]: () => world[Symbol.asyncDispose](),
  };
}
