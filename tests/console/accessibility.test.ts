import assert from "node:assert/strict";
import axe from "axe-core";
import { browserTest } from "../../dev/harness/browser.ts";
import { startWorld } from "../../dev/harness/world.ts";
import { makeBusy } from "./_busy.ts";
import { PAGES, Visit } from "./_visit.ts";

const AXE_FAULTS = `axe.run({ resultTypes: ["violations"] }).then(({ violations }) =>
  violations.flatMap(({ id, nodes }) => nodes.map((node) => id + ": " + node.html + node.failureSummary)))`;

const OVERFLOWS = `[...document.querySelectorAll("html, section, dialog")]
  .filter((box) => box.scrollWidth > box.clientWidth).map((box) => box.tagName + " overflows at " + innerWidth)`;

/** The widths are those at which the layout changes, where it is tightest. Axe looks at the last. */
const SCREENS = [
  { colorScheme: "light", widths: [1024, 1280] },
  { colorScheme: "dark", widths: [768, 576, 320] },
] as const;

browserTest("every console page passes axe's checks and fits its screen", async (browser, t) => {
  await using world = await startWorld();
  await makeBusy(world);
  for (const { colorScheme, widths } of SCREENS) {
    await t.step(`${colorScheme}, ${widths.join(", ")} pixels wide`, async () => {
      const visit = await Visit.open(browser, world, { colorScheme });
      const { page } = visit;
      const faults: string[] = [];
      const inspect = async (where: string) => {
        const check = async (script: string) =>
          faults.push(...(await page.evaluate<string[]>(script)).map((fault) => `${where}: ${fault}`));
        for (const width of widths) {
          await page.setViewportSize({ width, height: 800 });
          await check(OVERFLOWS);
        }
        await check(AXE_FAULTS);
      };
      await page.getByLabel("Admin token").waitFor();
      assert.equal(await page.locator("html").getAttribute("data-theme"), colorScheme);
      await page.evaluate(axe.source);
      await inspect("Sign in");
      await visit.signIn();
      for (const title of Object.values(PAGES)) {
        await visit.go(title);
        await inspect(title);
      }
      await visit.go("Jobs");
      await visit.press("Open The same lighthouse in a storm");
      await visit.shows("Billed", visit.dialog);
      await inspect("A job");
      await visit.press("Open result 1");
      await visit.shows("Made from");
      await inspect("An asset");
      await visit.press("Close");
      await visit.go("Access keys");
      await visit.press("New access key");
      await visit.dialog.getByLabel("Name").fill("W".repeat(100));
      await inspect("New access key");
      await visit.press("Create access key");
      await visit.shows("shown only this once");
      await inspect("Issued key");
      assert.deepEqual(faults, []);
      visit.assertContained();
      await page.context().close();
    });
  }
});
