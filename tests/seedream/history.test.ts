import assert from "node:assert/strict";
import { DAY, nextUtcMidnight } from "../../common/clock.ts";
import { ARK_ROUTES } from "../../dev/simulators/ark/mod.ts";
import type { Args } from "../../dev/harness/client.ts";
import { startWorld } from "../../dev/harness/world.ts";
import { FOX, remote } from "./support.ts";

Deno.test("list_images searches, pages and marks expired links", async () => {
  await using world = await startWorld();
  const client = await world.local();
  const prompts = ["A red fox", "Café at night", "雪地里的狐狸", "a fox at NIGHT"];
  for (const prompt of prompts) await client.call("generate_images", { ...FOX, prompt });
  const paged = async (args: Args): Promise<string[]> => {
    const { images, next_cursor: cursor } = await client.call("list_images", args);
    return [...images.map(({ prompt }: Args) => prompt), ...cursor ? await paged({ ...args, cursor }) : []];
  };
  assert.deepEqual(await paged({ limit: 3 }), prompts.toReversed());
  assert.deepEqual(await paged({ query: "FOX", limit: 1 }), [prompts[3], prompts[0]]);
  assert.deepEqual(await paged({ query: "night cafe" }), [prompts[1]]);
  assert.deepEqual(await paged({ query: "狐狸" }), [prompts[2]]);
  assert.equal((await client.fail("list_images", { cursor: "2" })).code, "invalid_arguments");
  world.clock.skip(2 * DAY);
  const [image] = (await client.call("list_images")).images;
  assert.deepEqual([image.expired, image.url, Deno.statSync(image.path).isFile], [true, undefined, true]);
});

Deno.test("get_quota totals the workspace's day and month", async () => {
  await using world = await startWorld();
  const now = new Date(world.clock.now());
  world.clock.skip(Date.UTC(now.getUTCFullYear(), now.getUTCMonth() + 1, 0, 12) + DAY - now.getTime());
  const client = await remote(world, { dailyLimits: { ark: 10 } });
  await client.call("generate_images", { ...FOX, num_images: 2 });
  world.clock.skip(DAY);
  await (await remote(world)).call("generate_images", FOX);
  world.ark.network.inject(ARK_ROUTES.generate, { kind: "lose-reply" });
  await client.call("generate_images", { ...FOX, num_images: 2, model: "pro" });
  const quota = await client.call("get_quota");
  assert.deepEqual(quota.today, {
    images: 1,
    unknown_images: 1,
    estimated_spend: { amount: 0.6, currency: "CNY" },
  });
  assert.deepEqual([quota.this_month.images, quota.this_month.estimated_spend.amount], [3, 0.84]);
  const resets_at = new Date(nextUtcMidnight(world.clock.now())).toISOString();
  assert.deepEqual(quota.daily_limit, { images: 10, left: 8, resets_at });
  assert.match(quota.note, /no balance/);
});

Deno.test("get_models marks live status, and still answers when Ark does not", async () => {
  await using world = await startWorld({ env: { ARK_MODEL: "pro" } });
  const client = await remote(world);
  const statuses = ({ models }: { models: Args[] }) => models.map(({ name, status }) => `${name} ${status}`);
  world.ark.setModelStatus("doubao-seedream-5-5-261028", "Retiring");
  const live = await client.call("get_models");
  assert.deepEqual([live.live, live.currency, live.default_model], [
    true,
    "CNY",
    "doubao-seedream-5-0-pro-260628",
  ]);
  assert.deepEqual(statuses(live).slice(0, 4), [
    "5.5 retiring",
    "5.0-pro live",
    "5.0-flash live",
    "5.0-lite retired",
  ]);
  world.ark.network.inject(ARK_ROUTES.models, { kind: "reply", status: 503 }, Infinity);
  const offline = await world.clock.race(client.call("get_models"));
  assert.deepEqual([offline.live, ...statuses(offline).slice(2, 4)], [
    false,
    "5.0-flash undefined",
    "5.0-lite retired",
  ]);
});
