import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { z } from "zod";
import { DAY, MINUTE, systemClock } from "../../common/clock.ts";
import { readSettings } from "../../common/settings.ts";
import { EngineProbe } from "../../dev/harness/engine_probe.ts";
import { postgresEnv, skipPostgres } from "../../dev/harness/postgres.ts";
import { atelier } from "../../dev/harness/process.ts";
import { eventually, startWorld } from "../../dev/harness/world.ts";
import { backUp } from "../../store/backup/back_up.ts";
import { restore } from "../../store/backup/restore.ts";
import { Database } from "../../store/database.ts";
import { type EngineWrapper, overriding } from "../../store/engine.ts";
import { openFileStorage } from "../../store/files/open.ts";
import { openStore } from "../../store/open.ts";
import { decode } from "../../store/values.ts";
import { skipS3, startS3 } from "../../dev/harness/s3_server.ts";
import { storeTest } from "./_engines.ts";

const AS_IT_IS = { adjust: () => undefined, beforeOpening: () => Promise.resolve() };

/** An empty database and file store, and a path for an archive. */
async function place(env = {}, wrapEngine?: EngineWrapper) {
  const folder = Deno.makeTempDirSync();
  const settings = readSettings({ ATELIER_DATA_DIR: join(folder, "data"), ...env });
  const { db } = await openStore(settings, systemClock, { wrapEngine });
  const files = openFileStorage(settings, systemClock);
  return {
    db,
    files,
    folder,
    settings,
    archive: join(folder, "backup.tar"),
    restore: (archive: string) => restore(db, files, archive, AS_IT_IS),
    [Symbol.asyncDispose]: () => db.close().then(() => Deno.removeSync(folder, { recursive: true })),
  };
}

async function filled() {
  const source = await place();
  await source.db.transact((tx) => {
    for (let n = 0; n < 450; n++) tx.set(["row", n], { n }, n === 0 ? DAY : undefined);
  });
  await Promise.all(Array.from({ length: 20 }, (_, n) => source.db.set(["bytes", n], randomBytes(60_000))));
  await source.files.put("picture", randomBytes(300_000));
  await backUp(source.db, source.files, source.archive);
  return source;
}

const everything = (db: Database) => Array.fromAsync(db.scan({ prefix: [] }, z.unknown()));

storeTest("a backup shows one moment while records and files keep changing", async ({ db, other }) => {
  await using source = await place();
  const { files, archive } = source;
  await db.transact((tx) => {
    for (let n = 0; n < 450; n++) tx.set(["middle", n], n);
  });
  let step = 0;
  /** As the library does it: the file, then the records that name it, then the old file goes. */
  async function change() {
    await files.put(`file-${++step}`, Uint8Array.of(step));
    await other.transact((tx) => ["a", "z"].forEach((end) => tx.set([end], step)));
    await files.delete(`file-${step - 1}`);
  }
  await change();
  const busy = new Database(
    overriding(db.engine, {
      async snapshot() {
        const snapshot = await db.engine.snapshot?.();
        assert.ok(snapshot);
        return { ...snapshot, list: (range, options) => change().then(() => snapshot.list(range, options)) };
      },
    }),
    db.clock,
  );
  let gets = 0;
  await backUp(busy, { ...files, get: (name) => files.get(name).finally(() => gets++ || change()) }, archive);
  await using target = await place();
  await target.restore(archive);
  const ends = await Promise.all(["a", "z"].map((end) => target.db.get([end], z.number())));
  assert.deepEqual([ends, await target.files.list()], [[2, 2], ["file-2"]]);
  assert.ok(step > 4);
});

Deno.test("a database with no snapshots is read until two readings agree, or not backed up", async () => {
  await using source = await filled();
  let changes = 0;
  const { engine } = source.db;
  const hosted = new Database(
    overriding(engine, {
      snapshot: undefined,
      async list(range, options) {
        if (changes-- > 0) {
          await source.db.transact((tx) => ["a", "z"].forEach((end) => tx.set([end], changes)));
        }
        return await engine.list(range, options);
      },
    }),
    systemClock,
  );
  const archive = join(source.folder, "hosted.tar");
  changes = 1000;
  await assert.rejects(backUp(hosted, source.files, archive), /kept changing/);
  assert.deepEqual([...Deno.readDirSync(source.folder)].map(({ name }) => name).sort(), [
    "backup.tar",
    "data",
  ]);
  changes = 5;
  await backUp(hosted, source.files, archive);
  await using target = await place();
  await target.restore(archive);
  assert.deepEqual(await everything(target.db), await everything(source.db));
});

Deno.test("a damaged archive, or a target that is not empty, is refused with nothing written", async () => {
  await using source = await filled();
  await using target = await place();
  const whole = Deno.readFileSync(source.archive);
  const flipped = (at: number) => whole.with(at, Number(whole[at]) ^ 1);
  const cut = [0, 700, 400_000, whole.length - 2000].map((length) => whole.subarray(0, length));
  for (
    const bytes of [...cut, ...[3, 5000, 500_000].map(flipped), new TextEncoder().encode("text ".repeat(500))]
  ) {
    Deno.writeFileSync(target.archive, bytes);
    await assert.rejects(target.restore(target.archive), { code: "bad_backup" });
  }
  await assert.rejects(target.restore(join(target.folder, "missing")), /There is no file/);
  await target.files.put("another", Uint8Array.of(1));
  await assert.rejects(target.restore(source.archive), { code: "target_not_empty" });
  assert.deepEqual([(await everything(target.db)).length, await target.files.list()], [1, ["another"]]);
  await assert.rejects(source.restore(source.archive), { code: "target_not_empty" });
  await assert.rejects(backUp(source.db, source.files, source.archive), /exists already/);
  await assert.rejects(
    backUp(source.db, source.files, join(target.folder, "no", "b.tar")),
    /could not be written/,
  );
});

Deno.test("no server starts on an interrupted restore, and running it again finishes it", async () => {
  await using source = await filled();
  const probe = new EngineProbe();
  await using target = await place({}, probe.wrap);
  probe.failCommit(4, "after");
  await assert.rejects(target.restore(source.archive), { code: "database_unavailable" });
  await assert.rejects(openStore(target.settings, systemClock), { code: "restore_unfinished" });
  await target.restore(source.archive);
  await (await openStore(target.settings, systemClock)).db.close();
  assert.deepEqual(await everything(target.db), await everything(source.db));
  const [{ bytes = new Uint8Array() } = {}] = await target.db.engine.read([["row", 0]]);
  assert.ok(Math.abs(Number(decode(bytes).expiresAt) - Date.now() - DAY) < MINUTE);
});

Deno.test(
  "a backup goes into PostgreSQL and a bucket, and back",
  { ignore: skipPostgres || skipS3 },
  async () => {
    await using source = await filled();
    await using s3 = await startS3();
    await using hosted = await place({ ...postgresEnv(), ...s3.env });
    await hosted.restore(source.archive);
    await backUp(hosted.db, hosted.files, hosted.archive);
    await using back = await place();
    await back.restore(hosted.archive);
    assert.deepEqual(await everything(back.db), await everything(source.db));
    assert.deepEqual(await back.files.get("picture"), await source.files.get("picture"));
  },
);

Deno.test("a server moves to PostgreSQL with its keys, links and totals, and pays nothing again", {
  ignore: skipPostgres,
}, async () => {
  const { ATELIER_SECRET, ...database } = postgresEnv();
  await using world = await startWorld({
    pixellab: { durations: { create: DAY, animate: 0 } },
    env: ({ pixellab }) => ({
      ATELIER_SECRET,
      PIXELLAB_API_KEYS: pixellab.addAccount({ slots: 1, status: "trial" }).key,
    }),
  });
  const key = await world.accessKey();
  const client = await world.connect({ key });
  const { images: [image] } = await client.call("generate_images", { prompt: "a fox", size: "1K" });
  const create = (description: string) => client.call("create_character", { description, mode: "standard" });
  const [sent, queued] = [await create("a knight"), await create("a wizard")];
  assert.equal(queued.status, "queued");
  const download = async (server: { url: string }) =>
    await (await fetch(image.url.replace(/^http:\/\/[^/]+/, server.url))).bytes();
  const picture = await download(world.server);
  const added = await atelier(world.env, "keys add ark", world.ark.addKey());
  assert.equal(added.code, 0, added.stderr);
  const archive = join(world.folder, "backup.tar");
  const backup = await atelier(world.env, `backup ${archive}`);
  assert.equal(backup.code, 0, backup.stderr);
  await world.server.stop();

  const moved = { ...database, ATELIER_DATA_DIR: join(world.folder, "moved") };
  const run = (line: string) => atelier({ ...world.env, ...moved }, `${line} --json`);
  const { heldJobs, secretChanged } = (await run(`restore ${archive}`)).json();
  assert.deepEqual([heldJobs, secretChanged], [2, false]);
  assert.deepEqual((await run("usage")).json(), (await atelier(world.env, "usage --json")).json());
  // With no Ark key in its settings, it has only the sealed one.
  const server = await world.start({ ...moved, ARK_API_KEY: "" });
  const there = await world.connect({ key, server });
  assert.ok(picture.length > 1000);
  assert.deepEqual(await download(server), picture);
  assert.equal((await there.call("generate_images", { prompt: "a cat", size: "1K" })).state, "done");
  const stateOf = async ({ jobId }: { jobId: string }) => {
    world.pixellab.finishJobs();
    world.clock.skip(MINUTE / 4);
    return (await there.call("check_generation", { jobId, wait_seconds: 0 })).state;
  };
  await eventually(async () => await stateOf(sent) === "done");
  for (let sweep = 0; sweep < 10; sweep++) assert.equal(await stateOf(queued), "queued");
  assert.deepEqual((await run("jobs release")).json(), { released: 1 });
  await eventually(async () => await stateOf(queued) === "done");
  assert.equal(
    world.pixellab.network.requests.filter(({ path }) => path.includes("create-character")).length,
    2,
  );
});

Deno.test("a backup's relative path starts from the folder that the command was typed in", async () => {
  await using world = await startWorld();
  const env = { ...world.env, INIT_CWD: world.folder };
  const backup = await atelier(env, "backup typed-here.tar");
  assert.ok(backup.stdout.includes(join(world.folder, "typed-here.tar")), backup.stdout + backup.stderr);
  assert.ok(Deno.statSync(join(world.folder, "typed-here.tar")).size > 0);
  const restore = await atelier(
    { ...env, ATELIER_DATA_DIR: join(world.folder, "new") },
    "restore typed-here.tar",
  );
  assert.equal(restore.code, 0, restore.stderr);
});
