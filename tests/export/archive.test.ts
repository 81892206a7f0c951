import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { deflateRawSync } from "node:zlib";
import * as fc from "fast-check";
import { Zip, ZipDeflate } from "fflate";
import { type Archive, MAX_ARCHIVE_BYTES, MAX_ENTRIES, readArchive } from "../../clients/pixellab/archive.ts";
import { Failure } from "../../common/errors.ts";
import { makeBundle } from "../../core/export/bundle.ts";
import { dot, ID, zipOf } from "./_images.ts";

const outline = ({ animations }: Archive) =>
  Object.fromEntries(animations.map(({ name, clips }) => [name, [...clips.keys()]]));
const frames = (...folders: string[]) =>
  Object.fromEntries(folders.map((folder, shade) => [`animations/${folder}/frame_000.png`, dot(shade)]));
const refuses = (bytes: Uint8Array, message: RegExp) =>
  assert.rejects(readArchive(bytes, ID), { code: "bad_archive", message });

const TWO_STATES = [{
  "Idle/rotations/south.png": dot(1),
  "Idle/animations/walk/south/frame_000.png": dot(2),
  "Idle-1a2b3c4d/rotations/south.png": dot(3),
  "Idle-1a2b3c4d/animations/fall/east/frame_000.png": dot(4),
}, {
  states: [
    { character: { id: "another" }, folder: "Idle" },
    { character: { id: ID, directions: 4 }, folder: "Idle-1a2b3c4d" },
  ],
}] as const;

Deno.test("of several states, only the one asked for is read, stored or deflated", async () => {
  for (const level of [0, 6] as const) {
    const archive = await readArchive(zipOf(...TWO_STATES, level), ID);
    assert.deepEqual(archive.rotations.get("south")?.png, dot(3));
    assert.deepEqual(outline(archive), { fall: ["east"] });
    assert.deepEqual(archive.directions, ["south", "east", "north", "west"]);
  }
  await assert.rejects(readArchive(zipOf(...TWO_STATES), "a third"), /only other states/);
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
  assert.deepEqual(outline(await readArchive(Buffer.concat(chunks), ID)), { walk: ["south", "east"] });
});

Deno.test("frames go by their number, and directions by the compass", async () => {
  const files = Object.fromEntries([10, 2, 9].map((n) => [`animations/a/west/frame_${n}.png`, dot(n)]));
  const { animations: [animation] } = await readArchive(zipOf({ ...files, ...frames("a/south") }), ID);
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
  assert.deepEqual(outline(await readArchive(zip, ID)), {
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
  await refuses(dot(0, 1025, 1), /1025x1, over the limit/);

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
  await refuses(new Uint8Array(), /not a whole ZIP or PNG/);
  await refuses(Buffer.from("<html>Bad gateway</html>"), /not a whole ZIP or PNG/);
  await refuses(zipOf(...TWO_STATES).subarray(0, -30), /not a whole ZIP or PNG/);
  await refuses(zipOf({ "notes.txt": dot(0) }), /no rotations or frames/);
  await refuses(zipOf({ "rotations/south.png": Buffer.from("<svg width='2' height='2'/>") }), /not a PNG/);
  await refuses(zipOf({ "rotations/south.png": dot(0) }, "text"), /metadata is unreadable/);
});

Deno.test("any damage to an archive gives an export or bad_archive, never a crash", async () => {
  const originals = [zipOf(...TWO_STATES), zipOf(...TWO_STATES, 6), dot(1, 8)];
  const edits = fc.array(fc.tuple(fc.nat(), fc.oneof(fc.nat(255), fc.constantFrom(0, 8, 255))), {
    minLength: 1,
    maxLength: 6,
  });
  const seen = { exported: 0, refused: 0 };
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...originals), edits, fc.option(fc.nat(), { freq: 2 }), check),
    { seed: 4, numRuns: 800 },
  );
  assert.ok(seen.exported > 50 && seen.refused > 50, JSON.stringify(seen));

  async function check(original: Uint8Array, edits: [number, number][], cut: number | null) {
    const bytes = new Uint8Array(original.subarray(0, cut === null ? undefined : 1 + cut % original.length));
    for (const [at, value] of edits) bytes[at % bytes.length] = value;
    try {
      await makeBundle(await readArchive(bytes, ID), { name: "a", fps: 8 });
      seen.exported++;
    } catch (error) {
      if (!(error instanceof Failure) || error.code !== "bad_archive") throw error;
      seen.refused++;
    }
  }
});

Deno.test("any animation names become plain, distinct file names, and no animation is lost", async () => {
  const piece = fc.constantFrom(
    "..",
    "/",
    "\\",
    "C:",
    '"',
    "\n",
    "\0",
    "still",
    "Walk",
    "walk",
    "-2",
    "_",
    "歩",
    "🙂",
  );
  const name = fc.oneof(fc.array(piece, { minLength: 1, maxLength: 4 }).map((all) => all.join("")), piece);
  await fc.assert(
    fc.asyncProperty(fc.uniqueArray(name, { minLength: 1, maxLength: 6 }), async (names) => {
      const zip = zipOf(frames(...names.map((name) => `${name}/south`)));
      const { files } = await makeBundle(await readArchive(zip, ID), { name: "a", fps: 8 });
      const gifs = [...files.keys()].filter((path) => !/^a\.(png|json|tres)$/.test(path));
      assert.equal(gifs.length, names.length);
      for (const path of gifs) assert.match(path, /^gifs\/(?!still_)[\p{Ll}\p{Lo}\d-]+_south\.gif$/u);
    }),
    { seed: 4, numRuns: 100 },
  );
});
