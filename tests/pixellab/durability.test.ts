import assert from "node:assert/strict";
import type { Args, Loose } from "../../dev/harness/client.ts";
import { EngineProbe } from "../../dev/harness/engine_probe.ts";
import { startWorld } from "../../dev/harness/world.ts";
import { KNIGHT, WAIT } from "./support.ts";

const LIMIT = 1000;
const SMALL = { ...KNIGHT, n_directions: 4, size: 16, ...WAIT };

/** Each is a call on a source that is made first, and gives the asset that must then be whole. */
const CALLS: Record<
  string,
  [source: [string, Args], (id: string, round: number) => Args, (result: Loose) => Args]
> = {
  create_character: [
    ["create_character", SMALL],
    (id, round) => ({ description: `copy ${round}`, reference_image_url: id, n_directions: 4 }),
    ({ id }) => ({ character_id: id }),
  ],
  animate_character: [
    ["create_character", SMALL],
    (character_id, round) => ({
      character_id,
      action_description: `move ${round}`,
      directions: ["south", "east"],
      frame_count: 4,
    }),
    ({ id }) => ({ character_id: id }),
  ],
  select_object_frames: [
    ["create_1_direction_object", { description: "gems", size: 16, ...WAIT }],
    (object_id, round) => ({ object_id, indices: [round] }),
    ({ created_ids: [object_id] }) => ({ object_id }),
  ],
};

for (const [tool, [source, argsOf, assetOf]] of Object.entries(CALLS)) {
  Deno.test(`${tool} loses nothing and pays once, whichever commit fails`, async () => {
    const probe = new EngineProbe();
    await using world = await startWorld({ wrapEngine: probe.wrap });
    const client = await world.connect({ key: await world.accessKey({ dailyLimits: { pixellab: LIMIT } }) });
    const { id } = await client.call(...source);
    let round = 0;
    for (const point of ["before", "after"] as const) {
      for (let nth = 1, hasFailed = true; hasFailed; nth++) {
        probe.reset();
        probe.failCommit(nth, point);
        const result = await world.clock.race(client.call(tool, { ...argsOf(id, round++), ...WAIT }), 20);
        hasFailed = probe.failures > 0;
        probe.reset();
        const asset = assetOf(result);
        const made = await client.call(asset.object_id ? "get_object" : "get_character", asset);
        assert.deepEqual(
          [made.status, made.done, made.failed],
          ["completed", true, undefined],
          `${point} ${nth}`,
        );
      }
    }
    const { ledger } = world.pixellab;
    assert.ok(round > 6, "Each call has at least three commits");
    assert.equal(ledger.length, 1 + round);
    const billed = ledger.reduce((sum, { price }) => sum + price, 0);
    assert.equal((await client.call("get_balance")).your_limit.left, LIMIT - billed);
  });
}
