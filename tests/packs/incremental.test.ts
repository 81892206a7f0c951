import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { changeJob } from "../../core/jobs/records.ts";
import type { Loose } from "../../dev/harness/client.ts";
import { knight, projectOf, startProject, WALKS } from "./support.ts";

const WAVE = { description: "waving", frames: 4 };
const icons = (items: Record<string, string>) => ({ kind: "icons", size: 16, items });

Deno.test("order, names and export settings cost nothing, and an addition costs only itself", async () => {
  await using game = await startProject();
  const cost = async (assets: Record<string, unknown>, more = {}) => {
    game.write(assets, more);
    const job = await game.build();
    assert.equal(job.problems, undefined);
    return job.billed.generations;
  };
  await cost({ hero: knight("a knight", WALKS), items: icons({ sword: "a sword", cup: "a cup" }) });
  const sheet = game.bytes("assets/hero/hero.png");
  const stroll = { ...WALKS.animations.walk, fps: 3 };
  const loot = icons({ cup: "a cup", blade: "a sword" });
  assert.equal(
    await cost({ loot, Sir_Bob: knight("a knight", { animations: { stroll } }) }, { name: "game" }),
    0,
  );
  assert.deepEqual(game.list(), ["Sir_Bob", "game.gd", "game.ts", "loot"]);
  assert.deepEqual(game.bytes("assets/Sir_Bob/sir-bob.png"), sheet);
  assert.deepEqual(Object.keys(JSON.parse(game.text("assets/loot/loot.json")).frames).sort(), [
    "blade",
    "cup",
  ]);

  const hero = (wave: object) => knight("a knight", { animations: { stroll, wave: { ...WAVE, ...wave } } });
  assert.equal(await cost({ hero: hero({ mirror: true }) }), 3);
  assert.equal(await cost({ hero: hero({}) }), 1);
  assert.equal(await cost({ hero: hero({ directions: ["east", "south"] }) }), 0);
  assert.deepEqual(game.clips("hero").filter((clip) => clip.startsWith("wave")), ["wave_south", "wave_east"]);
  assert.equal(await cost({ loot: icons({ cup: "a cup", blade: "a sword", key: "a key" }) }), 1);
});

Deno.test("two identical nodes are two drawings, and a copy never takes the original's", async () => {
  await using game = await startProject();
  const twice = { animations: { one: WALKS.animations.walk, two: WALKS.animations.walk } };
  game.write({ m: knight("a guard", twice), n: knight("a guard") });
  await game.build();
  assert.deepEqual([game.billed(), game.clips("m").length], [2 + 8, 8]);
  game.write({ a: knight("a guard"), m: knight("a guard", twice), n: knight("a guard") });
  assert.deepEqual((await game.quote()).new, ["a"]);
});

Deno.test("redo keeps the earlier version, accept keeps reworded art, and only narrows a build", async () => {
  await using game = await startProject();
  game.write({ hero: knight("a knight", WALKS), other: knight("a page") });
  assert.deepEqual((await game.build({ only: ["Hero"] })).counts, { made: 2 });
  const first = game.bytes("assets/hero/hero.png");
  game.write({ hero: knight("a knight", WALKS) });
  assert.deepEqual((await game.quote({ redo: ["hero"] })).changed, ["hero", "hero.walk"]);
  const { jobId } = await game.build({ redo: ["hero"] });
  assert.equal(
    (await game.build({ redo: ["hero"] })).jobId,
    jobId,
    "a call that is sent again draws nothing",
  );
  assert.equal(game.billed(), 10);
  const lock = JSON.parse(game.text("art.lock.json"));
  assert.deepEqual(lock.drawings.map(({ version }: { version: number }) => version), [1, 2, 1, 2]);

  game.write({ hero: knight("a dragon", WALKS) });
  await game.build();
  assert.notDeepEqual(game.bytes("assets/hero/hero.png"), first);
  assert.match(await game.refusal({ picks: { hero: "v9" } }), /hero has v1, v2, v3 to keep/);
  assert.deepEqual((await game.build({ picks: { hero: "v1" } })).counts, { current: 2 });
  assert.deepEqual(game.bytes("assets/hero/hero.png"), first);

  game.write({ hero: knight("a brave knight", WALKS) });
  assert.deepEqual((await game.quote()).changed, ["hero", "hero.walk"]);
  await game.build({ accept: ["hero"] });
  assert.deepEqual([(await game.build()).counts, game.billed()], [{ current: 2 }, 15]);
  assert.deepEqual(game.bytes("assets/hero/hero.png"), first);
  assert.match(await game.refusal({ only: ["heor"], redo: ["nobody"] }), /2 mistakes/);
});

Deno.test("the first candidate is used, and picks changes that for free", async () => {
  await using game = await startProject();
  const cover = { kind: "painting", description: "a lake", num_images: 2, size: "1K" };
  game.write({ chest: { kind: "object", size: 128, description: "a chest" }, cover });
  assert.deepEqual((await game.build()).counts, { made: 2 });
  const files =
    () => [game.bytes("assets/chest/chest.png"), game.bytes(`assets/cover/${game.list("assets/cover")[0]}`)];
  const [first, paid] = [files(), game.billed()];
  assert.match(await game.refusal({ picks: { chest: 4 } }), /from 0 to 3/);
  await game.build({ picks: { chest: 2, cover: 1 }, max_generations: 0, max_images: 0 });
  const second = files();
  for (const at of [0, 1]) assert.notDeepEqual(second[at], first[at]);
  await game.build();
  assert.deepEqual(files(), second);
  await game.build({ picks: { chest: 0, cover: 0 } });
  assert.deepEqual([files(), game.billed(), game.world.ark.ledger.length], [first, paid, 2]);
});

Deno.test("a hand edit is never overwritten or removed", async () => {
  await using game = await startProject();
  game.write({ hero: knight("a knight") });
  await game.build();
  fs.writeFileSync(join(game.folder, "assets/hero/hero.png"), "my own");
  game.write({ hero: knight("a knight", WALKS) });
  assert.match((await game.build()).problems[0], /^hero: Nothing was written.*hero\.png/);
  game.write({ ranger: knight("a knight", WALKS) });
  assert.match((await game.build()).problems[0], /^hero: changed by hand/);
  assert.deepEqual([game.list("assets/hero"), game.text("assets/hero/hero.png")], [["hero.png"], "my own"]);
  assert.equal(game.billed(), 5);
});

Deno.test("a clone pays for nothing that is there, and builds on it only with its account", async () => {
  await using game = await startProject();
  const { world } = game;
  const assets = {
    hero: knight("a knight", WALKS),
    meadow: { kind: "tileset", lower: "dirt", upper: "grass" },
  };
  game.write(assets);
  await game.build();
  const paid = game.billed();
  async function clone(name: string, key: string) {
    fs.cpSync(game.folder, join(world.folder, name), { recursive: true });
    const client = await world.local({
      ATELIER_DATA_DIR: join(world.folder, `${name}-data`),
      PIXELLAB_API_KEYS: key,
    });
    const project = projectOf(client, join(world.folder, name));
    fs.writeFileSync(
      join(project.folder, "art.lock.json"),
      `\ufeff${game.text("art.lock.json").replaceAll("\n", "\r\n")}`,
    );
    const job = await project.build();
    assert.deepEqual([job.counts, job.problems, game.billed()], [{ current: 3 }, undefined, paid]);
    project.write({
      ...assets,
      hero: knight("a knight", { animations: { ...WALKS.animations, wave: WAVE } }),
    });
    return project;
  }
  const stranger = await clone("stranger", world.pixellab.addAccount().key);
  assert.match(await stranger.refusal(), /line \d+: hero.animations.wave: It builds on hero, which is not/);
  const teammate = await clone("teammate", world.pixellabAccount.key);
  assert.deepEqual([(await teammate.build()).billed.generations, teammate.clips("hero").length], [4, 8]);

  fs.writeFileSync(join(stranger.folder, "art.lock.json"), `<<<<<<< HEAD\n${game.text("art.lock.json")}`);
  assert.match(await stranger.refusal(), /not a lock file/);
});

Deno.test("the lock file that is checked out decides which version is in use", async () => {
  await using game = await startProject();
  game.write({ hero: knight("a knight") });
  await game.build();
  const lock = game.text("art.lock.json");
  await game.build({ redo: ["hero"] });
  fs.writeFileSync(join(game.folder, "art.lock.json"), lock);
  await game.build();
  const { drawings: [one, two] } = JSON.parse(game.text("art.lock.json"));
  assert.deepEqual([one.version, one.rank > two.rank, game.billed()], [1, true, 2]);
});

Deno.test("the files of a renamed asset stay until it has new ones", async () => {
  await using game = await startProject();
  game.write({ hero: knight("a knight") });
  await game.build();
  game.write({ ranger: knight("a ranger") });
  await game.build({ max_generations: 0 });
  assert.ok(game.list().includes("hero"));
  await game.build();
  assert.deepEqual(game.list(), ["game.gd", "game.ts", "ranger"]);
});

Deno.test("a build's contact sheet never shows another workspace's asset", async () => {
  await using game = await startProject();
  game.write({ hero: knight("a knight") });
  const { jobId } = await game.build();
  const pictures = async () =>
    (await game.client.raw("check_generation", { jobId })).content.filter(({ type }: Loose) =>
      type === "image"
    );
  assert.equal((await pictures()).length, 1);

  const stranger = await game.world.connect({ key: await game.world.accessKey() });
  const { images: [{ id }] } = await stranger.call("generate_images", { prompt: "a lake", size: "1K" });
  // As a lock file from elsewhere could have it.
  await changeJob(game.world.server.app.db, jobId, (job: Loose) => {
    job.data.result.shown = [id];
  });
  assert.deepEqual(await pictures(), []);
});
