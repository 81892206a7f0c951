import assert from "node:assert/strict";
import { hash } from "node:crypto";
import { basename } from "node:path";
import sharp from "sharp";
import { DAY } from "../../common/clock.ts";
import { getAsset } from "../../core/library/records.ts";
import type { Args } from "../../dev/harness/client.ts";
import { startWorld } from "../../dev/harness/world.ts";
import { serveLinks } from "../library/support.ts";
import { dataUrl, FOX, ledgerRows, picture, remote, sentBodies, statusOf } from "./support.ts";

Deno.test("an edit keeps its picture's shape unless the call or the prompt asks for another", async () => {
  await using world = await startWorld();
  const client = await remote(world);
  const [tall, wide] = [
    dataUrl(await picture({ width: 60, height: 80 })),
    dataUrl(await picture({ width: 90, height: 40 })),
  ];
  const turned = dataUrl(
    await sharp(await picture({ width: 80, height: 60 })).withMetadata({ orientation: 6 }).jpeg().toBuffer(),
  );
  const [own] = (await client.call("generate_images", { ...FOX, aspect_ratio: "3:4" })).images;
  const cases: [Args, string][] = [
    [{ images: [tall] }, "1776x2368"],
    [{ images: [turned] }, "1776x2368"],
    [{ images: [own.id], size: "1K" }, "864x1152"],
    [{ images: [own.id, tall] }, "1776x2368"],
    [{ images: [wide], size: "1K" }, "1535x683"],
    [{ images: [tall, wide] }, "2K"],
    [{ images: [tall], aspect_ratio: "16:9" }, "2816x1584"],
    [{ images: [tall], size: "1280x720" }, "1280x720"],
    [{ images: [tall], prompt: "widen it to 16:9" }, "2K"],
    [{ images: [tall], prompt: "set the clock to 10:30" }, "1776x2368"],
  ];
  for (const [args, size] of cases) {
    const { note } = await client.call("generate_images", { prompt: "make it snow", ...args, dry_run: true });
    assert.match(note, new RegExp(`would be ${size}\\.`));
  }
  const edit = await client.call("generate_images", { prompt: "make it snow", images: [own.id], size: "1K" });
  assert.equal(edit.images[0].size, "864x1152");
  assert.deepEqual((await getAsset(world.server.app.db, edit.images[0].id))?.parents, [own.id]);
});

Deno.test("a region in pixels reaches Ark as a box in the prompt", async () => {
  await using world = await startWorld();
  const client = await remote(world);
  const images = [dataUrl(await picture({ width: 200, height: 100 }))];
  const region = { x: 50, y: 10, width: 150, height: 40 };
  const job = await client.call("generate_images", { ...FOX, prompt: "add a hat", images, region });
  assert.match(sentBodies(world)[0].prompt, /^add a hat\n.*<bbox>250 100 999 500<\/bbox> of image 1/);
  assert.deepEqual([job.prompt, job.count], ["add a hat", 1]);
  const moved = await client.call("generate_images", {
    ...FOX,
    prompt: "add a hat",
    images,
    region: { ...region, x: 0 },
  });
  assert.notEqual(moved.jobId, job.jobId);
  const link = "https://images.example/a.png";
  await serveLinks(world, { [link]: await picture({ width: 400, height: 200 }) });
  await client.call("generate_images", { ...FOX, prompt: "加一顶帽子", images: [link], region });
  assert.match(sentBodies(world)[2].prompt, /只修改图1中 <bbox>125 50 500 250<\/bbox>/);
  const refusals = [
    [{ region }, /Give the image to edit/],
    [{ images, region: { ...region, width: 151 } }, /outside image 1, which is 200x100/],
    [{ images, region, model: "4.0-rebuild" }, /cannot edit a region.*5\.5, 5\.0-pro, 5\.0-flash/],
  ] as const;
  for (const [args, message] of refusals) {
    assert.match((await client.fail("generate_images", { ...FOX, ...args })).message, message);
  }
  assert.equal(world.ark.ledger.length, 3);
});

Deno.test("fifty prompts are one job, with an outcome and a history entry for each", async () => {
  await using world = await startWorld();
  const client = await remote(world, { dailyLimits: { ark: 60 } });
  const prompts = Array.from(
    { length: 50 },
    (_, at) => `product ${at + 1}. ${"on a marble shelf, ".repeat(20)}`.trim(),
  );
  world.ark.failNext("InputTextSensitiveContentDetected", { prompt: "product 7." });
  const job = await client.finish((await client.call("generate_images", { prompts, size: "1K" })).jobId);
  assert.deepEqual([job.state, job.requested, job.count, job.failures.map(({ index }: Args) => index)], [
    "done",
    50,
    49,
    [7],
  ]);
  assert.deepEqual(world.ark.ledger.map(({ prompt }) => prompt).sort(), prompts.toSpliced(6, 1).sort());
  const { images } = await client.call("list_images", { query: "product 42." });
  assert.deepEqual(images.map(({ id }: Args) => id), [job.images.find(({ index }: Args) => index === 42).id]);
  assert.equal((await client.call("get_quota")).daily_limit.left, 11);
  const over = await client.fail("generate_images", { prompts: prompts.slice(0, 12) });
  assert.equal(over.code, "daily_limit_reached");
  for (
    const args of [{}, { prompts, prompt: "a" }, { prompts, num_images: 2 }, { prompts: [...prompts, "a"] }]
  ) {
    assert.equal((await client.fail("generate_images", args)).code, "invalid_arguments");
  }
  assert.equal(world.ark.ledger.length, 49);
});

Deno.test("the longest list of prompts is stored and finished, and a longer one is refused", async () => {
  await using world = await startWorld();
  const client = await world.local();
  // Hashes do not compress, so this is the most space that prompts can take.
  const prompts = Array.from(
    { length: 50 },
    (_, at) =>
      Array.from({ length: 12 }, (_, part) => hash("sha512", `${at} ${part}`, "base64").slice(0, 80)).join(
        "",
      ),
  );
  const over = await client.fail("generate_images", { prompts: prompts.with(0, `${prompts[0]}!`) });
  assert.match(over.message, /48000 bytes in all.*Split them/);
  world.ark.failNext("InputTextSensitiveContentDetected", { times: 45 });
  const job = await client.finish((await client.call("generate_images", { prompts, size: "1K" })).jobId);
  assert.deepEqual([job.count, job.failures.length], [5, 45]);
});

Deno.test("a region is measured on a photo as it was given, not as it is scaled to fit", async () => {
  await using world = await startWorld();
  const photo = await sharp({ create: { width: 8064, height: 6048, channels: 3, background: "red" } }).jpeg()
    .toBuffer();
  const region = { x: 4032, y: 3024, width: 4032, height: 3024 };
  const job = await (await remote(world)).call("generate_images", {
    ...FOX,
    images: [dataUrl(photo, "image/jpeg")],
    region,
  });
  assert.match(sentBodies(world)[0].prompt, /<bbox>500 500 999 999<\/bbox>/);
  assert.match(job.note, /Image 1 was scaled from 8064x6048/);
  assert.equal(job.images[0].size, "1152x864");
});

Deno.test("a six-panel series works by default, and the owner's ARK_MAX_IMAGES caps every kind of call", async () => {
  await using world = await startWorld();
  const six = { ...FOX, num_images: 6, series: true };
  assert.equal((await (await remote(world)).call("generate_images", six)).count, 6);
  await world.restart({ ARK_MAX_IMAGES: "5" });
  const client = await remote(world);
  for (const args of [six, { prompts: [..."abcdef"] }]) {
    assert.match((await client.fail("generate_images", args)).message, /at most 5 .*ARK_MAX_IMAGES/);
  }
  assert.equal((await client.call("generate_images", { prompts: [..."abcde"], dry_run: true })).requested, 5);
  assert.equal((await client.call("get_models")).max_images, 5);
});

Deno.test("a result says when the watermark is on", async () => {
  await using world = await startWorld();
  const client = await remote(world);
  const marked = await client.call("generate_images", FOX);
  assert.equal(marked.watermark, true);
  assert.match(marked.note, /Set watermark to false/);
  assert.doesNotMatch(
    JSON.stringify(await client.call("generate_images", { ...FOX, watermark: false })),
    /watermark/,
  );
});

Deno.test("a name goes on the asset and its file, and lifts its expiry", async () => {
  await using world = await startWorld();
  const local = await (await world.local()).call("generate_images", {
    ...FOX,
    name: "Jazz poster",
    num_images: 2,
  });
  assert.deepEqual(local.images.map(({ name, path }: Args) => [name, basename(path)]), [
    ["Jazz poster 1", "jazz-poster-1.jpeg"],
    ["Jazz poster 2", "jazz-poster-2.jpeg"],
  ]);
  const client = await remote(world);
  await client.call("generate_images", { ...FOX, name: "Logo" });
  world.clock.skip(60 * DAY);
  const [image] = (await client.call("list_images", { query: "logo" })).images;
  assert.deepEqual([image.name, await statusOf(image.url)], ["Logo", 200]);
});

Deno.test("a PixelLab sprite is a reference like any other", async () => {
  await using world = await startWorld();
  const client = await remote(world);
  const { id } = await client.call("create_character", { description: "a knight", wait_seconds: 45 });
  const job = await client.call("generate_images", { ...FOX, images: [id, `${id}:north`] });
  const [south, north] = sentBodies(world)[0].image;
  assert.notEqual(south, north);
  assert.deepEqual((await getAsset(world.server.app.db, job.images[0].id))?.parents, [id]);
});

Deno.test("ChatGPT's attachments are declared as file arguments, and read as references", async () => {
  await using world = await startWorld();
  const client = await remote(world);
  const tools = await client.tools();
  for (
    const [name, argument] of [["generate_images", "files"], ["describe_image", "file"], [
      "split_layers",
      "file",
    ]] as const
  ) {
    const { _meta, inputSchema } = tools.find((tool) => tool.name === name);
    const schema = inputSchema.properties[argument].items ?? inputSchema.properties[argument];
    assert.deepEqual(_meta["openai/fileParams"], [argument]);
    assert.deepEqual([Object.keys(schema.properties), schema.required], [
      ["download_url", "file_id", "mime_type", "file_name"],
      ["download_url", "file_id"],
    ]);
  }
  const file = { download_url: "https://files.example/attached", file_id: "file-1" };
  const png = await picture();
  await serveLinks(world, { [file.download_url]: png });
  const link = "https://images.example/a.png";
  await client.call("generate_images", { ...FOX, images: [link], files: [file] });
  assert.deepEqual(sentBodies(world)[0].image, [link, dataUrl(png)]);
  assert.match((await client.call("describe_image", { file })).answer, /^A 64x48 png/);
  for (const args of [{}, { file, image: link }]) {
    assert.match((await client.fail("describe_image", args)).message, /either image or file/);
  }
});

Deno.test("an edit of a link says that its shape is not kept, unless the call gives one", async () => {
  await using world = await startWorld();
  const client = await remote(world);
  const edit = { ...FOX, images: ["https://images.example/tall.png"], dry_run: true };
  assert.match((await client.call("generate_images", edit)).note, /give aspect_ratio/);
  assert.doesNotMatch((await client.call("generate_images", { ...edit, aspect_ratio: "3:4" })).note, /link/);
});

Deno.test("the ledger has each prompt of a list in its own row", async () => {
  await using world = await startWorld();
  const prompts = ["a mug", "一把水壶"];
  const { jobId } = await (await remote(world)).call("generate_images", { prompts, size: "1K" });
  assert.deepEqual((await ledgerRows(world, jobId)).map(({ prompt }) => prompt).sort(), prompts);
});
