import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { randomBytes } from "node:crypto";
import { homedir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { crc32 } from "node:zlib";
import sharp from "sharp";
import { fitImage } from "../../core/library/fitting.ts";
import { memoryMb } from "../../dev/bench/measure.ts";
import { startWorld } from "../../dev/harness/world.ts";
import { findFile, outputFolder, pastedPath, saveNew } from "../../store/files/local.ts";
import { colourAt, coloursIn, halves, HEIC, phonePhoto } from "./support.ts";

const FIT = { formats: ["png", "jpeg"] };

Deno.test("a phone photo is scaled to fit, turned upright, and loses its position", async () => {
  const photo = await phonePhoto(8064, 6048);
  assert.ok(photo.includes("SecretCam"));
  const { bytes, width, height, note } = await fitImage("It", photo, { ...FIT, maxSide: 1024 });
  const { exif, orientation, icc, ...size } = await sharp(bytes).metadata();
  assert.deepEqual([width, height, size.width, size.height], [768, 1024, 768, 1024]);
  assert.deepEqual([exif, orientation, icc], [undefined, undefined, undefined]);
  assert.deepEqual([await colourAt(bytes, 0.5, 0.2), await colourAt(bytes, 0.5, 0.8)], ["red", "blue"]);
  assert.match(note ?? "", /from 6048x8064 to 768x1024/);
});

Deno.test(
  "adding a photo of 24 megapixels takes under 250 MB",
  { ignore: Deno.build.os !== "linux" },
  async () => {
    await using world = await startWorld();
    const client = await world.stdio();
    const source = join(world.folder, "photo.jpg");
    await Deno.writeFile(source, await phonePhoto(6000, 4000));
    const before = memoryMb(client.pid, "VmHWM");
    await client.call("add_asset", { source });
    const taken = memoryMb(client.pid, "VmHWM") - before;
    assert.ok(taken < 250, `${taken} MB`);
  },
);

Deno.test("a JPEG keeps the resolution of its colour when its metadata goes", async () => {
  for (const chromaSubsampling of ["4:2:0", "4:4:4"]) {
    const photo = await halves().withMetadata().jpeg({ chromaSubsampling }).toBuffer();
    const fitted = await sharp((await fitImage("It", photo, FIT)).bytes).metadata();
    assert.deepEqual([fitted.exif, fitted.chromaSubsampling], [undefined, chromaSubsampling]);
  }
});

Deno.test("a HEIC that is stored on its side, as phones do, is turned upright", async () => {
  const file = await Deno.readFile(new URL("red_over_blue.heic", import.meta.url));
  const { bytes, width, height } = await fitImage("It", file, FIT);
  assert.deepEqual([width, height, await colourAt(bytes, 0.5, 0.2), await colourAt(bytes, 0.5, 0.8)], [
    48,
    64,
    "red",
    "blue",
  ]);
});

Deno.test("metadata goes even from an image that fits, and a clean one is left untouched", async () => {
  const fit = { formats: ["png", "jpeg", "webp"] };
  for (const format of ["png", "jpeg", "webp"] as const) {
    const clean = await halves().toFormat(format).toBuffer();
    assert.equal((await fitImage("It", clean, fit)).bytes, clean);
    const tagged = await halves().withExif({ IFD0: { Make: "SecretCam" } }).toFormat(format).toBuffer();
    assert.ok(tagged.includes("SecretCam"));
    assert.ok(!Buffer.from((await fitImage("It", tagged, fit)).bytes).includes("SecretCam"), format);
  }
  const png = await halves().png().toBuffer();
  const note = Buffer.from("\0\0\0\x0etEXtMake\0SecretCam0000");
  note.writeUInt32BE(crc32(note.subarray(4, -4)), note.length - 4);
  const notedLast = Buffer.concat([png.subarray(0, -12), note, png.subarray(-12)]);
  assert.ok(!Buffer.from((await fitImage("It", notedLast, fit)).bytes).includes("SecretCam"));
});

Deno.test("what follows the pixels goes too, such as a motion photo's video", async () => {
  const fit = { formats: ["png", "jpeg", "webp"] };
  const noise = sharp(randomBytes(96 * 96 * 3), { raw: { width: 96, height: 96, channels: 3 } });
  const progressive = await noise.clone().jpeg({ progressive: true }).toBuffer();
  const comment = Buffer.from("\xff\xfe\0\x0bSecretCam\xff\xd9", "latin1");
  const files = [Buffer.concat([progressive.subarray(0, -2), comment])];
  const others = (["png", "jpeg", "webp"] as const).map((as) => noise.clone().toFormat(as).toBuffer());
  for (const clean of [progressive, ...await Promise.all(others)]) {
    assert.equal((await fitImage("It", clean, fit)).bytes, clean);
    files.push(Buffer.concat([clean, Buffer.from("ftypmp42 SecretCam \xff\xd9", "latin1")]));
  }
  for (const file of files) {
    assert.ok(!Buffer.from((await fitImage("It", file, fit)).bytes).includes("SecretCam"));
  }
});

Deno.test("WebP, HEIC, AVIF, GIF and TIFF are converted, keeping any transparency", async () => {
  const files = await Promise.all(
    (["webp", "avif", "gif", "tiff"] as const).map((format) => halves().toFormat(format).toBuffer()),
  );
  for (const file of [HEIC, ...files]) {
    const { bytes, format, width, height } = await fitImage("It", file, { formats: ["png"] });
    assert.deepEqual([format, (await sharp(bytes).metadata()).format, width, height], ["png", "png", 64, 48]);
    assert.deepEqual([await colourAt(bytes, 0.2, 0.5), await colourAt(bytes, 0.8, 0.5)], ["red", "blue"]);
  }
  assert.equal((await fitImage("It", HEIC, FIT)).format, "jpeg");
  const clear = await halves().ensureAlpha(0.5).webp().toBuffer();
  assert.ok(
    (await sharp((await fitImage("It", clear, { formats: ["jpeg", "png"] })).bytes).metadata()).hasAlpha,
  );
});

Deno.test("pixel art is never smoothed, and a sprite that is too large is refused", async () => {
  const squares = Uint8Array.from({ length: 31 * 31 }, (_, at) => at % 2 * 255);
  const art = await sharp(squares, { raw: { width: 31, height: 31, channels: 1 } }).resize(310, 310, {
    kernel: "nearest",
  }).png().toBuffer();
  const { bytes, width } = await fitImage("It", art, { ...FIT, maxSide: 100 });
  assert.deepEqual([width, await coloursIn(bytes)], [100, await coloursIn(art)]);
  await assert.rejects(
    fitImage("It", art, { ...FIT, maxSide: 100, pixelArt: true }),
    /310x310, and at most 100x100/,
  );
});

Deno.test("an image over a limit of bytes is brought under it", async () => {
  for (const channels of [3, 4] as const) {
    const noise = await sharp(randomBytes(400 * 400 * channels), {
      raw: { width: 400, height: 400, channels },
    }).png().toBuffer();
    const { bytes, format } = await fitImage("It", noise, { ...FIT, maxBytes: 50_000 });
    assert.deepEqual([bytes.length <= 50_000, format], [true, channels === 3 ? "jpeg" : "png"]);
  }
});

Deno.test("bombs, damaged files and things that are no image are refused", async () => {
  const bomb = await halves().png().toBuffer();
  bomb.writeUInt32BE(50_000, 16);
  bomb.writeUInt32BE(50_000, 20);
  const webp = await halves().webp().toBuffer();
  const refusals = [
    [bomb, /50000x50000, over the limit of 64 megapixels/],
    [webp.subarray(0, 60), /damaged webp/],
    [HEIC.subarray(0, 500), /damaged heic/],
    [Buffer.from('<svg xmlns="http://www.w3.org/2000/svg" width="20" height="20"/>'), /not an image/],
    [new Uint8Array(), /not an image/],
  ] as const;
  for (const [bytes, message] of refusals) {
    await assert.rejects(fitImage("It", bytes, FIT), { code: "invalid_arguments", message });
  }
});

Deno.test("a file is found by each spelling of its path that terminals and file managers give", async () => {
  const root = await Deno.makeTempDir();
  const folder = join(root, "Jo’s café (1)".normalize("NFD"));
  await Deno.mkdir(folder);
  const path = join(folder, "Screenshot 2027-01-04 at 2.40.40\u202fPM.png");
  await Deno.writeTextFile(path, "it");
  const typed = path.normalize("NFC").replace("\u202f", " ").replace("’", "'");
  const spellings = [
    path,
    typed,
    `"${typed}"\r\n`,
    `“${path}”`,
    `'${typed.replace("'", "'\\''")}' `,
    `& '${path}'`,
    typed.replace(/[ '()]/g, "\\$&"),
    `\u202a${path}`,
    pathToFileURL(path).href,
    encodeURI(typed),
  ];
  for (const spelling of spellings) assert.equal((await findFile("It", spelling)).path, path, spelling);
  await Deno.writeTextFile(path.replace("\u202f", "\u00a0"), "another");
  await assert.rejects(findFile("It", typed), /no such file/);
  assert.equal(pastedPath("$HOME/a.png"), `${homedir()}/a.png`);
  await Deno.remove(root, { recursive: true });
});

Deno.test("no unexpanded variable becomes a folder", () => {
  const shells = ["/art/$PROJECT/a", "/art/$project", "/art/$env:PROJECT", "/art/%PROJECT%"];
  for (const text of ["${user_config.output_dir}", "/art/${project}", "/art/{{project}}", ...shells]) {
    assert.throws(() => outputFolder(text, "/usual"), /not expanded/);
  }
  assert.equal(outputFolder("/art/50% off $5"), "/art/50% off $5");
});

Deno.test("saving the same files again makes no second copy", async () => {
  const folder = await Deno.makeTempDir();
  const save = (text: string) =>
    saveNew(folder, "fox", { png: Buffer.from("same"), json: Buffer.from(text) });
  const names = [await save("a"), await save("b"), await save("a"), await save("b")];
  assert.deepEqual(names, ["fox", "fox-2", "fox", "fox-2"].map((name) => join(folder, name)));
  await Deno.remove(folder, { recursive: true });
});
