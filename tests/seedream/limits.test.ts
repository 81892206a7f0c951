import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import sharp from "sharp";
import { DAY, MINUTE, nextUtcMidnight } from "../../common/clock.ts";
import { eventually, startWorld } from "../../dev/harness/world.ts";
import { dataUrl, follow, FOX, picture, remote } from "./support.ts";

Deno.test("calls whose images outgrow the memory budget wait their turn, and none is refused", async () => {
  await using world = await startWorld({ ark: { recordRequests: false } });
  const client = await world.local();
  // 10 MB each, so two calls fit in a workspace's share of the budget and three do not.
  const images = await Promise.all(["red", "blue"].map(async (background) => {
    const path = join(world.folder, `${background}.png`);
    await sharp({ create: { width: 1800, height: 1800, channels: 3, background } }).png({
      compressionLevel: 0,
    }).toFile(path);
    return path;
  }));
  const pause = world.ark.hang({ times: 2 });
  const jobs = [];
  for (const prompt of ["first", "second", "third"]) {
    jobs.push(
      await client.call("generate_images", { ...FOX, prompt, images, wait_seconds: 0 }),
    );
  }
  await eventually(() => world.ark.ledger.length === 2);
  const small = await client.call("describe_image", { image: "https://images.example/a.png" });
  assert.deepEqual([small.state, world.ark.ledger.length], ["done", 2]);
  pause.release();
  for (const { jobId } of jobs) assert.equal((await client.finish(jobId)).count, 1);
  assert.equal(world.ark.peakConcurrency, 2);
});

Deno.test("a key with a limit of 0 stores none of the images that it sends", async () => {
  await using world = await startWorld();
  const client = await remote(world, { dailyLimits: { ark: 0 } });
  const image = dataUrl(await picture({ width: 600, height: 600 }));
  const calls = {
    generate_images: { ...FOX, images: [image] },
    describe_image: { image },
    split_layers: { image },
  };
  for (const [tool, args] of Object.entries(calls)) {
    const { code, message } = await client.fail(tool, args);
    assert.equal(code, "daily_limit_reached");
    assert.match(message, /higher limit/);
  }
  const files = join(world.folder, "data", "files");
  assert.deepEqual(existsSync(files) ? readdirSync(files) : [], []);
  assert.deepEqual(world.ark.network.requests, []);
});

Deno.test("images queued before midnight count on the day that they are sent", async () => {
  await using world = await startWorld();
  world.clock.skip(nextUtcMidnight(world.clock.now()) + DAY - 30_000 - world.clock.now());
  const client = await remote(world, { dailyLimits: { ark: 5 } });
  world.ark.failNext("ServerOverloaded", { times: 5, retryAfter: 50 });
  const { jobId } = await client.call("generate_images", { ...FOX, num_images: 5, wait_seconds: 0 });
  await eventually(async () =>
    (await client.call("check_generation", { jobId, wait_seconds: 0 })).state === "queued"
  );
  world.ark.clearFaults();
  world.clock.skip(MINUTE);
  const next = { prompt: "the next day", num_images: 5 };
  assert.equal((await client.fail("generate_images", next)).code, "daily_limit_reached");
  assert.equal((await follow(world, client, jobId)).count, 5);
  assert.equal((await client.fail("generate_images", next)).code, "daily_limit_reached");
  assert.equal(world.ark.ledger.length, 5);
});

Deno.test("an access key's daily image limit also bounds its descriptions", async () => {
  await using world = await startWorld();
  const about = (question: string) => ({ image: "https://images.example/a.png", question });
  const none = await remote(world, { dailyLimits: { ark: 0 } });
  assert.equal((await none.fail("describe_image", about("What?"))).code, "daily_limit_reached");

  const one = await remote(world, { dailyLimits: { ark: 1 } });
  const results = await Promise.all([..."abcdefg"].map((letter) => one.raw("describe_image", about(letter))));
  assert.equal(results.filter(({ _meta }) => _meta?.code === "daily_limit_reached").length, 2);
  const answered = results.find(({ isError }) => !isError).structuredContent;
  assert.equal((await one.call("describe_image", about(answered.what))).repeated, true);
  assert.equal(world.ark.chats.length, 5);

  world.clock.skip(DAY);
  await one.call("describe_image", about("And today?"));
  await one.call("generate_images", FOX);
  assert.match((await one.fail("describe_image", about("And now?"))).message, /none of its daily 1 images/);
  assert.equal(world.ark.chats.length, 6);
});
