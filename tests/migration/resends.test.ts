import assert from "node:assert/strict";
import { join } from "node:path";
import type { Args } from "../../dev/harness/client.ts";
import { hasRelease, releaseOverStdio } from "../../dev/harness/release.ts";
import { World } from "../../dev/harness/world.ts";
import { halves } from "../library/support.ts";
import { dataUrl, FOX, picture } from "../seedream/support.ts";

Deno.test(
  "a call that is sent again across the upgrade is not paid twice",
  { ignore: !hasRelease },
  async () => {
    await using world = new World({});
    const { ark, pixellab } = world;
    // This release strips the metadata, so it sends other bytes than the older one did.
    const photo = await halves().withExif({ IFD0: { Make: "Camera" } }).png().toBuffer();
    const path = join(world.folder, "photo.png");
    await Deno.writeFile(path, photo);
    const large = join(world.folder, "large.png");
    await halves().resize(2200, 1650).png({ compressionLevel: 0 }).toFile(large);
    const link = "https://images.example/a.png?v=1";

    const old = await releaseOverStdio(world);
    const [{ id: drawn }] = (await old.call("generate_images", FOX)).images;
    const review = await old.call("create_1_direction_object", { description: "a potion", size: 64 });
    await old.call("get_object", { object_id: review.id, wait_seconds: 10 });
    const background_image = JSON.stringify({ type: "base64", base64: path });
    const calls: [string, Args][] = [
      ["generate_images", FOX],
      ["generate_images", { ...FOX, images: [path, dataUrl(photo), drawn, link] }],
      ["generate_images", { ...FOX, images: [path] }],
      ...[path, large, drawn, link].map((image): [string, Args] => ["describe_image", { image }]),
      ["select_object_frames", { object_id: review.id, indices: [0] }],
      ["create_character", { description: "a golem", reference_image_base64: path }],
      ["create_map_object", { description: "a barrel", background_image }],
    ];
    const jobIds = await Array.fromAsync(calls, async (call) => (await old.call(...call)).jobId);
    await old.close();
    const made = () => [ark.ledger.length, ark.chats.length, pixellab.ledger.length, pixellab.assets.size];
    const before = made();

    world.server = await world.start();
    const client = await world.local();
    for (const [at, call] of calls.entries()) {
      const { jobId, repeated } = await client.call(...call);
      assert.deepEqual([jobId, repeated], [jobIds[at], true], JSON.stringify(call).slice(0, 200));
    }
    assert.deepEqual(made(), before);

    assert.equal((await client.call("describe_image", { image: link, repeat: true })).repeated, undefined);
    await Deno.writeFile(path, await picture());
    for (const call of calls.filter((call) => JSON.stringify(call).includes("photo.png"))) {
      assert.equal((await client.call(...call)).repeated, undefined, call[0]);
    }
  },
);
