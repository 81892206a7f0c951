import assert from "node:assert/strict";
import { browserTest } from "../../dev/harness/browser.ts";
import type { Loose } from "../../dev/harness/client.ts";
import { startWorld } from "../../dev/harness/world.ts";
import { imagesLoaded, openChat, type ShownCard, until } from "./_chat.ts";
import { withServer } from "./_server.ts";

const WAIT = { wait_seconds: 20 };

browserTest("cards for game art, wired to the real server", async (browser, t) => {
  await using chat = await openChat(browser);
  await using world = await startWorld({ pixellab: { switches: { renumberCandidates: true } } });
  const { pixellab } = world;
  const client = await world.connect({ key: await world.accessKey() });
  const local = await world.local();
  const { host, use, comesToShow, step } = withServer(chat, t, world, client);

  async function keep({ frame }: ShownCard, ...indices: number[]) {
    for (const index of indices) {
      await frame.getByRole("checkbox", { name: `Candidate ${index}`, exact: true }).press("Space");
    }
    await frame.getByRole("button", { name: `Keep selected (${indices.length})` }).click();
  }
  const pictures = ({ frame }: ShownCard, within: string): Promise<string[]> =>
    frame.locator(`${within} img`).evaluateAll((images) => images.map(({ src }: Loose) => src));
  const keptCount = (card: ShownCard, count: number) =>
    until(async () => (await pictures(card, "section")).length === count);

  await step("kept candidates are the ones picked, after a reload and from a second card", async () => {
    const via = local;
    const ordered = await use("create_1_direction_object", { description: "a potion", size: 128 }, { via });
    await comesToShow(ordered, "Pick the ones to keep");
    const object_id = ordered.data.id;
    const card = await use("get_object", { object_id }, { via });
    const offered = await pictures(card, "fieldset");
    assert.equal(new Set(offered).size, 4);
    await keep(card, 2, 0);
    await keptCount(card, 2);
    const told = JSON.stringify(await card.requests("context"));
    const { objects } = await local.call("list_objects", { status_filter: "completed" });
    assert.deepEqual(objects.map(({ id }: Loose) => told.includes(id)), [true, true]);

    const reloaded = await ordered.reload();
    await keptCount(reloaded, 2);
    assert.deepEqual(await pictures(reloaded, "section"), [offered[0], offered[2]]);
    assert.deepEqual(await pictures(reloaded, "fieldset"), [offered[1], offered[3]]);

    // This card cannot catch up, so it still offers all four, which PixelLab has renumbered.
    host.isOffline = true;
    const stale = await card.reload();
    await until(() => stale.calls.length);
    host.isOffline = false;
    await keep(stale, 0, 1);
    await stale.shows("Candidate 0 has been kept already");
    await stale.frame.getByRole("button", { name: "Keep selected (1)" }).click();
    await keptCount(stale, 3);
    assert.deepEqual(await pictures(stale, "section"), offered.slice(0, 3));

    await keep(stale, 3);
    await until(async () => !(await stale.text()).includes("Pick"));
    const spent = await card.reload();
    await until(async () => !(await spent.text()).includes("Pick") && (await pictures(spent, "main")).length);
    assert.deepEqual(await pictures(spent, "main"), offered);
    assert.equal((await local.call("list_objects")).total, 4);
  });

  await step(
    "Keep is within reach of 64 candidates, and can be tried again after the host was offline",
    async () => {
      const card = await use("create_1_direction_object", { description: "gems", size: 32, ...WAIT });
      await comesToShow(card, "Pick the ones to keep");
      assert.equal(await card.frame.getByRole("checkbox").count(), 64);
      assert.ok(await card.frame.evaluate<number>(`document.body.offsetHeight`) < 600);
      host.isOffline = true;
      await keep(card, 63);
      await card.shows("It is safe to try again");
      host.isOffline = false;
      await card.frame.getByRole("button", { name: "Check again" }).click();
      await card.frame.getByRole("button", { name: "Keep selected (1)" }).click();
      await keptCount(card, 1);
      assert.doesNotMatch(await card.text(), /safe to try/);
    },
  );

  let character_id = "";
  await step("an animation ordered for an unfinished character is followed until it plays", async () => {
    pixellab.durations = { create: 600_000, animate: 0 };
    const ordered = await use("create_character", { description: "a knight", name: "Knight" });
    await comesToShow(ordered, "Drawing");
    character_id = ordered.data.id;
    const card = await use("animate_character", { character_id, template_animation_id: "walking" });
    await card.shows("Waiting for its turn");
    pixellab.durations = { create: 0, animate: 0 };
    pixellab.finishJobs();
    await comesToShow(card, "Done", 2000);
    await imagesLoaded(card);
    await card.frame.getByRole("button", { name: "Pause" }).waitFor();
  });

  await step("an animation that fails in every direction has failed, and says why once", async () => {
    pixellab.durations = { create: 0, animate: 1000 };
    pixellab.failNext("billed-failure", { tool: "animate_character" });
    const card = await use("animate_character", { character_id, template_animation_id: "running-4-frames" });
    await comesToShow(card, "Failed", 2000);
    assert.match(await card.text(), /Missing\s+running-4-frames \(all 8 directions\): [^\n]+\s+Download$/);
    assert.doesNotMatch(await card.text(), /Done/);
    pixellab.durations = { create: 0, animate: 0 };
  });

  await step("a later animation's card opens on that animation, and has no other's failure", async () => {
    const bow = await use("animate_character", { character_id, action_description: "bow" });
    await comesToShow(bow, "Done");
    await client.call("animate_character", { character_id, action_description: "wave", ...WAIT });
    const checked = await use("check_generation", { jobId: bow.data.jobId });
    await comesToShow(checked, "Done");
    assert.ok(await checked.frame.getByRole("radio", { name: "bow" }).isChecked());
    assert.doesNotMatch(await checked.text(), /Missing/);
  });

  await step("a failure is told without the model's instructions", async () => {
    const card = await use("get_character", { character_id: crypto.randomUUID() });
    assert.match(card.result.content[0].text, /list_/);
    assert.match(await card.text(), /That did not work\s+\w/);
    assert.doesNotMatch(await card.text(), /_|[0-9a-f]{8}-/);
  });

  await step("a tileset is a map, icons fill a grid, and both are in a list of jobs", async () => {
    const tileset = await use("create_tileset", { lower: "water", upper: "grass", tile_size: 16 });
    await imagesLoaded(tileset);
    assert.deepEqual(await tileset.frame.evaluate(`[...document.images].map((i) => i.naturalWidth)`), [
      7 * 16,
    ]);

    pixellab.durations = { create: 600_000, animate: 0 };
    const items = ["sword", "potion", "coin"];
    const icons = await use("create_pixel_art", {
      kind: "icons",
      items: items.map((name) => ({ name })),
      wait_seconds: 0,
    });
    await icons.shows("0 of 3 ready");
    pixellab.durations = { create: 0, animate: 0 };
    await comesToShow(icons, "Done", 100_000);
    await imagesLoaded(icons);
    assert.deepEqual(await icons.frame.locator("li:has(img)").allInnerTexts(), items);

    const list = await use("check_generation", { jobIds: [tileset.data.jobId, icons.data.jobId, "gone"] });
    await imagesLoaded(list);
    assert.match(await list.text(), /Jobs: 3.*Done.*Done.*Not known/s);
    assert.equal(await list.frame.locator("img").count(), 4);
  });

  await step("a pack is quoted, and then fills its grid as it is built", async () => {
    const manifest = JSON.stringify({
      name: "forest",
      assets: {
        cover: { kind: "painting", description: "a ruin" },
        meadow: { kind: "tileset", lower: "dirt", upper: "grass", tile_size: 16 },
      },
    });
    assert.match(await (await use("build_pack", { manifest })).text(), /Estimate only.*New\s+cover, meadow/s);
    const slow = world.ark.hang();
    const card = await use("build_pack", { manifest, max_generations: 10, max_images: 1, wait_seconds: 0 });
    await comesToShow(card, "1 of 2 ready", 200);
    assert.deepEqual(await card.frame.locator("li:has(img)").allInnerTexts(), ["meadow"]);
    assert.deepEqual(await card.frame.locator("li:has(.skeleton)").allInnerTexts(), ["cover"]);
    slow.release();
    await comesToShow(card, "Download", 200);
    await imagesLoaded(card);
    assert.equal(await card.frame.locator("li img").count(), 2);
  });

  await step("layers stand in their places, and each can be hidden", async () => {
    const { images: [{ id }] } = await local.call("generate_images", { prompt: "A poster" });
    const card = await use("split_layers", { image: id }, { via: local, bridge: "openai" });
    await imagesLoaded(card);
    const { layers } = card.data;
    assert.equal(await card.frame.locator("img:visible").count(), layers.length);
    const [whole, top] = await Promise.all(
      [0, -1].map((n) => card.frame.locator("img").nth(n).boundingBox()),
    );
    const share = layers.at(-1).box.x / parseInt(layers[0].size);
    assert.ok(whole && top && Math.abs(top.x - whole.x - share * whole.width) < 1);
    await card.frame.getByRole("checkbox", { name: "Background" }).press("Space");
    await until(async () => await card.frame.locator("img:visible").count() === layers.length - 1);
  });
});
