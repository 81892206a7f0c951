import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import sharp from "sharp";
import { DAY } from "../../common/clock.ts";
import { ARK_ROUTES } from "../../dev/simulators/ark/mod.ts";
import { randomToken } from "../../common/secrets.ts";
import { startWorld } from "../../dev/harness/world.ts";
import { dataUrl, FOX, largePng, ledgerRows, picture, remote, sentBodies } from "./support.ts";

Deno.test("URLs, data URLs, ids and paths all reach Ark, in order and with their true type", async () => {
  await using world = await startWorld();
  const client = await world.local();
  const [earlier] = (await client.call("generate_images", FOX)).images;
  const png = await picture();
  const path = join(world.folder, "my photo.jpg");
  await Deno.writeFile(path, png);
  const sloppy = ` DATA:IMAGE/JPG;base64,${png.toString("base64").replace(/.{76}/g, "$&\r\n")}\n`;
  const url = "https://images.example/a.png?token=private";
  const images = [
    url,
    sloppy,
    earlier.id.toUpperCase(),
    `"${path}"`,
    pathToFileURL(path).href,
    png.toString("base64"),
  ];
  const [blend] = (await client.call("generate_images", { ...FOX, images })).images;
  assert.deepEqual(sentBodies(world)[1].image, [
    url,
    dataUrl(png),
    earlier.url,
    ...Array(3).fill(dataUrl(png)),
  ]);
  const about = JSON.parse(await Deno.readTextFile(blend.path.replace(/jpeg$/, "json")));
  assert.deepEqual([0, 1, 5].map((at) => about.references[at]), [
    "https://images.example/a.png",
    "(data URL)",
    "(data URL)",
  ]);
});

Deno.test("requests with large images state their length, and arrive whole", async () => {
  await using world = await startWorld();
  const client = await world.local();
  const noise = await largePng();
  const path = join(world.folder, "noise.png");
  await Deno.writeFile(path, noise);
  await client.call("generate_images", { ...FOX, prompt: "狐", images: [path], num_images: 2 });
  await client.call("describe_image", { image: path });
  const posts = world.ark.network.seen("POST");
  assert.equal(posts.length, 3);
  for (const { headers, body } of posts) {
    assert.equal(headers["content-length"], String(new Blob([body]).size));
    assert.ok(body.includes(`"${dataUrl(noise)}"`));
  }
});

Deno.test("a changed file under the same path is a new call, and a saved image outlives its link", async () => {
  await using world = await startWorld();
  const client = await world.local();
  const path = join(world.folder, "a.png");
  const ids = [];
  for (const background of ["red", "blue"]) {
    await Deno.writeFile(path, await picture({ background }));
    ids.push((await client.call("generate_images", { ...FOX, images: path })).images[0].id);
  }
  assert.equal(world.ark.ledger.length, 2);
  world.clock.skip(2 * DAY);
  await client.call("generate_images", { ...FOX, images: [ids[0]] });
  assert.match(sentBodies(world)[2].image, /^data:image\/jpeg;base64,/);
});

Deno.test("a bad reference is refused before anything is sent", async () => {
  await using world = await startWorld();
  const client = await world.local();
  const sparse = async (name: string, bytes: number) => {
    const path = join(world.folder, name);
    await Deno.writeFile(path, await picture());
    await Deno.truncate(path, bytes);
    return path;
  };
  const large = join(world.folder, "large.png");
  await sharp(await picture({ width: 2600, height: 2600 })).png({ compressionLevel: 0 }).toFile(large);
  const refusals = [
    [[dataUrl(await picture({ width: 14 }))], /Image 1 is 14x48.*at least 15/],
    [["https://images.example/a", dataUrl(await picture({ width: 800 }))], /Image 2 is 800x48.*16 times/],
    [["data:image/png;base64,bm90IGFuIGltYWdl"], /not an image/],
    [
      [`data:image/png;base64,${btoa('<svg xmlns="http://www.w3.org/2000/svg" width="20" height="20"/>')}`],
      /not an image/,
    ],
    [["data:image/png,raw"], /base64 data URL/],
    [[join(world.folder, "missing.png")], /cannot be read/],
    [[world.folder], /not a file/],
    [[`img_${"0".repeat(22)}`], /list_assets/],
    [[await sparse("huge.png", 50_000_001)], /over the limit of 50 MB/],
    [Array(10).fill(large), /Image 3.*over the limit of 45 MB a call/],
  ] as const;
  for (const [images, message] of refusals) {
    assert.match((await client.fail("generate_images", { ...FOX, images })).message, message);
  }
  const keepAlpha = async (alpha: boolean) => ({
    ...FOX,
    background: "transparent",
    images: [dataUrl(await picture({ alpha }))],
  });
  assert.match((await client.fail("generate_images", await keepAlpha(false))).message, /no transparency/);
  assert.deepEqual(sentBodies(world), []);
  assert.equal((await client.call("generate_images", await keepAlpha(true))).count, 1);
});

Deno.test("a remote caller can name no path, and no other workspace's image", async () => {
  await using world = await startWorld();
  const [mine] = (await (await world.local()).call("generate_images", FOX)).images;
  const client = await remote(world);
  const folder = join(world.folder, "made-remotely");
  for (const image of [mine.path, pathToFileURL(mine.path).href, `${mine.path}.missing`]) {
    assert.equal((await client.fail("generate_images", { ...FOX, images: [image] })).code, "local_only");
    assert.equal((await client.fail("describe_image", { image })).code, "local_only");
  }
  assert.equal((await client.fail("generate_images", { ...FOX, output_dir: folder })).code, "local_only");
  assert.equal(existsSync(folder), false);
  assert.equal((await client.fail("describe_image", { image: mine.id })).code, "resource_not_found");
  assert.equal((await client.call("list_images")).count, 0);

  const sharing = await remote(world, { workspace: "local" });
  assert.deepEqual((await sharing.call("list_images")).images.map(({ path }: { path?: string }) => path), [
    undefined,
  ]);
  world.clock.skip(2 * DAY);
  assert.match((await sharing.call("describe_image", { image: mine.id })).answer, /^A 1024x1024/);
});

Deno.test("describe_image answers about any input, and scales down one that is too large", async () => {
  await using world = await startWorld();
  const client = await world.local();
  const answer = async (image: string) =>
    (await client.call("describe_image", { image, question: "What?" })).answer;
  const red = dataUrl(await picture());
  assert.equal(await answer(red), "A 64x48 png image with mean colour #ff0000.");
  await answer(red);
  assert.deepEqual((await ledgerRows(world)).map(({ tool, prompt, count }) => [tool, prompt, count]), [[
    "describe_image",
    "What?",
    0,
  ]]);
  assert.equal(await answer("https://images.example/a.png"), "A linked image.");
  assert.match(await answer((await client.call("generate_images", FOX)).images[0].id), /^A 1024x1024 jpeg/);
  const path = join(world.folder, "noise.png");
  const raw = { width: 1900, height: 1900, channels: 3 } as const;
  await sharp(randomBytes(1900 * 1900 * 3), { raw }).png({ compressionLevel: 0 }).toFile(path);
  assert.match(await answer(path), /^A 1900x1900 jpeg/);
  assert.equal(world.ark.chats.length, 4);
});

Deno.test("a description whose reply is lost is unknown, and a refused one is an error", async () => {
  await using world = await startWorld();
  const client = await remote(world);
  const image = "https://images.example/a.png";
  world.ark.failNext("InputImageSensitiveContentDetected");
  assert.equal((await client.fail("describe_image", { image })).code, "content_refused");
  world.ark.failNext("ModelNotOpen");
  assert.match((await client.fail("describe_image", { image })).message, /activate it.*ARK_VISION_MODEL/);
  world.ark.network.inject(ARK_ROUTES.chat, { kind: "lose-reply" });
  assert.equal((await client.call("describe_image", { image })).state, "unknown");
  assert.equal(world.ark.chats.length, 1);
});

Deno.test("a call whose record would leave no space for its results is refused before it is paid for", async () => {
  await using world = await startWorld();
  const client = await world.local();
  const images = Array.from({ length: 10 }, () => `https://example.com/a.png?s=${randomToken(5500)}`);
  assert.equal((await client.fail("generate_images", { prompt: "a blend", images })).code, "too_large");
  assert.equal(world.ark.ledger.length, 0);
});
