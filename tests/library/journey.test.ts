import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import sharp from "sharp";
import { browserTest } from "../../dev/harness/browser.ts";
import { startWorld } from "../../dev/harness/world.ts";
import { remote, sentBodies, statusOf } from "../seedream/support.ts";
import { colourAt, halves, idsFound, phonePhoto, view } from "./support.ts";

const PHONE = { viewport: { width: 360, height: 740 }, isMobile: true, hasTouch: true };

browserTest(
  "a photo is uploaded on a phone, repainted, made a character, found and deleted",
  async (browser, t) => {
    await using world = await startWorld();
    const [client, stranger] = [
      await world.connect({ key: await world.accessKey(), path: "/mcp/art" }),
      await remote(world),
    ];
    const page = await browser.newPage(PHONE);
    const complaints: string[] = [];
    page.on("pageerror", (error) => complaints.push(error.message));
    page.on(
      "console",
      (message) => /Content Security/.test(message.text()) && complaints.push(message.text()),
    );
    const choose = (name: string, buffer: Buffer) =>
      page.setInputFiles("input", { name, mimeType: "image/jpeg", buffer });

    await t.step("the whole journey", async () => {
      const { id: photo, upload_url: link } = await client.call("add_asset", { name: "<b>Grandpa</b>" });
      await page.goto(link);
      assert.equal(await page.textContent("h1"), "Add “<b>Grandpa</b>”");
      assert.ok(await page.evaluate("document.documentElement.scrollWidth <= innerWidth"));
      await choose("notes.jpg", Buffer.from("not a picture"));
      await page.getByRole("alert").getByText("is not an image").waitFor();
      await choose("IMG 0001.jpg", await phonePhoto());
      await page.getByText("Image added").waitFor();
      await page.reload();
      await page.getByText("This link has been used").waitFor();

      const { images: [painting] } = await client.call("generate_images", {
        prompt: "as an oil painting",
        images: [photo],
      });
      const sent = Buffer.from(sentBodies(world)[0].image.split(",")[1], "base64");
      assert.deepEqual([await colourAt(sent, 0.5, 0.2), sent.includes("SecretCam")], ["red", false]);
      const [width, height] = painting.size.split("x");
      assert.ok(Math.abs(width / height - 3 / 4) < 0.01, painting.size);

      const made = await client.call("create_character", {
        description: "an old knight",
        mode: "pro",
        concept_image_base64: painting.id,
      });
      await client.finish(made.jobId);
      const { facts, sheet } = await view(client, { ids: [made.id] });
      assert.deepEqual([facts.kind, facts.parents], ["character", [painting.id]]);
      assert.ok((await sharp(sheet).metadata()).width > 600);

      await client.call("update_asset", { id: made.id, name: "Sir Réginald" });
      assert.deepEqual(await idsFound(client, { query: "reginald" }), [made.id]);
      assert.deepEqual(await idsFound(client, { query: "grandpa" }), [made.id, painting.id, photo]);

      assert.deepEqual([await idsFound(stranger), await idsFound(stranger, { query: "grandpa" })], [[], []]);
      assert.deepEqual(await idsFound(stranger, { parent: photo }), []);
      const prying = [
        ["view_asset", { ids: [made.id] }],
        ["update_asset", { id: photo, name: "mine" }],
        ["delete_asset", { ids: [photo] }],
        ["add_asset", { source: photo }],
        ["generate_images", { prompt: "a copy", images: [`${made.id}:south`] }],
      ] as const;
      for (const [tool, args] of prying) {
        assert.equal((await stranger.fail(tool, args)).code, "resource_not_found", tool);
      }

      const { url } = (await view(client, { ids: [photo] })).facts;
      assert.equal(await statusOf(url), 200);
      assert.deepEqual(await client.call("delete_asset", { ids: [photo] }), { deleted: [photo] });
      assert.equal(await statusOf(url), 404);
      assert.deepEqual(
        readdirSync(join(world.folder, "data", "files")).filter((name) => name.includes(photo)),
        [],
      );
      assert.deepEqual([await idsFound(client), await idsFound(client, { query: "grandpa" })], [[
        made.id,
        painting.id,
      ], []]);
    });

    await t.step("a file can be dropped or pasted", async () => {
      const bytes = JSON.stringify([...await halves().png().toBuffer()]);
      for (
        const event of [
          `DragEvent("drop", { dataTransfer: files })`,
          `ClipboardEvent("paste", { clipboardData: files })`,
        ]
      ) {
        const { id, upload_url: link } = await client.call("add_asset");
        await page.goto(link);
        await page.evaluate(`{
        const files = new DataTransfer();
        files.items.add(new File([new Uint8Array(${bytes})], "海报.png"));
        dispatchEvent(new ${event});
      }`);
        await page.getByRole("img", { name: "海报.png" }).waitFor();
        assert.equal((await idsFound(client, { query: "海报" }))[0], id);
      }
    });
    assert.deepEqual(complaints, []);
  },
);
