import assert from "node:assert/strict";
import { startWorld } from "../../dev/harness/world.ts";

/** The names that existing prompts and clients use: readOnly, destructive, idempotent, openWorld; then the scope. */
const ESTABLISHED = {
  "F F F T none": ["connect_account"],
  "T F T F none": ["connection_status"],
  "T F T T none": ["search_docs"],
  "T F T T read": [
    "get_booth_draft",
    "get_credits",
    "get_gallery_stats",
    "get_project",
    "get_revenue_summary",
    "get_sessions",
    "get_wallet_transactions",
    "list_projects",
    "preview_filter",
  ],
  "T F T F read": ["check_generation"],
  "F F F T write": [
    "create_booth",
    "create_filter",
    "duplicate_project",
    "refine_frame",
    "save_frame",
    "start_booth",
    "start_frame",
  ],
  "F T F T write": ["refine_booth"],
  "F T T T write": ["update_booth_draft"],
};
const ADDED = [
  "cancel_generation",
  "disconnect_account",
  "export_report",
  "get_fleet_status",
  "list_catalog",
];

Deno.test("the tools keep their names, hints and scopes, within the size budget", async () => {
  await using world = await startWorld();
  const tools = await (await world.connect({ path: "/mcp/studio" })).tools();
  assert.deepEqual(
    tools.map(({ name }) => name).sort(),
    [...Object.values(ESTABLISHED).flat(), ...ADDED].sort(),
  );
  for (const [expected, names] of Object.entries(ESTABLISHED)) {
    for (const { name, annotations, _meta } of tools.filter(({ name }) => names.includes(name))) {
      const hints = ["readOnly", "destructive", "idempotent", "openWorld"].map((hint) =>
        annotations[`${hint}Hint`] ? "T" : "F"
      );
      const scope = _meta.securitySchemes[0].scopes?.at(-1).replace("booths:", "") ?? "none";
      assert.equal([...hints, scope].join(" "), expected, name);
    }
  }
  const counted = tools.filter(({ name }) => !ADDED.includes(name) && !name.endsWith("_booth_draft"))
    .map(({ name, description, inputSchema }) => ({ name, description, inputSchema }));
  const bytes = new TextEncoder().encode(JSON.stringify(counted)).length;
  assert.equal(counted.length, 20);
  assert.ok(bytes <= 15_000, `${bytes} bytes`);
  const description = (name: string) => tools.find((tool) => tool.name === name)?.description;
  assert.match(description("get_wallet_transactions"), /not revenue/);
  assert.match(description("get_credits"), /not money/);
  for (const name of ["start_frame", "refine_frame", "start_booth", "refine_booth"]) {
    assert.match(description(name), /never iterate unasked/);
  }
});

Deno.test("the five workflows are prompts that name only real tools", async () => {
  await using world = await startWorld();
  const client = await world.connect({ path: "/mcp/studio" });
  const names = (await client.tools()).map(({ name }) => name);
  const { prompts } = await client.sdk.listPrompts();
  assert.equal(prompts.length, 5);
  for (const { name } of prompts) {
    const { text } =
      (await client.sdk.getPrompt({ name, arguments: { request: "Bandung" } })).messages[0].content;
    assert.match(text, /^My request: Bandung/);
    for (const tool of text.match(/[a-z]+(_[a-z]+)+/g)) assert.ok(names.includes(tool), `${name}: ${tool}`);
  }
});

Deno.test("read-only mode keeps sign-in, and session_info appears only as a diagnostic and shows no token", async () => {
  await using world = await startWorld({ env: { MCP_DIAGNOSTICS: "yes", ATELIER_READ_ONLY: "true" } });
  const bearer = world.studio.issueToken();
  const client = await world.connect({ bearer, path: "/mcp/studio" });
  const writers = (await client.tools()).filter(({ annotations }) => !annotations.readOnlyHint);
  assert.deepEqual(writers.map(({ name }) => name), [
    "connect_account",
    "disconnect_account",
    "export_report",
  ]);
  const info = await client.call("session_info");
  assert.deepEqual([info.sessionId, info.transport, info.phase], [client.sessionId, "http", "connected"]);
  assert.ok(!JSON.stringify(info).includes(bearer));
});
