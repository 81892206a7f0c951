import assert from "node:assert/strict";
import sharp from "sharp";
import { type ArkSimulator, startArk } from "../../dev/simulators/ark/mod.ts";

const FLASH = "doubao-seedream-5-0-flash-260915";
const SETS = "doubao-seedream-4-0-20260415";

async function generate(ark: ArkSimulator, fields: object, key = ark.addKey("key")) {
  const response = await fetch(`${ark.baseUrl}/images/generations`, {
    method: "POST",
    headers: { authorization: `Bearer ${key}`, "content-type": "application/json" },
    body: JSON.stringify({ model: FLASH, prompt: "a lake", size: "1K", ...fields }),
  });
  return await response.json();
}

async function png(width: number, height: number) {
  const image = sharp({ create: { width, height, channels: 3, background: "red" } });
  return `data:image/png;base64,${(await image.png().toBuffer()).toString("base64")}`;
}

Deno.test("the Ark simulator reports the first fault of a request, and bills none", async () => {
  await using ark = startArk();
  const bad = { prompt: "", stream: true, size: "16:9", image: "lake.png" };
  const refusal = async (fields: object, key?: string) => {
    const { error } = await generate(ark, { ...bad, ...fields }, key);
    return `${error.code} ${error.param}`.trim();
  };
  assert.equal(await refusal({ model: "x" }, ark.addKey("a", { region: "byteplus" })), "AuthenticationError");
  for (const model of ["doubao-seedream-4-0-250828", "dola-seedream-5-0-flash-260915"]) {
    assert.equal(await refusal({ model }), "InvalidEndpointOrModel.NotFound");
  }
  assert.equal(await refusal({}, ark.addKey("b", { notActivated: [FLASH] })), "ModelNotOpen");
  assert.equal(await refusal({}), "MissingParameter prompt");
  assert.equal(await refusal({ prompt: "a" }), "InvalidParameter.UnsupportedParameter stream");
  assert.equal(await refusal({ prompt: "a", stream: false }), "InvalidParameter size");
  assert.equal(await refusal({ prompt: "a", stream: false, size: "2k" }), "InvalidParameter image");
  assert.deepEqual(ark.ledger, []);
});

Deno.test("the Ark simulator holds each model to its fields, sizes and references", async () => {
  await using ark = startArk();
  const small = await png(15, 15);
  const cases: [fields: object, refused?: string][] = [
    [{ sequential_image_generation: "disabled" }, "sequential_image_generation"],
    [{ model: SETS, output_format: "png" }, "output_format"],
    [{ model: SETS, background: "opaque" }, "background"],
    [{ optimize_prompt_options: { mode: "fast" } }, "optimize_prompt_options"],
    [{ background: "transparent", image: small }, "background"],
    [{ watermark: "false" }, "watermark"],
    [{ size: "4K" }, "size"],
    [{ size: "1280x719" }, "size"],
    [{ size: "1280x720" }],
    [{ size: "4096x256" }],
    [{ size: "4097x256" }, "size"],
    [{ image: Array(10).fill(small) }],
    [{ image: Array(11).fill(small) }, "image"],
    [{ image: await png(14, 15) }, "image"],
    [{ image: await png(241, 15) }, "image"],
    [{ image: small.replace("png", "PNG") }, "InvalidImageURL.InvalidFormat"],
    [{ image: (await png(200, 200)).slice(0, 22 + 200) }, "InvalidImageURL.InvalidFormat"],
    [{ image: "https://example.com/lake.png" }],
  ];
  for (const [fields, refused] of cases) {
    const { error } = await generate(ark, fields);
    assert.equal(error?.param || error?.code, refused, JSON.stringify(fields).slice(0, 100));
  }
  await generate(ark, { seed: 1, optimize_prompt_options: { mod: "fast" } });
  assert.deepEqual(ark.ignored.map(({ field }) => field), ["seed", "optimize_prompt_options.mod"]);
});

Deno.test("the Ark simulator makes only as many images as a prompt asks for", async () => {
  await using ark = startArk();
  const counts = {
    "two cats, 16:9": 1,
    "Four related images": 4,
    "生成3张图": 3,
    "十二幅画": 12,
    "20 photos": 15,
  };
  for (const [prompt, count] of Object.entries(counts)) {
    const { data } = await generate(ark, { model: SETS, prompt, sequential_image_generation: "auto" });
    assert.equal(data.length, count, prompt);
  }
});

Deno.test("the Ark simulator's rate limit lasts a minute and its links a day", async () => {
  let now = 0;
  await using ark = startArk({ now: () => now, imagesPerMinute: 1 });
  const { data: [{ url }] } = await generate(ark, { prompt: "a lake, 9:16" });
  const { width, height, format } = await sharp(await (await fetch(url)).bytes()).metadata();
  assert.deepEqual([width, height, format], [800, 1424, "jpeg"]);
  assert.equal((await (await fetch(url.slice(0, -1))).json()).Code, "AccessDenied");
  assert.equal((await generate(ark, {})).error.code, "ModelAccountIpmRateLimitExceeded");
  now += 60_000;
  assert.equal((await generate(ark, { image: url })).usage.input_images, 1);
  now = 86_400_000;
  assert.equal((await (await fetch(url)).json()).Code, "AccessDenied");
  assert.equal((await generate(ark, { image: url })).error.param, "image");
});
