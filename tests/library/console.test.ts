import assert from "node:assert/strict";
import { browserTest } from "../../dev/harness/browser.ts";
import { startWorld } from "../../dev/harness/world.ts";
import { Visit } from "../console/_visit.ts";
import { remote } from "../seedream/support.ts";
import { idsFound } from "./support.ts";

browserTest("the console imports what a key's account holds into a workspace", async (browser) => {
  await using world = await startWorld();
  const witch = world.pixellab.addFromWebsite(world.pixellabAccount.key, "/create-character-v3", {
    description: "a witch",
  });
  const visit = await Visit.open(browser, world);
  await visit.signIn();
  await visit.go("Provider keys");
  await visit.press(/^Import from PixelLab key/);
  await visit.dialog.getByLabel("Workspace").fill("team");
  await visit.press("Import assets");
  await visit.shows("Added 1 asset to team");
  assert.deepEqual(await idsFound(await remote(world, { workspace: "team" })), [witch]);
});
