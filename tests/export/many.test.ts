import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { startWorld } from "../../dev/harness/world.ts";
import { assertShows, type Atlas, crop, cutSheet, decode, dot, zipOf } from "./_images.ts";
import { filesAt, filesIn } from "./_knight.ts";
import { icon, put, putMeadow } from "./_library.ts";

async function iconsIn(files: Map<string, Uint8Array>, name: string) {
  const atlas: Atlas = JSON.parse(new TextDecoder().decode(files.get(`${name}.json`)));
  const sheet = await decode(files.get(atlas.meta.image));
  return new Map(
    Object.entries(atlas.frames).map(([name, { frame: { x, y, w, h } }]) => [name, crop(sheet, x, y, w, h)]),
  );
}

Deno.test("tags with spaces around them choose the same assets as in list_assets", async () => {
  await using world = await startWorld();
  await put(world, { name: "sword", tags: ["items"] }, { image: icon(1) });

  const result = await (await world.local()).call("export_asset", { tags: [" Items "] });
  assert.equal(result.folder, join(world.folder, "output", "items"));
  assert.deepEqual(result.assets.map(({ frame }: Record<string, string>) => frame), ["sword"]);
});

Deno.test("small assets share one atlas under their own names, and the rest get a folder each", async () => {
  await using world = await startWorld();
  const tags = ["Items"];
  const names = ["sword", "health_potion", "❤️", "💔", "con", "sword", "__proto__"];
  for (const [n, name] of names.entries()) {
    await put(world, { name, tags }, { image: icon(n, 8 + n, 20 - n) });
  }
  await put(world, { name: "nul", tags, kind: "upload" }, { image: icon(9, 300) });
  await put(world, { tags, status: "failed", error: "heavy load" }, {});
  await put(world, { name: "theirs", tags, workspace: "another" }, { image: icon(9) });
  const meadow = await putMeadow(world);

  const result = await (await world.local()).call("export_asset", { tags, ids: [meadow, meadow] });
  assert.equal(result.folder, join(world.folder, "output", "items"));
  const frames = names.with(5, "sword-2");
  assert.deepEqual(result.assets.map(({ frame, folder }: Record<string, string>) => frame ?? folder), [
    ...frames,
    "nul-file",
    "meadow",
  ]);
  assert.match(result.warnings.join(), /^Left out: .* failed \(heavy load\)[^,]*$/);
  const files = filesIn(result.folder);
  const icons = await iconsIn(files, "items");
  for (const [n, name] of frames.entries()) {
    assertShows(icons.get(name) ?? assert.fail(name), icon(n, 8 + n, 20 - n), name);
  }
  for (
    const path of ["godot/u2764.tres", "godot/con-file.tres", "nul-file/nul-file.png", "meadow/meadow.tsx"]
  ) {
    assert.ok(files.has(path), path);
  }
});

Deno.test("a link to many assets is short, and holds the same files", async () => {
  await using world = await startWorld();
  const client = await world.connect({ key: await world.accessKey({ workspace: "team" }) });
  const ids = await Promise.all(
    Array.from(
      { length: 30 },
      (_, n) => put(world, { name: `gem ${n}`, workspace: "team" }, { image: icon(n) }),
    ),
  );
  const { download_url } = await client.call("export_asset", { ids, name: "Gems" });
  assert.ok(download_url.length < 150);
  const icons = await iconsIn(await filesAt(download_url, "gems"), "gems");
  assertShows(icons.get("gem 29") ?? assert.fail(), icon(29), "gem 29");

  assert.equal(
    (await client.fail("export_asset", { ids: [...ids, await putMeadow(world)] })).code,
    "resource_not_found",
  );
  assert.equal((await client.fail("export_asset", { tags: ["none"] })).code, "nothing_to_export");
  for (const args of [{}, { id: ids[0], ids }, { ids, update: true }]) {
    assert.equal((await client.fail("export_asset", args)).code, "invalid_arguments");
  }
});

Deno.test("update puts new art at the same paths, and never over a hand edit", async () => {
  await using world = await startWorld();
  const client = await world.local();
  const [first, second] = await Promise.all([1, 2].map((shade) => put(world, {}, { image: icon(shade) })));
  const { folder } = await client.call("export_asset", { id: first, name: "Hero" });
  const updated = await client.call("export_asset", { id: second, name: "Hero", update: true });
  assert.deepEqual([updated.folder, updated.written], [folder, 2]);
  assertShows(await decode(readFileSync(join(folder, "hero.png"))), icon(2), "the new art");

  writeFileSync(join(folder, "hero.aseprite"), "mine");
  const before = filesIn(folder);
  const same = await client.call("export_asset", { id: second, name: "Hero", update: true });
  assert.match(same.warnings[0], /left as they are: hero.aseprite/);
  const { code, message } = await client.fail("export_asset", { id: first, name: "Hero", update: true });
  assert.equal(code, "export_conflict");
  assert.match(message, /Changed since the last export: hero.aseprite\./);
  assert.deepEqual(filesIn(folder), before);
});

Deno.test("a font gets its TTF, and a character the portraits made from it", async () => {
  await using world = await startWorld();
  const client = await world.local();
  const ttf = Buffer.from("\0\x01\0\0 glyphs");
  const font = await client.call("export_asset", {
    id: await put(world, { kind: "font", name: "Runes" }, { font: ttf, image: icon(1) }),
  });
  assert.deepEqual(font.files, { font: "runes.ttf", image: "runes.png" });
  assert.deepEqual(readFileSync(join(font.folder, "runes.ttf")), ttf);

  const id = await put(world, { kind: "character", name: "Kay" }, { "rotations/south": icon(1) });
  for (const shade of [2, 3]) await put(world, { kind: "portrait", parents: [id] }, { image: icon(shade) });
  const { folder, files } = await client.call("export_asset", { id });
  assertShows(await decode(readFileSync(join(folder, files.portrait))), icon(3), "the newest");
  assertShows(await decode(readFileSync(join(folder, "kay-portrait-2.png"))), icon(2), "the older");
});

Deno.test("a split's background is exported with the layers that are left of it", async () => {
  await using world = await startWorld();
  const box = { x: 2, y: 3, width: 4, height: 4 };
  const cat = await put(world, { kind: "layer", name: "Cat", details: { z: 1, box } }, { image: icon(2, 4) });
  const id = await put(world, { kind: "layer", name: "Poster", details: { z: 0, layers: [cat, "gone"] } }, {
    image: icon(1),
  });
  const { folder, files, warnings } = await (await world.local()).call("export_asset", { id });
  const written = filesIn(folder);
  assertShows(crop(await decode(written.get(files.image)), 2, 3, 4, 4), icon(2, 4), "the merged cat");
  assert.ok(written.has(files.openraster) && written.has("layers/01-cat.png"));
  assert.match(warnings[0], /^1 of its layers/);
});

Deno.test("a ZIP from PixelLab's website becomes assets that export whole, and a damaged one adds nothing", async () => {
  await using world = await startWorld();
  const client = await world.local();
  const path = join(world.folder, "ranger (1).ZIP");
  const source = `"${path}"`;
  const entries = {
    "Idle/rotations/south.png": dot(1),
    "Idle/portrait.png": dot(2),
    "Idle/vocal/grid.png": dot(3),
    "Idle/animations/Walk/south/frame_000.png": dot(4),
    "Idle/animations/Walk/south/frame_001.png": dot(5, 4),
    "Fallen/rotations/south.png": dot(6),
  };
  const damaged = zipOf({ ...entries, "Fallen/rotations/south.png": dot(6).subarray(0, 45) });
  writeFileSync(path, damaged);
  assert.equal((await client.fail("add_asset", { source })).code, "bad_archive");
  assert.deepEqual((await client.call("list_assets")).assets, []);

  const metadata = { states: [{ folder: "Idle", character: { name: "Idle", prompt: "a ranger" } }] };
  writeFileSync(path, zipOf(entries, metadata));
  const remote = await world.connect({ key: await world.accessKey() });
  assert.match((await remote.call("add_asset", { source })).note, /cannot read that path/);
  const { id, kind, others, note } = await client.call("add_asset", { source });
  assert.deepEqual([kind, others.length, others[0].name], ["character", 1, "Fallen"]);
  assert.match(note, /left out: "Idle\/vocal\/grid.png"/);
  const result = await client.call("export_asset", { id });
  const files = filesIn(result.folder);
  const walk = (await cutSheet(files, "a-ranger")).get("walk_south") ?? [];
  for (const [n, png] of [dot(4), dot(5, 4)].entries()) {
    assertShows(walk[n] ?? assert.fail(), await decode(png), `frame ${n}`);
  }
  assertShows(await decode(files.get(result.files.portrait)), await decode(dot(2)), "the portrait");
});
