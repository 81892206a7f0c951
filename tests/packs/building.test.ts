import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { unzipSync } from "fflate";
import { z } from "zod";
import { DAY } from "../../common/clock.ts";
import { createAccessKey } from "../../core/accounts/access_keys.ts";
import { OPERATIONS } from "../../core/packs/kinds.ts";
import { eventually, startWorld } from "../../dev/harness/world.ts";
import { sweepToolsets } from "../../server/sweeps.ts";
import { TOOLSETS } from "../../tools/_toolsets.ts";
import { billed, BUDGET, finish, FOREST, knight, manifestOf, SLOW, startProject, WALKS } from "./support.ts";

const NO_WAIT = { ...BUDGET, wait_seconds: 0 };

Deno.test("a whole pack is quoted, built within the quote, exported, and then costs nothing", async () => {
  await using game = await startProject();
  const { world, client } = game;
  game.write(FOREST);
  const quote = await game.quote();
  assert.equal(quote.new.length, 10);
  assert.deepEqual([world.pixellab.calls, world.ark.ledger, game.list(".")], [[], [], ["art.yaml"]]);

  const { generations, images } = quote.estimated_cost;
  const job = await game.build({ max_generations: generations.max, max_images: images.max });
  assert.deepEqual([job.state, job.counts, job.problems], ["done", { made: 10 }, undefined]);
  assert.deepEqual(job.billed, { generations: game.billed(), images: 1 });
  assert.ok(generations.min <= game.billed() && game.billed() <= generations.max);
  assert.equal((await client.raw("check_generation", { jobId: job.jobId })).content[1].type, "image");
  const folders = ["cover", "forest.gd", "forest.ts", "hero", "items", "meadow", "panel", "shore", "slime"];
  assert.deepEqual(game.list(), folders);
  assert.ok(!fs.existsSync(join(world.folder, "output")), "nothing is saved outside the project");

  const attack = world.pixellab.ledger.filter(({ description }) => description === "swinging a sword");
  assert.equal(attack.flatMap(({ directions = [] }) => directions).length, 5);
  assert.equal(game.clips("hero").length, 16);
  const { meta, frames } = JSON.parse(game.text("assets/hero/hero.json"));
  const tag = meta.frameTags.find(({ name }: { name: string }) => name === "attack_west");
  assert.deepEqual([tag.repeat, Object.values<{ duration: number }>(frames)[tag.from]?.duration], ["1", 83]);
  const names = await import(
    `data:application/typescript,${encodeURIComponent(game.text("assets/forest.ts"))}`
  );
  assert.deepEqual([names.ANIMATIONS.hero.walk, names.ICONS.items.sword], ["walk", "sword"]);
  assert.ok(fs.existsSync(join(game.folder, "assets", `${names.ASSETS.meadow}.png`)));
  assert.match(game.text("assets/forest.gd"), /^\tconst HERO_ATTACK = "attack"$/m);
  const lock = game.text("art.lock.json");
  for (const secret of [world.folder, world.pixellabAccount.key, "http"]) assert.ok(!lock.includes(secret));

  const calls = world.pixellab.calls.length;
  assert.deepEqual((await game.quote()).counts, { current: 10 });
  assert.deepEqual([world.pixellab.calls.length, game.text("art.lock.json")], [calls, lock]);

  world.clock.skip(400 * DAY);
  await sweepToolsets(world.server.app);
  const cover = game.bytes(`assets/cover/${game.list("assets/cover")[0]}`);
  fs.rmSync(join(game.folder, "assets/cover"), { recursive: true });
  await game.quote();
  assert.deepEqual(game.bytes(`assets/cover/${game.list("assets/cover")[0]}`), cover);
});

Deno.test("every operation is a kind of node, and nodes of any kind build on each other", async () => {
  const declared = TOOLSETS.flatMap(({ jobs }) => jobs).filter((kind) =>
    "args" in kind && kind.args instanceof z.ZodObject
  ).map(({ name }) => name);
  assert.deepEqual(new Set(declared), new Set(OPERATIONS.keys()));

  await using game = await startProject();
  const { id } = await game.client.call("create_pixel_art", {
    description: "a key",
    width: 32,
    wait_seconds: 20,
  });
  const { folder } = await game.client.call("export_asset", { id, name: "key" });
  fs.copyFileSync(join(folder, "key.png"), join(game.folder, "key.png"));
  game.write({
    hero: knight("a knight", WALKS),
    night: { kind: "edit", image: "hero", operation: "recolor", palette: ["#000022", "#8888ff"] },
    armed: { kind: "state", of: "hero", description: "with a lance" },
    face: { kind: "portrait", of: "hero:south" },
    barrel: { kind: "object", directions: 8, size: 32, description: "a barrel" },
    broken: { kind: "state", of: "barrel", description: "broken" },
    torch: { kind: "map_object", description: "a torch", animations: { burn: { description: "burning" } } },
    title: { kind: "font", description: "carved letters" },
    key: { kind: "asset", id },
    logo: { kind: "file", path: "./key.png" },
    coin: { kind: "image", description: "a coin", style_of: "key.png" },
    poster: { kind: "painting", description: "a poster", images: ["logo"], style_of: id },
    parts: { kind: "layers", image: "poster" },
    alt: { kind: "caption", image: "poster" },
  });
  const { estimated_cost: { generations } } = await game.quote();
  const before = game.billed();
  const job = await game.build();
  assert.deepEqual([job.counts, job.problems], [{ made: 14, current: 2 }, undefined]);
  assert.ok(game.billed() - before <= generations.max);
  assert.deepEqual(game.clips("night"), game.clips("hero"));
  assert.deepEqual(game.clips("torch"), ["burn"]);
  assert.deepEqual(game.bytes("assets/logo/logo.png"), game.bytes("key.png"));
  assert.ok(
    game.list("assets/title").includes("title.ttf") && game.list("assets/parts").includes("parts.ora"),
  );
  assert.equal(JSON.parse(game.text("assets/alt/alt.json")).text, game.world.ark.chats[0]?.answer);

  fs.copyFileSync(join(game.folder, "assets/coin/coin.png"), join(game.folder, "key.png"));
  assert.deepEqual((await game.quote()).changed, ["alt", "coin", "parts", "poster"]);
});

Deno.test("the budget is hard, and what a low bill leaves over is used", async () => {
  await using game = await startProject();
  const objects = Array.from(
    { length: 4 },
    (_, n) => [`rock${n}`, { kind: "object", directions: 8, description: `rock ${n}` }],
  );
  game.write({ ...Object.fromEntries(objects), cover: { kind: "painting", description: "a lake" } });
  assert.deepEqual((await game.quote()).estimated_cost.generations, { min: 40, max: 100 });
  const job = await finish(game.client, await game.quote({ max_generations: 46 }));
  assert.deepEqual([job.state, job.counts, game.billed()], ["done", { made: 3, skipped: 2 }, 30]);
  assert.match(job.problems.join(), /rock\d: It needs up to 25 PixelLab generations/);
  assert.deepEqual(game.world.ark.ledger, []);
  assert.equal((await game.build({ max_generations: 0, max_images: 0 })).errorCode, "pack_failed");
  assert.deepEqual((await game.build()).counts, { made: 2, current: 3 });
});

Deno.test("a failure stops only what depends on it, and the next build pays only for the gaps", async () => {
  await using game = await startProject();
  const { pixellab } = game.world;
  game.write({ bad: knight("a ghost", WALKS), good: knight("a knight", WALKS) });
  pixellab.setChaos(({ args }) => args.description === "a ghost" ? "billed-failure" : undefined);
  pixellab.failNext("billed-failure", { tool: "animate_character", direction: "east" });
  const job = await game.build();
  assert.deepEqual([job.state, job.counts], ["done", { made: 2, failed: 1, skipped: 1 }]);
  assert.match(job.problems.join("\n"), /^bad: .*\ngood.walk: Not made: east\./);
  assert.deepEqual([job.billed.generations, game.clips("good").length], [game.billed(), 3]);

  pixellab.clearFaults();
  assert.deepEqual((await game.build()).billed.generations, 1 + 4 + 1);
  assert.deepEqual([game.clips("good").length, game.clips("bad").length], [4, 4]);
});

Deno.test("a node whose reply was lost is never sent again, unless it is redone", async () => {
  await using game = await startProject();
  const { world } = game;
  game.write({ coin: { kind: "image", description: "a coin" } });
  const restore = world.pixellab.outage({ status: 504, only: "POST", takesEffect: true });
  assert.equal((await game.build()).state, "unknown");
  restore();
  assert.match((await game.build()).problems[0], /^coin: job \S+ may have been billed/);
  assert.equal(world.pixellab.ledger.length, 1);
  assert.deepEqual((await world.clock.race(game.build({ redo: ["coin"] }))).counts, { made: 1 });
});

Deno.test("the longest chain goes first, and a cancelled build keeps what was being drawn", async () => {
  await using game = await startProject({
    ...SLOW,
    env: ({ pixellab }) => ({ PIXELLAB_API_KEYS: pixellab.addAccount({ slots: 1 }).key }),
  });
  const { world: { pixellab }, client } = game;
  game.write({ a: knight("alone"), z: knight("with a walk", WALKS) });
  const { jobId } = await game.quote(NO_WAIT);
  await eventually(() => pixellab.ledger.length > 0);
  assert.equal((await game.quote(NO_WAIT)).jobId, jobId);
  assert.match(await game.refusal({ max_generations: 7 }), new RegExp(jobId));
  await client.call("cancel_generation", { jobId });
  pixellab.finishJobs();
  const job = await client.finish(jobId);
  assert.deepEqual(pixellab.ledger.map(({ description }) => description), ["with a walk"]);
  assert.deepEqual([job.state, job.counts], ["done", { made: 1, skipped: 2 }]);
  assert.deepEqual((await game.quote()).new, ["a", "z.walk"]);
});

Deno.test("families are spread over the keys, however rich one is, and each stays on its own", async () => {
  await using game = await startProject({
    env: ({ pixellab }) => ({
      PIXELLAB_API_KEYS: [9000, 500].map((generations) => pixellab.addAccount({ generations }).key).join(),
    }),
  });
  game.write(Object.fromEntries([1, 2, 3, 4].map((n) => [`k${n}`, knight(`knight ${n}`, WALKS)])));
  assert.deepEqual((await game.build()).counts, { made: 8 });
  const { ledger, wrongKeyCalls } = game.world.pixellab;
  const byAccount = Map.groupBy(ledger.filter(({ ids }) => ids.length > 0), ({ account }) => account);
  assert.deepEqual([[...byAccount.values()].map(({ length }) => length), wrongKeyCalls], [[2, 2], []]);
});

for (const hero of ["new", "already drawn"]) {
  Deno.test(`the animations of a hero who is ${hero} do not wait for work that any key can do`, async () => {
    await using game = await startProject({
      env: ({ pixellab }) => ({
        PIXELLAB_API_KEYS: [1, 1].map((slots) => pixellab.addAccount({ slots, status: "trial" }).key).join(),
      }),
    });
    game.write({ hero: knight("hero") });
    if (hero !== "new") await game.build();
    const extras = Array.from({ length: 10 }, (_, n) => [`extra${n}`, knight(`extra ${n}`)]);
    game.write({ hero: knight("hero", WALKS), ...Object.fromEntries(extras) });
    assert.equal((await game.build()).problems, undefined);
    const sent = game.world.pixellab.ledger.map(({ parentId }) => parentId ? "walk" : "knight");
    assert.ok(sent.includes("walk") && sent.indexOf("walk") < sent.lastIndexOf("knight"), sent.join());
  });
}

Deno.test("over HTTP a pack goes by its name in its workspace, comes as a ZIP, and keeps to the key", async () => {
  await using world = await startWorld();
  const client = await world.connect({ key: await world.accessKey({ dailyLimits: { pixellab: 6 } }) });
  const build = async (assets: Record<string, unknown>) =>
    await finish(client, await client.call("build_pack", { manifest: manifestOf(assets), ...BUDGET }));
  const job = await build({ hero: knight("a knight", WALKS) });
  const files = unzipSync(await (await fetch(job.download_url)).bytes());
  assert.ok(files["game/hero/hero.png"] && files["game/game.ts"], Object.keys(files).join());
  assert.equal(
    (await fetch(job.download_url.replace("signature=", "signature=x")).then((
      reply,
    ) => (reply.body?.cancel(), reply))).status,
    403,
  );

  const more = await build({ ranger: knight("a knight", WALKS), a: knight("a"), b: knight("b") });
  assert.deepEqual([more.counts, billed(world)], [{ current: 2, made: 1, skipped: 1 }, 6]);
  assert.match(more.problems[0], /daily 6/);

  const other = await world.connect({ key: await world.accessKey({ toolsets: ["pixellab"] }) });
  assert.deepEqual((await other.call("build_pack", { manifest: manifestOf({ a: knight("a") }) })).new, ["a"]);
  assert.equal((await other.call("check_generation", { jobId: job.jobId })).errorCode, "job_not_found");
  const manifest = manifestOf({
    a: { kind: "painting", description: "x" },
    b: { kind: "file", path: "a.png" },
  });
  assert.match(
    (await other.fail("build_pack", { manifest })).message,
    /needs the seedream tools.*\n.*add_asset/,
  );
  assert.equal((await other.fail("build_pack", { path: join(world.folder, "art.yaml") })).code, "local_only");
});

Deno.test("a build stops paying once its access key is revoked", async () => {
  await using world = await startWorld(SLOW);
  const { db } = world.server.app;
  const { key, token } = await createAccessKey(db, { name: "artist", workspace: "team" });
  const artist = await world.connect({ key: token });
  const { jobId } = await artist.call("build_pack", {
    manifest: manifestOf({ a: knight("a", WALKS) }),
    ...NO_WAIT,
  });
  await eventually(() => world.pixellab.ledger.length > 0);
  await db.set(["access_key", key.id], { ...key, revokedAt: world.clock.now() });
  world.pixellab.finishJobs();
  const job = await (await world.connect({ key: await world.accessKey({ workspace: "team" }) })).finish(
    jobId,
  );
  assert.deepEqual([job.counts, billed(world)], [{ made: 1, failed: 1 }, 1]);
  assert.match(job.problems[0], /^a.walk: .*revoked/);
});
