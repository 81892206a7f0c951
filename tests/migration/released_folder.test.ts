import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { MINUTE } from "../../common/clock.ts";
import { getAsset } from "../../core/library/records.ts";
import { sweepLibrary } from "../../core/library/sweep.ts";
import type { Loose, TestClient } from "../../dev/harness/client.ts";
import { EngineProbe } from "../../dev/harness/engine_probe.ts";
import { callAdmin, hasRelease } from "../../dev/harness/release.ts";
import { character, makeReleasedFolder } from "../../dev/harness/released_folder.ts";
import { eventually, World } from "../../dev/harness/world.ts";
import { sweepJobs } from "../../server/sweeps.ts";
import { assertBooksAgree, list, sum } from "./_books.ts";

async function mainJob(client: TestClient, imageId: string) {
  const { id } = await client.call("create_character", character("a new wizard"));
  await client.call("animate_character", { character_id: id, template_animation_id: "walk" });
  assert.equal((await client.call("get_character", { character_id: id, wait_seconds: 20 })).done, true);
  const exported = await client.call("export_asset", { id });
  assert.ok(exported.animations.some(({ name }: Loose) => name === "walk"));
  const drawn = await client.call("generate_images", { prompt: "a new castle" });
  const edited = await client.call("generate_images", {
    prompt: "blend",
    images: [drawn.images[0].id, imageId],
  });
  assert.equal(edited.count, 1);
  return { exported, image: edited.images[0] };
}

Deno.test("a data folder of release 0.1 opens whole", { ignore: !hasRelease }, async (t) => {
  const probe = new EngineProbe();
  await using world = new World({ wrapEngine: probe.wrap });
  const made = await makeReleasedFolder(world);
  const { pixellab, ark } = world;
  const billed = { pixellab: pixellab.ledger.length, ark: ark.ledger.length };

  // The first start is cut off among the jobs, by a commit that lands and is reported to have failed.
  probe.failCommit(1, "after", ({ writes }) => writes.some(({ key }) => key[0] === "job"));
  await assert.rejects(world.start(), { code: "database_unavailable" });
  world.server = await world.start();
  const { app } = world.server;
  const client = await world.connect({ key: made.key });
  const check = ({ jobId }: Loose) => client.call("check_generation", { jobId, wait_seconds: 0 });
  const fetchHere = (link: string) => fetch(link.replace(new URL(link).origin, world.server.url));
  const knight = { character_id: made.knight.id };

  await t.step("every entry is converted, and the admin's lists are as they were", async () => {
    assert.deepEqual(world.logs.filter(({ event }) => event === "migration_failed"), []);
    assert.equal(world.logs.findLast(({ event }) => event === "migrated")?.unconverted, 0);
    const jobs = await list(world, "jobs");
    const brief = ({ id, kind, tool, workspace, what }: Loose) => [id, kind, tool, workspace, what];
    assert.deepEqual(jobs.map(brief), made.lists.jobs.map(brief));
    const [{ accessKeyId }] = jobs.filter(({ accessKeyId }) => accessKeyId);
    const { items } = await callAdmin(world.server, `GET /jobs?limit=500&caller=${accessKeyId}`);
    assert.deepEqual(items.map(brief), jobs.filter((job) => job.accessKeyId === accessKeyId).map(brief));
    const ledger = await list(world, "ledger");
    for (const was of made.lists.jobs.filter(({ state }) => state === "done")) {
      const job = jobs.find(({ id }) => id === was.id);
      assert.equal(job.spent, was.spent, was.what);
      const own = (rows: Loose[]) => rows.filter(({ jobId }) => jobId === was.id);
      assert.deepEqual(own(ledger), own(made.lists.ledger));
    }
    const unlabelled = async (path: string) =>
      (await list(world, path)).map(({ accessKeyLabel: _, ...row }) => row);
    assert.deepEqual(await unlabelled("audit"), made.lists.audit);
    assert.deepEqual(await unlabelled("grants"), made.lists.grants);
    const limits = ({ id, workspace, dailyLimits }: Loose) => [id, workspace, dailyLimits];
    const accessKeys = await list(world, "mcp-keys");
    assert.deepEqual(accessKeys.map(limits).sort(), made.lists.accessKeys.map(limits).sort());
    const masked = ({ id, masked }: Loose) => [id, masked];
    assert.deepEqual((await list(world, "keys")).map(masked), made.lists.providerKeys.map(masked));
  });

  await t.step("a call that is sent again gets its job from before the upgrade", async () => {
    const create = await client.call("create_character", character("an archer", { name: "Robin" }));
    assert.deepEqual([create.jobId, create.repeated], [made.queued.jobId, true]);
    const drawing = await client.call("generate_images", { prompt: "an unsent meadow", wait_seconds: 0 });
    assert.deepEqual([drawing.jobId, drawing.repeated], [made.unsent.jobId, true]);
  });

  await t.step("a sprite shows what it had, and is not done while half an animation waits", async () => {
    const sprite = await client.call("get_character", { ...knight, wait_seconds: 0 });
    assert.deepEqual([sprite.name, sprite.tags, sprite.done], ["Sir Bit", ["hero"], false]);
    assert.deepEqual(sprite.animations.map(({ name }: Loose) => name), ["walk"]);
    assert.deepEqual([sprite.pending.length, sprite.queued_jobs], [4, [made.split.jobId]]);
  });

  await t.step("queued work is sent once, and lost work is found", async () => {
    pixellab.finishJobs();
    await sweepJobs(app);
    const jobs = [made.split, made.queued, made.withImage, made.lost];
    const [split, archer, golem, monk] = await Promise.all(jobs.map(({ jobId }) => client.finish(jobId)));
    assert.deepEqual([split, archer, golem, monk].map(({ status }) => status), Array(4).fill("completed"));
    const { animations } = await client.call("get_character", knight);
    assert.deepEqual(animations.map(({ name, directions }: Loose) => [name, directions.length]), [
      ["walk", 1],
      ["fireball", 8],
    ]);
    assert.equal((await client.call("get_character", { character_id: archer.id })).name, "Robin");
    assert.equal((await client.call("get_character", { character_id: monk.id })).status, "completed");
    assert.equal((await client.finish(made.lostSelection.jobId)).created_ids.length, 1);
    assert.equal((await client.finish(made.lostAnimation.jobId)).status, "completed");
    const since = pixellab.ledger.slice(billed.pixellab);
    assert.deepEqual(since.filter(({ ids }) => ids.length > 0).map(({ description }) => description).sort(), [
      "a golem",
      "an archer",
    ]);
    assert.equal(sum(since, ({ directions, parentId }) => parentId ? directions?.length : 0), 4);
  });

  await t.step("an image job keeps what it made, sends what it can, and sends nothing twice", async () => {
    const [half, unsent, edit] = await Promise.all(
      [made.halfMade, made.unsent, made.unsentEdit].map(({ jobId }) => client.finish(jobId)),
    );
    assert.deepEqual([half.state, half.count, half.unknowns.length], ["done", 1, 1]);
    assert.deepEqual([unsent.state, unsent.count], ["done", 1]);
    assert.deepEqual([edit.state, edit.errorCode], ["failed", "inputs_lost"]);
    assert.deepEqual(ark.ledger.slice(billed.ark).map(({ prompt }) => prompt), ["an unsent meadow"]);
  });

  await t.step("ended jobs give their results, and their links open", async () => {
    const drawing = await check(made.drawing);
    const picture = (
      { id, url, size, expires_at }: Loose,
    ) => [id, new URL(url).pathname + new URL(url).search, size, expires_at];
    assert.deepEqual(drawing.images.map(picture), made.drawing.images.map(picture));
    assert.deepEqual(drawing.cost, made.drawing.cost);
    assert.equal((await check(made.description)).answer, made.description.answer);
    assert.deepEqual((await check(made.selection)).created_ids, made.selection.created_ids);
    assert.equal((await check(made.walk)).animation_group_id, made.walk.animation_group_id);
    assert.equal((await check(made.quote)).status, "quote");
    const created = await check(made.knight);
    assert.deepEqual([created.state, created.id], ["done", made.knight.id]);
    for (const link of [made.drawing.images[0].url, made.exported.download_url]) {
      const response = await fetchHere(link);
      assert.equal(response.status, 200, link);
      assert.ok((await response.bytes()).length > 1000);
    }
    assert.equal((await client.call("list_images", { query: "lighthouse" })).count, 2);
  });

  await t.step("what had failed or gone says so", async () => {
    const failed = await client.call("get_character", { character_id: made.failed.id });
    assert.deepEqual([failed.status, failed.failed[0].animation], ["failed", "walk"]);
    assert.equal((await check(made.failed)).status, "failed");
    assert.match(
      (await client.call("get_character", { character_id: made.missing.id })).error,
      /no longer has it/,
    );
  });

  await t.step("every sprite gets our own copies unasked, also where its key is gone", async () => {
    const { ghost, state, barrel, unseen, review, selection, desktop } = made;
    const ids = [
      ...[ghost, state, barrel, unseen, review, desktop.cat].map(({ id }) => id),
      ...selection.created_ids,
    ];
    await sweepLibrary(app);
    assert.ok(made.uncopied.images[0].copy_error);
    await eventually(async () => (await check(made.uncopied)).images[0].kept, "the copy that was due");
    for (const id of ids) {
      const { status } = await eventually(async () => {
        const asset = await getAsset(app.db, id);
        return asset?.files.length && asset.files.every(({ copy }) => copy) ? asset : undefined;
      }, `the copies of ${id}`);
      assert.equal(status, id === review.id ? "review" : "completed");
    }
    const south = async (id: string) => (await getAsset(app.db, id))?.files[0]?.copy?.name.split("--")[1];
    assert.notEqual(await south(ghost.id), await south(state.id));
    for (const { id } of [ghost, barrel]) assert.ok((await client.call("export_asset", { id })).download_url);
    assert.equal((await client.call("list_objects", { tags: "loot" })).total, 3);
    const { candidates } = await client.call("get_object", { object_id: review.id });
    const kept = await client.call("select_object_frames", {
      object_id: review.id,
      indices: [candidates[0].index],
    });
    assert.equal(kept.created_ids.length, 1);
  });

  await t.step(
    "a grant works and refreshes, and a Studio job that waited for a sign-in carries on",
    async () => {
      const { access_token, refresh_token, client_id } = made.grant;
      const connector = await world.connect({ path: "/mcp/seedream", bearer: access_token });
      assert.ok((await connector.call("list_images")).count > 0);
      const body = new URLSearchParams({ grant_type: "refresh_token", refresh_token, client_id });
      const refreshed = await world.clock.race(
        fetch(`${world.server.url}/oauth/token`, { method: "POST", body }),
        100,
      );
      assert.ok((await refreshed.json()).access_token);
      const { token, design, waiting } = made.studio;
      const writer = await world.connect({ path: "/mcp/studio", bearer: token });
      assert.equal((await writer.finish(design.jobId)).draft.draftId, design.draft.draftId);
      assert.equal(
        (await writer.fail("create_booth", { draftId: design.draft.draftId })).code,
        "job_conflict",
      );
      assert.equal((await writer.finish(waiting.jobId)).state, "done");
      assert.equal(world.studio.ledger("booth").length, 1);
    },
  );

  await t.step("the main job runs over HTTP", async () => {
    const { exported } = await mainJob(client, made.drawing.images[0].id);
    assert.ok((await (await fetch(exported.download_url)).bytes()).length > 1000);
  });

  await t.step(
    "the main job runs over stdio, where the sign-in and the saved image are still there",
    async () => {
      const local = await world.stdio();
      const { design, drawing: { jobId, images: [saved] }, cat } = made.desktop;
      assert.equal((await local.call("connection_status")).access, "write");
      assert.equal((await local.finish(design.jobId)).draft.draftId, design.draft.draftId);
      assert.equal((await local.finish(jobId)).images[0].path, saved.path);
      assert.ok((await local.call("export_asset", { id: cat.id })).folder);
      const { exported, image } = await mainJob(local, saved.id);
      assert.ok(existsSync(join(exported.folder, exported.files.sheet)) && existsSync(image.path));
    },
  );

  await t.step("each request is counted once, in the ledger, the totals and the limit", async () => {
    world.clock.skip(MINUTE);
    await eventually(async () => (await callAdmin(world.server, "GET /jobs?open=true")).items.length === 0);
    // The older release took a state's highest price for its bill, and a lost request has only its upper estimate.
    const estimated = made.lists.jobs.filter(({ id }) =>
      [made.state.jobId, made.lostAnimation.jobId].includes(id)
    );
    const bills = pixellab.ledger.filter(({ tool }) =>
      tool === "create_character_state" || tool === "animate_object"
    );
    await assertBooksAgree(world, sum(estimated, ({ spent }) => spent) - sum(bills, ({ price }) => price));
  });
});
