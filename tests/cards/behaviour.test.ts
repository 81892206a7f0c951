import assert from "node:assert/strict";
import axe from "axe-core";
import { resultOf, type Sample } from "../../widgets/preview/samples/sample.ts";
import { browserTest } from "../../dev/harness/browser.ts";
import { imagesLoaded, MARKUP, openChat, type ShownCard, until } from "./_chat.ts";
import { withSamples } from "./_samples.ts";

/** Colours are read once they have stopped changing. */
const AXE_FAULTS = `(document.getAnimations().forEach((animation) => animation.cancel()), axe.run("main"))
  .then(({ violations }) => violations.map(({ id, nodes }) => id + ": " + nodes[0].html))`;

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
  const { all, find, show, step, assertQuiet } = withSamples(chat, t);
  const running = find("generation", "frame, running");
  const drawn = find("generation", "frame, drawn");

  await step("every state fits a phone in the wordiest language, with no placeholder showing", async () => {
    let card: ShownCard | undefined;
    for (const [index, sample] of all.entries()) {
      const result = resultOf(sample);
      if (card && result && sample.card === all[index - 1]?.card && !sample.saved) await card.deliver(result);
      else card = await show(sample, { locale: "es" });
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

  await step("the cards with controls pass axe's checks in both themes", async () => {
    for (
      const sample of [
        find("revenue", "by day"),
        find("sprite", "finished"),
        find("sprite", "review"),
        find("assets", "layers"),
        find("gallery", "history"),
        find("gallery", "partly done"),
      ]
    ) {
      const card = await show(sample);
      await card.frame.evaluate(axe.source);
      for (const theme of ["light", "dark"]) {
        await card.restyle({ theme, locale: "en" });
        await card.frame.waitForSelector(`html[data-theme=${theme}]`);
        assert.deepEqual(await card.frame.evaluate(AXE_FAULTS), [], `${sample.card}, ${theme}`);
      }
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

  await step("revenue shows one currency at a time, and the keyboard walks the periods", async () => {
    const card = await show(find("revenue", "by month, two currencies"));
    await card.frame.getByRole("radio", { name: "IDR", exact: true }).press("ArrowRight");
    await card.shows("$9,202.50");
    assert.doesNotMatch(await card.text(), /162,610,000/);
    await card.frame.getByRole("radio", { name: "Dec 2026: $2,889" }).press("ArrowLeft");
    await card.frame.getByRole("row", { name: "Paid sessions 538 2,045" }).waitFor();
  });

  await step("months without sales are a marked break, with a true date on each side", async () => {
    const card = await show(find("revenue", "by day, with a long silence"));
    await card.frame.getByRole("img", { name: "A long stretch with no activity" }).waitFor();
    assert.deepEqual((await card.text()).match(/(Jun|Jul|Aug|Dec) \d+(?!,|\d)/g)?.slice(0, 2), [
      "Jun 10",
      "Dec 1",
    ]);
  });

  await step("a total that Studio left out is not worked out from the periods", async () => {
    const card = await show(find("revenue", "figures missing"));
    await card.shows("Not reported");
    await card.frame.getByRole("row", { name: "Revenue 1,250.50 –" }).waitFor();
  });

  await step("a sprite plays and turns, and starts paused under reduced motion", async () => {
    const showing = (card: ShownCard) => card.frame.locator("img:visible").getAttribute("src");
    const moving = await show(find("sprite", "finished"));
    await moving.frame.getByText("hop").click();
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
    "a queued job turns into its sprite, whose links come in _meta and whose missing directions are listed",
    async () => {
      const queued = find("sprite", "queued");
      const finished = find("sprite", "finished");
      const job = { ...queued.data, state: "done", status: "partial", id: finished.data?.id };
      const { rotations, animations, download_url, ...brief } = finished.data ?? {};
      const sprite = {
        ...resultOf({ data: { ...brief, failed: [{ direction: "west" }] } }),
        _meta: { card: { rotations, animations, download_url } },
      };
      const card = await show(queued, {
        callTool: (name) => name === "check_generation" ? resultOf({ data: job }) : sprite,
      });
      await card.shows("Download");
      assert.match(await card.text(), /Partly done.*Missing\s+West/s);
    },
  );

  await step("the revenue card is at most 500 px tall, on a phone and beyond", async () => {
    for (const width of [640, 320]) {
      await page.setViewportSize({ width, height: 1200 });
      for (const [name, locale] of [["by month, two currencies", "es"], ["by day", "en"]] as const) {
        const { frame } = await show(find("revenue", name), { locale });
        const height = await frame.evaluate<number>(`document.body.offsetHeight`);
        assert.ok(height <= 500, `${name} is ${height} px tall at ${width} px`);
      }
    }
  });

  await step("a total that is short of Studio's lifetime figure is not called all time", async () => {
    const text = await (await show(find("revenue", "short of the lifetime total"))).text();
    assert.match(text, /lifetime total/);
    assert.doesNotMatch(text, /All time/);
  });

  await step("a booth's catalogue frames are not passed off as all of its frames", async () => {
    const card = await show(find("generation", "booth, created"));
    assert.match(await card.text(), /Frames drawn for it\s+3\s+Other frames\s+6/);
  });

  await step("an edited draft names its fields in words, and says when a link was taken", async () => {
    const card = await show(find("generation", "draft, edited"));
    assert.match(await card.text(), /Just changed\s+Button.*link that was asked for is taken/s);
  });

  await step(
    "a gallery offers no link that has expired since, and keeps the model's instructions to itself",
    async () => {
      const reopened = await show(find("gallery", "reopened after its link expired"));
      await reopened.shows("The link has expired");
      assert.equal(await reopened.frame.locator("img, [role=link]").count(), 0);
      assert.doesNotMatch(await (await show(find("gallery", "partly done"))).text(), /Ask the user/);
    },
  );

  await step("an enlarged image hands the focus back when it is closed", async () => {
    const card = await show(find("gallery", "finished"));
    await card.frame.getByRole("button", { name: "Enlarge image 2" }).press("Enter");
    await card.frame.getByRole("button", { name: "Next image" }).press("Enter");
    await card.shows("3 / 4");
    await page.keyboard.press("Escape");
    await card.frame.waitForSelector(`button:focus:has-text("Enlarge image 3")`);
  });

  await step("an image that cannot be loaded becomes a sentence", async () => {
    await (await show(find("generation", "frame, image gone"))).shows("The image could not be loaded.");
  });
});
