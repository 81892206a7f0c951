import assert from "node:assert/strict";
import { browserTest } from "../../dev/harness/browser.ts";
import { eventually, startWorld } from "../../dev/harness/world.ts";
import { Visit } from "./_visit.ts";

const MANY = 60;

browserTest("the console loads long lists a page at a time, and reaches their ends", async (browser) => {
  await using world = await startWorld({
    env: ({ pixellab }) => ({
      PIXELLAB_API_KEYS: Array.from({ length: MANY }, () => pixellab.addAccount().key).join(),
    }),
  });
  for (let n = 10; n < 10 + MANY; n++) await world.accessKey({ name: `Key ${n}`, workspace: `w${n}` });
  const visit = await Visit.open(browser, world);
  const { page } = visit;
  const options = (name: string) =>
    page.getByRole("combobox", { name, exact: true }).locator("option").count();
  async function listsMore(name: string, all: number) {
    await eventually(async () => await options(name) > 50, `the first page of ${name}`);
    assert.ok(await options(name) < all);
    await visit.select(name, "List more…");
    await eventually(async () => await options(name) === all, `all of ${name}`);
  }
  await visit.signIn();

  await visit.go("Provider keys");
  await visit.shows(`${MANY} unverified`);
  assert.equal(await visit.rows("Provider keys").count(), 20);
  assert.deepEqual(visit.urls.filter((url) => /\/keys\?/.test(url) && !url.includes("limit=20&")), []);
  await visit.press("Next");
  await visit.shows("Page 2");
  await visit.press("Next");
  await visit.shows("Page 3");
  const button = page.getByRole("button", { name: /^Import from/ }).last();
  const name = (await button.getAttribute("aria-label"))?.replace("Import from ", "");
  await button.click();
  assert.equal(
    await visit.dialog.getByLabel("Account", { exact: true }).locator("option:checked").innerText(),
    name,
  );
  await listsMore("Account", MANY);
  await visit.press("Cancel");

  await visit.go("Jobs");
  await listsMore("Caller", MANY + 3);
  await visit.go("Library");
  await listsMore("Workspace", MANY + 1);
  await visit.select("Workspace", "Key 69 · w69");
  visit.assertContained();
});
