import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { DAY, MINUTE } from "../../common/clock.ts";
import { readImageHeader } from "../../common/image_header.ts";
import { browserTest } from "../../dev/harness/browser.ts";
import { ADMIN_TOKEN, startWorld } from "../../dev/harness/world.ts";
import { adminPost } from "./_busy.ts";
import { Visit } from "./_visit.ts";

const LONG_PROMPT = `A harbour at dawn, ${"with gulls over the masts, ".repeat(80)}and one red boat`;

browserTest("an owner looks after budgets, jobs and the library", async (browser, t) => {
  await using world = await startWorld({
    pixellab: { durations: { create: DAY, animate: 0 } },
    env: ({ pixellab }) => ({ PIXELLAB_API_KEYS: pixellab.addAccount({ slots: 1 }).key }),
  });
  const terms = { name: "Alice", workspace: "art", dailyLimits: { ark: 1 }, expiresInDays: 30 };
  const alice = await adminPost(world, "/mcp-keys", terms);
  const namesake = await adminPost(world, "/mcp-keys", { name: "Alice" });
  const [label = "", otherLabel = ""] = [alice, namesake].map(({ id }) => `Alice (${id.slice(0, 6)})`);
  const client = await world.connect({ key: alice.token });
  const visit = await Visit.open(browser, world);
  const { page, dialog } = visit;
  await visit.signIn();

  await t.step("a form's faults are in plain words, and Back closes its dialog", async () => {
    await visit.go("Usage");
    await visit.go("Access keys");
    await visit.press(`Edit ${label}`);
    await dialog.getByLabel("Last day").fill("2020-01-01");
    await visit.press("Save changes");
    await visit.shows(/^“Last day” must be in the future\.$/, dialog);
    await dialog.getByLabel("Workspace").fill("my team");
    await visit.press("Save changes");
    await visit.shows(/^“Workspace” must be at most 64 letters/, dialog);
    await page.goBack();
    await dialog.waitFor({ state: "hidden" });
  });

  await t.step("limits are changed for one of two namesakes, and the audit log says just that", async () => {
    await visit.go("Access keys");
    await visit.press(`Edit ${label}`);
    await dialog.getByLabel("Seedream images a day").fill("");
    await dialog.getByLabel("Seedream images a month").fill("40");
    await visit.press("Save changes");
    await visit.shows("0 of 40 images", visit.rows("Access keys", label));
    await visit.go("Audit log");
    assert.deepEqual(
      await visit.rows("Audit log", "edited").filter({ hasText: label }).getByRole("listitem")
        .allInnerTexts(),
      [
        "Seedream images a day: 1 → no limit",
        "Seedream images a month: no limit → 40",
      ],
    );
  });

  await t.step(
    "a job that made one of three says so, with its picture, prompt, bill and causes",
    async () => {
      world.ark.failNext("OutputImageSensitiveContentDetected");
      const made = await client.call("generate_images", { prompt: LONG_PROMPT, num_images: 2, size: "1K" });
      world.ark.failNext("OutputImageSensitiveContentDetected", { prompt: "refused" });
      world.ark.network.inject("POST /api/v3/images", { kind: "lose-reply" });
      const prompts = ["At night", "At night, refused", "At night, too"];
      await world.clock.race(
        client.call("generate_images", { prompts, images: [made.images[0].id], size: "1K" }),
      );
      await visit.go("Jobs");
      await visit.shows("1 of 3", visit.rows("Recent jobs", "At night"));
      await visit.press("Open At night");
      await visit.shows("Perhaps billed", dialog);
      await visit.shows("2. At night, refused", dialog);
      await dialog.getByRole("list", { name: "Pictures" }).locator("img").waitFor();
      assert.equal(await dialog.getByText(/^1 not made: /).count(), 2);
      await visit.press("Close");
      await visit.press(/^Open A harbour/);
      await visit.shows(LONG_PROMPT, dialog);
      await visit.shows(/^1 image, \D+0\.\d+$/, dialog);
      await visit.press("Close");
    },
  );

  await t.step("jobs are filtered by caller and state, and a queued one is cancelled", async () => {
    const other = await world.connect({ key: namesake.token });
    await other.call("create_character", { description: "a knight" });
    await world.clock.race(other.call("create_character", { description: "a squire" }));
    await visit.select("Caller", otherLabel);
    await visit.rows("Recent jobs", "a squire").waitFor();
    assert.equal(await visit.rows("Recent jobs").count(), 2);
    await visit.select("State", "Queued");
    await visit.rows("Recent jobs", "a knight").waitFor({ state: "detached" });
    await visit.press("Cancel a squire");
    await visit.press("Cancel job");
    await visit.select("State", "All");
    await visit.shows(/^Cancelled$/, visit.rows("Recent jobs", "a squire"));
    assert.equal(world.pixellab.ledger.length, 1);
  });

  await t.step("an asset is found, traced, downloaded, imported again and deleted", async () => {
    const tiles = page.getByRole("list", { name: "Assets" }).getByRole("button");
    await visit.go("Library");
    await visit.select("Workspace", `${label} · art`);
    await tiles.filter({ hasText: "A harbour" }).locator("img").waitFor();
    await page.getByLabel("Search").fill("night");
    await tiles.filter({ hasText: "A harbour" }).waitFor({ state: "detached" });
    await tiles.click();
    await dialog.getByRole("list", { name: "Made from" }).getByRole("button").click();
    await visit.shows("At night", dialog.getByRole("list", { name: "Used to make" }));
    const { name, bytes } = await visit.download("Download");
    assert.ok(name.endsWith(`.${(await readImageHeader(bytes))?.format}`), name);
    await visit.press("Delete");
    await visit.press("Delete asset");
    await dialog.waitFor({ state: "hidden" });
    assert.equal((await client.call("list_assets")).assets.length, 1);

    await visit.press("Import");
    await dialog.getByLabel("File", { exact: true }).setInputFiles({
      name: "night sky.jpg",
      mimeType: "image/jpeg",
      buffer: Buffer.from(bytes),
    });
    await visit.press("Import assets");
    await tiles.filter({ hasText: "night sky.jpg" }).locator("img").waitFor();
    assert.equal((await client.call("list_assets", { kind: "upload" })).assets.length, 1);
  });

  await t.step(
    "every pasted line is added or accounted for, and no paste outlives its provider",
    async () => {
      const [a, b, c] = [1, 2, 3].map(() => world.ark.addKey());
      const foreign = crypto.randomUUID();
      await visit.go("Provider keys");
      await visit.press("Add keys");
      await page.getByLabel("PixelLab API keys").fill(foreign);
      await visit.choose("Seedream");
      assert.equal(await page.getByLabel("Seedream API keys").inputValue(), "");
      await page.getByLabel("Seedream API keys").fill(
        `KEY2=${a}\nKey #1: ${b}\nbob_key = ${foreign}\na@example.com----${c}`,
      );
      await visit.press("Check and add");
      await visit.shows("Line 3: its label or heading may be another service's", dialog);
      assert.equal(await dialog.getByText("Added", { exact: true }).count(), 3);
      const sent = JSON.stringify(world.ark.network.requests);
      assert.deepEqual([a, b, c, foreign].map((key) => sent.includes(`${key}`)), [true, true, true, false]);
      await visit.press("Done");
    },
  );

  await t.step("a rejected key says why, and that it comes back by itself, which it does", async () => {
    const masked = `…${world.arkKey.slice(-4)}`;
    world.ark.removeKey(world.arkKey);
    await visit.press(`Refresh Seedream key ${masked}`);
    await visit.shows(/^Rejected$/, visit.rows("Provider keys", masked));
    await visit.shows("comes back by itself", visit.rows("Provider keys", masked));
    world.ark.addKey(world.arkKey);
    world.clock.skip(11 * MINUTE);
    await visit.shows(/^Ready$/, visit.rows("Provider keys", masked));
  });

  await t.step("a second server on another port leaves this one signed in", async () => {
    await using second = await startWorld();
    const tab = await page.context().newPage();
    await tab.goto(`${second.server.url}/admin/audit`);
    await tab.getByLabel("Admin token").fill(ADMIN_TOKEN);
    await tab.keyboard.press("Enter");
    await visit.shows("Signed in", tab);
    await page.reload();
    await visit.rows("Provider keys").first().waitFor();
    await tab.reload();
    await visit.shows("Signed in", tab);
    await tab.close();
  });

  visit.assertContained();
});
