import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import * as fc from "fast-check";
import { refusal, replyFailure } from "../../clients/ark/errors.ts";
import { ArkClient } from "../../clients/ark/client.ts";
import { linkExpiry, readStream } from "../../clients/ark/images.ts";
import { FAMILIES, platformOf, requestPrice, resolveModel } from "../../clients/ark/models.ts";
import { encodeBody } from "../../clients/ark/body.ts";
import { imageRequest, regionPrompt } from "../../clients/ark/request.ts";
import { resolveSize } from "../../clients/ark/sizes.ts";
import { DAY, systemClock } from "../../common/clock.ts";
import { Failure, Refusal, UnknownOutcome } from "../../common/errors.ts";
import { roundAmount } from "../../core/spending/amounts.ts";

const seeded = { seed: 5, numRuns: 300 };
const china = { region: "china", isPlan: false } as const;
const byteplus = { region: "byteplus", isPlan: false } as const;
const flash = resolveModel("flash", china).family;
const usual = { model: "flash", count: 1, series: false, size: "2K", watermark: true };
const context = { platform: china, key: "secret-key", paid: true } as const;

Deno.test("a size means the same however it is typed", () => {
  const spellings = {
    "2K": ["2k", " 2 K ", "２Ｋ", "2.0k"],
    "1.5K": ["1.5k", "1,5K"],
    "2048x2048": ["2048×2048", "2048 x 2048", "2048X2048", "2048*2048", "2048 by 2048 px", "1:1", "square"],
    "2816x1584": ["16:9", "16：9", "16 / 9"],
    "1584x2816": ["9:16"],
  };
  for (const [size, typed] of Object.entries(spellings)) {
    for (const text of typed) assert.equal(resolveSize(flash, text).value, size, text);
  }
});

Deno.test("a refused size names the choices", () => {
  for (const size of ["4K", "512x512", "4096x4096", "8000x200", "adaptive", "0x0", "constructor"]) {
    assert.throws(() => resolveSize(flash, size), /takes 1K, 1\.5K, 2K, or WIDTHxHEIGHT/, size);
  }
  assert.throws(() => resolveSize(flash, "2048x2048", "16:9"), /another shape/);
  for (const ratio of ["17:1", "0:0", "1:0", "wide-ish"]) {
    assert.throws(() => resolveSize(flash, "2K", ratio), /between 1:16 and 16:1/);
  }
});

Deno.test("every preset in every allowed shape is a size that its model accepts", async () => {
  const presets = FAMILIES.flatMap((family) => Object.keys(family.presets).map((name) => ({ family, name })));
  const side = fc.integer({ min: 1, max: 48 });
  await fc.assert(
    fc.property(fc.constantFrom(...presets), side, side, ({ family, name }, across, down) => {
      fc.pre(across <= 16 * down && down <= 16 * across);
      const { value } = resolveSize(family, name, `${across}:${down}`);
      assert.equal(resolveSize(family, value, `${across}:${down}`).value, value);
    }),
    { ...seeded, numRuns: 3000 },
  );
});

Deno.test("any text as a size or shape is understood or refused, never a crash", async () => {
  const text = fc.oneof(fc.string(), fc.stringMatching(/^[0-9.]{0,5}[xk:/][0-9.]{0,5}$/));
  await fc.assert(
    fc.property(text, fc.option(text, { nil: undefined }), (size, ratio) => {
      try {
        assert.match(resolveSize(flash, size, ratio).value, /^(\d(\.\d)?K|\d+x\d+)$/);
      } catch (error) {
        assert.ok(error instanceof Failure, String(error));
      }
    }),
    seeded,
  );
});

Deno.test("models are found by short name or id, and unknown ids pass through", () => {
  for (const platform of [china, byteplus]) {
    const { region } = platform;
    for (const family of FAMILIES) {
      for (const text of [family.name, family.ids[region], `Seedream ${family.name.replace("-", " ")}`]) {
        assert.deepEqual(resolveModel(text, platform), { id: family.ids[region], family }, text);
      }
    }
  }
  assert.equal(resolveModel("seedream-5-0-lite-260128", byteplus).family?.name, "5.0-lite");
  assert.equal(resolveModel("doubao-seedream-5.5", china).id, "doubao-seedream-5.5");
  for (const id of ["ep-2027-AbC", "doubao-seedream-5-0-ultra-270101"]) {
    assert.deepEqual(resolveModel(id, china), { id });
  }
  assert.deepEqual(platformOf("https://ark.ap-southeast.bytepluses.com/api/v3"), byteplus);
  assert.deepEqual(platformOf("https://ark.cn-beijing.volces.com/api/plan/v3"), { ...china, isPlan: true });
});

Deno.test("prices follow the size tier and the references", () => {
  const price = (name: string, pixels: number, references: number) => {
    const { family } = resolveModel(name, byteplus);
    return family && roundAmount(requestPrice(family.prices.byteplus, { pixels: [pixels], references }));
  };
  assert.deepEqual(
    [
      price("pro", 2_610_000, 1),
      price("pro", 2_610_001, 3),
      price("5.5", 2_601_124, 2),
      price("flash", 4e6, 9),
    ],
    [0.045, 0.096, 0.051, 0.018],
  );
});

Deno.test("a body holds any prompt and any bytes intact", async () => {
  const lengths = fc.array(fc.constantFrom(1, 2, 393_216, 393_217, 800_000), { maxLength: 3 });
  await fc.assert(
    fc.asyncProperty(fc.string({ unit: "binary" }), lengths, async (prompt, lengths) => {
      const images = lengths.map((length) => Buffer.alloc(length + 1, "pixels!").subarray(1));
      const references = images.map((bytes) => ({ bytes, format: "png", width: 20, height: 20 }));
      const { body } = imageRequest({ ...usual, prompt }, china, references);
      const sent = await new Response(encodeBody(body)).json();
      assert.equal(sent.prompt, prompt);
      assert.deepEqual(
        [sent.image ?? []].flat(),
        images.map((bytes) => `data:image/png;base64,${bytes.toString("base64")}`),
      );
    }),
    { ...seeded, numRuns: 20 },
  );
});

Deno.test("any region of any image is a box on Ark's scale, within a step of the pixels asked for", async () => {
  const span = fc.integer({ min: 15, max: 9000 }).chain((side) =>
    fc.nat(side - 1).chain((start) =>
      fc.tuple(fc.constant(side), fc.constant(start), fc.integer({ min: 1, max: side - start }))
    )
  );
  await fc.assert(
    fc.property(span, span, ([across, x, width], [down, y, height]) => {
      const prompt = regionPrompt("a hat", { x, y, width, height }, { width: across, height: down });
      const [left = NaN, top = NaN, right = NaN, bottom = NaN] =
        /<bbox>(.*)<\/bbox>/.exec(prompt)?.[1]?.split(" ").map(Number) ?? [];
      assert.ok(
        0 <= left && left < right && right <= 999 && 0 <= top && top < bottom && bottom <= 999,
        prompt,
      );
      const errors = [
        left - 1000 * x / across,
        top - 1000 * y / down,
        right - 1000 * (x + width) / across,
        bottom - 1000 * (y + height) / down,
      ];
      assert.ok(errors.every((error) => Math.abs(error) <= 2), prompt);
    }),
    seeded,
  );
});

Deno.test("a stream gives the same images however it is split, and is unknown wherever it is cut", async () => {
  const frames = [
    { type: "image_generation.partial_succeeded", image_index: 0, url: "https://a/0", size: "2048×2048" },
    { type: "image_generation.partial_failed", error: { code: "OutputImageSensitiveContentDetected" } },
    { type: "image_generation.partial_succeeded", image_index: 2, url: "https://a/2", size: "2048×2048" },
    { type: "image_generation.completed", usage: { generated_images: 2 } },
  ];
  const bytes = Buffer.from(
    frames.map((it) => `event: ${it.type}\r\ndata: ${JSON.stringify(it)}\r\n\r\n`).join(""),
  );
  const all = ["https://a/0 2048x2048", "content_refused", "https://a/2 2048x2048"];
  const cut = fc.option(fc.nat(bytes.length - 3), { nil: undefined, freq: 2 });
  await fc.assert(
    fc.asyncProperty(fc.integer({ min: 1, max: 99 }), cut, async (step, end) => {
      const sent = bytes.subarray(0, end);
      const chunks = Array.from(
        { length: Math.ceil(sent.length / step) },
        (_, at) => sent.subarray(at * step, (at + 1) * step),
      );
      const seen: string[] = [];
      const reading = readStream(ReadableStream.from(chunks), {
        context,
        now: Date.now,
        report: (it) =>
          seen.push(it instanceof Failure ? it.code : `${it.url} ${it.size?.width}x${it.size?.height}`),
      });
      await (end === undefined ? reading : assert.rejects(reading, UnknownOutcome));
      assert.deepEqual(seen, end === undefined ? all : all.slice(0, seen.length));
    }),
    { ...seeded, numRuns: 100 },
  );
});

Deno.test("only a 4xx or a coded 500 counts as unbilled", () => {
  const coded = { error: { code: "InternalServiceError", message: "" } };
  const cases = [[500, coded, false], [500, undefined, true], [502, coded, true], [
    504,
    undefined,
    true,
  ]] as const;
  for (const [status, body, unknown] of [...cases, [200, {}, true], [413, undefined, false]] as const) {
    assert.ok(
      replyFailure(context, status, body) instanceof (unknown ? UnknownOutcome : Refusal),
      String(status),
    );
  }
});

Deno.test("Ark's words are passed on without keys, links or account numbers", () => {
  const { message } = refusal(context, {
    code: "InvalidParameter",
    message:
      "secret-key of account 2100123 timed out on url=https://x.test/a?X-Tos-Signature=1 Request id: 02",
  });
  assert.match(message, /\(\[key\] of account \[number\] timed out on url=\[link\]\)/);
});

Deno.test("a link's expiry is read from its signature, and is otherwise a day", () => {
  const signed = "https://a.volces.com/x?X-Tos-Date=20270102T030405Z&X-Tos-Expires=86400";
  assert.equal(linkExpiry(signed, 0), Date.parse("2027-01-03T03:04:05Z"));
  for (const url of ["https://a.volces.com/x", signed.replace("86400", "soon")]) {
    assert.equal(linkExpiry(url, 7), 7 + DAY);
  }
});

Deno.test("downloads are allowed from Ark's own hosts only", () => {
  const ark = new ArkClient({ baseUrl: "http://127.0.0.1:9/api/v3", clock: systemClock });
  const allowed = [
    "http://127.0.0.1:9/a",
    "https://b.tos-cn-beijing.volces.com/a",
    "https://b.bytepluses.com/",
  ];
  const refused = ["http://127.0.0.1:8/a", "http://b.volces.com/", "https://notvolces.com/", "file:///a"];
  assert.deepEqual([...allowed, ...refused].filter((url) => ark.mayDownload(new URL(url))), allowed);
});

Deno.test("parallel requests are sent from one copy of a large image", async () => {
  const image = Buffer.alloc(4_000_001, "pixels");
  const buffers = new Set<ArrayBufferLike>();
  for (const prompt of ["狐", "a fox"]) {
    const body = encodeBody([prompt, image]);
    assert.ok(body instanceof Blob);
    const chunks = await Array.fromAsync(body.stream());
    const sent = Buffer.concat(chunks);
    assert.ok(sent.toString() === prompt + image.toString("base64"));
    assert.equal(body.size, sent.length);
    for (const { buffer } of chunks.slice(1)) buffers.add(buffer);
  }
  assert.equal(buffers.size, 1);
});
