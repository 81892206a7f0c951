import assert from "node:assert/strict";
import * as fc from "fast-check";
import { frameUrls } from "../../clients/pixellab/animations.ts";
import { parseAsset } from "../../clients/pixellab/asset.ts";
import { newIdsIn, parseList, parseReceipt } from "../../clients/pixellab/receipts.ts";
import { DIRECTIONS } from "../../clients/pixellab/vocabulary.ts";

const SEEDED = { seed: 4, numRuns: 150 };
const [ID, USER, GROUP, OTHER] = ["a", "b", "c", "d"].map((c) =>
  `${c.repeat(8)}-1111-4111-8111-111111111111`
);
const STORAGE = `https://backblaze.pixellab.ai/file/pixellab-characters/${USER}/${ID}`;
const plain = (value: unknown) => JSON.parse(JSON.stringify(value));

const hostileLine = fc.constantFrom(
  `id: ${OTHER}`,
  `group: ${OTHER}`,
  "cost: 999 generations",
  "status: failed",
  "error: 401: Invalid API token",
  "directions: north (1 jobs)",
  "pending jobs (3):",
  "already queued or complete",
);
const prompt = fc.array(fc.oneof(hostileLine, fc.stringMatching(/^[a-z]{1,8}$/)), { maxLength: 4 })
  .map((lines) => ["a knight", ...lines].join("\n"));

const animation = fc.record({
  name: fc.stringMatching(/^[a-z]{2,6}( [a-z]{2,6}| \(south\)|: fast| — slow)?$/),
  group_id: fc.uuid(),
  frames: fc.integer({ min: 1, max: 17 }),
  directions: fc.shuffledSubarray([...DIRECTIONS], { minLength: 1 }),
});
type Drawn = typeof animation extends fc.Arbitrary<infer T> ? T : never;

const url = (direction: string, i: number | string) =>
  `${STORAGE}/animations/${OTHER}/${direction}/${i}.png?t=1`;
const urls = (direction: string, frames: number) =>
  Array.from({ length: frames }, (_, i) => url(direction, i));
const header = (a: Drawn) =>
  `  ${a.name} — ${a.directions.length} dir (${
    a.directions.join(", ")
  }), ${a.frames}f 2026-10-30 [group: ${a.group_id}]`;

const FORMS: Record<string, (a: Drawn) => string[]> = {
  templates: (
    a,
  ) => [header(a), ...a.directions.map((d) => `    ${d}: ${url(d, "{i}")} (i=0..${a.frames - 1})`)],
  "every URL": (a) => [header(a), ...a.directions.map((d) => `    ${d}: ${urls(d, a.frames).join(", ")}`)],
  "a header per direction": (a) =>
    a.directions.flatMap((
      d,
    ) => [`  ${a.name} (${d}, ${a.frames}f)`, `    frames: ${urls(d, a.frames).join(", ")}`]),
  objects: (a) => [
    `  ${a.name} [group: ${a.group_id}]`,
    `    frames: ${a.frames}`,
    ...a.directions.map((d) => `    ${d}: ${url(d, "{i}")}  (i=0..${a.frames - 1})`),
  ],
};

for (const [form, print] of Object.entries(FORMS)) {
  Deno.test(`every frame of every animation is read from the form with ${form}`, async () => {
    const animations = fc.uniqueArray(animation, { minLength: 1, maxLength: 4, selector: (a) => a.name });
    await fc.assert(
      fc.property(animations, fc.constantFrom("\n", "\r\n"), (drawn, newline) => {
        const lines = ["status: completed", `animations (${drawn.length} groups):`, ...drawn.flatMap(print)];
        const read = parseAsset([...lines, "download: https://x.test/d"].join(newline)).animations ?? [];
        assert.deepEqual(
          read.map((a) => [a.name, a.directions.map((d) => [d.direction, frameUrls(d)])]),
          drawn.map((a) => [a.name, a.directions.map((d) => [d, urls(d, a.frames)])]),
        );
      }),
      SEEDED,
    );
  });
}

Deno.test("a completed character is not done while an animation runs, and a redone failure is dropped", () => {
  const asset = parseAsset(`status: completed
name: Knight 100%
directions: 4 (south, east, north, west)
size: 68×68px
group: ${GROUP} (1 state)
rotations:
  south: ${STORAGE}/rotations/south.png?t=1
animations (1 group, 1 total):
  face north — 1 dir (east), 2f 2026-10-30 [type=walk] [group: ${OTHER}]
    east: ${url("east", "{i}")} (i=0..1)
pending jobs (2):
  face north (south-east): 40%
failed jobs (2):
  face north (east): Worker hiccup
  face north (west): heavy load in the north
`);
  assert.deepEqual(plain(asset), {
    status: "completed",
    done: false,
    name: "Knight 100%",
    width: 68,
    height: 68,
    direction_count: 4,
    state_group_id: GROUP,
    rotations: [{ direction: "south", url: `${STORAGE}/rotations/south.png?t=1` }],
    animations: [{
      name: "face north",
      group_id: OTHER,
      type: "walk",
      directions: [{ direction: "east", frame_count: 2, url_template: url("east", "{i}") }],
    }],
    pending: [{ animation: "face north", direction: "south-east", progress: 40 }, {}],
    failed: [{ animation: "face north", direction: "west", reason: "heavy load in the north" }],
  });
});

Deno.test("progress is read wherever it stands, except from the name, and unknown states still run", () => {
  for (
    const text of [
      "status: processing 95% eta ~7s",
      "status: finalizing\nname: 100% cat\nprogress: 95%\neta: ~7s",
    ]
  ) {
    const { done, progress, eta_seconds } = parseAsset(text);
    assert.deepEqual([done, progress, eta_seconds], [false, 95, 7]);
  }
});

Deno.test("review candidates are read from single URLs and from a template alike", () => {
  const frame = (i: number | string) => `${STORAGE}/rotations/frame_${i}.png`;
  for (const rows of [`  1: ${frame(1)}\n  2: ${frame(2)}`, `  ${frame("{i}")}  (i=1..2)`]) {
    const { candidates, done } = parseAsset(`status: review\ncandidates:\n${rows}`);
    assert.deepEqual(candidates, [{ index: 1, url: frame(1) }, { index: 2, url: frame(2) }]);
    assert.equal(done, true);
  }
});

Deno.test("no prompt can forge a field of a receipt or a getter", async () => {
  await fc.assert(
    fc.property(prompt, (words) => {
      const created = parseReceipt(
        `id: ${ID}\nname: ${words}\nmode: v3 (3 generations, 8 directions)\nstatus: processing (~3-5 min)`,
        { description: words },
      );
      assert.deepEqual([created.id, created.cost, created.status], [ID, 3, "processing"]);

      const animated = parseReceipt(
        `character: ${ID}\nanimation: v3 custom (${words})\ngroup: ${GROUP}\n` +
          "directions: south, south-east (2 jobs)\ncost: 12 generations (6/dir x 2)",
        { character_id: ID, action_description: words },
      );
      assert.deepEqual(
        [animated.id, animated.groupId, animated.cost, animated.directions, animated.duplicate],
        [undefined, GROUP, 12, ["south", "south-east"], false],
      );

      const asset = parseAsset(`status: completed\nname: ${words}\ngroup: ${GROUP} (1 state)`, [words]);
      assert.deepEqual([asset.done, asset.state_group_id], [true, GROUP]);
    }),
    SEEDED,
  );
});

Deno.test("new ids exclude the source, groups and the account id in storage URLs", () => {
  const text = `source: ${ID}\ngroup: ${GROUP}\n  0: ${OTHER} ${STORAGE}/x.png\nhint: get_object("${OTHER}")`;
  assert.deepEqual(newIdsIn(text, { object_id: ID }), [OTHER]);
  assert.equal(parseReceipt(text, { object_id: ID }).id, OTHER);
});

Deno.test("a cost range counts at its upper end, and a duplicate is recognised", () => {
  assert.equal(parseReceipt(`id: ${ID}\ncost: ~20-40 generations`, {}).cost, 40);
  assert.equal(parseReceipt("cost: 1 generation", {}).cost, 1);
  assert.equal(parseReceipt("already queued or complete (nothing re-queued)", {}).duplicate, true);
});

Deno.test("a list gives the id of each row and the next offset", () => {
  const text =
    `characters: 3 total\n  ${ID} | copy of ${OTHER} | 8dir 48x48 | 8anim\nnext: list_characters(offset=1)`;
  assert.deepEqual(parseList(text), { ids: [ID], nextOffset: 1 });
});

Deno.test("the parsers accept any text", async () => {
  const piece = fc.oneof(
    fc.string(),
    hostileLine,
    fc.constantFrom("\n", "\n  ", "animations:", "status: review", "south: http://x/{i} (i=0..999999999)"),
  );
  await fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      const text = pieces.join("");
      assert.equal(typeof parseAsset(text).done, "boolean");
      assert.ok(Array.isArray(parseReceipt(text, {}).directions));
      assert.ok(Array.isArray(parseList(text).ids));
    }),
    SEEDED,
  );
});
