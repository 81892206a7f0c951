/** The pixels and layout of a sprite's exported files. */
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { array, assert as holds, integer, property, record } from "fast-check";
import sharp from "sharp";
import { checkSize, rows, shelves } from "../../core/export/layout.ts";
import { encodePng } from "../../dev/simulators/pixellab/art/png.ts";
import type { Pixels } from "../../dev/simulators/pixellab/mod.ts";
import { cutSheet, decode, gifFrames, paint } from "./_images.ts";
import { assertAllShow, bundleOf, figure } from "./_bundle.ts";

const spin = (pictures: Pixels[]) => ({ "animations/spin/unknown": pictures });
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
