import assert from "node:assert/strict";
import * as fc from "fast-check";
import { backgroundJob } from "../../clients/pixellab/background_job.ts";
import { pngOf } from "../../clients/pixellab/images.ts";
import { readCharacterNotes, readReceipt } from "../../clients/pixellab/mcp.ts";
import { fetchedSprite } from "../../clients/pixellab/sprites.ts";
import { readImageHeader } from "../../common/image_header.ts";
import { frameUrls } from "../../core/library/files.ts";
import { animationFile } from "../../core/pixellab/fetched_sprite.ts";

const ID = "11111111-1111-4111-8111-111111111111";
const SPRITE = {
  id: ID,
  prompt: "x",
  size: { width: 1, height: 1 },
  directions: 4,
  created_at: "2027-01-02T03:04:05",
};

Deno.test("no status but completed ends a job or a sprite well, whatever else the reply says", async () => {
  const word = fc.oneof(fc.string(), fc.constantFrom("done", "Completed", "finalizing", "pending"));
  await fc.assert(
    fc.property(
      word,
      fc.dictionary(fc.constantFrom("status", "progress", "detail", "type"), fc.jsonValue()),
      (status, last_response) => {
        assert.match(backgroundJob.parse({ status, last_response }).state, /^(waiting|running)$/);
        assert.equal(
          fetchedSprite.parse({ ...SPRITE, status, rotation_urls: { south: "a" } }).status,
          "processing",
        );
      },
    ),
    { seed: 1 },
  );
  assert.equal(
    fetchedSprite.parse({ ...SPRITE, status: "completed", rotation_urls: null }).status,
    "processing",
  );
});

Deno.test("a time without a zone is UTC", () => {
  assert.equal(fetchedSprite.parse(SPRITE).createdAt, Date.parse("2027-01-02T03:04:05Z"));
});

Deno.test("a bill is read wherever it stands, and a dollar zero is none", () => {
  const billOf = (usage: unknown, billing_usage?: unknown) =>
    backgroundJob.parse({
      status: "completed",
      usage,
      last_response: { billing_usage, usage: { seconds: 9 } },
    }).usage;
  const zero = { type: "usd", usd: 0 };
  assert.deepEqual(billOf({ type: "generations", generations: 0.25, usd: null }), { generations: 0.25 });
  assert.deepEqual(billOf(zero, { type: "generations", generations: 4, usd: 0.02 }), { generations: 4 });
  assert.equal(billOf({ type: "usd", usd: 0.05 })?.usd, 0.05);
  assert.deepEqual([billOf(zero), billOf(null, zero)], [undefined, undefined]);
});

Deno.test("a job's image is decoded by its content", async () => {
  const png = await pngOf({ base64: new Uint8Array(24).fill(9).toBase64(), width: 3, height: 2 });
  assert.deepEqual(await readImageHeader(png), { format: "png", width: 3, height: 2 });
  const again = await pngOf({ base64: `data:image/png;base64,${png.toBase64()}` });
  assert.equal(again.toBase64(), png.toBase64());
  await assert.rejects(pngOf({ base64: "AAAA", width: 3, height: 2 }), /neither PNG nor RGBA/);
});

Deno.test("the links of an animation's frames survive being shortened", async () => {
  const numbered = fc.tuple(fc.integer({ min: 1, max: 41 }), fc.nat(1), fc.constantFrom("", "?t=0")).map((
    [length, first, stamp],
  ) => Array.from({ length }, (_, i) => `https://images.example/0/${first + i}.png${stamp}`));
  await fc.assert(
    fc.property(fc.oneof(numbered, fc.array(fc.webUrl(), { minLength: 1 })), (links) => {
      assert.deepEqual(frameUrls(animationFile("group", "south", links)), links);
    }),
    { seed: 2 },
  );
});

Deno.test("no prompt can forge the id of an MCP receipt, and other text gives nothing", async () => {
  const forged = `a\nid: ${crypto.randomUUID()}`;
  assert.equal(readReceipt(`id: ${ID}\nname: ${forged}`).id, ID);
  assert.equal(readReceipt(`name: ${forged}`).id, undefined);
  await fc.assert(
    fc.property(fc.string(), (text) => {
      assert.deepEqual([readReceipt(text).directions, readCharacterNotes(text).failedJobs], [[], []]);
    }),
    { seed: 3 },
  );
});
