import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import sharp from "sharp";
import { readArchive } from "../../clients/pixellab/archive.ts";
import { makeBundle } from "../../core/export/bundle.ts";
import { chooseAnimations, layOut } from "../../core/export/layout.ts";
import { encodePng } from "../../dev/simulators/pixellab/art/png.ts";
import type { Pixels } from "../../dev/simulators/pixellab/mod.ts";
import { assertShows, cutSheet, decode, dot, gifFrames, ID, paint, zipOf } from "./_images.ts";

async function bundleOf(files: Record<string, Uint8Array>, fps = 8) {
  return await makeBundle(await readArchive(zipOf(files), ID), { name: "hero", fps });
}

function spin(pngs: Uint8Array[]) {
  return Object.fromEntries(pngs.map((png, n) => [`animations/spin/unknown/frame_${n}.png`, png]));
}

function assertAllShow(cells: Pixels[] | undefined, pictures: Pixels[]): void {
  assert.equal(cells?.length, pictures.length);
  pictures.forEach((picture, n) => assertShows(cells?.[n] ?? assert.fail(), picture, `frame ${n}`));
}

Deno.test("frames of odd and even sizes all have their centre on one anchor", async () => {
  const pictures = [[3, 3], [4, 7], [9, 2], [1, 1]].map(([w = 0, h = 0]) => paint(w, h, (i) => [i, w, h]));
  const { files, report } = await bundleOf(spin(pictures.map(encodePng)));
  assert.deepEqual([report.frame_size, report.anchor], [{ width: 9, height: 7 }, { x: 4, y: 3 }]);
  assertAllShow((await cutSheet(files, "hero")).get("spin"), pictures);
  assertAllShow(await gifFrames(files.get("gifs/spin.gif")), pictures);
});

Deno.test("a GIF is exact up to 256 colours in each frame, and keeps time", async () => {
  const pictures = [0, 1, 2, 2].map((blue) => paint(32, 32, (i) => [i * 37 % 256, 0, blue]));
  const { files, report } = await bundleOf(spin(pictures.map(encodePng)));
  assertAllShow(await gifFrames(files.get("gifs/spin.gif")), pictures);
  assert.equal(report.warnings, undefined);
  const { delay, loop } = await sharp(files.get("gifs/spin.gif")).metadata();
  assert.deepEqual({ delay, loop }, { delay: [130, 120, 130, 120], loop: 0 });
});

Deno.test("what a GIF cannot hold is approximated and reported, and the sheet stays exact", async () => {
  const rich = paint(32, 32, (i) => i === 0 ? [0, 0, 0, 0] : [(i % 32) * 4, (i >> 5) * 4, 9]);
  const misty = paint(32, 32, (i) => i === 0 ? [0, 0, 0, 0] : [200, 100, 7, 200]);
  for (const picture of [rich, misty]) {
    const { files, report } = await bundleOf(spin([encodePng(picture), encodePng(picture)]));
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
  const { files } = await bundleOf(spin(pngs));
  assertAllShow((await cutSheet(files, "hero")).get("spin"), await Promise.all(pngs.map(decode)));
});

Deno.test("the Godot resource is format 3 text, with a region for each frame", async () => {
  const { files } = await bundleOf({
    "rotations/south.png": dot(0, 4, 6),
    'animations/Say "hi"]/south/frame_000.png': dot(1),
    'animations/Say "hi"]/south/frame_001.png': dot(2),
  }, 12);
  assert.equal(
    Buffer.from(files.get("hero.tres") ?? []).toString(),
    `[gd_resource type="SpriteFrames" load_steps=5 format=3]

[ext_resource type="Texture2D" path="hero.png" id="sheet"]

[sub_resource type="AtlasTexture" id="frame_0"]
atlas = ExtResource("sheet")
region = Rect2(0, 0, 4, 6)

[sub_resource type="AtlasTexture" id="frame_1"]
atlas = ExtResource("sheet")
region = Rect2(0, 6, 4, 6)

[sub_resource type="AtlasTexture" id="frame_2"]
atlas = ExtResource("sheet")
region = Rect2(4, 6, 4, 6)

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

Deno.test("a long strip is folded into a square, and one too large for any sheet names the way out", () => {
  const plan = (count: number, wanted?: string[]) => {
    const frame = { png: dot(0), width: 256, height: 256 };
    const animations = ["run", "walk"].map((name) => ({
      name,
      clips: new Map([["south", Array.from({ length: count }, () => frame)]]),
    }));
    return layOut(
      chooseAnimations({ directions: [], rotations: new Map(), animations, unrecognised: 0 }, wanted),
    );
  };
  const { sheet, clips } = plan(50);
  assert.deepEqual(sheet, { width: 2560, height: 2560 });
  assert.equal(new Set(clips.flatMap(({ cells }) => cells).map(({ x, y }) => `${x},${y}`)).size, 100);
  assert.throws(() => plan(1024), {
    code: "export_too_large",
    message: /animations, from: still, run, walk/,
  });
  assert.deepEqual(plan(1024, ["Walk"]).sheet, { width: 8192, height: 8192 });
});
