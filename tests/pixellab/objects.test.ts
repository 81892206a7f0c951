import assert from "node:assert/strict";
import { MINUTE } from "../../common/clock.ts";
import type { Loose } from "../../dev/harness/client.ts";
import { toolCall } from "../../dev/simulators/pixellab/mod.ts";
import { POTIONS, shapes, startLab, WAIT } from "./support.ts";

type Lab = Awaited<ReturnType<typeof startLab>>;

const idsOf = ({ objects }: Loose) => objects.map(({ id }: Loose) => id).sort();
const pictureAt = async (url: string) => (await (await fetch(url)).bytes()).toBase64();

/** What each candidate looks like, by the number that it is shown under. */
async function candidatesOf(t: Lab, object_id: string): Promise<Map<number, string>> {
  const { candidates } = await t.done(object_id, "object");
  return new Map(
    await Promise.all(candidates.map(async ({ index, url }: Loose) => [index, await pictureAt(url)])),
  );
}

async function keep(t: Lab, object_id: string, indices: number[]) {
  const { created_ids, repeated } = await t.client.call("select_object_frames", { object_id, indices });
  const objects = await Promise.all(created_ids.map((id: string) => t.done(id, "object")));
  return {
    created_ids,
    repeated,
    pictures: await Promise.all(objects.map(({ rotations }) => pictureAt(rotations[0].url))),
  };
}

Deno.test("kept candidates become objects on the same key, and an emptied review leaves the list", async () => {
  await using t = await startLab([{}, {}]);
  const { id: object_id, status } = await t.client.call("create_1_direction_object", { ...POTIONS, ...WAIT });
  assert.equal(status, "review");
  assert.deepEqual(idsOf(await t.client.call("list_objects", { status_filter: "review" })), [object_id]);

  const first = await t.client.call("select_object_frames", {
    object_id,
    indices: [2, 0],
    common_tag: "Loot",
    name: "Vial",
  });
  const { objects } = await t.client.call("list_objects", { tags: "loot", status_filter: "completed" });
  assert.deepEqual(objects.map(({ name }: Loose) => name).sort(), ["Vial 1", "Vial 2"]);
  const last = { object_id, indices: [1, 3] };
  const { created_ids } = await t.client.call("select_object_frames", last);
  assert.deepEqual((await t.client.call("select_object_frames", last)).created_ids, created_ids);
  const listed = await t.client.call("list_objects", { limit: 4 });
  assert.deepEqual([idsOf(listed), listed.total], [[...first.created_ids, ...created_ids].sort(), 4]);
  assert.equal((await t.client.fail("get_object", { object_id })).code, "resource_not_found");

  const [potion] = first.created_ids;
  const bubbling = await t.client.call("animate_object", {
    object_id: potion,
    animation_description: "bubbles",
  });
  assert.deepEqual(bubbling.directions, ["unknown"]);
  const state = await t.client.call("create_object_state", { object_id: potion, edit_description: "empty" });
  assert.equal((await t.done(state.id, "object")).state_name, "empty");
  assert.deepEqual(t.lab.wrongKeyCalls, []);
});

for (const renumberCandidates of [false, true]) {
  const switches = { renumberCandidates };

  Deno.test(`the candidate that was shown is the one kept, and only once (renumbered: ${renumberCandidates})`, async () => {
    await using t = await startLab([{}], { switches });
    const object_id = await t.object("create_1_direction_object", { ...POTIONS, size: 64 });
    const shown = await candidatesOf(t, object_id);
    assert.ok(
      new Set([0, 1, 2, 5, 6].map((index) => shown.get(index))).size === 5,
      "They must look different",
    );

    const first = await keep(t, object_id, [0]);
    assert.deepEqual(first.pictures, [shown.get(0)]);
    assert.deepEqual(await keep(t, object_id, [0]), { ...first, repeated: true });
    const together = await Promise.all([keep(t, object_id, [2]), keep(t, object_id, [6, 5])]);
    assert.deepEqual(
      together.flatMap(({ pictures }) => pictures),
      [2, 6, 5].map((index) => shown.get(index)),
    );
    const overlap = await t.client.fail("select_object_frames", { object_id, indices: [0, 1] });
    assert.ok(overlap.message.includes(first.created_ids[0]), overlap.message);

    const [[index, picture] = []] = await candidatesOf(t, object_id);
    assert.deepEqual([index, picture], [1, shown.get(1)]);
    const next = await keep(t, object_id, [index ?? -1]);
    assert.deepEqual([next.repeated, next.pictures, t.lab.assets.size], [undefined, [picture], 1 + 5]);
  });

  Deno.test(`a choice made before the website kept a candidate is refused (renumbered: ${renumberCandidates})`, async () => {
    await using t = await startLab([{}], { switches });
    const object_id = await t.object("create_1_direction_object", POTIONS);
    const before = await candidatesOf(t, object_id);
    const { id } = await t.upstream(object_id, "object");
    t.lab.call(t.accounts[0]?.key ?? "", "select_object_frames", { object_id: id, indices: [0] });
    for (let asked = 0; asked < 2; asked++) {
      assert.match(
        (await t.client.fail("select_object_frames", { object_id, indices: [1] })).message,
        /have changed/,
      );
    }
    const after = await candidatesOf(t, object_id);
    assert.deepEqual([...after.values()], [...before.values()].slice(1));
    assert.deepEqual([...after.keys()], [4, 5, 6]);
    await t.client.fail("select_object_frames", { object_id, indices: [1] });
    assert.deepEqual((await keep(t, object_id, [5])).pictures, [after.get(5)]);
    assert.equal((await t.client.call("list_objects")).total, 2);
  });

  Deno.test(`candidates whose reply was lost are found, and not kept again (renumbered: ${renumberCandidates})`, async () => {
    await using t = await startLab([{}], { switches });
    const object_id = await t.object("create_1_direction_object", POTIONS);
    const shown = await candidatesOf(t, object_id);
    t.world.clock.skip(10 * MINUTE);
    t.lab.network.inject(toolCall("select_object_frames"), { kind: "lose-reply" });
    assert.deepEqual((await keep(t, object_id, [3, 1])).pictures, [shown.get(3), shown.get(1)]);
    assert.deepEqual([...(await candidatesOf(t, object_id)).values()], [shown.get(0), shown.get(2)]);
    assert.equal(t.sent("select_object_frames").length, 1);
  });
}

Deno.test("a review of 64 candidates is shown in 1 KB, with their picture", async () => {
  await using t = await startLab();
  const object_id = await t.object("create_1_direction_object", {
    description: "gems",
    name: "Gems",
    size: 32,
  });
  const { content: [{ text }, sheet], structuredContent: { candidates } } = await t.client.raw("get_object", {
    object_id,
  });
  assert.ok(text.length <= 1024, `${text.length} bytes`);
  assert.deepEqual([candidates.length, candidates[63], sheet.type], [64, { index: 63 }, "image"]);
});

Deno.test("a map object is read by either getter, and keeps a name that PixelLab will not take", async () => {
  await using t = await startLab([{}], { switches: { loneObjectsHaveGroup: false } });
  const object_id = await t.object("create_map_object", {
    description: "tree",
    name: "Oak",
    width: 64,
    height: 96,
  });
  t.world.clock.skip(2 * MINUTE);
  for (const getter of ["get_map_object", "get_object"]) {
    const { name, height, rotations } = await t.client.call(getter, { object_id, detail: "full" });
    assert.deepEqual([name, height, rotations.length], ["Oak", 96, 1]);
  }
});

Deno.test("a pro animation is quoted until it is confirmed, and a group is extended by what it lacks", async () => {
  await using t = await startLab();
  const object_id = await t.object("create_8_direction_object", { description: "cart", size: 32 });
  const pro = { object_id, mode: "pro", animation_description: "shakes", directions: ["east"] };
  const quote = await t.client.call("animate_object", pro);
  assert.deepEqual([quote.status, quote.estimated_cost, t.lab.ledger.length], [
    "quote",
    { min: 10, max: 25 },
    1,
  ]);
  assert.equal(
    (await t.client.call("animate_object", { ...pro, confirm_cost: true, ...WAIT })).generations,
    10,
  );

  const rolls = { object_id, animation_description: "rolls", directions: "south, North", ...WAIT };
  const { animation_group_id } = await t.client.call("animate_object", rolls);
  const planned = await t.client.call("animate_object", { object_id, animation_group_id, dry_run: true });
  const made = await t.client.call("animate_object", { object_id, animation_group_id, ...WAIT });
  assert.deepEqual([planned.directions, made.directions.length], [made.directions, 6]);

  await t.client.call("delete_animation", { character_id: object_id, animation_group_id, direction: "west" });
  t.world.clock.skip(2 * MINUTE);
  assert.deepEqual(shapes(await t.done(object_id, "object")), [["shakes", 1], ["rolls", 7]]);
});

Deno.test("dismissing and deleting remove an object for good, and creating it again is new work", async () => {
  await using t = await startLab();
  for (const tool of ["dismiss_review", "delete_object"]) {
    const object_id = await t.object("create_1_direction_object", POTIONS);
    await t.client.call("update_object_tags", { object_id, tags: ["loot"] });
    assert.equal((await t.client.call("list_objects", { tags: "loot" })).total, 1);
    await t.client.call(tool, { object_id });
    assert.equal((await t.client.fail("get_object", { object_id })).code, "resource_not_found");
  }
  const { total } = await t.client.call("list_objects", { tags: "loot" });
  assert.deepEqual([total, t.lab.assets.size, t.lab.ledger.length], [0, 0, 2]);
});

Deno.test("if PixelLab counts by position and keeps its links, the right candidates are kept all the same", async () => {
  await using t = await startLab([{}], { switches: { renumberCandidates: "positions" } });
  const object_id = await t.object("create_1_direction_object", { ...POTIONS, size: 64 });
  const shown = await candidatesOf(t, object_id);
  for (const indices of [[0], [15], [2, 1]]) {
    assert.deepEqual((await keep(t, object_id, indices)).pictures, indices.map((index) => shown.get(index)));
  }
  assert.equal((await t.client.call("list_objects")).total, t.lab.assets.size);
  for (const [index, picture] of await candidatesOf(t, object_id)) assert.equal(picture, shown.get(index));
});

Deno.test("a neighbour that PixelLab kept by mistake is named", async () => {
  await using t = await startLab([{}], { switches: { renumberCandidates: "positions" } });
  const object_id = await t.object("create_1_direction_object", { ...POTIONS, size: 64 });
  const first = await t.client.call("select_object_frames", { object_id, indices: [0] });
  await t.client.call("get_object", { object_id });
  const { also_kept } = await t.client.call("select_object_frames", { object_id, indices: [1] });
  assert.deepEqual([first.also_kept, also_kept.length], [undefined, 1]);
  assert.equal((await t.client.call("get_object", { object_id: also_kept[0] })).status, "completed");
});

Deno.test("a review of 64 candidates is under a kilobyte, whatever its name", async () => {
  await using t = await startLab();
  const object_id = await t.object("create_1_direction_object", {
    ...POTIONS,
    size: 32,
    name: "药".repeat(100),
  });
  const review = await t.client.call("get_object", { object_id });
  assert.equal(review.candidates.length, 64);
  assert.ok(new Blob([JSON.stringify(review)]).size <= 1000);
});
