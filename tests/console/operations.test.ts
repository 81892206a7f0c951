import assert from "node:assert/strict";
import { DAY, utcDay, utcMonth } from "../../common/clock.ts";
import { accessKeyOfToken } from "../../core/accounts/access_keys.ts";
import { browserTest } from "../../dev/harness/browser.ts";
import { eventually, startWorld } from "../../dev/harness/world.ts";
import { adminPost, connectApp, spend } from "./_busy.ts";
import { MARKUP, Visit } from "./_visit.ts";

browserTest("the console's operations", async (browser, t) => {
  await using world = await startWorld({ env: { PIXELLAB_API_KEYS: "" } });
  const visit = await Visit.open(browser, world);
  const { page, dialog } = visit;
  const account = world.pixellab.addAccount({ generations: 1500 });
  const keyName = `PixelLab key …${account.key.slice(-4)}`;
  const pool = page.getByRole("region", { name: "PixelLab pool" });
  const focused = () => page.evaluate(`document.activeElement.ariaLabel ?? document.activeElement.innerText`);
  let token = "";
  await visit.signIn();

  async function statusOf(key: string): Promise<number> {
    const response = await world.post("tools/list", {}, { key, path: "/mcp/seedream" });
    await response.body?.cancel();
    return response.status;
  }

  await t.step("a pasted list of provider keys is answered key by key", async () => {
    await visit.go("Provider keys");
    await visit.press("Add keys");
    await page.getByLabel("PixelLab API keys").fill(`${account.key},\r\n${crypto.randomUUID()}`);
    await visit.press("Check and add");
    await visit.shows("Not added", dialog);
    assert.match(await dialog.getByRole("listitem").first().innerText(), /Added/);
    await visit.press("Done");
    await visit.shows("1,500", pool);
  });

  await t.step("a provider key is refreshed, disabled and enabled", async () => {
    account.generations = 1234;
    await visit.press(`Refresh ${keyName}`);
    await visit.shows("1,234", pool);
    await visit.press(`Disable ${keyName}`);
    await visit.shows("the only working PixelLab key", dialog);
    await visit.press("Disable key");
    await visit.shows("No usable key", pool);
    await visit.press(`Enable ${keyName}`);
    await visit.shows("Taking work", pool);
  });

  await t.step("Escape leaves a dialog with nothing done, and gives the focus back", async () => {
    await page.getByRole("button", { name: `Remove ${keyName}` }).press("Enter");
    await dialog.waitFor();
    await page.keyboard.press("Escape");
    await dialog.waitFor({ state: "hidden" });
    assert.equal(await focused(), `Remove ${keyName}`);
  });

  await t.step("disabling or removing a provider key says what depends on it", async () => {
    const client = await world.connect({ key: await world.accessKey() });
    await client.call("create_character", { description: "a knight" });
    await visit.press(`Disable ${keyName}`);
    await visit.shows("Nobody can animate or change the 1 asset made with it", dialog);
    await visit.press("Cancel");
    await visit.press(`Remove ${keyName}`);
    await visit.shows("the 1 asset made with it", dialog);
    await visit.press("Remove key");
    await visit.shows("No keys", pool);
  });

  await t.step("a key from the settings is not offered for removal", async () => {
    const buttons = visit.rows("Provider keys", "from settings").getByRole("button");
    assert.deepEqual(await buttons.allInnerTexts(), ["Refresh", "Disable"]);
  });

  await t.step("an access key is made once, with its workspace, toolsets, limit and expiry", async () => {
    const lastDay = utcDay(world.clock.now() + 10 * DAY);
    await visit.go("Access keys");
    await visit.press("New access key");
    await dialog.getByLabel("Name").fill(MARKUP);
    await dialog.getByRole("checkbox", { name: "PixelLab" }).uncheck();
    await dialog.getByLabel("Seedream images a day").fill("5");
    await visit.choose("On a date");
    await dialog.getByLabel("Last day").fill(lastDay);
    await dialog.getByLabel("Workspace").fill("posters");
    await dialog.locator("form").evaluate((form) => [form.requestSubmit(), form.requestSubmit()]);
    token = await visit.copy("Access key");
    await visit.press("Done");
    const { name, workspace, toolsets, dailyLimits, expiresAt } =
      await accessKeyOfToken(world.server.app.db, token) ?? {};
    assert.deepEqual(
      [name, workspace, toolsets, dailyLimits, expiresAt],
      [MARKUP, "posters", ["seedream"], { ark: 5 }, Date.parse(lastDay) + DAY],
    );
    await visit.shows("0 of 5 images");
    assert.equal(await visit.rows("Access keys", MARKUP).count(), 1);
  });

  await t.step("rotating shows a new key and ends the old one", async () => {
    const old = token;
    await visit.press(`Rotate ${MARKUP}`);
    await visit.press("Rotate key");
    token = await visit.copy("Access key");
    await visit.press("Done");
    assert.deepEqual([await statusOf(old), await statusOf(token)], [401, 200]);
  });

  await t.step("a connected app is disconnected, and its access key lives on", async () => {
    const granted = await connectApp(world, token, MARKUP, "app.example");
    assert.equal(await statusOf(granted), 200);
    await page.reload();
    await visit.shows("app.example", visit.rows("Connected apps", MARKUP));
    await visit.press(`Disconnect ${MARKUP}`);
    await visit.press("Disconnect");
    await visit.shows("None yet.");
    assert.deepEqual([await statusOf(granted), await statusOf(token)], [401, 200]);
    await eventually(async () => await focused() === "Access keys", "the heading to take the lost focus");
  });

  await t.step("a job is followed to its end without a reload, and its prompt stays text", async () => {
    const hung = world.ark.hang();
    const client = await world.connect({ key: token });
    await client.call("generate_images", { prompt: MARKUP, size: "1K", wait_seconds: 0 });
    await hung.reached;
    await visit.go("Jobs");
    await visit.shows("Running", visit.rows("Jobs under way", "<b>bold</b>"));
    hung.release();
    await visit.shows("Done", visit.rows("Recent jobs", "<b>bold</b>"));
    assert.equal(await page.locator("main :is(b, img:not([src^='data:image/webp']))").count(), 0);
  });

  await t.step("usage adds up within the month and within each currency", async () => {
    const key = await adminPost(world, "/mcp-keys", { name: "Archive" });
    const images = { provider: "ark", tool: "generate_images" } as const;
    const sinceLastMonth = new Date(world.clock.now()).getUTCDate();
    await spend(world, key, sinceLastMonth, { ...images, count: 3, cost: { amount: 0.12, currency: "USD" } });
    await spend(world, key, sinceLastMonth + 2, {
      ...images,
      count: 4,
      cost: { amount: 0.8, currency: "CNY" },
    });
    await spend(world, key, 0, { ...images, count: 10, cost: { amount: 0.4, currency: "USD" } });
    await visit.go("Usage");
    await visit.choose("Seedream");
    const archive = visit.rows("Usage by access key", "Archive");
    await visit.shows(/^10\$0\.40$/, archive);
    await page.getByRole("combobox", { name: "Month" }).selectOption({ index: 1 });
    await visit.shows(/^7CN¥0\.80 \+ \$0\.12$/, archive);
    const { name, bytes } = await visit.download("Download CSV");
    assert.equal(name, `atelier-usage-${utcMonth(world.clock.now() - sinceLastMonth * DAY)}.csv`);
    assert.match(new TextDecoder().decode(bytes), /,Archive,Seedream images,7,0,0,7,,2,0,0,0.8,,0.12,\r\n$/);
    await page.getByRole("radio", { name: /: 3 images$/ }).press("Space");
    await visit.shows(/^3\$0\.12$/, archive);
  });

  await t.step("long lists are paged with no row lost or repeated", async () => {
    const names = Array.from({ length: 25 }, (_, index) => `batch-${String(index).padStart(2, "0")}`);
    for (const name of names) await adminPost(world, "/mcp-keys", { name });
    for (const list of ["Access keys", "Audit log"]) {
      await visit.go(list);
      const onShow = async () => (await visit.rows(list).allInnerTexts()).join().match(/batch-\d+/g) ?? [];
      const first = await onShow();
      await visit.press("Next");
      await visit.shows("Page 2");
      assert.equal(first.length, 20);
      assert.deepEqual([...first, ...await onShow()].sort(), names);
      await visit.press("Previous");
      await visit.shows("Page 1");
      assert.deepEqual(await onShow(), first);
    }
  });

  await t.step("the chosen theme lasts through a reload", async () => {
    await visit.press("Use the dark theme");
    await page.reload();
    await visit.rows("Audit log").first().waitFor();
    assert.equal(await page.locator("html").getAttribute("data-theme"), "dark");
  });

  await t.step("a lost connection is reported beside what had loaded, until it returns", async () => {
    const lookAgain = () => page.evaluate(`document.dispatchEvent(new Event("visibilitychange"))`);
    await page.context().setOffline(true);
    await lookAgain();
    await visit.shows("The server cannot be reached.");
    assert.equal(await visit.rows("Audit log").count(), 20);
    await page.context().setOffline(false);
    await lookAgain();
    await page.getByText("The server cannot be reached.").waitFor({ state: "detached" });
  });

  visit.assertContained();
});
