import assert from "node:assert/strict";
import { MINUTE } from "../../common/clock.ts";
import { loadLiveSchemas } from "../../core/pixellab/live_schemas.ts";
import type { TestClient } from "../../dev/harness/client.ts";
import { eventually, startWorld } from "../../dev/harness/world.ts";
import { KNIGHT, startLab } from "./support.ts";

const isListing = ({ body }: { body: string }) => body.includes("tools/list");

async function argumentsOf(client: TestClient, tool: string) {
  return (await client.tools()).find(({ name }) => name === tool).inputSchema.properties;
}

Deno.test("a live schema replaces ours, and the last good one outlives an empty list and an outage", async () => {
  await using t = await startLab();
  await eventually(() => loadLiveSchemas(t.world.server.app.db), "the first refresh");
  t.lab.editSchema("create_character", ({ properties }) => {
    properties.seed = { type: "integer", minimum: 0 };
    delete properties.shading;
  });
  t.world.clock.skip(10 * MINUTE + 1000);
  await eventually(async () =>
    (await loadLiveSchemas(t.world.server.app.db))?.includes('"seed":{"type":"integer","min')
  );
  const published = await argumentsOf(t.client, "create_character");
  assert.deepEqual(["seed", "shading", "dry_run"].map((name) => name in published), [true, false, true]);

  await t.client.call("create_character", { ...KNIGHT, seed: "7", name: null, view: "" });
  assert.deepEqual(t.sent("create_character").map(({ args }) => args), [{ ...KNIGHT, seed: 7 }]);
  for (const wrong of [{ seed: -1 }, { shading: "flat shading" }, { dryrun2: true }, { mode: "best" }]) {
    assert.equal(
      (await t.client.fail("create_character", { ...KNIGHT, ...wrong })).code,
      "invalid_arguments",
    );
  }
  assert.equal(t.sent("create_character").length, 1);

  t.lab.switches.emptyToolList = true;
  for (const outage of [false, true]) {
    if (outage) t.lab.network.inject(isListing, { kind: "stall" });
    const listings = t.lab.network.seen(isListing).length;
    await t.world.restart();
    await eventually(() => t.lab.network.seen(isListing).length > listings);
    assert.ok("seed" in await argumentsOf(await t.world.connect(), "create_character"));
  }

  t.lab.network.inject(isListing, { kind: "stall" });
  const { command, args, env } = t.world.launch("stdio");
  const desktop = new Deno.Command(command, { args, env, stdin: "piped", stdout: "piped", stderr: "null" })
    .spawn();
  await new Blob(['{"jsonrpc":"2.0","id":1,"method":"tools/list"}\n']).stream().pipeTo(desktop.stdin);
  const { tools } = JSON.parse(new TextDecoder().decode((await desktop.output()).stdout)).result;
  const first = tools.find(({ name }: { name: string }) => name === "create_character");
  assert.ok(
    "seed" in first.inputSchema.properties,
    "a desktop client's very first list has the stored schemas",
  );
});

Deno.test("the built-in schemas name the same arguments as PixelLab's, and serve while it is silent", async () => {
  await using live = await startLab();
  await using silent = await startWorld({
    env({ pixellab }) {
      pixellab.network.inject(isListing, { kind: "stall" });
      return { ATELIER_TOOLSETS: "pixellab" };
    },
  });
  await eventually(() => loadLiveSchemas(live.world.server.app.db));
  const namesOf = async (client: TestClient) =>
    (await client.tools()).map(({ name, inputSchema }) => [name, Object.keys(inputSchema.properties).sort()]);
  const client = await silent.connect({ key: await silent.accessKey() });
  assert.deepEqual(await namesOf(client), await namesOf(live.client));
  await client.call("create_character", KNIGHT);
  assert.deepEqual(silent.pixellab.calls.map(({ args }) => args), [KNIGHT]);
});

Deno.test("help is asked under whichever name PixelLab has for it", async () => {
  await using t = await startLab();
  for (const helpTool of ["search_help", "agent_help"] as const) {
    t.lab.switches.helpTool = helpTool;
    assert.match((await t.client.call("agent_help", { question: "How?" })).text, /You asked: How\?/);
    assert.equal(t.lab.calls.at(-1)?.tool, helpTool);
  }
});

Deno.test("the concept prompt names only tools that are listed beside it", async () => {
  await using world = await startWorld();
  const client = await world.connect();
  const { messages } = await client.sdk.getPrompt({
    name: "concept_to_character",
    arguments: { character: "a fox" },
  });
  const { text } = messages[0].content;
  const named = [...text.matchAll(/Call (\w+)/g)].map((match) => match[1]);
  const listed = (await client.tools()).map(({ name }) => name);
  assert.deepEqual([named.length, named.filter((name) => !listed.includes(name))], [5, []]);
  assert.match(text, /a fox/);
});

Deno.test("under live schemas, arguments are still understood as clients send them, and faults are named", async () => {
  await using t = await startLab();
  await eventually(() => loadLiveSchemas(t.world.server.app.db));
  const bow = { character_id: await t.character(), action_description: "bow" };
  const { directions } = await t.client.call("animate_character", {
    ...bow,
    directions: "South, north_east",
  });
  assert.deepEqual(directions, ["south", "north-east"]);
  assert.match(
    (await t.client.fail("animate_character", { ...bow, directions: true })).message,
    /expected array/,
  );
  assert.match((await t.client.fail("create_character", { ...KNIGHT, size: 999 })).message, /size.*256/);
  assert.match((await t.client.fail("animate_character", { ...bow, mode: "best" })).message, /pixminimax/);
});
