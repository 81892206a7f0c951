import assert from "node:assert/strict";
import { browserTest } from "../../dev/harness/browser.ts";
import type { Args, TestClient } from "../../dev/harness/client.ts";
import { startWorld } from "../../dev/harness/world.ts";
import { imagesLoaded, MARKUP, openChat, type Showing, type ShownCard, until } from "./_chat.ts";

browserTest("cards, wired to the real server", async (browser, t) => {
  await using chat = await openChat(browser);
  await using world = await startWorld();
  const { studio, pixellab, ark } = world;
  const client = await world.connect({ bearer: studio.issueToken("write"), key: await world.accessKey() });

  let lastCall: Promise<unknown> | undefined;

  /** As a chat client does: calls the tool, reads the card that it names, and shows it under its own CSP. */
  async function use(
    name: string,
    args: Args = {},
    { bridge = "standard", via = client }: { bridge?: Showing["bridge"]; via?: TestClient } = {},
  ) {
    const { _meta } = (await via.tools()).find((tool) => tool.name === name);
    const uri = bridge === "openai" ? _meta["openai/outputTemplate"] : _meta.ui.resourceUri;
    const [resource] = (await via.sdk.readResource({ uri })).contents;
    const result = await via.raw(name, args);
    // The card's waits are cut short, so that the test need not sit through them.
    const callTool = (
      name: string,
      args: Args,
    ) => (lastCall = via.raw(name, { ...args, ..."wait_seconds" in args && { wait_seconds: 0 } }));
    const card = await chat.show({
      html: resource.text,
      csp: resource._meta.ui.csp,
      result,
      bridge,
      callTool,
    });
    return { ...card, data: result.structuredContent };
  }

  /** Hurries the card's pauses until the text shows. The server's time moves only where a job waits for it. */
  const comesToShow = (card: ShownCard, text: string, serverStepMs = 0) =>
    until(async () => {
      if ((await card.text()).includes(text)) return true;
      await lastCall;
      world.clock.skip(serverStepMs);
      await chat.page.clock.fastForward(1000);
    });
  const step = (name: string, body: () => Promise<void>) =>
    t.step(name, () => body().then(chat.assertContained));

  for (const bridge of ["standard", "openai"] as const) {
    await step(
      `${bridge}: a running frame job turns into the frame, and the saved frame is a link`,
      async () => {
        const drawing = studio.network.hold("POST /api/ai/threads", "before");
        const card = await use("start_frame", { prompt: `Sage leaves, ${bridge}`, layout: "strip-3" }, {
          bridge,
        });
        await card.frame.waitForSelector("[data-skeleton=sheet]");
        await until(() => card.calls.length);
        assert.deepEqual(card.calls[0], {
          name: "check_generation",
          args: { jobId: card.data.jobId, wait_seconds: 5 },
        });
        drawing.release();
        await comesToShow(card, "Not saved yet");
        await imagesLoaded(card);
        await card.frame.click("h1");
        assert.deepEqual(await card.requests("link", 0), []);

        const { threadId, generationId } = await client.finish(card.data.jobId);
        const saved = await use("save_frame", { threadId, generationId, name: MARKUP }, { bridge });
        await saved.shows(MARKUP);
        await saved.frame.click("h1");
        assert.deepEqual(await saved.requests("link"), [saved.data.dashboardUrl]);
      },
    );
  }

  await step("a booth goes from draft, through a rejected edit, to a card that opens it", async () => {
    const designing = await use("start_booth", { prompt: "A garden wedding" });
    await comesToShow(designing, "Not created yet");
    await imagesLoaded(designing);
    const { draftId } = (await client.finish(designing.data.jobId)).draft;

    const edited = await use("update_booth_draft", { draftId, buttonText: "Smile", headline: "Hello" });
    await edited.shows("Smile");
    await edited.shows(`Headline: ${edited.data.rejected[0].reason}`);

    const creating = await use("create_booth", { draftId });
    await comesToShow(creating, "Open booth");
    const { booth } = await client.finish(creating.data.jobId);
    await creating.frame.click("h1");
    await creating.frame.getByRole("link", { name: "Open in dashboard" }).press("Enter");
    assert.deepEqual(await creating.requests("link", 2), [booth.boothUrl, booth.dashboardUrl]);
  });

  await step("a filter preview names what it cannot show", async () => {
    const card = await use("preview_filter", { adjustments: { contrast: 112, shadows: 20 } });
    await imagesLoaded(card);
    assert.match(await card.text(), /Shadows\s+\+20\s+Contrast\s+\+12\s+.*not in this preview\s+Shadows/);
  });

  await step("a copy names its source, and one whose reply was lost may exist", async () => {
    const card = await use("duplicate_project", { projectId: studio.booth("Bandung")._id });
    await card.shows("Copied from Bandung Braga");
    studio.network.inject("POST /api/projects", { kind: "lose-reply" });
    const lost = await use("duplicate_project", { projectId: studio.booth("Jakarta")._id });
    await lost.shows("It may have gone through");
    assert.doesNotMatch(await lost.text(), /outcome_unknown/);
  });

  await step("a job that the server does not know is unknown, not failed", async () => {
    await (await use("check_generation", { jobId: crypto.randomUUID() })).shows("It may have gone through");
  });

  await step("the sign-in card notices approval by itself", async () => {
    const card = await use("connect_account", {}, { via: await world.connect() });
    await card.frame.getByRole("link", { name: "Sign in" }).click();
    assert.deepEqual(await card.requests("link"), [card.data.authUrl]);
    await card.shows("Waiting for your approval");
    studio.approveDeviceFlow();
    await comesToShow(card, "Connected to Dreambooth Studio");
    await card.shows(studio.account.email);
  });

  await step("revenue shows Studio's own total for each currency", async () => {
    studio.mixCurrencies();
    const card = await use("get_revenue_summary", { groupBy: "day" });
    assert.equal(card.data.totals.length, 2);
    for (const { currency, revenue } of card.data.totals) {
      await card.frame.locator("label", { hasText: currency }).click();
      const headline = await card.frame.innerText("header p");
      assert.equal(Number(headline.replace(/[^\d.]/g, "")), revenue);
    }
  });

  await step("a gallery fills in, and an image can be opened or sent for editing", async () => {
    const slow = ark.hang();
    const card = await use("generate_images", { prompt: MARKUP, num_images: 2, wait_seconds: 0 });
    await comesToShow(card, "1 of 2 ready");
    slow.release();
    await comesToShow(card, "Done");
    await imagesLoaded(card);
    await card.shows(MARKUP);
    const [, second] = (await client.finish(card.data.jobId)).images;
    await card.frame.getByRole("button", { name: "Enlarge image 2" }).click();
    await card.frame.getByRole("button", { name: "Edit this one" }).click();
    await card.frame.getByRole("link", { name: "Open" }).click();
    assert.ok(String(await card.requests("message")).includes(second.id));
    assert.equal(new URL(String(await card.requests("link"))).pathname, new URL(second.url).pathname);

    const checked = await use("check_generation", { jobId: card.data.jobId });
    await imagesLoaded(checked);
    assert.equal(await checked.frame.locator("img").count(), 2);
  });

  await step("an animation ordered for an unfinished character is followed until it plays", async () => {
    pixellab.durations = { create: 600_000, animate: 0 };
    const ordered = await use("create_character", { description: "a knight", name: "Knight" });
    await comesToShow(ordered, "Drawing");
    const card = await use("animate_character", {
      character_id: ordered.data.id,
      template_animation_id: "walking",
    });
    await card.shows("Waiting for its turn");
    pixellab.finishJobs();
    await comesToShow(card, "Done", 2000);
    await imagesLoaded(card);
    await card.frame.getByRole("button", { name: "Pause" }).waitFor();
    pixellab.durations = { create: 0, animate: 0 };
  });

  await step("picked candidates become objects, and the model is told their ids", async () => {
    const card = await use("create_1_direction_object", { description: "a potion", size: 128 });
    await comesToShow(card, "Pick the ones to keep");
    await imagesLoaded(card);
    for (const index of [2, 0]) {
      await card.frame.getByRole("checkbox", { name: `Candidate ${index}` }).press("Space");
    }
    await card.frame.getByRole("button", { name: "Keep selected (2)" }).click();
    const told = JSON.stringify(await card.requests("context"));
    const { objects } = await client.call("list_objects", { status_filter: "completed" });
    assert.deepEqual(card.calls.at(-1)?.args, { object_id: card.data.id, indices: [0, 2] });
    assert.deepEqual(objects.map(({ id }: { id: string }) => told.includes(id)), [true, true]);
  });
});
