/** A large character as a sheet and atlas, as a whole export, and as a contact sheet. */
import assert from "node:assert/strict";
import { DIRECTIONS } from "../../clients/pixellab/vocabulary.ts";
import { spriteAtlas } from "../../core/export/atlas.ts";
import { chooseAnimations } from "../../core/export/clips.ts";
import { exportOptions } from "../../core/export/options.ts";
import { drawSheet } from "../../core/export/sheet.ts";
import type { Asset } from "../../core/library/asset.ts";
import { encodePng, splitFrames } from "../../core/library/bitmaps.ts";
import { readFile } from "../../core/library/files.ts";
import { getAsset } from "../../core/library/records.ts";
import { connectStdio, type TestClient } from "../harness/client.ts";
import { NODE } from "../harness/node.ts";
import { baseEnv } from "../harness/process.ts";
import type { World } from "../harness/world.ts";
import { figure, heading, medianTimes, QUICK, row, timed } from "./measure.ts";
import { atelier, benchWorld, installBaselines } from "./servers.ts";
import { StdioProcess } from "./wire.ts";

const PACKER = { "free-tex-packer-core": "0.3.9" };
const ANIMATIONS = 12;
const SIDE = 128;
const TURNS = { turns: QUICK ? 1 : 3 };

async function makeHero(client: TestClient): Promise<string> {
  const { id } = await client.call("create_character", { description: "a knight", size: SIDE });
  for (let move = 0; move < ANIMATIONS; move++) {
    const motion = { action_description: `attack ${move}`, directions: DIRECTIONS, keep_first_frame: false };
    await client.call("animate_character", { character_id: id, ...motion });
  }
  while (!(await client.call("get_character", { character_id: id, wait_seconds: 45 })).done);
  return id;
}

/** Each starts from PNG files in memory: Atelier from the strips that it keeps, and the packer from their frames. */
async function sheetRows(world: World, asset: Asset): Promise<void> {
  const options = exportOptions.parse({});
  const animations = chooseAnimations(asset, options);
  const folder = `${world.folder}/frames`;
  await Deno.mkdir(folder);
  const strips = new Map<string, Uint8Array>();
  let frames = 0;
  for (const { name, file } of animations.flatMap(({ clips }) => clips)) {
    const strip = await readFile(world.server.app, asset, file);
    strips.set(file.path, strip);
    await Promise.all((await splitFrames(strip, file.frames ?? 1)).map(async (frame, index) => {
      assert.deepEqual([frame.width, frame.height], [SIDE, SIDE]);
      frames++;
      await Deno.writeFile(`${folder}/${name}_${index}.png`, await encodePng(frame));
    }));
  }
  const cwd = await installBaselines(world, PACKER);
  const packer = new StdioProcess({ command: NODE, args: ["packer.mjs", folder], cwd, env: baseEnv() });
  async function ours(): Promise<void> {
    const read = ({ path }: { path: string }) => Promise.resolve(strips.get(path) ?? new Uint8Array());
    const sheet = await drawSheet(animations, read, options.padding);
    await encodePng(sheet.bitmap);
    assert.equal(Object.keys(JSON.parse(spriteAtlas(sheet, "sheet.png")).frames).length, frames);
  }
  async function theirs(): Promise<number> {
    const packed = JSON.parse((await packer.prepare("")()).toString());
    assert.equal(packed.frames, frames);
    return packed.ms;
  }
  const [ourMs = NaN, theirMs = NaN] = await medianTimes([() => timed(ours), theirs], TURNS);
  await packer.kill();
  row([`Sheet and atlas of its ${frames} frames`, figure(ourMs)]);
  row(["The same by `free-tex-packer-core`", `${figure(theirMs)}: ${figure(theirMs / ourMs)}x as long`]);
}

export async function benchPictures(): Promise<void> {
  await using world = await benchWorld({ pixellab: { switches: { growCanvases: false } } });
  world.pixellabAccount.slots = 100;
  const client = await connectStdio(atelier(world, {}, ["--stdio"]), "modern");
  const id = await makeHero(client);
  const asset = await getAsset(world.server.app.db, id);
  assert.ok(asset);
  heading(`A character with ${ANIMATIONS} animations in 8 directions, at ${SIDE} px`, ["Work", "ms"]);
  await sheetRows(world, asset);
  const view = (choice: object) => async (): Promise<void> =>
    assert.equal((await client.raw("view_asset", { ids: [id], ...choice })).content.at(-1).type, "image");
  const calls: [string, () => Promise<unknown>][] = [
    [
      "`export_asset` over stdio: also Godot, Aseprite and the GIFs, saved",
      () => client.call("export_asset", { id }),
    ],
    ["`view_asset`: a contact sheet of it all", view({})],
    ["`view_asset`: one animation in every direction", view({ animation: "attack 0" })],
  ];
  for (const [label, call] of calls) {
    row([
      label,
      ...(await medianTimes([() => timed(call)], TURNS)).map(figure),
    ]);
  }
  await client.close();
}
