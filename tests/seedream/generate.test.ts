import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { dirname, join } from "node:path";
import sharp from "sharp";
import { DAY } from "../../common/clock.ts";
import { ARK_ROUTES } from "../../dev/simulators/ark/mod.ts";
import { eventually, startWorld } from "../../dev/harness/world.ts";
import { assertAccounted, fetchBytes, FOX, ledgerRows, remote, sentBodies } from "./support.ts";

const COASTER = "生成3张女孩在游乐园坐过山车的图片，涵盖早晨、中午、晚上";

Deno.test("a prompt alone gives one watermarked 2K image, a preview and a ledger row", async () => {
  await using world = await startWorld();
  const { structuredContent: job, content } = await (await remote(world)).raw("generate_images", {
    prompt: "a fox",
  });
  const model = "doubao-seedream-5-0-flash-260915";
  assert.deepEqual(sentBodies(world), [{
    model,
    prompt: "a fox",
    size: "2K",
    response_format: "url",
    watermark: true,
  }]);
  assert.deepEqual([job.kind, job.state, job.count, job.images[0].size], ["images", "done", 1, "2048x2048"]);
  assert.deepEqual(await fetchBytes(job.images[0].url), await fetchBytes(world.ark.ledger[0]?.url ?? ""));
  assert.ok((await sharp(Buffer.from(content[1].data, "base64")).metadata()).width >= 512);
  assert.match(job.note, /view_asset/);
  const [row] = await ledgerRows(world);
  assert.deepEqual(
    [row?.tool, row?.prompt, row?.count, row?.cost, typeof row?.durationMs],
    ["generate_images", "a fox", 1, { amount: 0.12, currency: "CNY" }, "number"],
  );
});

Deno.test("three images are three requests side by side, and a second server reads the job", async () => {
  await using world = await startWorld();
  const key = await world.accessKey();
  const pause = world.ark.hang({ times: 3 });
  const args = { prompt: COASTER, num_images: 3, size: "1k", wait_seconds: 0 };
  const started = await (await world.connect({ key })).call("generate_images", args);
  assert.deepEqual([started.state, started.pending, started.images], ["running", 3, []]);
  await eventually(() => world.ark.concurrency === 3);
  pause.release();
  const job = await (await world.connect({ key, server: await world.start() })).finish(started.jobId);
  await assertAccounted(world, job, { made: 3 });
  assert.equal(new Set(job.images.map(({ url }: { url: string }) => url)).size, 3);
});

for (
  const [region, model] of [["china", "doubao-seedream-4-0-20260415"], [
    "byteplus",
    "seedream-5-0-260128",
  ]] as const
) {
  Deno.test(`a series is one stream on the set-capable model in ${region}, shown as it arrives`, async () => {
    await using world = await startWorld({ ark: { region } });
    const client = await remote(world);
    const pause = world.ark.holdStream(1);
    const lines: (string | undefined)[] = [];
    const call = client.call("generate_images", { prompt: COASTER, num_images: 3, series: true }, {
      onprogress: ({ message }) => lines.push(message),
    });
    await eventually(() => lines.includes("1 of 3 made"));
    const partial = await client.call("check_generation", { wait_seconds: 0 });
    assert.deepEqual([partial.state, partial.count, partial.pending], ["running", 1, 2]);
    pause.release();
    const job = await call;
    await assertAccounted(world, job, { made: 3 });
    assert.equal(job.model, model);
    assert.deepEqual(sentBodies(world).map(({ prompt, stream }) => [prompt, stream]), [[
      `${COASTER}\n共生成3张图片。`,
      true,
    ]]);
    assert.deepEqual(world.ark.ignored, []);
  });
}

Deno.test("a series is told its length, and says so when fewer come", async () => {
  await using world = await startWorld();
  const client = await remote(world);
  const series = { size: "1K", num_images: 3, series: true };
  for (const prompt of ["a fox's day", "blend the two images into a story"]) {
    assert.equal((await client.call("generate_images", { ...series, prompt })).count, 3);
  }
  const url = world.ark.ledger[0]?.url;
  const body = JSON.stringify({ data: [{ url }, { url }] });
  world.ark.network.inject(ARK_ROUTES.generate, { kind: "reply", status: 200, body });
  const short = await client.call("generate_images", { ...series, prompt: "a short day" });
  assert.deepEqual([short.count, short.failures[0].code], [2, "series_short"]);
  assert.match(short.note, /^2 of 3 images came\. 1 not made, and not billed\./);
});

Deno.test("a series of one, and options set to auto, are a plain image", async () => {
  await using world = await startWorld();
  const client = await remote(world);
  const { jobId } = await client.call("generate_images", { prompt: "a fox" });
  const auto = { size: "auto", aspect_ratio: "Auto", background: "auto", model: "default" };
  const same = await client.call("generate_images", {
    prompt: "a fox",
    series: true,
    num_images: 1,
    ...auto,
  });
  assert.equal(same.jobId, jobId);
  const { properties } = (await client.tools()).find(({ name }) => name === "generate_images").inputSchema;
  assert.deepEqual([properties.num_images.default, properties.size.default], [1, "2K"]);
});

Deno.test("every model accepts what is sent for it", async () => {
  await using world = await startWorld({ ark: { region: "byteplus" } });
  const client = await remote(world);
  const endpoint = world.ark.addEndpoint("ep-20270102-abcde", "seedream-4-0-250828");
  for (const model of [5.5, "pro", "flash", "lite", "4.5", "4.0", "4.0 rebuild"]) {
    const options = { aspect_ratio: "9:16", output_format: "JPG", background: "opaque", watermark: false };
    const [image] = (await client.call("generate_images", { prompt: "a fox", model, ...options })).images;
    assert.match(image.size, /^(1584x2816|1600x2848)$/);
  }
  const unknown = await client.call("generate_images", { ...FOX, model: endpoint });
  assert.deepEqual([unknown.model, unknown.count, unknown.cost], [endpoint, 1, undefined]);
  const cutOut = await client.call("generate_images", { ...FOX, model: "5.5", background: "transparent" });
  assert.equal((await sharp(await fetchBytes(cutOut.images[0].url)).metadata()).hasAlpha, true);
  assert.deepEqual(world.ark.ignored, []);
});

Deno.test("a bad call and a dry run send nothing", async () => {
  await using world = await startWorld();
  const client = await remote(world);
  const refusals = [
    [{ prompt: "  " }, /prompt/],
    [{ num_images: 16 }, /num_images/],
    [{ size: "512x512" }, /takes 1K, 1\.5K, 2K/],
    [{ series: true }, /Set num_images/],
    [{ series: true, num_images: 2, model: "flash" }, /cannot make a series.*4\.0-rebuild/],
    [{ size: "4K" }, /set model to one of: 4\.0-rebuild\./],
    [{ series: true, num_images: 2, output_format: "png" }, /cannot give PNG\. Another model alone/],
    [{ model: "4.0-rebuild", output_format: "png" }, /cannot give PNG/],
    [{ background: "transparent" }, /one of: 5\.5\./],
    [{ model: "5.5", background: "transparent", output_format: "jpeg" }, /JPEG cannot be transparent/],
    [{ images: Array(11).fill("https://images.example/a.png") }, /more than 10 reference.*4\.0-rebuild/],
  ] as const;
  for (const [args, message] of refusals) {
    assert.match((await client.fail("generate_images", { ...FOX, ...args })).message, message);
  }
  const quote = await client.call("generate_images", {
    prompt: "a fox",
    model: "pro",
    num_images: 3,
    dry_run: true,
  });
  assert.deepEqual([quote.cost, quote.jobId], [{ amount: 1.8, currency: "CNY" }, undefined]);
  assert.match(
    (await client.call("generate_images", { ...FOX, model: "4.0", dry_run: true })).note,
    /retired/,
  );
  assert.deepEqual(world.ark.network.requests, []);
});

Deno.test("a resent call pays once, and repeat pays again", async () => {
  await using world = await startWorld();
  const client = await remote(world);
  const [first, second] = await Promise.all(
    [FOX, { ...FOX, size: "1k" }].map((args) => client.call("generate_images", args)),
  );
  assert.equal(first.jobId, second.jobId);
  assert.equal(world.ark.ledger.length, 1);
  await client.call("generate_images", { ...FOX, repeat: true });
  assert.equal(world.ark.ledger.length, 2);
});

Deno.test("fifteen images and the longest prompt fit in 200 KB, with their contact sheet", async () => {
  await using world = await startWorld();
  const args = { prompt: "狐".repeat(8000), size: "1K", num_images: 15 };
  const result = await (await world.local()).raw("generate_images", args);
  assert.deepEqual([result.structuredContent.count, result.content.length], [15, 2]);
  assert.ok(Buffer.byteLength(JSON.stringify(result)) < 200_000);
});

Deno.test("a local caller's images are saved with their settings, and never overwritten", async () => {
  await using world = await startWorld();
  const client = await world.stdio();
  const args = { ...FOX, output_dir: join(world.folder, "new", "folder"), repeat: true };
  const jobs = [await client.call("generate_images", args), await client.call("generate_images", args)];
  for (const { images: [image] } of jobs) {
    assert.match(image.path, /new\/folder\/\d{4}-\d\d-\d\d-a-fox(-2)?\.jpeg$/);
    assert.deepEqual(Buffer.from(await Deno.readFile(image.path)), await fetchBytes(image.url));
    const about = JSON.parse(await Deno.readTextFile(image.path.replace(/jpeg$/, "json")));
    assert.deepEqual([about.id, about.prompt, about.size, about.watermark], [image.id, "a fox", "1K", true]);
    assert.ok(Math.abs(Date.parse(image.expires_at) - world.clock.now() - DAY) < DAY / 100);
  }
  const underFile = { ...args, output_dir: join(jobs[0].images[0].path, "sub") };
  assert.equal((await client.fail("generate_images", underFile)).code, "save_failed");
  for (const output_dir of ["./out", "a/../../out", "$UNSET/out"]) {
    assert.match((await client.fail("generate_images", { ...args, output_dir })).message, /full path/);
  }
  assert.equal(world.ark.ledger.length, 2);
  const [named] = (await client.call("generate_images", { ...args, output_dir: "foxes/red" })).images;
  assert.equal(dirname(named.path), join(world.folder, "output", "foxes", "red"));
});

Deno.test("the daily limit counts images that were made, and refuses before paying", async () => {
  await using world = await startWorld();
  const client = await remote(world, { dailyLimits: { ark: 3 } });
  world.ark.failNext("OutputImageSensitiveContentDetected");
  assert.equal((await client.call("generate_images", { ...FOX, num_images: 3 })).count, 2);
  assert.equal((await client.fail("generate_images", { ...FOX, num_images: 2 })).code, "daily_limit_reached");
  await client.call("generate_images", FOX);
  assert.equal(world.ark.ledger.length, 3);
});
