/** Runs the snippets of docs/export.md as they stand, and compares what each engine draws with the source. */
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { browserTest } from "../../dev/harness/browser.ts";
import { outsideModule } from "../../dev/harness/outside.ts";
import { startWorld } from "../../dev/harness/world.ts";
import { assertShows, decode } from "./_images.ts";
import { walkingKnight } from "./_knight.ts";

const WALK_FRAMES = 6;

const manual = await Deno.readTextFile(new URL("../../docs/export.md", import.meta.url));
const [preload, create, pixi] = Array.from(manual.matchAll(/```js\r?\n(.*?)```/gs), (match) => match[1]);

/** Each script hands `drawn` the frame's number and the canvas after every render. */
const ENGINES = {
  Phaser: {
    module: "phaser",
    build: "../dist/phaser.min.js",
    script: `
      new Phaser.Game({
        type: Phaser.CANVAS, width: 80, height: 80, pixelArt: true, transparent: true, audio: { noAudio: true },
        scene: {
          preload() { ${preload} },
          create() {
            ${create}
            this.game.events.on("postrender", () => drawn(knight.anims.currentFrame.index - 1, this.game.canvas));
          },
        },
      });`,
  },
  PixiJS: {
    module: "pixi.js",
    build: "../dist/pixi.min.js",
    script: `
      const { AnimatedSprite, Application, Assets, UPDATE_PRIORITY } = PIXI;
      const app = new Application();
      await app.init({ preference: "canvas", width: 80, height: 80, backgroundAlpha: 0 });
      ${pixi}
      app.ticker.add(() => drawn(knight.currentFrame, app.canvas), undefined, UPDATE_PRIORITY.UTILITY);`,
  },
};

browserTest("the exported atlas plays in real engines", async (browser, t) => {
  await using world = await startWorld();
  const client = await world.local();
  const id = await walkingKnight(client);
  // A larger animation makes the cells larger than the walk's frames, which must not move them.
  world.pixellab.switches.largerFrames = true;
  await client.call("animate_character", { character_id: id, action_description: "attack" });
  const { folder } = await client.call("export_asset", { id });

  await using server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async ({ url }) => {
    const [, file] = /\/knight\/(knight\.\w+)$/.exec(url) ?? [];
    if (file) return await fetch(pathToFileURL(join(folder, file)));
    return new Response("<!doctype html>", { headers: { "content-type": "text/html" } });
  });

  for (const [name, { module, build, script }] of Object.entries(ENGINES)) {
    await t.step(name, async () => {
      await using page = await browser.newPage();
      const complaints: string[] = [];
      page.on("console", (line) => /warning|error/.test(line.type()) && complaints.push(line.text()));
      await page.goto(`http://127.0.0.1:${server.addr.port}/`);
      await page.addScriptTag({ path: join(dirname(await outsideModule(module)), build) });
      const shots: string[] = await page.evaluate(`new Promise((resolve, reject) => {
        setTimeout(() => reject(new Error("The animation did not reach every frame")), 30000);
        const shots = {};
        const drawn = (frame, canvas) => {
          shots[frame] ??= canvas.toDataURL().split(",")[1];
          if (Object.keys(shots).length === ${WALK_FRAMES}) resolve(Object.values(shots));
        };
        (async () => { ${script} })().catch(reject);
      })`);
      for (const [frame, shot] of shots.entries()) {
        const source = world.pixellab.pixels(id, { animation: "walk", direction: "south", frame });
        assertShows(await decode(Buffer.from(shot, "base64")), source, `frame ${frame}`);
      }
      assert.deepEqual(complaints, []);
    });
  }
});
