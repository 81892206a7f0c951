/** Redraws `docs/images/console.png`: `deno run -A dev/console_screenshot.ts`. */
import { fileURLToPath } from "node:url";
import { launchBrowser } from "./harness/browser.ts";
import { startWorld } from "./harness/world.ts";
import { makeBusy } from "../tests/console/_busy.ts";
import { Visit } from "../tests/console/_visit.ts";

await using world = await startWorld();
await using browser = await launchBrowser();
await makeBusy(world);
const visit = await Visit.open(browser, world, {
  viewport: { width: 1280, height: 860 },
  deviceScaleFactor: 1.5,
});
await visit.signIn();
await visit.go("Provider keys");
await visit.page.mouse.move(0, 0);
await visit.page.screenshot({
  path: fileURLToPath(new URL("../docs/images/console.png", import.meta.url)),
});
