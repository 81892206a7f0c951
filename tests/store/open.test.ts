import assert from "node:assert/strict";
import { z } from "zod";
import { systemClock } from "../../common/clock.ts";
import { readSettings } from "../../common/settings.ts";
import { EngineProbe } from "../../dev/harness/engine_probe.ts";
import { getBlob, putBlob } from "../../store/blobs.ts";
import { openSqlite } from "../../store/data_folder.ts";
import { FORMAT_VERSION } from "../../store/format.ts";
import { openStore } from "../../store/open.ts";

function dataFolder() {
  const parent = Deno.makeTempDirSync();
  const path = `${parent}/data`;
  return {
    path,
    open: (env = {}) => openStore(readSettings({ ATELIER_DATA_DIR: path, ...env }), systemClock),
    [Symbol.dispose]: () => Deno.removeSync(parent, { recursive: true }),
  };
}

Deno.test("contended transactions on one file lose no write", async () => {
  using folder = dataFolder();
  const stores = await Promise.all([folder.open(), folder.open()]);
  await Promise.all(
    stores.flatMap(({ db }) =>
      Array.from(
        { length: 250 },
        () => db.transact(async (tx) => tx.set(["count"], (await tx.get(["count"], z.number()) ?? 0) + 1)),
      )
    ),
  );
  assert.equal(await stores[0].db.get(["count"], z.number()), 500);
  for (const { db } of stores) db.close();
});

Deno.test("a first start makes private secrets that later starts reuse", async () => {
  using folder = dataFolder();
  const first = await folder.open();
  const sealed = await first.secrets.seal("test", "a key");
  const second = await folder.open();
  assert.equal(await second.secrets.open("test", sealed), "a key");
  await assert.rejects(second.secrets.open("another purpose", sealed));
  assert.equal(second.adminToken, first.adminToken);
  if (Deno.build.os !== "windows") {
    for (const { name } of Deno.readDirSync(folder.path)) {
      assert.equal((Deno.statSync(`${folder.path}/${name}`).mode ?? 0) & 0o077, 0, name);
    }
  }
  for (const { db } of [first, second]) db.close();
});

Deno.test("a database of a later format is refused and left as it is", async () => {
  using folder = dataFolder();
  const { db } = await folder.open();
  await db.set(["format"], { version: FORMAT_VERSION + 1 });
  await assert.rejects(folder.open(), /Upgrade Atelier/);
  assert.deepEqual(await db.get(["format"], z.unknown()), { version: FORMAT_VERSION + 1 });
  db.close();
});

Deno.test("an emptied secret or a damaged database stops the start with a sentence", async () => {
  for (
    const [name, text, code] of [["secret", "\n", "bad_setting"], [
      "atelier.sqlite",
      "text ".repeat(200),
      "database_unavailable",
    ]] as const
  ) {
    using folder = dataFolder();
    Deno.mkdirSync(folder.path);
    Deno.writeTextFileSync(`${folder.path}/${name}`, text);
    await assert.rejects(folder.open(), { code });
    assert.equal(Deno.readTextFileSync(`${folder.path}/${name}`), text);
  }
});

Deno.test("a remote database is not opened without the shared secrets", async () => {
  using folder = dataFolder();
  await assert.rejects(
    folder.open({ ATELIER_KV_URL: "http://127.0.0.1:1" }),
    /ATELIER_SECRET and ATELIER_ADMIN_TOKEN/,
  );
});

Deno.test("bytes beyond one value and one transaction come back whole", async () => {
  using folder = dataFolder();
  const { db } = await folder.open();
  for (const size of [0, 60_000, 60_001, 1_500_000]) {
    const bytes = Uint8Array.from({ length: size }, (_, at) => at % 251);
    assert.ok((await getBlob(db, await putBlob(db, bytes)))?.equals(bytes), `${size} bytes`);
  }
  db.close();
});

Deno.test("a photo of 5 MB is stored in two trips in sequence", async () => {
  using folder = dataFolder();
  const probe = new EngineProbe({ latencyMs: 2 });
  const settings = readSettings({ ATELIER_DATA_DIR: folder.path });
  const { db } = await openStore(settings, systemClock, { wrapEngine: probe.wrap });
  const bytes = new Uint8Array(5_000_000).map((_, at) => at % 251);
  probe.reset();
  const blob = await putBlob(db, bytes);
  assert.deepEqual([probe.trips.commits, probe.tripsInSequence], [7, 2]);
  assert.ok((await getBlob(db, blob))?.equals(bytes));
  db.close();
});

Deno.test("settings are read as people write them", () => {
  const settings = readSettings({
    "\uFEFFPORT": " 9000\r",
    PIXELLAB_API_KEYS: '"one"; two,\r\none three',
    ARK_API_KEY: "",
    MCP_DIAGNOSTICS: "YES",
    DREAMBOOTH_API_URL: "https://studio.example/",
  });
  assert.deepEqual(
    [
      settings.PORT,
      settings.PIXELLAB_API_KEYS,
      settings.ARK_API_KEY,
      settings.MCP_DIAGNOSTICS,
      settings.DREAMBOOTH_API_URL,
    ],
    [9000, ["one", "two", "three"], [], true, "https://studio.example"],
  );
  for (
    const env of [{ ALLOWED_HOSTS: "*" }, { ATELIER_READ_ONLY: "perhaps" }, { ARK_MAX_IMAGES: "101" }, {
      ATELIER_TOOLSETS: "studo",
    }]
  ) {
    assert.throws(() => readSettings(env), new RegExp(Object.keys(env).join()));
  }
});

Deno.test("damage to any page of the file is reported with the way to a backup, and never ends the process", async () => {
  using folder = dataFolder();
  const { db } = await folder.open();
  await Promise.all(Array.from({ length: 100 }, (_, n) => db.set(["row", n], "x".repeat(300), 1)));
  await db.close();
  const file = `${folder.path}/atelier.sqlite`;
  {
    using sqlite = openSqlite(file);
    sqlite.exec("vacuum; pragma wal_checkpoint(truncate)");
  }
  const whole = Deno.readFileSync(file);
  assert.ok(whole.length > 10 * 4096);
  for (let page = 0; page < whole.length; page += 4096) {
    using copy = dataFolder();
    Deno.mkdirSync(copy.path);
    Deno.writeFileSync(`${copy.path}/atelier.sqlite`, whole.slice().fill(0xab, page, page + 4096));
    await assert.rejects(copy.open(), /is damaged.*atelier restore/);
  }
});
