import assert from "node:assert/strict";
import { loadTools, toolFiles } from "../../server/catalogue/load.ts";
import { generatedFiles, SNAPSHOTS } from "../../dev/generate/files.ts";
import { ROOT } from "../../dev/harness/process.ts";
import { assertPortable } from "../../dev/harness/schemas.ts";
import { startWorld } from "../../dev/harness/world.ts";

const names = (tools: { name: string }[]) => tools.map(({ name }) => name);

Deno.test("every tool is complete, portable and free of identity arguments", async () => {
  await using world = await startWorld({ env: { MCP_DIAGNOSTICS: "on" } });
  const client = await world.connect();
  const tools = await client.tools();
  const cards = (await client.sdk.listResources()).resources.map(({ uri }: { uri: string }) => uri);
  assert.deepEqual(
    names(tools).sort(),
    toolFiles(`${ROOT}tools`).map((file) => file.replace(/^.*\/|\.ts$/g, "")).sort(),
  );
  for (const { name, title, description, annotations, inputSchema, outputSchema, _meta } of tools) {
    assert.match(name, /^[a-z0-9_]{1,40}$/);
    assert.ok(title, `${name} has a title`);
    assert.match(description, /\b(call|use|when|before|after|for)\b/i, `${name} says when to call it`);
    for (const hint of ["readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"]) {
      assert.equal(typeof annotations[hint], "boolean", `${name} ${hint}`);
    }
    assert.ok(!(annotations.readOnlyHint && annotations.destructiveHint), name);
    for (const schema of [inputSchema, outputSchema ?? inputSchema]) {
      assert.equal(schema.type, "object");
      assertPortable(schema, name);
    }
    assert.ok(
      name === "view_asset" || Object.keys(outputSchema.properties).length > 0,
      `${name} declares its result`,
    );
    assert.doesNotMatch(
      Object.keys(inputSchema.properties).join(" "),
      /user|email|owner|token|workspace|api_?key/i,
    );
    assert.ok(_meta.securitySchemes.length > 0);
    if (_meta.ui?.resourceUri) assert.ok(cards.includes(_meta.ui.resourceUri), `${name}'s card is served`);
    assert.ok((_meta["openai/toolInvocation/invoking"] ?? "").length <= 64);
  }
});

Deno.test("the index, snapshots and references match the code (deno task generate rewrites them)", async () => {
  const files = await generatedFiles();
  for (const [path, text] of files) {
    assert.equal(await Deno.readTextFile(ROOT + path), text, `${path} is stale`);
  }
  for await (const { name } of Deno.readDir(ROOT + SNAPSHOTS)) {
    assert.ok(files.has(SNAPSHOTS + name), `${name} is left over`);
  }
  const { default: index } = await import("../../tools/_index.ts");
  assert.deepEqual(index.map(([, tool]) => tool), (await loadTools()).map(({ tool }) => tool));
});

Deno.test("the URL and the settings narrow the list, and a credential does not", async () => {
  await using world = await startWorld();
  const list = async (connection = {}) =>
    (await (await world.post("tools/list", {}, connection)).json()).result.tools;
  const all = names(await list());
  assert.ok(!all.includes("session_info"));
  assert.deepEqual(
    names(await list({ key: await world.accessKey(), bearer: world.studio.issueToken() })),
    all,
  );

  const parts = await Promise.all(
    ["studio", "pixellab", "seedream"].map(async (name) => names(await list({ path: `/mcp/${name}` }))),
  );
  for (const part of parts) assert.ok(part.includes("check_generation"));
  assert.deepEqual(new Set(parts.flat()), new Set(all));
  const shared = parts.flat().filter((name, position, list) => list.indexOf(name) !== position);
  assert.deepEqual(new Set(shared), new Set(all.slice(0, all.indexOf("check_generation") + 1)));

  const narrow = await world.start({ ATELIER_TOOLSETS: " Seedream " });
  assert.deepEqual(names(await list({ server: narrow })), parts[2]);
  assert.equal((await world.post("tools/list", {}, { server: narrow, path: "/mcp/studio" })).status, 404);
});

Deno.test("read-only mode lists and runs nothing that changes or spends, but still signs in", async () => {
  await using world = await startWorld({ env: { ATELIER_READ_ONLY: "yes" } });
  const client = await world.connect({ key: await world.accessKey() });
  const writers = (await client.tools()).filter(({ annotations }) => !annotations.readOnlyHint);
  assert.deepEqual(names(writers).filter((name) => !/^get_/.test(name)), [
    "connect_account",
    "disconnect_account",
    "export_report",
  ]);
  assert.equal((await client.fail("generate_images", { prompt: "a lake" })).code, "tool_not_allowed");
  assert.equal(
    (await client.fail("describe_image", { image: "https://example.com/a.png" })).code,
    "tool_not_allowed",
  );
  assert.deepEqual(world.ark.ledger, []);
});

Deno.test("the handshake and lists work with no keys and every upstream failing, and write nothing", async () => {
  await using world = await startWorld({ env: { PIXELLAB_API_KEYS: "", ARK_API_KEY: "" } });
  for (const { network } of [world.studio, world.pixellab, world.ark]) {
    network.inject(() => true, { kind: "stall" }, Infinity);
  }
  const server = await world.start({ ATELIER_DATA_DIR: `${world.folder}/fresh` });
  const { writes } = server.app.db.operations;
  for (const kind of ["http", "modern"] as const) {
    const client = await world.connect({ server, kind });
    assert.ok((await client.tools()).length > 50);
    assert.ok((await client.sdk.listPrompts()).prompts.length >= 6);
    assert.equal((await client.sdk.listResources()).resources.length, 6);
  }
  assert.equal(server.app.db.operations.writes, writes);
});
