import assert from "node:assert/strict";
import { HOUR, SECOND } from "../../common/clock.ts";
import type { Loose } from "../../dev/harness/client.ts";
import { callAdmin, hasRelease, spawnRelease } from "../../dev/harness/release.ts";
import { character } from "../../dev/harness/released_folder.ts";
import { eventually, World } from "../../dev/harness/world.ts";
import { ARK_ROUTES } from "../../dev/simulators/ark/mod.ts";
import { toolCall } from "../../dev/simulators/pixellab/mod.ts";
import { sweepJobs } from "../../server/sweeps.ts";
import { assertBooksAgree, list } from "./_books.ts";

Deno.test("release 0.1 keeps running on a database that is migrated", { ignore: !hasRelease }, async (t) => {
  await using world = new World({});
  const { pixellab, ark, studio, clock } = world;
  world.pixellabAccount.slots = 1;
  await using release = await spawnRelease(world);
  const dailyLimits = { pixellab: 100, ark: 20 };
  const { token: key } = await callAdmin(release, "POST /mcp-keys", { name: "artist", dailyLimits });
  const old = await world.connect({ server: release, key });
  const made = (description: string) =>
    pixellab.ledger.filter((charge) => charge.description === description);

  pixellab.durations.create = HOUR;
  const first = await old.call("create_character", character("first"));
  pixellab.durations.create = 0;
  const queued = await Promise.all(
    ["second", "third"].map((words) => old.call("create_character", character(words))),
  );
  const drawing = ark.network.hold(ARK_ROUTES.generate);
  const underWay = await old.call("generate_images", { prompt: "under way", wait_seconds: 0 });
  await drawing.reached;

  world.server = await world.start();
  const { app } = world.server;
  const client = await world.connect({ key });
  /** Waits until this release has all of the older one's jobs, and then until none of them is open. */
  const caughtUp = (...jobs: Loose[]) =>
    eventually(async () => {
      await app.catchUp(true);
      await sweepJobs(app);
      const known = await list(world, "jobs");
      return jobs.every(({ jobId }) => known.some(({ id, state }) => id === jobId && state === "done"));
    }, "the older release's jobs");

  await t.step("a job that it holds stays with it, and no queued job is sent by both", async () => {
    drawing.release();
    pixellab.finishJobs();
    await old.call("get_character", { character_id: first.id });
    await caughtUp(first, underWay, ...queued);
    assert.deepEqual(["first", "second", "third"].map((words) => made(words).length), [1, 1, 1]);
    assert.equal((await client.finish(underWay.jobId)).images[0].kept, true);
    assert.equal(ark.ledger.length, 1);
    assert.equal((await client.call("list_characters")).total, 3);
  });

  await t.step("what it makes, changes and deletes later arrives, and leaves our own changes", async () => {
    const character_id = first.id;
    await client.call("update_asset", { id: first.id, name: "Named here" });
    await old.call("update_character_tags", { character_id, tags: ["late"] });
    pixellab.durations.animate = HOUR;
    const walk = await old.call("animate_character", {
      character_id,
      template_animation_id: "walk",
      directions: ["south"],
    });
    await app.catchUp(true);
    const sprite = await client.call("get_character", { character_id, wait_seconds: 0 });
    assert.deepEqual([sprite.name, sprite.tags, sprite.done], ["Named here", ["late"], false]);
    pixellab.finishJobs();
    await caughtUp(walk);
    assert.equal((await client.call("get_character", { character_id })).animations[0].name, "walk");
    await old.call("get_character", { character_id });
    await old.call("delete_character", { character_id });
    await app.catchUp(true);
    assert.equal((await client.fail("get_character", { character_id })).code, "resource_not_found");
  });

  await t.step("a reply that it records after its job was taken over is not lost", async () => {
    const bearer = studio.issueToken("write");
    const oldOperator = await world.connect({ server: release, bearer });
    const holds = [
      pixellab.network.hold(toolCall("create_character"), "before"),
      ark.network.hold(ARK_ROUTES.generate),
      studio.network.hold(({ method, body }) => method === "POST" && body.includes("A slow wedding")),
    ];
    const creating = old.call("create_character", character("slow"));
    const image = await old.call("generate_images", { prompt: "slow", wait_seconds: 0 });
    const design = await oldOperator.call("start_booth", { prompt: "A slow wedding" });
    await Promise.all(holds.map(({ reached }) => reached));
    // As when a laptop sleeps: its leases run out.
    Deno.kill(release.pid, "SIGSTOP");
    try {
      clock.skip(16 * SECOND);
      await app.catchUp(true);
      await sweepJobs(app);
      assert.equal((await client.finish(image.jobId)).state, "unknown");
      await eventually(async () =>
        (await list(world, "jobs")).some(({ tool, state }) =>
          tool === "create_character" && state === "unknown"
        )
      );
    } finally {
      Deno.kill(release.pid, "SIGCONT");
    }
    for (const hold of holds) hold.release();
    const { id: jobId } = (await list(world, "jobs")).find(({ tool }) => tool === "create_character");
    await caughtUp({ jobId }, image);
    const [{ ids: [id] = [] } = {}, ...again] = made("slow");
    assert.deepEqual([(await client.finish(jobId)).id, again], [id, []]);
    assert.equal((await client.call("list_characters", { search: "slow" })).total, 1);
    await eventually(
      async () => (await app.catchUp(true), (await client.finish(image.jobId)).images[0]?.kept),
    );
    const operator = await world.connect({ path: "/mcp/studio", bearer });
    await eventually(
      async () => (await app.catchUp(true), (await operator.finish(design.jobId)).state === "done"),
    );
    await clock.race(creating, 2000);
  });

  await t.step(
    "an access key that it makes or revokes later is listed, and told from its namesake",
    async () => {
      const labels = async () => {
        await app.catchUp(true);
        return (await list(world, "mcp-keys")).map(({ label, state }) => `${label} ${state}`);
      };
      assert.deepEqual(await labels(), ["artist active"]);
      const [{ id }] = await list(world, "mcp-keys");
      const late = await callAdmin(release, "POST /mcp-keys", { name: "Artist" });
      const [older, newer] = [`artist (${id.slice(0, 6)})`, `Artist (${late.id.slice(0, 6)})`];
      assert.deepEqual(await labels(), [`${newer} active`, `${older} active`]);
      await callAdmin(world.server, `PATCH /mcp-keys/${late.id}`, { name: "Guest" });
      await callAdmin(release, `POST /mcp-keys/${late.id}/revoke`);
      assert.deepEqual(await labels(), ["artist active", "Guest revoked"]);
    },
  );

  await t.step("each request is counted once", async () => {
    await app.catchUp(true);
    await assertBooksAgree(world);
    assert.deepEqual(world.logs.filter(({ event }) => event === "migration_failed"), []);
  });
});
