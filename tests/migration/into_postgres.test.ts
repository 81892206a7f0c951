import assert from "node:assert/strict";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { readSettings } from "../../common/settings.ts";
import { sweepLibrary } from "../../core/library/sweep.ts";
import type { Loose } from "../../dev/harness/client.ts";
import { postgresEnv, skipPostgres } from "../../dev/harness/postgres.ts";
import { atelier } from "../../dev/harness/process.ts";
import { hasRelease } from "../../dev/harness/release.ts";
import { makeReleasedFolder } from "../../dev/harness/released_folder.ts";
import { World } from "../../dev/harness/world.ts";
import { openFileStorage } from "../../store/files/open.ts";
import { openStore } from "../../store/open.ts";

const INDEXES = ["access_key_list", "access_key_name", "access_key_workspace", "job_list"];
const KINDS = ["asset", "access_key", "provider_key", "grant", "ledger", "usage", "spending", ...INDEXES];

/** The records that matter to an owner, and the bytes of every file that an asset names. */
async function contents(world: World, env: Record<string, string>) {
  const settings = readSettings({ ...world.env, ...env });
  const { db } = await openStore(settings, world.clock);
  const records: Loose = {};
  for (const kind of KINDS) records[kind] = await Array.fromAsync(db.scan({ prefix: [kind] }, z.unknown()));
  await db.close();
  const copies = records.asset.flatMap(({ files }: Loose) => files.flatMap(({ copy }: Loose) => copy ?? []));
  const storage = openFileStorage(settings, world.clock);
  const files = await Promise.all(
    copies.map(async ({ name }: Loose) => new Uint8Array(await storage.get(name) ?? assert.fail(name))),
  );
  return { records, files };
}

Deno.test("a data folder of release 0.1 is migrated, backed up and restored into PostgreSQL whole", {
  ignore: !hasRelease || skipPostgres,
}, async () => {
  await using world = new World({});
  const made = await makeReleasedFolder(world);
  const migrated = await world.start();
  await sweepLibrary(migrated.app);
  await migrated.stop();
  const archive = join(world.folder, "backup.tar");
  const ATELIER_SECRET = readFileSync(join(world.folder, "data", "secret"), "utf8").trim();
  const moved = { ...postgresEnv(), ATELIER_SECRET, ATELIER_DATA_DIR: join(world.folder, "moved") };
  for (const [env, command] of [[{}, "backup"], [moved, "restore"]] as const) {
    const { code, stderr } = await atelier({ ...world.env, ...env }, `${command} ${archive}`);
    assert.equal(code, 0, stderr);
  }

  const before = await contents(world, {});
  assert.deepEqual(KINDS.filter((kind) => before.records[kind].length === 0), []);
  assert.ok(before.files.length > 10, `${before.files.length} files`);
  assert.deepEqual(await contents(world, moved), before);

  // What follows must be served from what was restored.
  rmSync(join(world.folder, "data"), { recursive: true });
  world.server = await world.start(moved);
  assert.ok(!existsSync(join(moved.ATELIER_DATA_DIR, "atelier.sqlite")), "It was restored into a file");
  const client = await world.connect({ key: made.key });
  assert.equal((await client.call("get_character", { character_id: made.knight.id })).name, "Sir Bit");
  for (const link of [made.drawing.images[0].url, made.exported.download_url]) {
    const response = await fetch(link.replace(new URL(link).origin, world.server.url));
    assert.equal(response.status, 200);
    assert.ok((await response.bytes()).length > 1000);
  }
});
