import assert from "node:assert/strict";
import { unzipSync } from "fflate";
import { DAY } from "../../common/clock.ts";
import { readImageHeader } from "../../common/image_header.ts";
import { MAX_IMAGE_BYTES } from "../../core/library/fitting.ts";
import type { Loose } from "../../dev/harness/client.ts";
import { startWorld } from "../../dev/harness/world.ts";
import { adminApi as routesOf } from "../../server/admin/api.ts";
import { API_PATH } from "../../server/admin/sign_in.ts";
import { dot, zipOf } from "../export/_images.ts";
import { knight, startProject } from "../packs/support.ts";
import { adminApi, AS_ADMIN } from "./_api.ts";

const titles = ({ items }: Loose) => items.map(({ title }: Loose) => title);

Deno.test("the owner finds, downloads, imports and deletes the assets of every workspace", async () => {
  await using world = await startWorld();
  const admin = adminApi(world.server);
  const { id: keyId, token } = await admin.call("POST /mcp-keys", { name: "Alice", workspace: "art" });
  const client = await world.connect({ key: token });
  const [{ id }] = (await client.call("generate_images", { prompt: "a bay", size: "1K" })).images;
  const sprite = await client.call("create_character", { description: "a knight" });
  await client.finish(sprite.jobId);
  assert.deepEqual(titles(await admin.call("GET /assets?workspace=art&query=BAY")), ["a bay"]);
  assert.deepEqual(titles(await admin.call("GET /assets?workspace=art&kind=character")), ["a knight"]);
  assert.ok(
    Object.keys(unzipSync(await admin.download(`/assets/${sprite.id}/download`))).some((path) =>
      path.endsWith(".png")
    ),
  );

  const bytes = await admin.download(`/assets/${id}/download`);
  assert.ok(((await readImageHeader(bytes))?.width ?? 0) >= 1024);
  await admin.call("POST /assets?workspace=art-2&name=bay.jpg", new Blob([bytes]));
  for (const junk of ["not an image", "PK but no ZIP", ""]) {
    assert.equal((await admin.fail("POST /assets?workspace=junk", new Blob([junk]))).status, 400, junk);
  }
  await admin.call(`PATCH /mcp-keys/${keyId}`, { workspace: "elsewhere" });
  assert.deepEqual(
    (await admin.call("GET /workspaces")).items.map(({ name, accessKeys }: Loose) => [name, ...accessKeys]),
    [["art"], ["art-2"], ["elsewhere", "Alice"], ["local"]],
  );

  await admin.call(`DELETE /assets/${sprite.id}`);
  assert.equal((await admin.fail(`GET /assets/${sprite.id}/thumbnail`)).status, 404);
  assert.equal((await admin.call("GET /audit")).items[0].detail, "a knight, in the workspace art");
  world.clock.skip(100 * DAY);
  assert.deepEqual(await admin.call(`GET /assets/${id}/thumbnail`), {
    note: "Its picture is no longer kept.",
  });
  assert.equal((await admin.fail(`GET /assets/${id}/download`)).status, 410);
});

Deno.test("an asset that is being made is not deleted, and an ended job is not cancelled", async () => {
  await using world = await startWorld({ pixellab: { durations: { create: DAY, animate: 0 } } });
  const admin = adminApi(world.server);
  const client = await world.connect({ key: await world.accessKey() });
  const { id } = await client.call("create_character", { description: "a knight" });
  assert.equal((await admin.fail(`DELETE /assets/${id}`)).code, "asset_busy");
  const { jobId } = await client.call("generate_images", { prompt: "a bay" });
  assert.equal((await admin.fail(`POST /jobs/${jobId}/cancel`)).code, "job_ended");
});

Deno.test("a filter of jobs pages through them with none lost", async () => {
  await using world = await startWorld();
  const admin = adminApi(world.server);
  const keys = [
    await admin.call("POST /mcp-keys", { name: "a" }),
    await admin.call("POST /mcp-keys", { name: "b" }),
  ];
  const clients = await Promise.all(keys.map(({ token }) => world.connect({ key: token })));
  for (let n = 0; n < 7; n++) await clients[n % 2]?.call("generate_images", { prompt: `n${n}`, size: "1K" });
  const path = `GET /jobs?caller=${keys[0].id}&state=done&limit=3`;
  const first = await admin.call(path);
  const second = await admin.call(`${path}&cursor=${encodeURIComponent(first.cursor)}`);
  assert.deepEqual([first, second].map(({ items }) => items.map(({ what }: Loose) => what)), [[
    "n6",
    "n4",
    "n2",
  ], ["n0"]]);
  for (const query of ["state=failed", "state=partial", "caller=local"]) {
    assert.deepEqual((await admin.call(`GET /jobs?${query}`)).items, []);
  }
});

Deno.test("a pack that made only some of its nodes says so, and why", async () => {
  await using game = await startProject();
  game.write({ bad: knight("a ghost"), good: knight("a knight") });
  game.world.pixellab.setChaos(({ args }) => args.description === "a ghost" ? "billed-failure" : undefined);
  const { jobId } = await game.build();
  const { items } = await adminApi(game.world.server).call("GET /jobs?state=partial");
  assert.deepEqual(items.map(({ id, made, asked, assetIds }: Loose) => [id, made, asked, assetIds.length]), [[
    jobId,
    1,
    2,
    1,
  ]]);
  assert.match(items[0].problems[0].message, /^bad: /);
});

Deno.test("a ZIP from PixelLab's website is imported, and a file over the limit is refused", async () => {
  await using world = await startWorld();
  const admin = adminApi(world.server);
  const zip = zipOf({ "rotations/east.png": dot(2), "rotations/south.png": dot(1) }, {
    character: { name: "Kay" },
  });
  const { items: [{ id, kind, title }] } = await admin.call("POST /assets", new Blob([new Uint8Array(zip)]));
  assert.deepEqual([kind, title], ["character", "Kay"]);
  assert.equal((await admin.call(`GET /assets/${id}/thumbnail`)).isPixelArt, true);
  const request = { method: "POST", headers: AS_ADMIN, body: new Uint8Array(MAX_IMAGE_BYTES + 1) };
  const env = { address: () => "127.0.0.1" };
  assert.equal((await routesOf(world.server.app).request(`${API_PATH}/assets`, request, env)).status, 413);
});
