import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { DAY, HOUR, utcDay } from "../../common/clock.ts";
import { launch } from "../../dev/harness/process.ts";
import { ADMIN_TOKEN, startWorld } from "../../dev/harness/world.ts";
import { dataUrl, fetchBytes, FOX, remote, sentBodies } from "../seedream/support.ts";
import { halves, HEIC, idsFound, phonePhoto, put, serveLinks, view } from "./support.ts";

Deno.test("a link, an attachment and a data URL are added, upright and with no metadata", async () => {
  await using world = await startWorld();
  const client = await remote(world);
  const png = await halves().png().toBuffer();
  await serveLinks(world, {
    "https://art.example/cat.png?token=private": png,
    "https://chat.example/1": await phonePhoto(),
  });
  const linked = await client.call("add_asset", { source: "https://art.example/cat.png?token=private" });
  const file = { download_url: "https://chat.example/1", file_id: "file_1", file_name: "me.jpg" };
  const attached = await client.call("add_asset", { file });
  const inline = await client.call("add_asset", { source: dataUrl(Buffer.from(HEIC)), name: "Flag" });
  assert.deepEqual([linked, attached, inline].map(({ kind, name, size }) => `${kind} ${name} ${size}`), [
    "upload cat.png 64x48",
    "upload me.jpg 480x640",
    "upload Flag 64x48",
  ]);
  const kept = async (id: string) => await fetchBytes((await view(client, { ids: id })).facts.url);
  assert.deepEqual(await kept(linked.id), png);
  assert.ok(!(await kept(attached.id)).includes("SecretCam"));
  assert.match((await client.fail("add_asset", { source: "https://art.example/gone" })).message, /HTTP 404/);
  assert.equal(
    (await client.fail("add_asset", { source: "http://art.example/cat.png" })).code,
    "download_refused",
  );
  const tool = (await client.tools()).find(({ name }) => name === "add_asset");
  assert.deepEqual(tool._meta["openai/fileParams"], ["file"]);
  assert.deepEqual(tool.inputSchema.properties.file.required, ["download_url", "file_id"]);
});

Deno.test("an upload link takes one image, for half an hour, and a refused file does not use it up", async () => {
  await using world = await startWorld();
  const client = await remote(world);
  const { id, upload_url: url } = await client.call("add_asset");
  assert.deepEqual(await idsFound(client), []);
  assert.match((await client.fail("generate_images", { ...FOX, images: [id] })).message, /has not arrived/);
  const [png, other] = [await halves().png().toBuffer(), await halves(32).png().toBuffer()];
  assert.equal((await put(url, "<svg/>")).status, 400);
  assert.equal((await put(url.replace(id, crypto.randomUUID()), png)).status, 403);
  const replies = await Promise.all([put(url, png), put(url, other)]);
  assert.deepEqual(replies.map(({ status }) => status).sort(), [200, 410]);
  await client.call("generate_images", { ...FOX, images: [id] });
  assert.equal(sentBodies(world)[0].image, dataUrl(replies[0].status === 200 ? png : other));

  const late = await client.call("add_asset");
  world.clock.skip(HOUR);
  assert.equal((await put(late.upload_url, png)).status, 410);
});

Deno.test("a file over the limit is refused, and a key that may make nothing stores nothing", async () => {
  await using world = await startWorld();
  const { upload_url: url } = await (await remote(world)).call("add_asset");
  assert.equal((await put(url, new Uint8Array(50_000_001))).status, 413);
  const idle = await remote(world, { dailyLimits: { ark: 0, pixellab: 0 } });
  for (const args of [{}, { source: dataUrl(await halves().png().toBuffer()) }]) {
    assert.equal((await idle.fail("add_asset", args)).code, "upload_limit");
  }
  assert.ok(!existsSync(join(world.folder, "data", "files")));
});

Deno.test("a path is read over stdio only, and one in the model's sandbox is answered with a way forward", async () => {
  await using world = await startWorld();
  const [local, client] = [await world.local(), await remote(world)];
  const path = join(world.folder, "Screenshot at 2.40.40\u202fPM.png");
  await halves().toFile(path);
  const { id, name } = await local.call("add_asset", { source: path.replace("\u202f", " ") });
  assert.equal(name, "Screenshot at 2.40.40 PM.png");
  await local.call("delete_asset", { ids: [id] });
  assert.ok(existsSync(path));

  const sandboxed = "/mnt/user-data/uploads/a.png";
  for (const source of [path, sandboxed]) {
    const { upload_url: url, size, note } = await client.call("add_asset", { source });
    assert.deepEqual([url.startsWith(world.server.url), size], [true, undefined]);
    assert.match(note, /cannot read that path/);
  }
  assert.match((await client.fail("generate_images", { ...FOX, images: [sandboxed] })).message, /add_asset/);
  assert.match((await local.fail("add_asset", { source: sandboxed })).message, /sandbox.*full path/);
  assert.match((await local.fail("add_asset")).message, /full path/);
});

Deno.test("only the owner adopts what was made on PixelLab's website", async () => {
  await using world = await startWorld();
  const source = world.pixellab.addFromWebsite(world.pixellabAccount.key, "/create-character-v3", {
    description: "a witch",
  });
  assert.equal((await (await remote(world)).fail("add_asset", { source })).code, "resource_not_found");
  const owner = await world.local();
  const { id, kind, name } = await owner.call("add_asset", { source, name: "Hazel" });
  assert.deepEqual([kind, name, (await owner.call("add_asset", { source })).id], ["character", "Hazel", id]);
  assert.deepEqual(await idsFound(owner, { query: "witch" }), [id]);
  assert.ok((await view(owner, { ids: [source] })).sheet);
});

Deno.test("with no lasting file store, what has no upstream link is refused before it is paid for", async () => {
  await using world = await startWorld({ env: { ATELIER_KEEP_DAYS: "0" } });
  const client = await remote(world);
  const image = dataUrl(await halves().png().toBuffer());
  const calls = [
    ["add_asset", { source: image }],
    ["add_asset", {}],
    ["create_tileset", { lower: "water", upper: "sand" }],
    ["create_pixel_art", { description: "a sword", dry_run: true }],
    ["edit_pixel_art", { image, operation: "mirror" }],
  ] as const;
  for (const [tool, args] of calls) {
    const { code, message } = await client.fail(tool, args);
    assert.deepEqual([code, /ATELIER_KEEP_DAYS is 0/.test(message)], ["not_configured", true], tool);
  }
  assert.deepEqual([world.pixellab.ledger, (await client.call("list_assets")).assets], [[], []]);
  assert.equal((await client.call("generate_images", { ...FOX, images: [image] })).count, 1);
});

Deno.test("a result that was paid for before the file store was turned off is held for a week", async () => {
  await using world = await startWorld();
  const client = await remote(world);
  const reply = world.pixellab.network.hold("POST /v2");
  const { id, jobId } = await client.call("create_pixel_art", { description: "a sword", wait_seconds: 0 });
  await reply.reached;
  world.server.app.settings.ATELIER_KEEP_DAYS = 0;
  reply.release();
  await client.finish(jobId);
  assert.ok((await fetchBytes((await view(client, { ids: [id] })).facts.url)).length > 0);
  world.clock.skip(8 * DAY);
  assert.equal((await client.fail("generate_images", { ...FOX, images: [id] })).code, "image_expired");
});

Deno.test("a damaged HEIC leaves the stdio transport clean", async () => {
  await using world = await startWorld();
  const { command, args, env, cwd } = world.launch("stdio");
  const child = new Deno.Command(command, { args, env, cwd, stdin: "piped", stdout: "piped", stderr: "null" })
    .spawn();
  const clientInfo = { name: "test", version: "1" };
  const source = dataUrl(Buffer.from(HEIC.subarray(0, 500)));
  const input = child.stdin.getWriter();
  for (
    const [id, method, params] of [
      [1, "initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo }],
      [2, "tools/call", { name: "add_asset", arguments: { source } }],
    ]
  ) await input.write(Buffer.from(JSON.stringify({ jsonrpc: "2.0", id, method, params }) + "\n"));
  let output = "";
  for await (const chunk of child.stdout.pipeThrough(new TextDecoderStream())) {
    output += chunk;
    if (chunk.includes('"id":2')) await input.close();
  }
  await child.status;
  assert.deepEqual(output.trim().split("\n").map((line) => JSON.parse(line).id), [1, 2]);
  assert.match(output, /damaged heic/);
});

Deno.test("the owner imports one id, or a whole key, into a chosen workspace", async () => {
  await using world = await startWorld();
  const [witch] = ["a witch", "a cat", "a broom"].map((description) =>
    world.pixellab.addFromWebsite(world.pixellabAccount.key, "/create-character-v3", { description })
  );
  const admin = async (path: string, body?: unknown) => {
    const request = {
      method: body ? "POST" : "GET",
      headers: { authorization: `Bearer ${ADMIN_TOKEN}` },
      body: JSON.stringify(body),
    };
    return await (await fetch(`${world.server.url}/api/v1/admin/${path}`, request)).json();
  };
  assert.equal((await admin("assets/import", { id: witch, workspace: "Team" })).added, 1);
  assert.equal((await admin("assets/import", { id: witch })).error.code, "resource_not_found");
  assert.equal((await admin("assets/import", {})).error.code, "invalid_arguments");
  const [key] = (await admin("keys?provider=pixellab")).items;
  const words = ["assets", "import", "--key", key.id, "--workspace", "team", "--json"];
  const { command, ...options } = launch("main.ts", words, world.env);
  const { stdout } = await new Deno.Command(command, options).output();
  assert.deepEqual(JSON.parse(String(Buffer.from(stdout))), {
    workspace: "team",
    added: 2,
    known: 1,
    skipped: 0,
  });
  assert.equal((await idsFound(await remote(world, { workspace: "team" }))).length, 3);
});

Deno.test("a workspace that has added its day's files is refused until the next, and no other is", async () => {
  await using world = await startWorld();
  const client = await world.connect({ key: await world.accessKey({ workspace: "full" }) });
  const other = await world.connect({ key: await world.accessKey() });
  await world.server.app.db.set(["uploaded_bytes", "full", utcDay(world.clock.now())], 999_400_000);
  const { upload_url } = await client.call("add_asset");
  assert.match((await put(upload_url, await halves().png().toBuffer())).text, /after midnight/);
  assert.equal((await client.fail("add_asset")).code, "upload_limit");
  await other.call("add_asset");
  world.clock.skip(DAY);
  await client.call("add_asset");
});

Deno.test("a search that cannot catch up in time says so, and finds everything when it is repeated", async () => {
  await using world = await startWorld();
  const client = await remote(world);
  const source = dataUrl(await halves().png().toBuffer());
  const { id } = await client.call("add_asset", { source, name: "jazz" });
  const now = performance.now;
  let elapsed = now.call(performance);
  performance.now = () => elapsed += HOUR;
  const refusal = await client.fail("list_assets", { query: "jazz" }).finally(() => performance.now = now);
  assert.equal(refusal.code, "server_busy");
  assert.deepEqual(await idsFound(client, { query: "jazz" }), [id]);
});
