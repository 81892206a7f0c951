import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { homedir } from "node:os";
import { basename, join } from "node:path";
import * as fc from "fast-check";
import sharp from "sharp";
import { readImageHeader } from "../../common/image_header.ts";
import { bucketAddress } from "../../store/files/bucket.ts";
import { fileStem, pastedPath, saveNew } from "../../store/files/local.ts";

Deno.test("saves made at the same moment overwrite neither each other nor an older file", async () => {
  const dir = await Deno.makeTempDir();
  await Deno.writeTextFile(join(dir, "fox.json"), "mine");
  const contents = ["a", "b", "c", "d"];
  const bases = await Promise.all(
    contents.map((text) => saveNew(dir, "fox", { png: Buffer.from(text), json: Buffer.from(text) })),
  );
  for (const type of ["png", "json"]) {
    assert.deepEqual(bases.map((base) => Deno.readTextFileSync(`${base}.${type}`)), contents);
  }
  assert.equal(Deno.readTextFileSync(join(dir, "fox.json")), "mine");
  assert.equal([...Deno.readDirSync(dir)].length, 9);
  await Deno.remove(dir, { recursive: true });
});

Deno.test("any prompt makes one short, plain file name", async () => {
  assert.equal(fileStem("../A fox, 狐狸!"), "a-fox-狐狸");
  await fc.assert(
    fc.property(fc.string({ unit: "binary", size: "large" }), (prompt) => {
      const stem = fileStem(prompt);
      assert.equal(basename(stem), stem);
      assert.doesNotMatch(stem, /^$|^-|[\s.\\/:*?"<>|\p{Cc}]/u);
      assert.ok(Buffer.byteLength(stem) <= 160);
    }),
    { seed: 5 },
  );
});

Deno.test("paths are read as people paste them", () => {
  assert.equal(pastedPath(' "/a b/c.png" '), "/a b/c.png");
  assert.equal(pastedPath("file:///a%20b/c.png"), "/a b/c.png");
  assert.equal(pastedPath("~/c.png"), `${homedir()}/c.png`);
});

Deno.test("a bucket is found in each usual form of its URL", () => {
  const aws = {
    endPoint: "https://s3.eu-west-1.amazonaws.com",
    bucket: "art",
    prefix: "a/",
    region: "eu-west-1",
  };
  assert.deepEqual(bucketAddress({ url: "https://art.s3.amazonaws.com/a", region: "eu-west-1" }), aws);
  assert.deepEqual(bucketAddress({ url: "https://art.s3.eu-west-1.amazonaws.com/a/" }), aws);
  assert.deepEqual(bucketAddress({ url: "https://s3.eu-west-1.amazonaws.com/art/a" }), aws);
  assert.throws(() => bucketAddress({ url: "https://storage.example" }), /names no bucket/);
});

Deno.test("each format that Ark reads is recognised from its bytes", async () => {
  const image = sharp({ create: { width: 32, height: 16, background: "red", channels: 3 } });
  const avif = await image.clone().avif({ effort: 0 }).toBuffer();
  // HEIC and HEIF share AVIF's container, and differ from it in the brand.
  const branded = (brand: string) => Buffer.from(avif).fill(brand, 8, 12);
  const bmp = Buffer.alloc(54).fill("BM", 0, 2).fill(40, 14, 15).fill(32, 18, 19).fill(16, 22, 23);
  const files = new Map<string, Uint8Array>([["heic", branded("heic")], ["heif", branded("mif1")], [
    "bmp",
    bmp,
  ]]);
  for (const format of ["jpeg", "png", "webp", "tiff", "gif"] as const) {
    files.set(format, await image.clone().toFormat(format).toBuffer());
  }
  for (const [format, bytes] of files) {
    assert.deepEqual(await readImageHeader(bytes), { format, width: 32, height: 16 });
  }
});
