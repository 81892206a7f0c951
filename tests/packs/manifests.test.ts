import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { dump, load } from "js-yaml";
import { z } from "zod";
import { Failure } from "../../common/errors.ts";
import type { Drawing } from "../../core/packs/drawings.ts";
import { readManifest } from "../../core/packs/manifest.ts";
import { matchNodes } from "../../core/packs/matching.ts";
import { joinFamilies, type Work } from "../../core/packs/schedule.ts";
import { Source } from "../../core/packs/source.ts";
import { ROOT } from "../../dev/harness/process.ts";
import { FOREST, knight, manifestOf, startProject } from "./support.ts";

function match(text: string, known: Drawing[] = []) {
  const source = new Source(text);
  const matches = matchNodes(source, readManifest(source), known, new Map(), {});
  source.refuseMistakes();
  return matches;
}

Deno.test("every mistake is reported at once, with its line", async () => {
  await using game = await startProject();
  game.write(`name: bad
assets:
  hero:
    kind: character
    description: a ranger
    size: 999
    colour: red
    animations:
      walk:
        template: wolking
  a: { kind: edit, operation: mirror, image: b }
  b: { kind: edit, operation: mirror, image: a }
  c: { kind: charcter }
  d: { kind: image, description: a red, shiny coin, style_of: nobody }
  e: { kind: tileset, lower: a, upper: b, tile_size: 20 }
  f: { kind: character, description: a twin, style_of: g }
  g: { kind: painting, description: a lake }
  h: { kind: ui }
  ../up: { kind: ui, description: a panel }
`);
  const lines = (await game.refusal()).split("\n");
  const expected = [
    /Correct 11 mistakes/,
    /^line 6: hero.size: must be at most 256/,
    /^line 7: hero.colour: is an unknown key/,
    /^line 10: hero.animations.walk.template: .*"wolking". Give description/,
    /^line 11: a: .*cycle: a -> b -> a/,
    /^line 13: c.kind: must be one of character/,
    /^line 14: d.shiny coin: .*quotes/,
    /^line 14: d.style_of: "nobody" is not an asset/,
    /^line 15: e.tile_size: /,
    /^line 16: f: It must build on a character/,
    /^line 18: h.description: is needed/,
    /^line 19: ..\/up: the name must be/,
  ];
  for (const [at, pattern] of expected.entries()) assert.match(lines[at] ?? "", pattern, lines.join("\n"));
  assert.deepEqual([game.world.pixellab.ledger, game.list(".")], [[], ["art.yaml"]]);
  game.write("name: x\nassets:\n  a: 1\n  a: 2\n");
  assert.match(await game.refusal(), /line 4: duplicated/);
});

Deno.test("a manifest reads and writes only inside its project", async () => {
  await using game = await startProject();
  const outside = join(game.world.folder, "outside");
  fs.mkdirSync(outside);
  fs.copyFileSync(`${ROOT}docs/images/card-sprite.png`, join(outside, "private.png"));
  fs.symlinkSync(outside, join(game.folder, "link"));
  for (
    const path of [
      "../outside/private.png",
      join(outside, "private.png"),
      "link/private.png",
      "..\\outside\\private.png",
    ]
  ) {
    const background = `{"base64":${JSON.stringify(path)}}`;
    game.write({
      a: { kind: "file", path },
      b: { kind: "painting", description: "x", images: [path], output_dir: outside },
      c: { kind: "map_object", description: "x", background },
    });
    assert.match(
      await game.refusal(),
      /4 mistakes.*a: must be a path.*b.images: must be a path.*output_dir.*c.background/s,
    );
  }
  game.write({ hero: knight("a knight") });
  fs.symlinkSync(outside, join(game.folder, "assets"));
  assert.match(await game.refusal(), /leads out of the project/);
  fs.unlinkSync(join(game.folder, "assets"));
  fs.mkdirSync(join(game.folder, "assets"));
  fs.symlinkSync(outside, join(game.folder, "assets/hero"));
  assert.match((await game.build()).problems[0], /is a link/);
  assert.deepEqual(fs.readdirSync(outside), ["private.png"]);
});

Deno.test("the format in brief is a manifest that works, and the published schema judges as we do", async () => {
  await using game = await startProject();
  const { format } = await game.client.call("build_pack");
  assert.equal((await game.client.call("build_pack", { manifest: format })).new.length, 5);
  const schema = z.fromJSONSchema(JSON.parse(fs.readFileSync(`${ROOT}pack.schema.json`, "utf8")));
  const manual = fs.readFileSync(`${ROOT}docs/packs.md`, "utf8");
  for (
    const manifest of [
      FOREST,
      format,
      ...Array.from(manual.matchAll(/```yaml\r?\n(.*?)```/gs), ([, text]) => text),
    ]
  ) {
    schema.parse(load(manifest));
    await game.client.call("build_pack", { manifest });
  }
  assert.ok(!schema.safeParse(load(FOREST.replace("fps", "speed"))).success);
});

Deno.test("a manifest past a limit is refused, and one at it is read", () => {
  const chain = (length: number) =>
    manifestOf(Object.fromEntries(Array.from({ length }, (_, n) => [
      `n${n}`,
      n === length - 1 ? knight("a") : { kind: "state", of: `n${n + 1}`, description: "older" },
    ])));
  assert.equal(match(chain(2000)).drafts.size, 2000);
  assert.throws(() => match(chain(2001)), /at most 2000/);
  assert.throws(() => match(`# ${"é".repeat(500_000)}`), /1 MB/);
  const aliases = Array.from({ length: 12 }, (_, n) => `a${n + 1}: &a${n + 1} [${Array(9).fill(`*a${n}`)}]`);
  assert.throws(() => match(`a0: &a0 x\n${aliases.join("\n")}`), /1 MB/);
  assert.throws(() => match("[".repeat(100_000)), /not valid/);
});

Deno.test("a manifest as people save and type it is the same manifest", () => {
  const known = [...match(FOREST).chosen.values()];
  for (
    const text of [
      `\ufeff${FOREST.replaceAll("\n", "\r\n")}`,
      JSON.stringify(load(FOREST), null, "\t"),
      "```yaml\n" + FOREST.replaceAll(" ", "\u00a0") + "```\n",
      dump(load(FOREST), { sortKeys: true }),
      FOREST.replace("directions: 8", 'Directions: "8"').replace("kind: icons", "kind: Icons")
        .replace("low top-down", "Low Top-Down").replace("style_of: hero", "style_of: ' Hero'"),
      FOREST.replace("    directions: 8\n", "    size: 48\n    outline:\n"),
    ]
  ) assert.deepEqual([...match(text, known).drafts], [], text);
});

Deno.test("a damaged manifest is read or refused, and never crashes", async () => {
  const pieces = fc.constantFrom(
    "",
    ":",
    "{",
    "[",
    "]",
    "\n",
    "~",
    "__proto__",
    "constructor",
    "hero",
    "&a",
    "*a",
    "<<",
    "1e999",
  );
  const words = FOREST.split(/\b/);
  await fc.assert(
    fc.property(fc.array(fc.tuple(fc.nat(words.length - 1), pieces), { maxLength: 3 }), (edits) => {
      try {
        match(edits.reduce((all, [at, piece]) => all.with(at, piece), words).join(""));
      } catch (error) {
        assert.ok(error instanceof Failure && error.code === "invalid_arguments", String(error));
      }
    }),
    { seed: 15, numRuns: 600 },
  );
});

Deno.test("any renaming of any graph draws nothing, and no two nodes share a drawing", async () => {
  const node = fc.record({ words: fc.nat(2), parent: fc.option(fc.nat()) });
  const graphs = fc.array(node, { minLength: 1, maxLength: 8 });
  const orders = fc.shuffledSubarray([..."abcdefgh"], { minLength: 8 });
  await fc.assert(
    fc.property(graphs, orders, fc.boolean(), (graph, order, hasTwins) => {
      const textOf = (names: string[]) =>
        manifestOf(Object.fromEntries(graph.map(({ words, parent }, at) => {
          const description = `look ${hasTwins ? words : at}`;
          const isRoot = parent === null || at === 0;
          return [
            names[at],
            isRoot ? knight(description) : { kind: "state", of: names[parent % at], description },
          ];
        })));
      const known = [...match(textOf([..."abcdefgh"])).chosen.values()];
      // Twins that swap their names have not changed.
      const { drafts, chosen } = match(textOf(hasTwins ? order.map((name) => `new_${name}`) : order), known);
      assert.deepEqual([drafts.size, new Set(chosen.values()).size], [0, graph.length]);
    }),
    { seed: 15, numRuns: 300 },
  );
});

Deno.test("the parents of one node are drawn on one account", () => {
  const work = (id: string, ...sources: string[]): Work => ({
    step: { id, action: "draw", nodes: [id], after: [], provider: "pixellab", priority: 0 },
    ...{ seconds: 1, slots: 1, cost: 1, sources },
  });
  const fresh = [work("a"), work("b"), work("alone"), work("child", "a", "b")];
  assert.deepEqual(joinFamilies(fresh, new Map()), []);
  assert.deepEqual(fresh.map(({ step }) => step.joins), [undefined, "a", undefined, undefined]);
  assert.deepEqual(fresh[1]?.step.after, ["a"]);
  const mixed = [work("b"), work("child", "old", "b")];
  joinFamilies(mixed, new Map([["old", "key 1"]]));
  assert.equal(mixed[0]?.step.joins, "old");
  assert.equal(joinFamilies([work("child", "x", "y")], new Map([["x", "key 1"], ["y", "key 2"]])).length, 1);
});
