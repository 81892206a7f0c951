import assert from "node:assert/strict";
import { cards } from "../../widgets/dist/cards.ts";
import { samples } from "../../widgets/preview/samples/all.ts";
import { resultOf, type Sample } from "../../widgets/preview/samples/sample.ts";
import { browserTest } from "../support/browser.ts";
import { imagesLoaded, MARKUP, openChat, type Showing, type ShownCard, until } from "./_chat.ts";

const STRUCTURAL = /^(kind|state|status|id|jobId)$/;

/** The same result with markup in every text, and an address that must be refused in every link. */
function poisoned(data: unknown): Sample["data"] {
  const addresses = ["javascript:alert(1)", "http://example.invalid/x.png", "data:image/png;base64,AAAA"];
  let turn = 0;
  return JSON.parse(JSON.stringify(data), (key, value) => {
    if (typeof value !== "string" || STRUCTURAL.test(key)) return value;
    return value.startsWith("http") ? addresses[turn++ % addresses.length] : MARKUP;
  });
}

browserTest("cards, given sample results", async (browser, t) => {
  await using chat = await openChat(browser);
  const { page } = chat;
  const all = samples(`${chat.origin}/art`);

  function find(card: string, name: string): Sample {
    const sample = all.find((sample) => sample.card === card && sample.name === name);
    assert.ok(sample, name);
    return sample;
  }
  const show = (sample: Sample, more?: Partial<Showing>) =>
    chat.show({
      html: cards[sample.card] ?? "",
      csp: { resourceDomains: [chat.origin] },
      result: resultOf(sample),
      saved: sample.saved,
      ...more,
    });
  const step = (name: string, body: () => Promise<void>) =>
    t.step(name, () => body().then(chat.assertContained));
  const hurryUntil = (card: ShownCard, text: string) =>
    until(async () => (await page.clock.fastForward(2000), (await card.text()).includes(text)));
  async function assertQuiet(card: ShownCard) {
    const before = card.calls.length;
    for (let turn = 0; turn < 3; turn++) await page.clock.fastForward(10_000);
    assert.equal(card.calls.length, before);
  }
  const running = find("generation", "frame, running");
  const drawn = find("generation", "frame, drawn");

  await step("every state fits a phone in the wordiest language, with no placeholder showing", async () => {
    for (const sample of all) {
      const card = await show(sample, { locale: "es" });
      assert.doesNotMatch(await card.text(), /undefined|NaN|\{\w+\}|\[object/, sample.name);
      assert.equal(await card.frame.evaluate(`document.documentElement.scrollWidth`), 320, sample.name);
    }
  });

  await step("markup stays text, and unsafe addresses become neither images nor links", async () => {
    for (
      const sample of [
        find("write-result", "duplicated"),
        find("generation", "draft, edited"),
        find("generation", "booth, created with a warning"),
        find("revenue", "by day"),
        find("sprite", "finished"),
        find("gallery", "partly done"),
      ]
    ) {
      const card = await show({ ...sample, data: poisoned(sample.data) });
      await card.shows(MARKUP);
      await card.frame.click("h1");
      assert.equal(
        await card.frame.locator("#root :is(img, b, a, script, [role=link])").count(),
        0,
        sample.name,
      );
      assert.deepEqual(await card.requests("link", 0), []);
    }
  });

  for (const bridge of ["standard", "openai"] as const) {
    await step(`${bridge}: a new theme and language do not rewind a finished card`, async () => {
      const card = await show(running, { bridge, callTool: () => resultOf(drawn) });
      await card.shows("Not saved yet");
      await card.restyle({ theme: "dark", locale: "zh-CN" });
      await card.shows("尚未保存");
      assert.equal(await card.frame.getAttribute("html", "data-theme"), "dark");
      await card.restyle({ theme: "light", locale: "fr-FR" });
      await card.shows("Not saved yet");
      await assertQuiet(card);
      assert.equal(card.calls.length, 1);
      await until(async () =>
        await page.evaluate<number>(`document.querySelector("iframe").offsetHeight`) > 300
      );
    });

    await step(`${bridge}: an unknown outcome is not called a failure`, async () => {
      const card = await show(find("write-result", "outcome unknown"), { bridge });
      await card.shows("It may have gone through");
      assert.doesNotMatch(await card.text(), /did not work|nothing/i);
    });

    await step(`${bridge}: without tool calls the card says still working, with no spinner`, async () => {
      const card = await show(running, { bridge });
      await card.shows("Still working");
      assert.equal(await card.frame.evaluate(`document.getAnimations().length`), 0);
    });

    await step(`${bridge}: a link that the host declines is shown to be copied`, async () => {
      const card = await show(find("generation", "booth, created"), { bridge, declines: true });
      await card.frame.click("h1");
      await card.shows("https://dreambooth.app/garden-wedding");
    });
  }

  await step("polling stops at teardown", async () => {
    const card = await show(running, { callTool: () => resultOf(running) });
    await until(async () => (await page.clock.fastForward(2000), card.calls.length >= 2));
    await card.tearDown();
    await card.shows("Still working");
    await assertQuiet(card);
  });

  await step("three failed polls stop the card without failing the job, and it can be resumed", async () => {
    let reply = resultOf({ failure: { code: "upstream_error", message: "Studio is down." } });
    const card = await show(running, { callTool: () => reply });
    await hurryUntil(card, "Still working");
    await assertQuiet(card);
    assert.equal(card.calls.length, 3);
    reply = resultOf(drawn);
    await card.frame.getByRole("button", { name: "Check again" }).click();
    await card.shows("Not saved yet");
  });

  await step("a job that the server has forgotten is no longer tracked, not failed", async () => {
    const { replies: [data] = [] } = find("generation", "frame, no longer tracked");
    const card = await show(running, { callTool: () => resultOf({ data }) });
    await card.shows("No longer tracked");
    await assertQuiet(card);
  });

  await step("a sign-in link that has run out is not offered again, even after a reload", async () => {
    const callTool = () => resultOf({ data: { phase: "waiting" } });
    const first = await show(find("connect-account", "idle"), { callTool });
    const [saved] = await first.requests("save");
    await page.clock.fastForward("05:01");
    await first.shows("This link has expired");
    const reloaded = await show(find("connect-account", "idle"), { callTool, saved });
    assert.equal(await reloaded.frame.getByRole("link").count(), 0);
    await reloaded.frame.getByRole("button", { name: "Get a new link" }).click();
    assert.match(String(await reloaded.requests("message")), /give me a new one/);
  });

  await step("revenue shows one currency at a time, and the keyboard walks the periods", async () => {
    const card = await show(find("revenue", "by month, two currencies"));
    await card.frame.getByRole("radio", { name: "IDR", exact: true }).press("ArrowRight");
    await card.shows("$9,202.50");
    assert.doesNotMatch(await card.text(), /162,610,000/);
    await card.frame.getByRole("radio", { name: "Dec 2026: $2,889" }).press("ArrowLeft");
    await card.frame.getByRole("row", { name: "Paid sessions 538 2,045" }).waitFor();
  });

  await step("a total that Studio left out is not worked out from the periods", async () => {
    const card = await show(find("revenue", "figures missing"));
    await card.shows("Not reported");
    await card.frame.getByRole("row", { name: "Revenue 1,250.50 –" }).waitFor();
  });

  await step("a sprite plays and turns, and starts paused under reduced motion", async () => {
    const showing = (card: ShownCard) => card.frame.locator("img:visible").getAttribute("src");
    const moving = await show(find("sprite", "finished"));
    await moving.frame.getByRole("radio", { name: "South", exact: true }).press("ArrowRight");
    await until(async () => (await showing(moving))?.endsWith("/slime/140/1/3"));

    await page.emulateMedia({ reducedMotion: "reduce" });
    const still = await show(find("sprite", "finished"));
    await imagesLoaded(still);
    await page.clock.runFor(400);
    assert.match(String(await showing(still)), /slime\/140\/0\/0$/);
    await still.frame.getByRole("button", { name: "Play" }).waitFor();
    await page.emulateMedia({ reducedMotion: null });
  });

  await step(
    "directions that were never sent stay listed once the sprite has replaced its order",
    async () => {
      const queued = find("sprite", "queued");
      const finished = find("sprite", "finished");
      const order = {
        ...queued.data,
        state: "done",
        status: "processing",
        id: finished.data?.id,
        unsent_directions: ["west"],
      };
      const card = await show(queued, {
        callTool: (name) => resultOf(name === "check_generation" ? { data: order } : finished),
      });
      await card.shows("Download");
      assert.match(await card.text(), /Not made\s+West/);
    },
  );

  await step("a pick whose reply is lost cannot be sent twice", async () => {
    const card = await show(find("sprite", "review"), {
      callTool: () => Promise.reject(new Error("Timed out")),
    });
    await card.frame.getByRole("checkbox", { name: "Candidate 2" }).press("Space");
    await card.frame.getByRole("button", { name: "Keep selected (1)" }).click();
    await card.shows("It may have gone through");
    assert.equal(await card.frame.getByRole("button").count(), 0);
  });

  await step("an enlarged image hands the focus back when it is closed", async () => {
    const card = await show(find("gallery", "finished"));
    await card.frame.getByRole("button", { name: "Enlarge image 2" }).press("Enter");
    await card.frame.getByRole("button", { name: "Next image" }).press("Enter");
    await card.shows("3 / 4");
    await page.keyboard.press("Escape");
    await card.frame.waitForSelector(`[aria-label="Enlarge image 3"]:focus`);
  });

  await step("an image that cannot be loaded becomes a sentence", async () => {
    await (await show(find("generation", "frame, image gone"))).shows("The image could not be loaded.");
  });
});
