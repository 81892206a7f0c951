import assert from "node:assert/strict";
import { join } from "node:path";
import { listen } from "../../common/runtime/serve.ts";
import { browserTest } from "../../dev/harness/browser.ts";
import { buildExample, serveExample } from "../../dev/harness/example.ts";
import { outsideModule } from "../../dev/harness/outside.ts";
import { startWorld } from "../../dev/harness/world.ts";

browserTest(
  "the example's hero walks across the tilemap, finds the sword and stops at the water",
  async (browser) => {
    await using world = await startWorld();
    const folder = join(world.folder, "forest");
    await buildExample(folder, world.env);
    const server = await serveExample(folder);
    await using _ = { [Symbol.asyncDispose]: server.shutdown };
    await using page = await browser.newPage({ viewport: { width: 800, height: 490 } });
    const complaints: string[] = [];
    page.on("console", (line) => /warning|error/.test(line.type()) && complaints.push(line.text()));
    page.on("pageerror", ({ message }) => complaints.push(message));
    await page.goto(`http://127.0.0.1:${server.port}/`);
    await page.getByText("arrow keys").waitFor();
    await page.evaluate(`import("./game.js").then(({ game }) => {
    globalThis.hero = game.scene.scenes[0].hero;
    globalThis.frames = new Set();
    hero.on("animationupdate", ({ key }, { index }) => key === "walk_east" && frames.add(index));
  })`);
    const coloursAt = (x: number, y: number): Promise<string> =>
      page.evaluate(
        `document.querySelector("canvas").getContext("2d").getImageData(${x}, ${y}, 8, 8).data.join()`,
      );
    await page.waitForFunction(`hero.anims.currentAnim?.key === "still_south"`);
    const [water, grass, start] = [
      await coloursAt(176, 132),
      await coloursAt(112, 72),
      await coloursAt(44, 100),
    ];
    assert.notEqual(water, grass);

    await page.keyboard.down("ArrowRight");
    await page.waitForFunction("hero.x > 150");
    // SCREENSHOT=docs/images/game.png renews the manual's picture.
    const path = Deno.env.get("SCREENSHOT");
    if (path) await page.screenshot({ path });
    await page.getByText("You found the sword").waitFor();
    await page.waitForFunction("hero.x > 370");
    await page.waitForTimeout(300);
    const { x, frames } = await page.evaluate<{ x: number; frames: number }>(
      "({ x: hero.x, frames: frames.size })",
    );
    assert.ok(x < 376 && frames >= 4, `at ${x}, after ${frames} different frames`);
    assert.notEqual(await coloursAt(44, 100), start);
    await page.keyboard.up("ArrowRight");
    await page.keyboard.down("ArrowLeft");
    await page.waitForFunction(`hero.x < 360 && hero.anims.currentAnim.key === "walk_west"`);
    assert.deepEqual(complaints, []);
  },
);

Deno.test("with an empty cache, the example's engine is asked for, and no other large package", async () => {
  await using world = await startWorld();
  const asked: string[] = [];
  const registry = await listen({ hostname: "127.0.0.1", port: 0 }, async ({ url }) => {
    asked.push(new URL(url).pathname.split("/")[1] ?? "");
    // The first refusal ends the download, so the other requests get time to arrive.
    await new Promise((resolve) => setTimeout(resolve, 200));
    return new Response(null, { status: 404 });
  });
  await using _ = { [Symbol.asyncDispose]: registry.shutdown };
  await assert.rejects(outsideModule("phaser", {
    DENO_DIR: join(world.folder, "cache"),
    NPM_CONFIG_REGISTRY: `http://127.0.0.1:${registry.port}/`,
  }));
  assert.deepEqual(new Set(asked), new Set(["phaser", "eventemitter3"]));
});
