import assert from "node:assert/strict";
import type { Loose } from "../../dev/harness/client.ts";
import { startWorld } from "../../dev/harness/world.ts";

Deno.test("a job's card leaves out an asset that another process has deleted", async () => {
  await using world = await startWorld();
  const key = await world.accessKey();
  const [here, there] = [
    await world.connect({ key }),
    await world.connect({ key, server: await world.start() }),
  ];
  const review = await here.call("create_1_direction_object", { description: "a barrel", size: 32 });
  world.pixellab.finishJobs();
  await here.finish(review.jobId);
  const { jobId } = await here.call("select_object_frames", { object_id: review.id, indices: [0, 1] });
  await here.finish(jobId);
  const shown = async () =>
    (await here.raw("check_generation", { jobId }))._meta.card.tiles.map(({ id }: Loose) => id);
  const [first, second] = await shown();
  await there.call("delete_asset", { ids: [first] });
  assert.deepEqual(await shown(), [second]);
});
