import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { DAY, MINUTE } from "../../common/clock.ts";
import { sweepLibrary } from "../../core/library/sweep.ts";
import { ARK_ROUTES } from "../../dev/simulators/ark/mod.ts";
import { eventually, startWorld, type World } from "../../dev/harness/world.ts";
import { skipS3, startS3 } from "../../dev/harness/s3_server.ts";
import { dataUrl, fetchBytes, FOX, remote, sentBodies, statusOf } from "./support.ts";

/** Makes an image, lets Ark's link die, restarts, and then opens it and edits it. */
async function assertOutlivesItsLink(world: World) {
  const key = await world.accessKey();
  const [image] = (await (await world.connect({ key })).call("generate_images", FOX)).images;
  const upstream = world.ark.ledger[0]?.url ?? "";
  const original = await fetchBytes(upstream);
  world.clock.skip(7 * DAY);
  await world.restart();
  assert.equal(await statusOf(upstream), 403);
  const client = await world.connect({ key });
  const [listed] = (await client.call("list_images")).images;
  assert.deepEqual([listed.id, listed.kept, listed.expires_at], [image.id, true, image.expires_at]);
  assert.deepEqual(await fetchBytes(listed.url), original);
  assert.match((await client.call("describe_image", { image: image.id })).answer, /^A 1024x1024 jpeg/);
  return { client, listed, original };
}

Deno.test("a kept image opens and can be edited next week, and is deleted after 30 days", async () => {
  await using world = await startWorld();
  const { client, listed, original } = await assertOutlivesItsLink(world);
  await client.call("generate_images", { ...FOX, images: [listed.id, listed.url] });
  assert.deepEqual(sentBodies(world)[1].image, Array(2).fill(dataUrl(original, "image/jpeg")));
  world.clock.skip(24 * DAY);
  assert.equal(await statusOf(listed.url), 410);
  await eventually(() => {
    world.clock.skip(MINUTE);
    return !readdirSync(join(world.folder, "data", "files")).includes(listed.id);
  });
  const [edit, old] = (await client.call("list_images")).images;
  assert.deepEqual([old.expired, old.url, await statusOf(edit.url)], [true, undefined, 200]);
  assert.equal((await client.fail("generate_images", { ...FOX, images: [old.id] })).code, "image_expired");
});

Deno.test("a kept file needs its signature, and its type comes from its bytes", async () => {
  await using world = await startWorld();
  const client = await remote(world);
  const [{ url }] = (await client.call("generate_images", { ...FOX, output_format: "png" })).images;
  const headersOf = async (url: string) => {
    const { headers } = await fetch(url, { method: "HEAD" });
    return [headers.get("content-type"), headers.get("x-content-type-options")];
  };
  assert.deepEqual(await headersOf(url), ["image/png", "nosniff"]);
  for (
    const altered of [url.split("?")[0], url.replace("expires=", "expires=9"), url.replace(".png", ".html")]
  ) {
    assert.equal(await statusOf(altered), 403);
  }
  const svg = '<svg width="20" height="20"></svg>';
  world.ark.network.inject(ARK_ROUTES.download, { kind: "reply", status: 200, body: svg });
  const [disguised] = (await client.call("generate_images", FOX)).images;
  assert.deepEqual(await headersOf(disguised.url), ["application/octet-stream", "nosniff"]);
});

Deno.test("a file that cannot be deleted holds up no other", async () => {
  await using world = await startWorld();
  const client = await remote(world);
  const files = join(world.folder, "data", "files");
  const [stuck] = (await client.call("generate_images", FOX)).images;
  await client.call("generate_images", { ...FOX, repeat: true });
  await Deno.remove(join(files, stuck.id));
  await Deno.mkdir(join(files, stuck.id, "inner"), { recursive: true });
  world.clock.skip(31 * DAY);
  await sweepLibrary(world.server.app);
  world.clock.skip(11 * MINUTE);
  await sweepLibrary(world.server.app);
  await eventually(() => readdirSync(files).length === 1);
  await eventually(() =>
    world.logs.some(({ event, asset }) => event === "sweep_failed" && asset === stuck.id)
  );
});

for (const [caller, copy] of [["remote", "kept"], ["local", "path"]] as const) {
  Deno.test(`a ${caller} caller's failed copy fails nothing, and is made later`, async () => {
    await using world = await startWorld();
    const client = await (caller === "local" ? world.local() : remote(world));
    world.ark.failDownloads(2, 404);
    const job = await client.call("generate_images", FOX);
    const [image] = job.images;
    assert.deepEqual([job.state, image[copy], image.url], ["done", undefined, world.ark.ledger[0]?.url]);
    assert.match(image.copy_error, /HTTP 404/);
    const later = await eventually(async () => {
      world.clock.skip(MINUTE);
      const [listed] = (await client.call("list_images")).images;
      return listed[copy] && listed;
    });
    assert.deepEqual([later.copy_error, world.ark.ledger.length], [undefined, 1]);
  });
}

Deno.test("on Deploy without a bucket, results carry Ark's own link and expiry", async () => {
  await using world = await startWorld();
  const key = await world.accessKey();
  const server = await world.start();
  server.app.settings.DENO_DEPLOY = true;
  const { structuredContent, content } = await (await world.connect({ key, server })).raw(
    "generate_images",
    FOX,
  );
  const [image] = structuredContent.images;
  assert.deepEqual([image.url, image.kept, image.copy_error], [
    world.ark.ledger[0]?.url,
    undefined,
    undefined,
  ]);
  assert.ok(Date.parse(image.expires_at) <= world.clock.now() + DAY);
  assert.equal(content[1].type, "image");
});

Deno.test(
  { name: "a bucket keeps an image past its link and a restart (needs weed)", ignore: skipS3 },
  async () => {
    await using s3 = await startS3();
    await using world = await startWorld({ env: s3.env });
    const { listed } = await assertOutlivesItsLink(world);
    // The stored input of the description is deleted after its job has answered.
    await eventually(async () => (await s3.keys()).join() === `atelier/${listed.id}`);
    world.clock.skip(24 * DAY);
    await eventually(async () => {
      world.clock.skip(MINUTE);
      return (await s3.keys()).length === 0;
    });

    await world.restart({ AWS_SECRET_ACCESS_KEY: "mistyped" });
    const [unkept] = (await (await remote(world)).call("generate_images", FOX)).images;
    assert.match(unkept.copy_error, /SignatureDoesNotMatch/);
    assert.equal(await statusOf(unkept.url), 200);
  },
);
