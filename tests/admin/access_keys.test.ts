import assert from "node:assert/strict";
import { DAY, utcDay } from "../../common/clock.ts";
import { Connector } from "../oauth/_connector.ts";
import type { Loose } from "../../dev/harness/client.ts";
import { eventually, startWorld, type World } from "../../dev/harness/world.ts";
import { adminApi } from "./_api.ts";

async function statusWith(world: World, key: string, server: { url: string } = world.server) {
  const response = await world.post("ping", {}, { key, server });
  await response.body?.cancel();
  return response.status;
}

Deno.test("a key is shown once, keeps its workspace when rotated, and ends at once everywhere", async () => {
  await using world = await startWorld();
  const other = await world.start();
  const admin = adminApi(world.server);
  const created = await admin.send("POST /mcp-keys", { name: "Laptop", dailyLimits: { ark: 5 } });
  assert.equal(created.status, 201);
  assert.equal(created.headers.get("cache-control"), "no-store");
  const { id, token, workspace, configurations } = created.body;
  for (const { text } of configurations) {
    assert.ok(text.includes(token) && text.includes(`${world.server.url}/mcp/art`));
  }
  const made = await (await world.connect({ key: token, server: other })).call("generate_images", {
    prompt: "a bay",
  });

  const listed = await eventually(async () =>
    (await admin.call("GET /mcp-keys")).items.find((key: Loose) => key.lastUsedAt)
  );
  assert.deepEqual([listed.id, listed.state, listed.usedToday], [id, "active", { pixellab: 0, ark: 1 }]);
  assert.doesNotMatch(JSON.stringify(listed), /token|plmcp_/i);

  const rotated = await admin.call(`POST /mcp-keys/${id}/rotate`);
  assert.deepEqual([rotated.id, rotated.workspace, rotated.dailyLimits], [id, workspace, { ark: 5 }]);
  assert.equal(await statusWith(world, token, other), 401);
  const history = await (await world.connect({ key: rotated.token })).call("list_images");
  assert.equal(history.images[0].id, made.images[0].id);

  assert.equal((await admin.call(`POST /mcp-keys/${id}/revoke`)).state, "revoked");
  assert.equal(await statusWith(world, rotated.token, other), 401);
  assert.equal((await admin.fail(`POST /mcp-keys/${id}/rotate`)).status, 409);
  assert.equal((await admin.fail("POST /mcp-keys/0123456789abcdef/revoke")).status, 404);
  assert.deepEqual(
    (await admin.call("GET /audit")).items.map((
      { action, target, detail, via }: Loose,
    ) => [action, target, detail, via]),
    ["revoke", "rotate", "create"].map((verb) => [`mcp_key.${verb}`, id, "Laptop", "api"]),
  );
});

Deno.test("a key for one toolset is pointed at its endpoint, and one with a date lasts through that day", async () => {
  await using world = await startWorld();
  const admin = adminApi(world.server);
  const lastDay = utcDay(world.clock.now() + DAY);
  const key = await admin.call("POST /mcp-keys", {
    name: " Trial ",
    workspace: "Team-A",
    toolsets: "Seedream",
    daily_limits: { ark: "0", pixellab: null },
    expires_at: lastDay,
  });
  assert.deepEqual([key.name, key.workspace, key.toolsets, key.dailyLimits], [
    "Trial",
    "team-a",
    ["seedream"],
    { ark: 0 },
  ]);
  assert.equal(Date.parse(key.expiresAt), Date.parse(lastDay) + DAY);

  const cursor =
    JSON.parse(key.configurations.find(({ client }: Loose) => client === "cursor").text).mcpServers.atelier;
  const client = await world.connect({ path: cursor.url, headers: cursor.headers });
  assert.ok(!(await client.tools()).some(({ name }) => name === "create_character"));
  assert.equal((await client.fail("generate_images", { prompt: "a bay" })).code, "daily_limit_reached");

  world.clock.skip(2 * DAY);
  assert.equal(await statusWith(world, key.token), 401);
  assert.equal((await admin.call("GET /mcp-keys")).items[0].state, "expired");
  assert.equal((await admin.fail(`POST /mcp-keys/${key.id}/rotate`)).code, "key_expired");
});

Deno.test("bad input names its field and makes no key", async () => {
  await using world = await startWorld();
  const admin = adminApi(world.server);
  const cases: [unknown, RegExp][] = [
    [{}, /^name is required/],
    [{ name: "two\nlines" }, /^name must be one line/],
    [{ name: "a", dailyLimit: 5 }, /no other fields than .*dailyLimits/],
    [{ name: "a", dailyLimits: { images: 5 } }, /^dailyLimits .*pixellab, ark/],
    [{ name: "a", dailyLimits: { ark: -1 } }, /^dailyLimits.ark must be a whole number/],
    [{ name: "a", dailyLimits: { ark: "1.000" } }, /^dailyLimits.ark must be a whole number/],
    [{ name: "a", toolsets: ["studio"] }, /pixellab, seedream or both/],
    [{ name: "a", toolsets: [] }, /pixellab, seedream or both/],
    [{ name: "a", workspace: "../b" }, /^workspace/],
    [{ name: "a", expiresAt: "01/02/2099" }, /^expiresAt must be a date such as/],
    [{ name: "a", expiresAt: "2020-01-01" }, /future/],
    [{ name: "a", expiresAt: "2099-01-01", expiresInDays: 1 }, /not both/],
    [[], /must be an object/],
    ["{name:", /not valid JSON/],
  ];
  for (const [body, expected] of cases) {
    const { status, message } = await admin.fail("POST /mcp-keys", body);
    assert.equal(status, 400);
    assert.match(message, expected);
  }
  assert.equal((await admin.fail("POST /mcp-keys", { name: "a".repeat(300_000) })).status, 413);
  assert.equal((await admin.fail("GET /mcp-keys?limit=0")).status, 400);
  assert.equal((await admin.fail("GET /audit?cursor=no%20such")).status, 400);
  assert.deepEqual(await admin.call("GET /mcp-keys?cursor="), { items: [] });
});

Deno.test("jobs, usage, the ledger, keys and the audit trail are paged without loss", async () => {
  await using world = await startWorld();
  const admin = adminApi(world.server);
  const names = ["one", "two", "three"];
  for (const name of names) {
    const { token } = await admin.call("POST /mcp-keys", { name });
    await (await world.connect({ key: token })).call("generate_images", { prompt: name });
    world.clock.skip(DAY);
  }
  const walk = async (path: string, cursor = ""): Promise<Loose[]> => {
    const page = await admin.call(`GET ${path}?limit=2&cursor=${encodeURIComponent(cursor)}`);
    assert.ok(page.items.length <= 2);
    return [...page.items, ...page.cursor ? await walk(path, page.cursor) : []];
  };
  const newestFirst = names.toReversed();
  assert.deepEqual((await walk("/mcp-keys")).map(({ name }) => name).sort(), names.toSorted());
  assert.deepEqual((await walk("/audit")).map(({ detail }) => detail), newestFirst);
  assert.deepEqual(
    (await walk("/jobs")).map(({ accessKeyName, state, spent }) => [accessKeyName, state, spent]),
    newestFirst.map((name) => [name, "done", 1]),
  );
  assert.deepEqual(
    (await walk("/usage")).map(({ accessKeyName, tool, count }) => [accessKeyName, tool, count]),
    newestFirst.map((name) => [name, "generate_images", 1]),
  );
  assert.deepEqual(
    (await walk("/ledger")).map(({ prompt, outcome, count }) => [prompt, outcome, count]),
    newestFirst.map((name) => [name, "billed", 1]),
  );
  assert.equal((await admin.call("GET /usage?days=2")).items.length, 1);
  assert.deepEqual((await admin.call("GET /jobs?open=true")).items, []);
});

Deno.test("one client's sign-in can be ended while its access key goes on", async () => {
  await using world = await startWorld();
  const admin = adminApi(world.server);
  const key = await admin.call("POST /mcp-keys", { name: "Phone" });
  const connector = await Connector.register(world);
  const { access_token: token } = await connector.signIn(key.token);
  const [grant] = (await admin.call("GET /grants")).items;
  assert.deepEqual([grant.accessKeyName, grant.clientName, grant.redirectHost], [
    "Phone",
    "Chat",
    "chat.example",
  ]);

  await admin.call(`POST /grants/${grant.id}/revoke`);
  assert.equal(await connector.statusWith(token), 401);
  assert.equal(await statusWith(world, key.token), 200);
  assert.equal((await admin.fail(`POST /grants/${grant.id}/revoke`)).status, 404);
  assert.equal((await admin.call("GET /audit")).items[0].action, "grant.revoke");
});
