import assert from "node:assert/strict";
import { readSettings } from "../../common/settings.ts";
import { Catalogue } from "../../server/catalogue/catalogue.ts";
import { CatalogueEntry } from "../../server/catalogue/entry.ts";
import { loadTools, toolFiles } from "../../server/catalogue/load.ts";
import { generatedFiles, SNAPSHOTS } from "../../dev/generate/files.ts";
import { ROOT } from "../../dev/harness/process.ts";
import { assertPortable } from "../../dev/harness/schemas.ts";
import { startWorld } from "../../dev/harness/world.ts";

const names = (tools: { name: string }[]) => tools.map(({ name }) => name);
const bytes = (value: unknown) => new TextEncoder().encode(JSON.stringify(value)).length;

/** A tool that is wrongly marked as read-only gives itself away by its name. */
const READS =
  /^((get|list|view|search|check|preview|export)_|(dis)?connect_account$|connection_status$|agent_help$)/;

/** "Call", then a purpose or an occasion of at least two words. */
const SAYS_WHEN = /^Call (only |first )?(to|for|when|before|after|once) [^\s.]+ [^\s.]+/;

Deno.test("the lists stay within what a model's context is asked to pay", async () => {
  await using world = await startWorld();
  const art = await (await world.connect({ path: "/mcp/art", key: await world.accessKey() })).tools();
  const read = bytes(art.map(({ name, description, inputSchema }) => ({ name, description, inputSchema })));
  assert.ok(art.length >= 40 && read <= 28_000, `/mcp/art: ${art.length} tools in ${read} bytes`);
  const whole = bytes((await (await world.post("tools/list", {})).json()).result.tools);
  assert.ok(whole <= 90_000, `/mcp: ${whole} bytes`);
});

Deno.test("an argument that is a list or JSON in a text may be sent as the thing itself", async () => {
  const entries = (await loadTools()).map((loaded) => new CatalogueEntry(loaded));
  const parse = (name: string, args: object) =>
    entries.find(({ tool }) => tool.name === name)?.parseArguments(args);
  const [object, ids] = [{ type: "oval" }, ["a".repeat(24), "b".repeat(24)]];
  const cases: [tool: string, argument: string, sent: object, others?: object][] = [
    ["build_pack", "manifest", object],
    ["create_character", "proportions", object, { description: "a" }],
    ["create_map_object", "background_image", object, { description: "a" }],
    ["create_map_object", "inpainting", object, { description: "a" }],
    ["list_characters", "tags", ids],
    ["list_objects", "tags", ids],
    ["get_sessions", "projectIds", ids],
    ["export_report", "projectIds", ids, { report: "sessions" }],
  ];
  for (const [tool, argument, sent, others] of cases) {
    const text = Array.isArray(sent) ? sent.join(",") : JSON.stringify(sent);
    assert.equal(parse(tool, { ...others, [argument]: sent })?.[argument], text, `${tool}.${argument}`);
  }
});

Deno.test("what the list leaves out is still accepted, enforced and explained", async () => {
  await using world = await startWorld();
  const client = await world.connect({ key: await world.accessKey() });
  const { properties } = (await client.tools()).find(({ name }) => name === "create_character").inputSchema;
  assert.equal(properties.reference_image_base64, undefined);
  assert.equal(properties.description.description, undefined);
  assert.match(properties.size.description, /16\.\.256/);
  const refusal = async (args: object) =>
    JSON.stringify(await client.fail("create_character", { description: "a knight", ...args }));
  assert.match(await refusal({ description: "a".repeat(2001) }), /2000/);
  assert.doesNotMatch(await refusal({ reference_image_base64: "no image" }), /unknown argument/);

  // A strict client fills in every property that it was shown, and no other.
  const blanks = Object.fromEntries(Object.keys(properties).map((name) => [name, null]));
  const quote = await client.call("create_character", {
    ...blanks,
    description: "a",
    size: 0,
    dry_run: true,
  });
  assert.equal(quote.status, "dry_run");
  const { instructions } = new Catalogue(await loadTools(), readSettings({})).whole;
  for (
    const word of ["dry_run", "wait_seconds", "repeat", "palette_name", "output_dir", "<id>:<direction>"]
  ) {
    assert.ok(instructions.includes(word), word);
  }
});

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
    assert.match(description, SAYS_WHEN, `${name} opens by saying when to call it`);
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
  assert.deepEqual(names(writers), [
    "connect_account",
    "disconnect_account",
    "export_report",
  ]);
  const listed = names(await client.tools());
  for (const name of listed) assert.match(name, READS, `${name} is marked as read-only`);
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
    assert.equal((await client.sdk.listResources()).resources.length, 7);
  }
  assert.equal(server.app.db.operations.writes, writes);
});
