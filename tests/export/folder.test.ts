import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { RECORD, updateFolder } from "../../core/export/folder.ts";
import { filesIn } from "./_knight.ts";

type Texts = Record<string, string>;

function project() {
  const root = fs.mkdtempSync(join(tmpdir(), "atelier-test-"));
  const folder = join(root, "hero");
  const everything = () =>
    Object.fromEntries(Array.from(filesIn(folder), ([path, bytes]) => [path, Buffer.from(bytes).toString()]));
  return {
    root,
    folder,
    everything,
    update: (texts: Texts) =>
      updateFolder(folder, new Map(Object.entries(texts).map(([path, text]) => [path, Buffer.from(text)]))),
    edit: (path: string, text: string) => fs.writeFileSync(join(folder, path), text),
    texts: () => Object.fromEntries(Object.entries(everything()).filter(([path]) => path !== RECORD)),
    [Symbol.dispose]: () => fs.rmSync(root, { recursive: true }),
  };
}

const FIRST = { "a.png": "1", "a.tres": "1\n", "gifs/old.gif": "1", "gifs/same.gif": "1" };
const SECOND = { "a.png": "2", "a.tres": "2\n", "gifs/new.gif": "2", "gifs/same.gif": "1" };

Deno.test("an update replaces and removes only its own files, and writes only what differs", () => {
  using game = project();
  game.update(FIRST);
  game.edit("notes.txt", "mine");
  game.edit("a.tres", "1\r\n");
  assert.deepEqual(game.update(SECOND), {
    written: ["a.png", "a.tres", "gifs/new.gif"],
    removed: ["gifs/old.gif"],
    kept: [],
  });
  assert.deepEqual(game.texts(), { ...SECOND, "notes.txt": "mine" });
  assert.deepEqual(game.update(SECOND), { written: [], removed: [], kept: [] });
});

Deno.test("an edited file is kept while its art is unchanged or gone, and stops an update that needs it", () => {
  using game = project();
  game.update(FIRST);
  game.edit("gifs/same.gif", "mine");
  game.edit("gifs/old.gif", "mine");
  assert.deepEqual(game.update(SECOND).kept, ["gifs/same.gif", "gifs/old.gif"]);
  assert.deepEqual(game.texts(), { ...SECOND, "gifs/same.gif": "mine", "gifs/old.gif": "mine" });

  const before = game.everything();
  assert.throws(() => game.update({ ...FIRST, "gifs/same.gif": "3" }), {
    code: "export_conflict",
    message:
      /Changed since the last export: gifs\/same.gif\. Not known to be from an export: gifs\/old.gif\./,
  });
  assert.deepEqual(game.everything(), before);
});

Deno.test("neither a link nor a stranger's record leads outside the folder", () => {
  using game = project();
  game.update(FIRST);
  fs.renameSync(join(game.folder, "gifs"), join(game.root, "gifs"));
  const outside = filesIn(join(game.root, "gifs"));
  const record = game.everything()[RECORD] ?? "";
  game.edit(RECORD, record.replaceAll("gifs/", "../gifs/"));
  game.update({ "a.png": "1" });

  game.edit(RECORD, record);
  fs.symlinkSync(join(game.root, "gifs"), join(game.folder, "gifs"), "junction");
  assert.throws(() => game.update(SECOND), { code: "export_conflict" });
  assert.deepEqual(filesIn(join(game.root, "gifs")), outside);
});

/** Makes the nth write or move fail and, as when the process is killed, perhaps every later one. */
function breakDisk(nth: number, forGood: boolean) {
  const { renameSync, writeFileSync } = fs;
  let count = 0;
  const check = () => {
    if (++count === nth || (forGood && count > nth)) throw Object.assign(new Error(), { code: "ENOSPC" });
  };
  fs.renameSync = (...args) => (check(), renameSync(...args));
  fs.writeFileSync = (...args) => (check(), writeFileSync(...args));
  return { [Symbol.dispose]: () => Object.assign(fs, { renameSync, writeFileSync }) };
}

for (const isKilled of [false, true]) {
  Deno.test(`whichever step fails, an update ${isKilled ? "that is cut short can be run again" : "changes nothing"}`, () => {
    for (let step = 1;; step++) {
      using game = project();
      game.update(FIRST);
      const before = game.everything();
      try {
        using _disk = breakDisk(step, isKilled);
        game.update(SECOND);
        return assert.ok(step > 10);
      } catch (error) {
        assert.match(String(error), /cannot be saved .*disk is full/);
      }
      if (!isKilled) assert.deepEqual(game.everything(), before);
      game.update(SECOND);
      assert.deepEqual(game.texts(), SECOND, `step ${step}`);
    }
  });
}

Deno.test("an update waits its turn behind another process, but not behind one that died", () => {
  using game = project();
  const lock = join(game.folder, ".atelier-update");
  fs.mkdirSync(lock, { recursive: true });
  assert.throws(() => game.update(FIRST), { code: "export_busy" });
  fs.utimesSync(lock, new Date(0), new Date(0));
  game.update(FIRST);
  assert.deepEqual(game.texts(), FIRST);
});
