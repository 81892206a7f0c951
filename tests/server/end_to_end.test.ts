import assert from "node:assert/strict";
import type { TestClient } from "../../dev/harness/client.ts";
import { launch, spawnServer } from "../../dev/harness/process.ts";
import { ADMIN_TOKEN, eventually, startWorld, type World } from "../../dev/harness/world.ts";

async function issueKey(world: World): Promise<string> {
  const response = await fetch(`${world.server.url}/api/v1/admin/mcp-keys`, {
    method: "POST",
    headers: { authorization: `Bearer ${ADMIN_TOKEN}`, "content-type": "application/json" },
    body: JSON.stringify({ name: "laptop" }),
  });
  const { id, token } = await response.json();
  assert.ok(id);
  assert.match(token, /^plmcp_/);
  return token;
}

/** One real job on each upstream. `reconnect` gives the same caller on a process that has seen none of it. */
async function mainJob(world: World, client: TestClient, reconnect: () => Promise<TestClient>) {
  assert.ok(
    (await client.call("list_projects")).projects.some(({ title }: { title: string }) =>
      title === "Bandung Braga"
    ),
  );
  assert.ok((await client.call("get_revenue_summary")).totals[0].revenue > 0);
  assert.equal((await client.call("get_credits")).credits, 120);

  const { id } = await client.call("create_character", { description: "a knight" });
  assert.equal((await client.call("get_character", { character_id: id })).done, false);
  const made = await client.call("generate_images", { prompt: "a lake at dawn", num_images: 2 });
  assert.equal(made.count, 2);
  for (const { url, size } of made.images) assert.deepEqual([URL.canParse(url), size], [true, "2048x2048"]);

  world.pixellab.finishJobs();
  const later = await reconnect();
  assert.equal((await later.call("get_character", { character_id: id })).status, "completed");
  const job = await later.call("check_generation", { jobId: made.jobId });
  assert.deepEqual([job.state, job.count], ["done", 2]);
  assert.deepEqual([world.pixellab.ledger.length, world.ark.ledger.length, world.pixellab.wrongKeyCalls], [
    1,
    2,
    [],
  ]);
}

const twoSlowKeys = {
  pixellab: { durations: { create: 120_000, animate: 0 } },
  env: (world: World) => ({
    PIXELLAB_API_KEYS: [world.pixellabAccount.key, world.pixellab.addAccount().key].join(),
  }),
};

for (const kind of ["sdk1", "sse", "modern"] as const) {
  Deno.test(`the main job runs over HTTP (${kind})`, async () => {
    await using world = await startWorld(twoSlowKeys);
    const anonymous = await world.connect({ kind });
    assert.match((await anonymous.call("search_docs", { query: "printer" })).results[0].title, /Printer/);
    const connection = { kind, key: await issueKey(world), bearer: world.studio.issueToken() };
    await mainJob(
      world,
      await world.connect(connection),
      async () => world.connect({ ...connection, server: await world.spawn() }),
    );
  });
}

for (const kind of ["sdk1", "modern"] as const) {
  Deno.test(`the main job runs over stdio (${kind})`, async () => {
    await using world = await startWorld(twoSlowKeys);
    const client = await world.stdio(kind);
    assert.equal((await client.fail("get_credits")).code, "unauthorized");
    await client.call("connect_account");
    world.studio.approveDeviceFlow();
    await world.clock.race(eventually(async () => (await client.call("connection_status")).connected), 50);
    await mainJob(world, client, async () => (await client.close(), await world.stdio(kind)));
  });
}

function runMain(args: string[], env: Record<string, string>) {
  const { command, ...options } = launch("main.ts", args, env);
  return new Deno.Command(command, {
    ...options,
    clearEnv: true,
    stdin: "piped",
    stdout: "piped",
    stderr: "piped",
  }).spawn();
}

Deno.test("when stdin closes, requests are answered before the process exits, and paid work is saved", async () => {
  await using world = await startWorld();
  const hold = world.ark.network.hold("POST /api/v3/images");
  const child = runMain(["--stdio"], world.env);
  const call = { name: "generate_images", arguments: { prompt: "a lake", wait_seconds: 0 } };
  const lines = [
    { id: 1, method: "ping", params: null },
    { id: 2, method: "ping", params: { _meta: { padding: "x".repeat(49 * 1024 * 1024) } } },
    { id: 3, method: "tools/call", params: call },
  ].map((message) => JSON.stringify({ jsonrpc: "2.0", ...message }));
  const output = child.output();
  await ReadableStream.from([new TextEncoder().encode(`\uFEFF${lines.join("\r\n")}`)]).pipeTo(child.stdin);
  const { code, stdout } = await output;
  await hold.reached;
  hold.release();
  const replies = new TextDecoder().decode(stdout).trim().split("\n").map((line) => JSON.parse(line));
  assert.equal(code, 0);
  assert.deepEqual(replies.map(({ id }) => id).sort(), [1, 2, 3]);
  assert.match(replies.find(({ id }) => id === 2).error.message, /48 MB/);

  const { jobId } = replies.find(({ id }) => id === 3).result.structuredContent;
  const job = await (await world.local()).finish(jobId);
  assert.equal(job.state, "done");
  assert.ok((await Deno.stat(job.images[0].path)).size > 0);
});

Deno.test("a bad setting stops the start with a line that names it and not its value", async () => {
  const child = runMain([], { PORT: "eighty", ARK_BASE_URL: "secret-looking-text" });
  await child.stdin.close();
  const { code, stderr } = await child.output();
  const message = new TextDecoder().decode(stderr);
  assert.notEqual(code, 0);
  assert.match(message, /PORT must be a whole number[^]*ARK_BASE_URL must be an http/);
  assert.doesNotMatch(message, /secret-looking/);
});

Deno.test("a stray rejection is logged, and the server carries on", async () => {
  await using world = await startWorld();
  const trigger = `${world.folder}/reject.js`;
  Deno.writeTextFileSync(
    trigger,
    `const serve = Deno.serve;
    Deno.serve = (...args) => (Promise.reject(new Error("stray")), serve(...args));`,
  );
  const { args, ...options } = launch("main.ts", [], world.env);
  const server = await spawnServer({ ...options, args: args.toSpliced(1, 0, `--preload=${trigger}`) });
  try {
    await eventually(() => /"internal_error".*"stray"/.test(server.stderr()), "the log line");
    assert.deepEqual((await (await world.post("ping", {}, { server })).json()).result, {});
  } finally {
    await server.kill();
  }
});
