import assert from "node:assert/strict";
import { DAY, MINUTE } from "../../common/clock.ts";
import { providerKeyId } from "../../core/keys/records.ts";
import { addAsset, getAsset } from "../../core/library/records.ts";
import { adoptPixelLabAsset, importPixelLabKey } from "../../core/pixellab/adoption.ts";
import type { Loose } from "../../dev/harness/client.ts";
import { eventually } from "../../dev/harness/world.ts";
import { KNIGHT, shapes, SLOW, startLab, WAIT } from "./support.ts";

type Lab = Awaited<ReturnType<typeof startLab>>;

const keyOf = (t: Lab, account = 0) => t.accounts[account]?.key ?? "";
const onWebsite = (t: Lab, description: string, account = 0) =>
  t.lab.addFromWebsite(keyOf(t, account), "/create-character-v3", { description });

function addBareRecord(t: Lab, id: string, status: "processing" | "completed") {
  const upstream = { provider: "pixellab", keyId: providerKeyId("pixellab", keyOf(t)), id } as const;
  const record = { id, workspace: "local", kind: "character", status, upstream, createdAt: 1 } as const;
  return t.world.server.app.db.transact((tx) => addAsset(tx, record, 1));
}

Deno.test("lists span the pool and follow every change, and with getters ask PixelLab nothing", async () => {
  await using t = await startLab([{}, {}]);
  const ids = [];
  for (const name of ["Ada", "Bo", "Cy"]) ids.push(await t.character({ name }));
  await t.client.call("update_character_tags", { character_id: ids[0], tags: [" Hero", "hero", "tall"] });
  await t.client.call("update_character_tags", { character_id: ids[1], tags: ["foe"] });
  const reads = () => t.lab.network.requests.filter(({ path }) => path.startsWith("/v2/characters")).length;
  const before = reads();

  const names = async (args = {}) =>
    (await t.client.call("list_characters", args)).characters.map(({ name }: Loose) => name);
  assert.deepEqual(await names(), ["Cy", "Bo", "Ada"]);
  const { total, next_offset } = await t.client.call("list_characters", { limit: 1, offset: 1 });
  assert.deepEqual([total, next_offset], [3, 2]);
  assert.deepEqual(await names({ tags: "HERO, foe,tall" }), ["Bo", "Ada"]);
  const [ada] = (await t.client.call("list_characters", { search: "aDa" })).characters;
  assert.deepEqual([ada.status, ada.tags, ada.animation_count], ["completed", ["Hero", "tall"], 0]);
  await t.client.call("get_character", { character_id: ids[0] });
  assert.equal(reads(), before);

  await t.client.call("delete_character", { character_id: ids[1] });
  assert.deepEqual(await names(), ["Cy", "Ada"]);
});

Deno.test("changes on the website show after a minute, at the cost of one request for all who ask", async () => {
  await using t = await startLab();
  const character_id = await t.character({ name: "Kay", n_directions: 4 });
  await t.client.call("animate_character", { character_id, action_description: "bow", ...WAIT });
  const theirs = await t.upstream(character_id);
  Object.assign(theirs, { name: "Sir Kay", tags: ["knighted"] });
  t.lab.addFromWebsite(keyOf(t), "/characters/animations", {
    character_id: theirs.id,
    template_animation_id: "walk",
  });
  assert.equal((await t.client.call("get_character", { character_id })).name, "Kay");

  t.world.clock.skip(MINUTE);
  const [asked, downloads] = [t.lab.network.requests.length, t.lab.imageHost.requests.length];
  const lists = await Promise.all(Array.from({ length: 5 }, () => t.client.call("list_characters")));
  for (const { characters: [{ name, tags, animation_count }] } of lists) {
    assert.deepEqual([name, tags, animation_count], ["Sir Kay", ["knighted"], 2]);
  }
  assert.equal(t.lab.network.requests.slice(asked).filter(({ path }) => path.includes(theirs.id)).length, 1);
  const { db } = t.world.server.app;
  await eventually(async () => (await getAsset(db, character_id))?.files.every(({ copy }) => copy));
  assert.equal(t.lab.imageHost.requests.length - downloads, 4 * 6);
});

Deno.test("a character stays readable while PixelLab is down or silent, and after it is deleted there", async () => {
  await using t = await startLab();
  const character_id = await t.character();
  const { id } = await t.upstream(character_id);
  const read = () => {
    t.world.clock.skip(2 * MINUTE);
    return t.world.clock.race(t.client.call("get_character", { character_id, detail: "full" }), 100);
  };
  const end = t.lab.outage();
  assert.equal((await read()).status, "completed");
  end();
  const silence = t.lab.network.hold("GET /v2/characters/", "before");
  assert.equal((await read()).status, "completed");
  silence.release();

  t.lab.call(keyOf(t), "delete_character", { character_id: id });
  const { rotations } = await eventually(async () => {
    const character = await read();
    return character.only_our_copy && character;
  });
  const picture = await fetch(rotations[0].url);
  assert.deepEqual([picture.status, (await picture.bytes()).length > 0], [200, true]);
  const { code } = await t.client.fail("animate_character", { character_id, action_description: "bow" });
  assert.equal(code, "resource_not_found");
});

Deno.test("a character that was being drawn when the server quit has its true status in the next day's list", async () => {
  await using t = await startLab([{}], SLOW, { ATELIER_POLL_SECONDS: "30" });
  await t.client.call("create_character", KNIGHT);
  await t.world.server.stop();
  t.world.clock.skip(DAY);
  t.world.server = await t.world.start();
  const { characters } = await (await t.world.connect({ key: t.key })).call("list_characters");
  assert.deepEqual(characters.map(({ status }: Loose) => status), ["completed"]);
});

Deno.test("a record that no job follows, as older versions left them, becomes true and can be animated", async () => {
  await using t = await startLab([{}], SLOW);
  const local = await t.world.local();
  const { id = "" } = t.lab.call(keyOf(t), "create_character", KNIGHT);
  await addBareRecord(t, id, "processing");
  const asked = await local.call("animate_character", { character_id: id, action_description: "bow" });
  assert.equal(asked.status, "queued");
  const character = await t.done(id, "character", local);
  assert.deepEqual([character.status, character.rotations.length, shapes(character)], ["completed", 8, [[
    "bow",
    1,
  ]]]);
});

Deno.test("such a record gets its copies with nobody asking", async () => {
  await using t = await startLab();
  await t.client.call("get_balance");
  const id = onWebsite(t, "a bard");
  await addBareRecord(t, id, "completed");
  const { db } = t.world.server.app;
  await t.until(async () => (await getAsset(db, id))?.files.filter(({ copy }) => copy).length === 8);
  assert.equal((await getAsset(db, id))?.copyAt, undefined);
});

Deno.test("a character from the website is adopted from whichever key has it, into one workspace", async () => {
  await using t = await startLab([{}, {}]);
  const { app } = t.world.server;
  const character_id = onWebsite(t, "a bard", 1);
  assert.equal((await t.client.fail("get_character", { character_id })).code, "resource_not_found");
  const adopted = await adoptPixelLabAsset(app, "local", ` ${character_id.toUpperCase()} `);
  assert.deepEqual([adopted.id, adopted.files.filter(({ copy }) => copy).length], [character_id, 8]);
  assert.equal((await adoptPixelLabAsset(app, "local", character_id)).id, character_id);
  await assert.rejects(adoptPixelLabAsset(app, "other", character_id), /another workspace/);
  await assert.rejects(adoptPixelLabAsset(app, "local", crypto.randomUUID()), /none of this server's/);

  const bow = await (await t.world.local()).call("animate_character", {
    character_id,
    action_description: "bow",
    ...WAIT,
  });
  assert.equal(bow.status, "completed");
  assert.equal((await t.client.fail("get_character", { character_id })).code, "resource_not_found");
});

Deno.test("importing a key adds what the library lacks, and leaves other workspaces' assets alone", async () => {
  await using t = await startLab();
  await t.character();
  onWebsite(t, "a bard");
  t.lab.addFromWebsite(keyOf(t), "/create-1-direction-object", { description: "gems", size: 128 });
  const run = () => importPixelLabKey(t.world.server.app, "local", providerKeyId("pixellab", keyOf(t)));
  assert.deepEqual([await run(), await run()], [{ added: 2, known: 1, skipped: 0 }, {
    added: 0,
    known: 3,
    skipped: 0,
  }]);
  const local = await t.world.local();
  const [{ id: object_id }] = (await local.call("list_objects", { status_filter: "review" })).objects;
  assert.equal((await local.call("select_object_frames", { object_id, indices: [1] })).created_ids.length, 1);
  assert.equal((await local.call("list_characters")).total, 1);
});
