import assert from "node:assert/strict";
import { join } from "node:path";
import { DIRECTIONS } from "../../clients/pixellab/vocabulary.ts";
import { POLL_MS } from "../../core/jobs/calls.ts";
import type { Loose } from "../../dev/harness/client.ts";
import { eventually } from "../../dev/harness/world.ts";
import { KNIGHT, shapes, SLOW, startLab, WAIT } from "./support.ts";

Deno.test("a character is created, waited for and read on the same key after a restart", async () => {
  await using t = await startLab([{}, {}], SLOW);
  const made = await t.client.call("create_character", { ...KNIGHT, name: "Sir Kay" });
  assert.deepEqual([made.status, made.generations, made.name], ["processing", 1, "Sir Kay"]);
  const early = await t.client.call("get_character", { character_id: made.id });
  assert.deepEqual([early.status, early.done], ["processing", false]);
  assert.equal(
    (await t.client.call("check_generation", { jobId: made.jobId, wait_seconds: 0 })).state,
    "running",
  );

  await t.world.restart();
  const client = await t.world.connect({ key: t.key });
  const waiting = client.raw("get_character", { character_id: ` ${made.id.toUpperCase()}`, ...WAIT });
  t.lab.finishJobs();
  const { structuredContent: character, content, _meta: { card } } = await waiting;
  assert.deepEqual([character.status, character.done, character.width], ["completed", true, 68]);
  assert.deepEqual(card.rotations.map(({ direction }: Loose) => direction), DIRECTIONS);
  assert.match(content[1].mimeType, /^image\//);
  assert.equal(t.lab.assets.get(card.pixellab_id)?.name, "Sir Kay");
  const job = await client.finish(made.jobId);
  assert.deepEqual([job.state, job.status, job.id, job.generations], ["done", "completed", made.id, 1]);
  assert.deepEqual(t.lab.wrongKeyCalls, []);
});

Deno.test("every mode takes the route that PixelLab has for it, and MCP only where REST has none", async () => {
  await using t = await startLab();
  const style_character_id = await t.character();
  const routes: [object, string | undefined][] = [
    [
      { mode: "standard", n_directions: 4, proportions: { type: "preset", name: "chibi" } },
      "with-4-directions",
    ],
    [{ mode: "standard", view: "oblique" }, "with-4-directions"],
    [
      { mode: "standard", body_type: "quadruped", template: "Dog", shading: "flat shading" },
      "with-8-directions",
    ],
    [{ outline: "lineless", shading: "flat shading", palette: ["081820", "#ffffff"] }, "v3"],
    [{ reference_image_url: style_character_id, n_directions: 4 }, "v3"],
    [{ mode: "pro", size: 96, style_character_id, palette: ["081820", "#ffffff"] }, "pro"],
    [{ mode: "pro", concept_image_url: `${style_character_id}:east` }, "pro"],
    [{ mode: "pro", size: 24 }, "with-8-directions"],
    [{ size: 24, name: "Tiny" }, undefined],
  ];
  for (const [args, route] of routes) {
    const made = await t.client.call("create_character", { description: "a page", ...args, ...WAIT });
    const charge = t.lab.ledger.at(-1);
    assert.deepEqual([made.status, made.generations], ["completed", charge?.price], JSON.stringify(args));
    assert.equal(charge?.route, route && `POST /v2/create-character-${route}`);
    assert.equal((await t.done(made.id)).rotations.length, made.directions.length);
  }
});

Deno.test("a character with three animations is shown in 1.5 KB, and in full with its links", async () => {
  await using t = await startLab();
  const character_id = await t.character({ name: "Knight" });
  for (const template_animation_id of ["walk", "breathing-idle", "falling-back-death"]) {
    await t.client.call("animate_character", { character_id, template_animation_id });
  }
  const full = await t.done(character_id);
  const { content: [{ text }], structuredContent: brief } = await t.client.raw("get_character", {
    character_id,
  });
  assert.ok(text.length <= 1500, `${text.length} bytes`);
  assert.deepEqual([shapes(brief), brief.animations[0].frame_count], [shapes(full), 6]);
  const frame = await fetch(full.animations[0].directions[0].url_template.replace("{i}", "5"));
  assert.deepEqual([frame.status, (await frame.bytes()).length > 0], [200, true]);
  assert.ok(full.templates.includes("fireball"));
});

Deno.test("a dry run gives the cost and directions, and sends nothing", async () => {
  await using t = await startLab();
  const character_id = await t.character({ n_directions: 4 });
  const large = await t.character({ mode: "v3", size: 128 });
  const calls = t.lab.calls.length;
  const plans: [string, object, number[]][] = [
    ["create_character", { description: "x" }, [8, 2, 2]],
    ["create_character", { description: "x", mode: "pro" }, [8, 10, 25]],
    ["animate_character", { character_id, template_animation_id: "walk" }, [4, 4, 4]],
    ["animate_character", { character_id, action_description: "bow" }, [1, 1, 3]],
    ["animate_character", {
      character_id: large,
      action_description: "bow",
      mode: "pixminimax",
      frame_count: 40,
    }, [1, 6, 6]],
    ["create_character_state", { character_id, edit_description: "x" }, [4, 10, 25]],
    ["create_map_object", { description: "x", width: 32, height: 32 }, [1, 1, 1]],
  ];
  for (const [tool, args, expected] of plans) {
    const { status, directions, estimated_cost } = await t.client.call(tool, { ...args, dry_run: true });
    assert.deepEqual([status, directions.length, estimated_cost.min, estimated_cost.max], [
      "dry_run",
      ...expected,
    ]);
  }
  assert.equal(t.lab.calls.length, calls);
});

Deno.test("a dry run refuses what the real call refuses, and names the choices", async () => {
  await using t = await startLab();
  const character_id = await t.character({ n_directions: 4 });
  const billed = t.billed();
  const bow = { character_id, action_description: "bow" };
  const mistakes: [string, object, RegExp][] = [
    ["animate_character", { character_id, template_animation_id: "attack" }, /cross-punch.*walking-8-frames/],
    ["animate_character", { ...bow, directions: [] }, /at least one/],
    ["animate_character", { ...bow, directions: ["north-east"] }, /only south, east, north, west/],
    ["animate_character", { ...bow, frame_count: 7 }, /even number/],
    ["animate_character", { ...bow, mode: "pixminimax", frame_count: 6 }, /multiple of 4/],
    [
      "animate_character",
      { ...bow, animation_group_id: crypto.randomUUID() },
      /no animation with the group id/,
    ],
    [
      "animate_character",
      { ...bow, directions: "south, east", end_frame_url: character_id },
      /exactly one direction/,
    ],
    [
      "animate_character",
      { character_id, template_animation_id: "walk", mode: "skeleton-v3" },
      /no skeleton/,
    ],
    ["animate_character", { character_id }, /template_animation_id.*action_description/],
    ["create_character", { description: "x", style_character_id: character_id }, /only with mode "pro"/],
    ["create_character", { description: "x", mode: "pro", style_character_id: character_id }, /8 directions/],
    ["create_character", { ...KNIGHT, body_type: "quadruped" }, /bear, cat, dog, horse, lion/],
    ["create_character", { ...KNIGHT, size: 200 }, /at most 128/],
    ["create_character", { ...KNIGHT, n_directions: 6 }, /4 or 8/],
    ["create_character", { ...KNIGHT, proportions: '{"type":"preset","name":"tall"}' }, /chibi/],
    ["create_character_state", { character_id, edit_description: "x", override_width: 96 }, /together/],
    ["create_map_object", { description: "x" }, /width and height/],
  ];
  for (const [tool, args, words] of mistakes) {
    const [dry, real] = [
      await t.client.fail(tool, { ...args, dry_run: true }),
      await t.client.fail(tool, { ...args }),
    ];
    assert.deepEqual([dry.code, dry.message], ["invalid_arguments", real.message]);
    assert.match(dry.message, words);
  }
  assert.equal(t.billed(), billed);
});

Deno.test("arguments that a mode cannot follow are named in the result", async () => {
  await using t = await startLab();
  for (const dry_run of [true, false]) {
    const args = { description: "x", n_directions: 4, shading: "flat shading", dry_run };
    const { directions, notes } = await t.client.call("create_character", args);
    assert.equal(directions.length, 8);
    assert.match(notes.join(" "), /Ignored in v3 mode: shading.*draws all 8 directions/);
  }
});

Deno.test("a state is a character of its own, and waits for its source", async () => {
  await using t = await startLab([{}, {}], SLOW);
  const { id: character_id } = await t.client.call("create_character", { ...KNIGHT, name: "Kay" });
  const state = await t.client.call("create_character_state", { character_id, edit_description: "in red" });
  assert.equal(state.status, "queued");
  const [made, source] = [await t.done(state.id), await t.done(character_id)];
  assert.deepEqual([made.name, made.state_name, made.state_group_id], [
    "Kay",
    "in red",
    source.state_group_id,
  ]);
  assert.deepEqual(t.lab.wrongKeyCalls, []);
});

Deno.test("every image argument takes an asset, base64 or a local path, and only an image", async () => {
  await using t = await startLab([{}, {}]);
  const local = await t.world.local();
  const { id } = await local.call("create_character", { ...KNIGHT, ...WAIT });
  const { rotations } = await t.done(id, "character", local);
  const { id: object_id } = await local.call("create_8_direction_object", { description: "cart", ...WAIT });
  const png = await (await fetch(rotations[0].url)).bytes();
  const [path, notes] = [join(t.world.folder, "my knight.png"), join(t.world.folder, "notes.png")];
  await Deno.writeFile(path, png);
  await Deno.writeTextFile(notes, "private");

  for (const [round, image] of [`character:${id}:south`, png.toBase64(), `"${path}"`].entries()) {
    const description = `copy ${round}`;
    const calls: [string, object][] = [
      ["create_character", {
        description,
        reference_image_base64: image,
        direction_images: { north: image },
      }],
      ["create_character", { description, mode: "pro", concept_image_base64: image }],
      ["create_1_direction_object", { description, style_images: [{ base64: image }] }],
      ["create_8_direction_object", { description, reference_image_base64: image }],
      ["create_8_direction_object", { description, style_image_base64: image }],
      ["create_map_object", { description, background_image: image }],
      ["create_map_object", {
        description,
        background_image: { type: "base64", base64: image },
        inpainting: { type: "mask", mask_image: image },
      }],
      ["animate_character", {
        character_id: id,
        action_description: description,
        custom_start_frame_url: image,
        end_frame_base64: image,
      }],
      ["animate_object", {
        object_id,
        animation_description: description,
        directions: ["east"],
        custom_start_frame_base64: image,
      }],
    ];
    for (const [tool, args] of calls) {
      await local.call(tool, { ...args });
      assert.match(
        JSON.stringify(t.sent(tool).at(-1)?.args),
        /"base64":"iVBOR/,
        `${tool} ${JSON.stringify(args).slice(0, 80)}`,
      );
    }
  }
  const sent = t.lab.ledger.length;
  await local.fail("create_character", { description: "k", mode: "pro", concept_image_base64: notes });
  await t.client.fail("create_character", { description: "k", reference_image_base64: path });
  assert.deepEqual([t.lab.ledger.length, t.lab.wrongKeyCalls], [sent, []]);
});

Deno.test("an upload or gallery image is passed on only for a local caller with a single key", async () => {
  for (const accounts of [[{}], [{}, {}]]) {
    await using t = await startLab(accounts);
    const args = {
      description: "x",
      reference_image_url: t.lab.addReference(t.accounts[0]?.key ?? "", "upload"),
    };
    assert.equal((await t.client.fail("create_character", args)).code, "resource_not_found");
    const result = await (await t.world.local()).raw("create_character", { ...args, ...WAIT });
    assert.equal(result.structuredContent?.status, accounts.length === 1 ? "completed" : undefined);
    assert.equal(t.lab.ledger.length, accounts.length === 1 ? 1 : 0);
  }
});

Deno.test("a picture that is asked for again shows what has been added since", async () => {
  await using t = await startLab();
  const character_id = await t.character({ n_directions: 4 });
  const picture = async () => (await t.client.raw("get_character", { character_id })).content[1].data;
  const first = await picture();
  assert.equal(await picture(), first);
  await t.client.call("animate_character", { character_id, template_animation_id: "walk" });
  await t.done(character_id);
  assert.notEqual(await picture(), first);
});

Deno.test("a caller that waits on another server reads a sprite's record several times a second", async () => {
  await using t = await startLab([{}], SLOW);
  const { id: character_id } = await t.client.call("create_character", KNIGHT);
  const server = await t.world.start();
  const client = await t.world.connect({ server, key: t.key });
  const pauses: number[] = [];
  const { after } = t.world.clock;
  t.world.clock.after = (ms, action) => (pauses.push(ms), after(ms, action));
  const waiting = client.call("get_character", { character_id, ...WAIT });
  await eventually(() => pauses.filter((ms) => ms === POLL_MS).length >= 3, "three short pauses");
  t.lab.finishJobs();
  assert.ok((await waiting).done);
});
