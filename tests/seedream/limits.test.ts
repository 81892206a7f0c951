import assert from "node:assert/strict";
import { join } from "node:path";
import { DAY } from "../../common/clock.ts";
import { arkPool } from "../../core/seedream/ark.ts";
import { eventually, startWorld } from "../../dev/harness/world.ts";
import { FOX, picture, remote } from "./support.ts";

Deno.test("calls share one budget for input images, which comes back however a call ends", async () => {
  await using world = await startWorld({ ark: { recordRequests: false } });
  const client = await world.local();
  const path = join(world.folder, "padded.png");
  await Deno.writeFile(path, await picture());
  await Deno.truncate(path, 22_000_000);
  const large = (prompt: string) => ({ ...FOX, prompt, images: [path, path], wait_seconds: 0 });
  // Throttled jobs hold their images while they wait, with nothing to upload.
  world.ark.failNext("ServerOverloaded", { retryAfter: 50 });
  await client.call("generate_images", { ...FOX, wait_seconds: 0 });
  await eventually(async () => (await arkPool(world.server.app).list())[0]?.cooldown);
  const first = await client.call("generate_images", large("first"));
  assert.equal((await client.call("generate_images", large("first"))).repeated, true);
  await client.call("generate_images", { ...large("a quote"), dry_run: true });
  const second = await client.call("generate_images", large("second"));

  const refusal = await client.fail("generate_images", large("third"));
  assert.deepEqual([refusal.code, refusal.meta.retryable], ["server_busy", true]);
  assert.equal((await client.fail("describe_image", { image: path })).code, "server_busy");
  await client.call("generate_images", { ...FOX, images: ["https://images.example/a.png"], dry_run: true });

  world.clock.skip(DAY);
  for (const { jobId } of [first, second]) {
    assert.equal((await client.finish(jobId)).errorCode, "job_expired");
  }
  await client.call("generate_images", { ...large("third"), dry_run: true });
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
