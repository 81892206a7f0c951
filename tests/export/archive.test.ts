import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { deflateRawSync } from "node:zlib";
import { array, assert as holds, asyncProperty, constantFrom, nat, oneof, option, tuple } from "fast-check";
import { Zip, ZipDeflate } from "fflate";
import { type Archive, MAX_ARCHIVE_BYTES, readArchive } from "../../clients/pixellab/archive.ts";
import { MAX_ENTRIES } from "../../clients/pixellab/zip.ts";
import { Failure } from "../../common/errors.ts";
import { dot, zipOf } from "./_images.ts";

const outline = ({ states }: Archive) =>
  Object.fromEntries(
    states.flatMap(({ animations }) => animations).map(({ name, clips }) => [name, [...clips.keys()]]),
  );
const frames = (...folders: string[]) =>
  Object.fromEntries(folders.map((folder, shade) => [`animations/${folder}/frame_000.png`, dot(shade)]));
const refuses = (bytes: Uint8Array, message: RegExp) =>
  assert.rejects(readArchive(bytes), { code: "bad_archive", message });

const TWO_STATES = [{
  "Idle/rotations/south.png": dot(1),
  "Idle/animations/walk/south/frame_000.png": dot(2),
  "Idle/portrait.png": dot(5),
  "Idle/vocal/grid.png": dot(6),
  "Idle-1a2b3c4d/rotations/south.png": dot(3),
  "Idle-1a2b3c4d/animations/fall/east/frame_000.png": dot(4),
}, {
  states: [
    { character: { name: "Idle", prompt: "a ranger" }, folder: "Idle" },
    { character: { name: "Fallen" }, folder: "Idle-1a2b3c4d" },
  ],
}] as const;

/** Each state's kind, name and description, and its rotations by the shade of their dots. */
async function statesIn(zip: Uint8Array) {
  const shadeOf = (png: Uint8Array) => [1, 2, 3, 4].find((shade) => Buffer.from(dot(shade)).equals(png));
  return (await readArchive(zip)).states.map(({ kind, name, description, rotations }) =>
    [
      kind,
      name,
      description,
      ...Array.from(rotations, ([direction, { png }]) => `${direction} ${shadeOf(png)}`),
    ].join("|")
  );
}

Deno.test("every state of a character is read, stored, deflated or zipped again inside a folder", async () => {
  const [files, metadata] = TWO_STATES;
  const again = Object.entries({
    ...files,
    "metadata.json": Buffer.from(`\uFEFF${JSON.stringify(metadata)}`),
  })
    .flatMap(([path, bytes]) => [[`hero/${path}`, bytes], [`__MACOSX/hero/${path}`, Uint8Array.of(0)]]);
  for (const zip of [zipOf(...TWO_STATES), zipOf(...TWO_STATES, 6), zipOf(Object.fromEntries(again))]) {
    assert.deepEqual(await statesIn(zip), ["character||a ranger|south 1", "character|Fallen||south 3"]);
    const archive = await readArchive(zip);
    assert.deepEqual(outline(archive), { walk: ["south"], fall: ["east"] });
    assert.deepEqual(archive.states.map(({ portrait }) => portrait?.png), [dot(5), undefined]);
    assert.match(archive.unrecognised.join(), /^(hero\/)?Idle\/vocal\/grid.png$/);
  }
});

Deno.test("the older layout has its one state at the root", async () => {
  const zip = zipOf({ "rotations/east.png": dot(2), "rotations/south.png": dot(1) }, {
    character: { name: "Kay" },
  });
  assert.deepEqual(await statesIn(zip), ["character|Kay||south 1|east 2"]);
});

Deno.test("objects are matched with folders that their metadata does not name", async () => {
  const object = (name: string, prompt: string, file: string) => ({
    name,
    prompt,
    rotations: { unknown: `rotations/${file}.png` },
  });
  const single = zipOf({
    "A_rock/rotations/A_rock.png": dot(1),
    "Split_Rock/rotations/Split_Rock.png": dot(2),
  }, {
    objects: [object("Split Rock", "a rock", "Split_Rock"), object("base", "a rock", "A_rock")],
  });
  assert.deepEqual(await statesIn(single), [
    "object||a rock|unknown 1",
    "object|Split Rock|a rock|unknown 2",
  ]);

  const groups = ["lamp", "cart"].map((name) => ({
    folder: `objects/${name}`,
    objects: [object("base", `a ${name}`, "state_1")],
  }));
  const bulk = zipOf({
    "objects/cart/state_1/rotations/state_1.png": dot(1),
    "objects/lamp/state_1/rotations/state_1.png": dot(2),
  }, { groups, objects: groups.flatMap(({ objects }) => objects) });
  assert.deepEqual(await statesIn(bulk), ["object||a cart|unknown 1", "object||a lamp|unknown 2"]);

  const alike = zipOf({ "Lit_up/rotations/unknown.png": dot(1), "other/rotations/unknown.png": dot(2) }, {
    objects: [object("base", "a lamp", "unknown"), object("Lit up", "a lit lamp", "unknown")],
  });
  assert.deepEqual(await statesIn(alike), ["object|Lit up|a lit lamp|unknown 1", "object|other||unknown 2"]);
});

Deno.test("a ZIP written as a stream, with its sizes after each file, is read too", async () => {
  const chunks: Uint8Array[] = [];
  const zip = new Zip((_, chunk) => chunks.push(chunk));
  for (const [name, png] of Object.entries(frames("walk/south", "walk/east"))) {
    const entry = new ZipDeflate(name);
    zip.add(entry);
    entry.push(png, true);
  }
  zip.end();
  assert.deepEqual(outline(await readArchive(Buffer.concat(chunks))), { walk: ["south", "east"] });
});

Deno.test("frames go by their number, and directions by the compass", async () => {
  const files = Object.fromEntries([10, 2, 9].map((n) => [`animations/a/west/frame_${n}.png`, dot(n)]));
  const { states } = await readArchive(zipOf({ ...files, ...frames("a/south") }));
  const animation = states[0]?.animations[0];
  assert.deepEqual([...animation?.clips.keys() ?? []], ["south", "west"]);
  assert.deepEqual(animation?.clips.get("west")?.map(({ png }) => png), [dot(2), dot(9), dot(10)]);
});

Deno.test("a retried direction joins its animation, and a second take is kept apart", async () => {
  const zip = zipOf(frames(
    "walk-0a1b2c3d/east",
    "walk/south",
    "walk-ffffffff/south",
    "walk/north-12345678",
    "jump-11111111/south",
    "jump-22222222/west",
    "level-20260101/south",
  ));
  assert.deepEqual(outline(await readArchive(zip)), {
    "walk": ["south", "east", "north"],
    "walk-ffffffff": ["south"],
    "jump": ["south", "west"],
    "level-20260101": ["south"],
  });
});

Deno.test("an archive past a limit is refused", async () => {
  const empty = new Uint8Array();
  const crowd = Object.fromEntries(Array.from({ length: MAX_ENTRIES + 1 }, (_, n) => [n, empty]));
  await refuses(zipOf(crowd), /over 20000 entries/);
  await refuses(zipOf({ "rotations/south.png": dot(0, 1025, 1) }), /1025x1, over the limit/);

  const vast = Array(17).fill(dot(0, 1024, 1)).concat(dot(0, 1, 1024));
  await refuses(
    zipOf(Object.fromEntries(vast.map((png, n) => [`animations/a/south/frame_${n}.png`, png]))),
    /too many pixels/,
  );

  const giant = Buffer.from(dot(0));
  giant.writeUInt32BE(2 ** 30, 16);
  await refuses(zipOf({ "rotations/south.png": giant }), /over the limit/);
});

Deno.test("a ZIP bomb is stopped by what it inflates to, whatever size it declares", async () => {
  const bomb = Buffer.from(
    zipOf({ "rotations/south.png": deflateRawSync(Buffer.alloc(MAX_ARCHIVE_BYTES + 1)) }),
  );
  // Stored becomes deflated, in the entry's header and in the directory. The declared size stays small.
  bomb.writeUInt16LE(8, 8);
  bomb.writeUInt16LE(8, bomb.lastIndexOf("PK\x01\x02") + 10);
  await refuses(bomb, /unpacks to over 64 MiB/);
});

Deno.test("what is not an archive of sprites is refused with the reason", async () => {
  await refuses(new Uint8Array(), /not a whole ZIP/);
  await refuses(Buffer.from("<html>Bad gateway</html>"), /not a whole ZIP/);
  await refuses(zipOf(...TWO_STATES).subarray(0, -30), /not a whole ZIP/);
  await refuses(zipOf({ "notes.txt": dot(0) }), /no rotations or frames/);
  await refuses(zipOf({ "rotations/south.png": Buffer.from("<svg width='2' height='2'/>") }), /not a PNG/);
  await refuses(zipOf({ "rotations/south.png": dot(0) }, "text"), /metadata is unreadable/);
});

Deno.test("any damage to an archive gives its states or bad_archive, never a crash", async () => {
  const originals = [zipOf(...TWO_STATES), zipOf(...TWO_STATES, 6)];
  const edits = array(tuple(nat(), oneof(nat(255), constantFrom(0, 8, 255))), {
    minLength: 1,
    maxLength: 6,
  });
  const seen = { read: 0, refused: 0 };
  await holds(
    asyncProperty(constantFrom(...originals), edits, option(nat(), { freq: 2 }), check),
    { seed: 4, numRuns: 800 },
  );
  assert.ok(seen.read > 50 && seen.refused > 50, JSON.stringify(seen));

  async function check(original: Uint8Array, edits: [number, number][], cut: number | null) {
    const bytes = new Uint8Array(original.subarray(0, cut === null ? undefined : 1 + cut % original.length));
    for (const [at, value] of edits) bytes[at % bytes.length] = value;
    try {
      await readArchive(bytes);
      seen.read++;
    } catch (error) {
      if (!(error instanceof Failure) || error.code !== "bad_archive") throw error;
      seen.refused++;
    }
  }
});
