/** A sprite's animations in its export: their directions, names and timing. */
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import Aseprite from "ase-parser";
import { array, assert as holds, asyncProperty, constantFrom, uniqueArray } from "fast-check";
import sharp from "sharp";
import { encodePng } from "../../dev/simulators/pixellab/art/png.ts";
import { cutSheet, mirrored, paint } from "./_images.ts";
import { assertAllShow, bundleOf, figure } from "./_bundle.ts";

const textOf = (bytes?: Uint8Array) => new TextDecoder().decode(bytes);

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
