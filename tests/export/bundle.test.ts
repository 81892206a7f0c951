import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import Aseprite from "ase-parser";
import {
  array,
  assert as holds,
  asyncProperty,
  constantFrom,
  integer,
  property,
  record,
  uniqueArray,
} from "fast-check";
import sharp from "sharp";
import { bundleOne } from "../../core/export/bundle.ts";
import { checkSize, rows, shelves } from "../../core/export/layout.ts";
import { exportOptions } from "../../core/export/options.ts";
import { asset } from "../../core/library/asset.ts";
import { encodePng } from "../../dev/simulators/pixellab/art/png.ts";
import type { Pixels } from "../../dev/simulators/pixellab/mod.ts";
import { assertShows, cutSheet, decode, gifFrames, mirrored, paint, stripOf } from "./_images.ts";

/** A file is an animation's frames, or one image's bytes. */
function bundleOf(given: Record<string, Pixels[] | Uint8Array>, options = {}, named?: object) {
  const groups = new Set(Object.keys(given).flatMap((path) => /^animations\/(.+)\//.exec(path)?.[1] ?? []));
  const details = named ?? { animations: Array.from(groups, (group) => ({ group, name: group })) };
  const files = Object.entries(given).map(([path, file]) => ({
    path,
    frames: Array.isArray(file) ? file.length : undefined,
  }));
  const hero = asset.parse({
    id: "a",
    workspace: "w",
    kind: "character",
    status: "completed",
    name: "Hero",
    createdAt: 0,
    files,
    details,
  });
  const read = ({ path }: { path: string }) => {
    const file = given[path] ?? assert.fail(path);
    return Promise.resolve(Array.isArray(file) ? encodePng(stripOf(file)) : file);
  };
  return bundleOne(
    { asset: hero, read, related: () => assert.fail(), portraits: [] },
    exportOptions.parse(options),
  );
}

const spin = (pictures: Pixels[]) => ({ "animations/spin/unknown": pictures });
const figure = (shade: number, width = 2, height = width) => paint(width, height, (i) => [shade, i, 0]);
const textOf = (bytes?: Uint8Array) => new TextDecoder().decode(bytes);

function assertAllShow(cells: Pixels[] | undefined, pictures: Pixels[]): void {
  assert.equal(cells?.length, pictures.length);
  pictures.forEach((picture, n) => assertShows(cells?.[n] ?? assert.fail(), picture, `frame ${n}`));
}

Deno.test("frames of odd and even sizes all have their centre on one anchor", async () => {
  const pictures = [[3, 3], [4, 7], [9, 2], [1, 1]].map(([w = 0, h = 0]) => paint(w, h, (i) => [i, w, h]));
  const { files, report } = await bundleOf(
    Object.fromEntries(pictures.map((picture, n) => [`animations/${n}/unknown`, [picture, picture]])),
  );
  assert.deepEqual([report.frame_size, report.anchor], [{ width: 9, height: 7 }, { x: 4, y: 3 }]);
  const clips = await cutSheet(files, "hero");
  for (const [n, picture] of pictures.entries()) {
    assertAllShow(clips.get(`${n}`), [picture, picture]);
    assertAllShow(await gifFrames(files.get(`gifs/${n}.gif`)), [picture, picture]);
  }
});

Deno.test("a GIF is exact up to 256 colours in each frame, and keeps time", async () => {
  const pictures = [0, 1, 2, 2].map((blue) => paint(32, 32, (i) => [i * 37 % 256, 0, blue]));
  const { files, report } = await bundleOf(spin(pictures));
  assertAllShow(await gifFrames(files.get("gifs/spin.gif")), pictures);
  assert.equal(report.warnings, undefined);
  const { delay, loop } = await sharp(files.get("gifs/spin.gif")).metadata();
  assert.deepEqual({ delay, loop }, { delay: [130, 120, 130, 120], loop: 0 });
});

Deno.test("what a GIF cannot hold is approximated and reported, and the sheet stays exact", async () => {
  const rich = paint(32, 32, (i) => i === 0 ? [0, 0, 0, 0] : [(i % 32) * 4, (i >> 5) * 4, 9]);
  const misty = paint(32, 32, (i) => i === 0 ? [0, 0, 0, 0] : [200, 100, 7, 200]);
  for (const picture of [rich, misty]) {
    const { files, report } = await bundleOf(spin([picture, picture]));
    assertAllShow((await cutSheet(files, "hero")).get("spin"), [picture, picture]);
    assert.match(report.warnings?.join() ?? "", /approximate.*: spin\./);
    const frames = await gifFrames(files.get("gifs/spin.gif"));
    assert.equal(frames.length, 2);
    for (const { data } of frames) {
      assert.equal(data[3], 0);
      const isNear = (value: number, at: number) =>
        at < 4 || (at % 4 === 3 ? value === 255 : Math.abs(value - (picture.data[at] ?? 0)) <= 16);
      assert.ok(data.every(isNear));
    }
  }
});

Deno.test("palette, grey and opaque PNGs keep their pixels", async () => {
  const picture = paint(4, 4, (i) => [i * 16, i * 16, i * 16]);
  const source = () => sharp(encodePng(picture));
  const kinds = [source().png({ palette: true }), source().removeAlpha(), source().toColourspace("b-w")];
  const pngs = await Promise.all(kinds.map((image) => image.toBuffer()));
  for (const png of pngs) {
    const { files } = await bundleOf({ image: png });
    assertAllShow((await cutSheet(files, "hero")).get("still"), [await decode(png)]);
  }
});

Deno.test("the Godot resource is format 3 text, with a region for each frame", async () => {
  const { files } = await bundleOf({
    "rotations/south": encodePng(figure(0, 4, 6)),
    'animations/Say "hi"]/south': [figure(1), figure(2)],
  }, { fps: 12 });
  assert.equal(
    Buffer.from(files.get("hero.tres") ?? []).toString(),
    `[gd_resource type="SpriteFrames" load_steps=5 format=3]

[ext_resource type="Texture2D" path="hero.png" id="sheet"]

[sub_resource type="AtlasTexture" id="frame_0"]
atlas = ExtResource("sheet")
region = Rect2(0, 0, 4, 6)

[sub_resource type="AtlasTexture" id="frame_1"]
atlas = ExtResource("sheet")
region = Rect2(0, 8, 4, 6)

[sub_resource type="AtlasTexture" id="frame_2"]
atlas = ExtResource("sheet")
region = Rect2(6, 8, 4, 6)

[resource]
animations = [{
"frames": [{
"duration": 1.0,
"texture": SubResource("frame_0")
}],
"loop": false,
"name": &"still_south",
"speed": 12.0
}, {
"frames": [{
"duration": 1.0,
"texture": SubResource("frame_1")
}, {
"duration": 1.0,
"texture": SubResource("frame_2")
}],
"loop": true,
"name": &"say-hi_south",
"speed": 12.0
}]
`,
  );
});

Deno.test("a long strip is folded into a square, and one too large for any sheet names the way out", async () => {
  const cell = { width: 256, height: 256 };
  const { sheet, boxes } = rows([50, 50], cell, 0);
  assert.deepEqual(sheet, { width: 2560, height: 2560 });
  assert.equal(new Set(boxes.map(({ x, y }) => `${x},${y}`)).size, 100);
  assert.match(checkSize(rows([1024], cell, 0), "") || "", /Some phones/);

  const wide = {
    "animations/run/south": [figure(0, 4000, 1)],
    "animations/walk/south": Array(5).fill(figure(0, 1, 4000)),
  };
  await assert.rejects(bundleOf(wide), { code: "export_too_large", message: /animations, from: run, walk/ });
  assert.equal((await bundleOf(wide, { animations: ["Walk"] })).report.animations?.length, 1);
});

Deno.test("whatever the sizes, no two pictures of a sheet are nearer than the padding", () => {
  const size = record({ width: integer({ min: 1, max: 256 }), height: integer({ min: 1, max: 256 }) });
  holds(
    property(array(size, { minLength: 1, maxLength: 30 }), integer({ min: 0, max: 16 }), (sizes, gap) => {
      const lengths = sizes.slice(0, 3).map(({ width }) => 1 + width % 30);
      for (const { sheet, boxes } of [shelves(sizes, gap), rows(lengths, sizes[0] ?? assert.fail(), gap)]) {
        for (const [n, a] of boxes.entries()) {
          assert.ok(a.x + a.width <= sheet.width && a.y + a.height <= sheet.height);
          for (const b of boxes.slice(n + 1)) {
            const apart = Math.max(
              b.x - a.x - a.width,
              a.x - b.x - b.width,
              b.y - a.y - a.height,
              a.y - b.y - b.height,
            );
            assert.ok(apart >= gap);
          }
        }
      }
    }),
    { seed: 4, numRuns: 100 },
  );
});

const FIGHTER = {
  "rotations/south": encodePng(figure(1, 5)),
  "rotations/east": encodePng(figure(2, 5)),
  "rotations/west": encodePng(figure(3, 5)),
  "animations/attack/east": [figure(4, 6, 5), figure(5, 6, 5)],
  "animations/walk/east": [figure(6, 5), figure(7, 5), figure(8, 5)],
};
const SWIFT_ATTACK = { playback: [{ animation: " Attack", fps: 20, loop: false }] };

Deno.test("mirror fills a missing side from the other, and never replaces one that was drawn", async () => {
  const { files, report } = await bundleOf(FIGHTER, {
    mirror: true,
    playback: [{ animation: "walk", mirror: false }],
  });
  const clips = await cutSheet(files, "hero");
  assertAllShow(clips.get("attack_west"), FIGHTER["animations/attack/east"].map(mirrored));
  assertAllShow(clips.get("attack_east"), FIGHTER["animations/attack/east"]);
  assertAllShow(clips.get("still_west"), [figure(3, 5)]);
  assert.deepEqual(
    report.animations?.map((
      { missing_directions, mirrored_directions },
    ) => [missing_directions, mirrored_directions]),
    [[undefined, undefined], [["south"], ["west"]], [["south", "west"], undefined]],
  );
});

Deno.test("an animation's own speed and looping reach the atlas, Godot and its GIF", async () => {
  const { files, report } = await bundleOf(FIGHTER, SWIFT_ATTACK);
  assert.deepEqual(report.animations?.map(({ fps, loop }) => [fps, loop]), [[undefined, undefined], [
    20,
    false,
  ], [undefined, undefined]]);
  const { frames, meta } = JSON.parse(textOf(files.get("hero.json")));
  assert.deepEqual(
    meta.frameTags.slice(3).map((
      { name, from, repeat }: Record<string, string>,
    ) => [name, frames[from ?? ""].duration, repeat]),
    [["attack_east", 50, "1"], ["walk_east", 125, undefined]],
  );
  assert.match(textOf(files.get("hero.tres")), /"loop": false,\n"name": &"attack_east",\n"speed": 20\.0/);
  const { delay, loop } = await sharp(files.get("gifs/attack_east.gif")).metadata();
  assert.deepEqual({ delay, loop }, { delay: [50, 50], loop: 1 });
  await assert.rejects(
    async () => await bundleOf(FIGHTER, { playback: [{ animation: "run" }] }),
    /from: still, attack, walk/,
  );
});

Deno.test("another parser reads the Aseprite file back pixel for pixel, with its tags and times", async () => {
  const { files } = await bundleOf({
    ...FIGHTER,
    "animations/歩/south": [paint(3, 3, (i) => [i, 9, 9, 100])],
  }, SWIFT_ATTACK);
  const bytes = Buffer.from(files.get("hero.aseprite") ?? []);
  const file = new Aseprite(bytes, "hero");
  file.parse();
  assert.deepEqual([file.fileSize, file.width, file.height, file.colorDepth], [bytes.length, 6, 5, 32]);
  assert.deepEqual(file.layers.map(({ name, opacity, flags }) => [name, opacity, flags.visible]), [[
    "hero",
    255,
    true,
  ]]);
  const clips = await cutSheet(files, "hero");
  assert.deepEqual(file.tags.map(({ name }) => name), [...clips.keys()]);
  assert.deepEqual(file.tags.map(({ repeat }) => repeat), [1, 1, 1, 1, 0, 0]);
  for (const { name, from, to } of file.tags) {
    const frames = file.frames.slice(from, to + 1);
    const cels = frames.flatMap(({ cels }) => cels);
    assert.ok(cels.every(({ xpos, ypos, opacity }) => xpos === 0 && ypos === 0 && opacity === 255));
    assert.deepEqual(
      cels.map(({ w, h, rawCelData }) => ({ width: w, height: h, data: rawCelData })),
      clips.get(name),
    );
    assert.ok(frames.every(({ frameDuration }) => frameDuration === (name === "attack_east" ? 50 : 125)));
  }
  assertAllShow(clips.get("walk_east"), FIGHTER["animations/walk/east"]);
});

Deno.test("a direction made later joins its namesake, and a second take is kept apart", async () => {
  const animations = ["a", "b", "c"].map((group) => ({ group, name: "Walk" }));
  const { files } = await bundleOf(
    {
      "animations/c/south": [figure(3)],
      "animations/a/south": [figure(1)],
      "animations/b/east": [figure(2)],
    },
    {},
    { animations },
  );
  const clips = await cutSheet(files, "hero");
  assert.deepEqual([...clips.keys()], ["walk_south", "walk_east", "walk-2_south"]);
  assertAllShow(clips.get("walk_south"), [figure(1)]);
});

Deno.test("any animation names become plain, distinct file names, and no animation is lost", async () => {
  const piece = constantFrom(...'.. / \\ C: " \n \0 still Walk walk -2 _ 歩 🙂 ❤️ con NUL com1'.split(" "));
  const name = array(piece, { minLength: 1, maxLength: 3 }).map((all) => all.join(""));
  await holds(
    asyncProperty(uniqueArray(name, { minLength: 1, maxLength: 6 }), async (names) => {
      const { files } = await bundleOf(
        Object.fromEntries(names.map((_, n) => [`animations/${n}/unknown`, [figure(n)]])),
        { name: names[0] },
        { animations: names.map((name, n) => ({ group: `${n}`, name })) },
      );
      assert.equal(files.size, 4 + names.length);
      for (const path of files.keys()) {
        assert.match(path, /^(gifs\/)?(?!(con|nul|com1)\.)[\p{Ll}\p{Lo}\d][\p{Ll}\p{Lo}\d_-]*\.[a-z]+$/u);
      }
    }),
    { seed: 4, numRuns: 100 },
  );
});
