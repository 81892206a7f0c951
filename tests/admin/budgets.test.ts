import assert from "node:assert/strict";
import { DAY, HOUR, isoTime, MINUTE, nextUtcMonth, SECOND, utcDay, utcMonth } from "../../common/clock.ts";
import type { Loose } from "../../dev/harness/client.ts";
import { atelier } from "../../dev/harness/process.ts";
import { eventually, startWorld, type World } from "../../dev/harness/world.ts";
import { adminApi } from "./_api.ts";

function skipToNextMonth({ clock }: World): void {
  clock.skip(nextUtcMonth(clock.now()) - clock.now() + HOUR);
}

Deno.test("an edit keeps the token and today's count, and the audit trail has old and new", async () => {
  await using world = await startWorld();
  skipToNextMonth(world);
  const admin = adminApi(world.server);
  const terms = { name: "Alice", workspace: "old", dailyLimits: { ark: 1, pixellab: 9 }, expiresInDays: 3 };
  const { id, token, expiresAt } = await admin.call("POST /mcp-keys", terms);
  const client = await world.connect({ key: token, server: await world.start() });
  await client.call("generate_images", { prompt: "one" });
  assert.equal((await client.fail("generate_images", { prompt: "two" })).code, "daily_limit_reached");

  const edits = {
    name: "Alicia",
    workspace: "New",
    toolsets: "seedream",
    daily_limits: { ark: 2 },
    expiresAt: null,
  };
  const edited = await admin.call(`PATCH /mcp-keys/${id}`, edits);
  assert.deepEqual([edited.dailyLimits, edited.usedToday.ark, edited.token], [
    { pixellab: 9, ark: 2 },
    1,
    undefined,
  ]);
  await client.call("generate_images", { prompt: "two" });
  assert.match((await client.fail("generate_images", { prompt: "three" })).message, /0 of its daily 2/);
  assert.equal((await client.call("list_images")).images.length, 1);
  await client.fail("create_character", { description: "a knight" });
  assert.deepEqual(world.pixellab.ledger, []);

  await admin.call(`PATCH /mcp-keys/${id}`, edits);
  const [latest, earlier] = (await admin.call("GET /audit")).items;
  assert.deepEqual([latest.action, earlier.action], ["mcp_key.edit", "mcp_key.create"]);
  assert.deepEqual(latest.changes, [
    { field: "name", from: "Alice", to: "Alicia" },
    { field: "workspace", from: "old", to: "new" },
    { field: "toolsets", from: "pixellab, seedream", to: "seedream" },
    { field: "dailyLimits.ark", from: 1, to: 2 },
    { field: "expiresAt", from: expiresAt },
  ]);
  assert.deepEqual((await admin.call(`PATCH /mcp-keys/${id}`, { dailyLimits: { ark: null } })).dailyLimits, {
    pixellab: 9,
  });
  assert.deepEqual((await admin.call(`PATCH /mcp-keys/${id}`, { dailyLimits: null })).dailyLimits, {});
});

Deno.test("a bad edit, and a body that an action would not use, change nothing", async () => {
  await using world = await startWorld();
  const admin = adminApi(world.server);
  const { id, token } = await admin.call("POST /mcp-keys", {
    name: "a",
    dailyLimits: { ark: 5 },
    expiresInDays: 1,
  });
  const [providerKey] = (await admin.call("GET /keys")).items;
  const before = await admin.call("GET /audit");
  const bad = [
    {},
    { name: "" },
    { name: null },
    { workspace: " " },
    { dailyLimits: { ark: "" } },
    { token: "x" },
    { monthlyLimits: { ark: -1 } },
    { expiresAt: "2020-01-01" },
  ];
  for (const body of bad) {
    assert.equal((await admin.fail(`PATCH /mcp-keys/${id}`, body)).status, 400, JSON.stringify(body));
  }
  for (
    const path of [`/mcp-keys/${id}/rotate`, `/mcp-keys/${id}/revoke`, `/keys/${providerKey.id}/disable`]
  ) {
    assert.match(
      (await admin.fail(`POST ${path}`, { dailyLimits: { ark: 9 } })).message,
      /nothing was done.*PATCH/,
    );
  }
  assert.deepEqual(await admin.call("GET /audit"), before);
  await (await world.connect({ key: token })).call("list_images");

  world.clock.skip(2 * DAY);
  assert.equal((await admin.call(`PATCH /mcp-keys/${id}`, { expiresInDays: 1 })).state, "active");
  await (await world.connect({ key: token })).call("list_images");
  await admin.call(`POST /mcp-keys/${id}/revoke`, {});
  assert.equal((await admin.fail(`PATCH /mcp-keys/${id}`, { name: "b" })).code, "key_revoked");
});

Deno.test("a monthly limit counts the calendar month, and callers are told of the tighter limit", async () => {
  await using world = await startWorld();
  skipToNextMonth(world);
  const admin = adminApi(world.server);
  const { id, token } = await admin.call("POST /mcp-keys", {
    name: "a",
    dailyLimits: { ark: 2, pixellab: 50 },
  });
  const client = await world.connect({ key: token });
  await client.call("generate_images", { prompt: "before the limit was set", num_images: 2 });
  await admin.call(`PATCH /mcp-keys/${id}`, { monthlyLimits: { ark: 3, pixellab: 20 } });
  assert.equal((await client.fail("generate_images", { prompt: "today" })).code, "daily_limit_reached");

  world.clock.skip(20 * DAY);
  const resets_at = isoTime(nextUtcMonth(world.clock.now()));
  const { daily_limit, monthly_limit } = await client.call("get_quota");
  assert.deepEqual([daily_limit, monthly_limit], [{ images: 2, left: 1, resets_at }, {
    images: 3,
    left: 1,
    resets_at,
  }]);
  assert.deepEqual((await client.call("get_balance")).your_limit, {
    daily: 50,
    monthly: 20,
    left: 20,
    resets_at,
  });
  const results = await Promise.all(
    [1, 2, 3, 4].map((n) => client.raw("generate_images", { prompt: `race ${n}` })),
  );
  const refusals = results.filter(({ isError }) => isError).map(({ content }) => content[0].text);
  assert.equal(refusals.length, 3);
  for (const text of refusals) {
    assert.match(text, new RegExp(`^monthly_limit_reached: .*0 of its monthly 3 .* ${resets_at}`));
  }
  const image = results.find(({ isError }) => !isError).structuredContent.images[0].id;
  assert.equal((await client.fail("describe_image", { image })).code, "monthly_limit_reached");
  assert.equal(world.ark.ledger.length, 3);

  skipToNextMonth(world);
  await client.call("generate_images", { prompt: "a new month" });
  assert.equal((await admin.call("GET /mcp-keys")).items[0].usedThisMonth.ark, 1);
});

for (
  const [edit, code] of [[{ monthlyLimits: { pixellab: 0 } }, "monthly_limit_reached"], [{
    toolsets: "seedream",
  }, "access_revoked"]] as const
) {
  Deno.test(`queued work is reserved, and is not paid for after ${JSON.stringify(edit)}`, async () => {
    await using world = await startWorld({
      pixellab: { durations: { create: 2 * MINUTE, animate: 0 } },
      env: ({ pixellab }) => ({ PIXELLAB_API_KEYS: pixellab.addAccount({ slots: 1 }).key }),
    });
    skipToNextMonth(world);
    const admin = adminApi(world.server);
    const key = await admin.call("POST /mcp-keys", { name: "queueing" });
    const client = await world.connect({ key: key.token });
    await client.call("create_character", { description: "first", mode: "standard" });
    const { jobId } = await world.clock.race(
      client.call("create_character", { description: "second", mode: "standard" }),
    );
    const [{ billed, reserved, used }] = (await admin.call("GET /usage/summary")).byCaller;
    const { usedThisMonth } = await admin.call(`PATCH /mcp-keys/${key.id}`, edit);
    assert.deepEqual([billed, reserved, used, usedThisMonth.pixellab], [0, 2, 2, 2]);

    world.pixellab.finishJobs();
    const job = await eventually(async () => {
      world.clock.skip(2 * SECOND);
      const job = await admin.call(`GET /jobs/${jobId}`);
      return job.endedAt && job;
    });
    assert.deepEqual([job.error.code, world.pixellab.ledger.length], [code, 1]);
  });
}

Deno.test("a month's usage agrees with the bill and the access keys, in JSON, CSV and the command", async () => {
  await using world = await startWorld();
  skipToNextMonth(world);
  const admin = adminApi(world.server);
  const key = await admin.call("POST /mcp-keys", {
    name: '=HYPERLINK("x"), Café',
    monthlyLimits: { ark: 50 },
  });
  const client = await world.connect({ key: key.token });
  await client.call("generate_images", { prompt: "last month" });
  const lastMonth = utcMonth(world.clock.now());
  skipToNextMonth(world);
  const made = await client.call("generate_images", { prompt: "made", num_images: 2 });
  const firstDay = utcDay(world.clock.now());
  world.clock.skip(DAY);
  const { tokens } = await client.call("describe_image", { image: made.images[0].id });
  world.ark.network.inject("POST /api/v3/images", { kind: "lose-reply" });
  await client.raw("generate_images", { prompt: "lost" });
  const hung = world.ark.hang();
  await client.call("generate_images", { prompt: "under way", wait_seconds: 0 });
  await hung.reached;

  const { amount, currency } = made.cost;
  const figures = {
    ...{
      provider: "ark",
      requests: 4,
      refused: 0,
      billed: 2,
      perhapsBilled: 1,
      reserved: 1,
      used: 4,
      tokens,
    },
    billedCost: { [currency]: amount },
    perhapsBilledCost: { [currency]: amount / 2 },
  };
  const summary = await admin.call("GET /usage/summary");
  assert.ok(tokens > 0 && amount > 0);
  assert.deepEqual(summary.totals, [figures]);
  assert.deepEqual(
    summary.byCaller.map(({ accessKeyId, used, monthlyLimit }: Loose) => [accessKeyId, used, monthlyLimit]),
    [[key.id, 4, 50]],
  );
  assert.equal((await admin.call("GET /mcp-keys")).items[0].usedThisMonth.ark, 4);
  assert.equal((await admin.call(`GET /usage/summary?day=${firstDay}`)).totals[0].used, 2);
  assert.deepEqual(
    (await admin.call(`GET /usage/summary?month=${lastMonth}`)).totals.map(({ used }: Loose) => used),
    [1],
  );
  assert.equal((await admin.call(`GET /usage?month=${lastMonth}`)).items.length, 1);
  assert.equal((await admin.fail("GET /usage/summary?month=2030-13")).status, 400);

  const bytes = await admin.download("/usage/summary.csv");
  assert.equal(
    new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes),
    "\ufeffPeriod (UTC),Caller,Unit,Billed,Perhaps billed,Reserved,Used,Monthly limit,Requests,Refused," +
      `Description tokens,Billed ${currency},Perhaps billed ${currency}\r\n` +
      `${summary.month},"'=HYPERLINK(""x""), Café",Seedream images,2,1,1,4,50,4,0,${tokens},${amount},${
        amount / 2
      }\r\n`,
  );
  const [table, csv] = await Promise.all(
    ["", " --csv"].map((flag) => atelier(world.env, `usage --month ${lastMonth}${flag}`)),
  );
  assert.match(table?.stdout ?? "", /\(total\) +images +1 +0 +0 +1 /);
  assert.equal(
    csv?.stdout,
    new TextDecoder().decode(await admin.download(`/usage/summary.csv?month=${lastMonth}`)),
  );
  hung.release();
});

Deno.test("access-keys edit sets and removes limits, and names the option that is wrong", async () => {
  await using world = await startWorld();
  const terms = { name: "a", dailyLimits: { ark: 1, pixellab: 2 }, expiresInDays: 9 };
  const { id } = await adminApi(world.server).call("POST /mcp-keys", terms);
  const [edited, wrong, empty] = await Promise.all(
    [
      "--name b --ark-limit none --ark-monthly-limit 30 --expires never --json",
      "--pixellab-monthly-limit x",
      "--json",
    ]
      .map((options) => atelier(world.env, `access-keys edit ${id} ${options}`)),
  );
  const { name, dailyLimits, monthlyLimits, expiresAt } = edited?.json();
  assert.deepEqual([name, dailyLimits, monthlyLimits, expiresAt], [
    "b",
    { pixellab: 2 },
    { ark: 30 },
    undefined,
  ]);
  assert.match(wrong?.stderr ?? "", /^--pixellab-monthly-limit must be a whole number/m);
  assert.deepEqual([wrong?.code, empty?.code], [2, 2]);
});

Deno.test("what PixelLab bills to credits is shown as money", async () => {
  await using world = await startWorld({
    env: ({ pixellab }) => ({ PIXELLAB_API_KEYS: pixellab.addAccount({ generations: 0, usd: 5 }).key }),
  });
  skipToNextMonth(world);
  const admin = adminApi(world.server);
  const client = await world.connect({ key: await world.accessKey() });
  await client.finish((await client.call("create_character", { description: "a knight" })).jobId);
  const [{ id }] = (await admin.call("GET /keys?provider=pixellab")).items;
  const { credits } = (await admin.call(`POST /keys/${id}/refresh`)).balance;
  const [{ billedCost }] = (await admin.call("GET /usage/summary")).totals;
  assert.ok(credits < 5);
  assert.deepEqual(billedCost, { USD: Number((5 - credits).toFixed(6)) });
});
