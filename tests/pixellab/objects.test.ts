import assert from "node:assert/strict";
import { toolCall } from "../../dev/simulators/pixellab/mod.ts";
import type { Loose } from "../../dev/harness/client.ts";
import { POTIONS, startLab } from "./support.ts";

const idsOf = ({ objects }: Loose) => objects.map(({ id }: Loose) => id).sort();

Deno.test("kept candidates become objects on the same key, and an emptied review leaves the list", async () => {
  await using t = await startLab([{}, {}]);
  const { id: object_id } = await t.client.call("create_1_direction_object", POTIONS);
  const { status, done, candidates } = await t.client.call("get_object", { object_id });
  assert.deepEqual([status, done, candidates.map(({ index }: Loose) => index)], ["review", true, [
    0,
    1,
    2,
    3,
  ]]);
  assert.deepEqual(idsOf(await t.client.call("list_objects", { status_filter: "review" })), [object_id]);

  const first = await t.client.call("select_object_frames", {
    object_id,
    indices: [2, 0],
    common_tag: "Loot",
  });
  assert.deepEqual(first.created_ids, t.lab.ledger[1]?.ids);
  assert.deepEqual(
    idsOf(await t.client.call("list_objects", { tags: "loot" })),
    first.created_ids.toSorted(),
  );
  t.lab.network.inject(toolCall("select_object_frames"), { kind: "lose-reply" });
  await t.client.call("select_object_frames", { object_id, indices: [1, 3] });
  assert.deepEqual(idsOf(await t.client.call("list_objects")), [...t.lab.assets.keys()].sort());

  const [potion] = first.created_ids;
  const bubbling = await t.client.call("animate_object", {
    object_id: potion,
    animation_description: "bubbles",
  });
  assert.deepEqual(bubbling.directions, ["unknown"]);
  const state = await t.client.call("create_object_state", { object_id: potion, edit_description: "empty" });
  assert.equal((await t.client.call("get_object", { object_id: state.id })).state_name, "empty");
  assert.deepEqual(t.lab.wrongKeyCalls, []);
});

Deno.test("a map object is read by either getter", async () => {
  await using t = await startLab();
  const { id: object_id, next } = await t.client.call("create_map_object", {
    description: "tree",
    width: 64,
    height: 96,
  });
  assert.match(next, /get_map_object/);
  for (const getter of ["get_map_object", "get_object"]) {
    const { done, height, rotations } = await t.client.call(getter, { object_id });
    assert.deepEqual([done, height, rotations.length], [true, 96, 1]);
  }
});

Deno.test("a pro animation is quoted for free, and a group is extended by what it lacks", async () => {
  await using t = await startLab();
  const { id: object_id } = await t.client.call("create_8_direction_object", { description: "cart" });
  const quote = await t.client.call("animate_object", {
    object_id,
    mode: "pro",
    animation_description: "rolls",
  });
  assert.deepEqual([quote.status, quote.estimated_cost, t.lab.ledger.length], [
    "quote",
    { min: 80, max: 80 },
    1,
  ]);

  const { animation_group_id } = await t.client.call("animate_object", {
    object_id,
    animation_description: "rolls",
    directions: "south, North",
  });
  await t.client.call("get_object", { object_id });
  const planned = await t.client.call("animate_object", { object_id, animation_group_id, dry_run: true });
  const made = await t.client.call("animate_object", { object_id, animation_group_id });
  assert.deepEqual([planned.directions, made.directions.length], [made.directions, 6]);

  await t.client.call("delete_animation", { character_id: object_id, animation_group_id });
  assert.equal((await t.client.call("list_objects")).objects[0].animation_count, 0);
});

Deno.test("dismissing and deleting remove an object for good", async () => {
  await using t = await startLab();
  for (const tool of ["dismiss_review", "delete_object"]) {
    const { id: object_id } = await t.client.call("create_1_direction_object", { ...POTIONS, name: tool });
    await t.client.call("update_object_tags", { object_id, tags: ["loot"] });
    assert.equal((await t.client.call("list_objects", { tags: "loot" })).total, 1);
    await t.client.call(tool, { object_id });
    assert.equal((await t.client.fail("get_object", { object_id })).code, "resource_not_found");
  }
  assert.deepEqual([(await t.client.call("list_objects", { tags: "loot" })).total, t.lab.assets.size], [
    0,
    0,
  ]);
  assert.equal((await t.client.call("get_balance")).free_slots, 8);
});
