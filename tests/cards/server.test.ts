import assert from "node:assert/strict";
import { DAY } from "../../common/clock.ts";
import { browserTest } from "../../dev/harness/browser.ts";
import { startWorld } from "../../dev/harness/world.ts";
import { imagesLoaded, MARKUP, openChat, until } from "./_chat.ts";
import { withServer } from "./_server.ts";

browserTest("cards, wired to the real server", async (browser, t) => {
  await using chat = await openChat(browser);
  await using world = await startWorld();
  const { studio, ark } = world;
  const client = await world.connect({ bearer: studio.issueToken("write"), key: await world.accessKey() });

  const { use, comesToShow, step } = withServer(chat, t, world, client);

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

  await step(
    "an enlarged image is larger than its tile, and keeps its number when another was refused",
    async () => {
      await chat.page.setViewportSize({ width: 700, height: 1200 });
      ark.failNext("OutputImageSensitiveContentDetected", { prompt: "second" });
      const card = await use("generate_images", {
        prompts: ["first", "second", "third"],
        aspect_ratio: "16:9",
      });
      await card.shows("Partly done");
      await imagesLoaded(card);
      const width = async () => (await card.frame.locator("img").last().boundingBox())?.width ?? 0;
      const tile = await width();
      await card.frame.getByRole("button", { name: "Enlarge image 3" }).click();
      await imagesLoaded(card);
      assert.ok(await width() > 2 * tile);
      assert.match(await card.text(), /3 \/ 3.*Image 2: /s);
      await chat.page.setViewportSize({ width: 320, height: 1200 });
    },
  );

  await step("a redraw opens on the screen that was redrawn, and an edit is told in words", async () => {
    const { draftId } =
      (await client.finish((await client.call("start_booth", { prompt: "A gala" })).jobId)).draft;
    for (
      const [args, field] of [
        [{ what: "welcome", orientation: "laptop" }, "welcomeLandscapeUrl"],
        [{ what: "app-background" }, "appBackgroundUrl"],
      ] as const
    ) {
      const card = await use("refine_booth", { draftId, instruction: "Darker", ...args });
      await comesToShow(card, "Not created yet");
      assert.equal(
        await card.frame.getAttribute("img", "src"),
        (await client.finish(card.data.jobId)).draft[field],
      );
    }
    const { items: [effect] } = await client.call("list_catalog", { what: "effects" });
    const edited = await use("update_booth_draft", {
      draftId,
      palette: { primaryColor: "#112233" },
      aiEffectTitle: effect.name,
      settings: { capture: { captureCount: 4 }, retake: { enabled: false } },
    });
    assert.match(
      await edited.text(),
      /Main colour.*Capture \(number of photos\): 4, Retakes: off, AI effect/s,
    );
    assert.doesNotMatch(await edited.text(), /[a-z][A-Z.][a-z]|[0-9a-f]{24}/);
  });

  await step("a token that expires while a booth is made leads to a sign-in", async () => {
    const { draftId } =
      (await client.finish((await client.call("start_booth", { prompt: "A fair" })).jobId)).draft;
    const bearer = studio.issueToken("write");
    const drawing = studio.network.hold("POST /api/onboarding/draft-frames", "before");
    const card = await use("create_booth", { draftId }, { via: await world.connect({ bearer }) });
    await drawing.reached;
    studio.expireToken(bearer);
    drawing.release();
    await comesToShow(card, "Check again");
    assert.match(await card.text(), /Paused until you sign in again/);
    assert.doesNotMatch(await card.text(), /Working/);
    await card.frame.getByRole("button", { name: "Sign in" }).click();
    assert.match(String(await card.requests("message")), /sign in again/);
  });

  await step("a read that the host gives up on has just failed", async () => {
    const card = await use("check_generation");
    const timedOut = await card.reload({
      result: { isError: true, content: [{ type: "text", text: "Timed out" }] },
    });
    await timedOut.shows("That did not work");
    assert.doesNotMatch(await timedOut.text(), /gone through/);
  });

  await step("after eight days, finished cards still show their results", async () => {
    const via = await world.connect({ bearer: studio.issueToken("write", { ttlMs: 9 * DAY }) });
    const frame = await use("start_frame", { prompt: "Ferns", layout: "strip-3" }, { via, bridge: "openai" });
    await comesToShow(frame, "Not saved yet");
    const [saved] = await frame.requests("save");
    const local = await world.local();
    const slow = ark.hang();
    const images = await use("generate_images", { prompt: "Owls", num_images: 2, wait_seconds: 0 }, {
      via: local,
    });
    slow.release();
    await comesToShow(images, "Done");
    await local.call("generate_images", { prompt: "A newer picture" });

    world.clock.skip(8 * DAY);
    assert.equal(
      (await local.call("check_generation", { jobId: images.data.jobId })).errorCode,
      "job_not_found",
    );
    await (await frame.reload({ saved })).shows("Not saved yet");
    const reopened = await images.reload();
    await imagesLoaded(reopened);
    assert.equal(await reopened.frame.locator(`img[src^="data:"]`).count(), 2);

    // Over stdio the only links were Ark's, which have expired.
    const history = await use("list_images", { limit: 2 }, { via: local });
    await imagesLoaded(history);
    assert.equal(await history.frame.locator(`img[src^="data:"]`).count(), 2);
    assert.doesNotMatch(history.result.content[0].text, /data:/);
    await history.shows("Show older images");
  });
});
