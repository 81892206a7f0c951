/** Runs the snippets of docs/export.md as they stand, and compares what each engine draws with the source. */
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { browserTest } from "../../dev/harness/browser.ts";
import { outsideModule } from "../../dev/harness/outside.ts";
import { startWorld } from "../../dev/harness/world.ts";
import { assertShows, crop, decode } from "./_images.ts";
import { drawnBy, walkingKnight } from "./_knight.ts";
import { GROUND, groundPicture, icon, put, putMeadow } from "./_library.ts";

const WALK_FRAMES = 6;

const manual = await Deno.readTextFile(new URL("../../docs/export.md", import.meta.url));
const [preload, create, pixi, loadTiles, drawTiles, loadIcons, drawIcon] = Array.from(
  manual.matchAll(/```js\r?\n(.*?)```/gs),
  (match) => match[1],
);

function phaser(preload = "", create = "", frame = "0"): string {
  return `
    new Phaser.Game({
      type: Phaser.CANVAS, width: 80, height: 80, pixelArt: true, transparent: true, audio: { noAudio: true },
      scene: {
        preload() { ${preload} },
        create() {
          // With it, the canvas renderer draws every image half a pixel larger.
          this.cameras.main.roundPixels = false;
          ${create}
          this.game.events.on("postrender", () => drawn(${frame}, this.game.canvas));
        },
      },
    });`;
}

/** Each script hands `drawn` the frame's number and the canvas after every render. */
const ENGINES = {
  Phaser: {
    module: "phaser",
    build: "../dist/phaser.min.js",
    script: phaser(preload, create, "knight.anims.currentFrame.index - 1"),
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
} as const;

browserTest("exports are drawn by real engines", async (browser, t) => {
  await using world = await startWorld();
  const client = await world.local();
  const id = await walkingKnight(client);
  // A larger animation makes the cells larger than the walk's frames, which must not move them.
  await client.call("animate_character", { character_id: id, action_description: "attack" });
  await client.call("export_asset", { id });
  await client.call("export_asset", { id: await putMeadow(world) });
  for (const [n, name] of ["shield", "sword", "potion"].entries()) {
    await put(world, { name, tags: ["items"] }, { image: icon(n, 9 + n, 12) });
  }
  await client.call("export_asset", { tags: ["items"] });

  await using server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async ({ url }) => {
    const [, file] = /\/(\w+\/\w+\.\w+)$/.exec(url) ?? [];
    if (file) return await fetch(pathToFileURL(join(world.folder, "output", file)));
    return new Response("<!doctype html>", { headers: { "content-type": "text/html" } });
  });

  /** Runs a script in an engine until it has drawn `count` different frames, and returns those. */
  async function render(
    { module, build }: typeof ENGINES[keyof typeof ENGINES],
    script: string,
    count: number,
  ) {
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
          if (Object.keys(shots).length === ${count}) resolve(Object.values(shots));
        };
        (async () => { ${script} })().catch(reject);
      })`);
    assert.deepEqual(complaints, []);
    return await Promise.all(shots.map((shot) => decode(Buffer.from(shot, "base64"))));
  }

  for (const [name, engine] of Object.entries(ENGINES)) {
    await t.step(`${name} plays an animation`, async () => {
      for (const [frame, shot] of (await render(engine, engine.script, WALK_FRAMES)).entries()) {
        assertShows(
          shot,
          await drawnBy(world, id, { animation: "walk", direction: "south", frame }),
          `frame ${frame}`,
        );
      }
    });
  }

  await t.step("Phaser draws the tilemap", async () => {
    const [shot] = await render(
      ENGINES.Phaser,
      phaser(loadTiles, `const ground = ${JSON.stringify(GROUND)}; ${drawTiles}`),
      1,
    );
    const map = groundPicture(GROUND);
    assertShows(crop(shot ?? assert.fail(), 0, 0, map.width, map.height), map, "the map");
  });

  await t.step("Phaser draws an icon by its name", async () => {
    const [shot] = await render(ENGINES.Phaser, phaser(loadIcons, drawIcon), 1);
    assertShows(crop(shot ?? assert.fail(), 0, 0, 48, 48), icon(1, 10, 12), "the sword");
  });
});
