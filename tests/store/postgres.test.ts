import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { z } from "zod";
import { HOUR, SECOND } from "../../common/clock.ts";
import { StorageFailure } from "../../common/errors.ts";
import { readSettings } from "../../common/settings.ts";
import { TestClock } from "../../dev/harness/clock.ts";
import { EngineProbe } from "../../dev/harness/engine_probe.ts";
import { Postgres, postgresEnv, sharedPostgres, skipPostgres } from "../../dev/harness/postgres.ts";
import { eventually, startWorld } from "../../dev/harness/world.ts";
import { openStore } from "../../store/open.ts";

const test = (name: string, body: () => Promise<void>) => Deno.test(name, { ignore: skipPostgres }, body);

async function open(env: Record<string, string>) {
  const [clock, probe] = [new TestClock(), new EngineProbe()];
  const { db } = await openStore(readSettings(env), clock, { wrapEngine: probe.wrap });
  return { db, clock, probe, [Symbol.asyncDispose]: () => db.close() };
}

test("a watcher hears of another process's write with no poll, also after its connection was cut", async () => {
  const env = postgresEnv();
  const [opened, second] = await Promise.all([open(env), open(env)]);
  await using here = opened;
  await using there = second;
  const stop = new AbortController();
  const seen: unknown[] = [];
  let pollMs = HOUR;
  const watching = (async () => {
    const options = { pollMs: () => pollMs, signal: stop.signal };
    for await (const value of here.db.watch(["job"], z.number(), options)) seen.push(value);
  })();
  for (const value of [1, 2, 3]) {
    if (value === 2) sharedPostgres().cutConnections();
    if (value === 3) pollMs = SECOND;
    await eventually(() => there.db.set(["job"], value).then(() => true, () => false));
    await eventually(() => seen.at(-1) === value, `the value ${value}`);
  }
  here.probe.reset();
  for (let beat = 0; beat < 5; beat++) {
    const { length } = seen;
    here.clock.advance(SECOND);
    await eventually(() => seen.length > length);
  }
  assert.equal(here.probe.trips.reads, 0);
  stop.abort();
  await watching;
});

test("through cut connections and a crash, every commit that was confirmed is kept, once", async () => {
  const postgres = sharedPostgres();
  const env = postgresEnv();
  await using first = await open(env);
  await using second = await open(env);
  const confirmed: string[] = [];
  let isOver = false;
  const writers = [first, second, first, second].map(async ({ db }) => {
    while (!isOver) {
      const id = crypto.randomUUID();
      await db.transact(async (tx) => {
        const count = (await tx.get(["count"], z.number()) ?? 0) + 1;
        tx.set(["count"], count);
        tx.set(["row", count], id);
      }).then(() => confirmed.push(id), (error) => assert.ok(error instanceof StorageFailure));
    }
  });
  for (
    const disrupt of [() => postgres.cutConnections(), () => (postgres.stop(), postgres.start()), () => {}]
  ) {
    const { length } = confirmed;
    await eventually(() => confirmed.length > length + 20, "more commits");
    disrupt();
  }
  isOver = true;
  await Promise.all(writers);
  const rows = await Array.fromAsync(first.db.scan({ prefix: ["row"] }, z.string()));
  assert.equal(await second.db.get(["count"], z.number()), new Set(rows).size);
  assert.deepEqual(confirmed.filter((id) => !rows.includes(id)), []);
});

test("later commits drop the keys that have expired", async () => {
  await using store = await open(postgresEnv());
  const { db } = store;
  await db.transact((tx) => [1, HOUR, undefined].forEach((keepMs, n) => tx.set(["row", n], n, keepMs)));
  await eventually(() =>
    db.set(["other"], 1).then(async () => await db.get(["row", 0], z.number()) === undefined)
  );
  assert.deepEqual(await Array.fromAsync(db.scan({ prefix: ["row"] }, z.number())), [1, 2]);
});

test("a database that does not open is reported with its cause, and without its password", async () => {
  const env = postgresEnv();
  const url = env.ATELIER_DATABASE_URL;
  const cases: [object, RegExp][] = [
    [{ ATELIER_DATABASE_URL: url.replace("password", "passw0rd") }, /refused the credentials/],
    [{ ATELIER_DATABASE_URL: `${url}_missing` }, /no database of that name/],
    [{ ATELIER_DATABASE_URL: `${url}?sslmode=verify-full` }, /does not offer TLS/],
    [{ ATELIER_DATABASE_URL: url.replace("postgres:", "mysql:") }, /must be a postgres:\/\/ URL/],
    [{ ATELIER_SECRET: "" }, /ATELIER_SECRET and ATELIER_ADMIN_TOKEN/],
    [{ ATELIER_KV_URL: "http://127.0.0.1:1" }, /not both/],
  ];
  for (const [change, message] of cases) {
    await assert.rejects(open({ ...env, ...change }), (error) => {
      assert.match(String(error), message);
      return !Deno.inspect(error).includes("the-database-passw");
    });
  }
});

test("over TLS, the server's certificate must be trusted", async () => {
  const folder = Deno.makeTempDirSync();
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2";
  const openssl = (line: string) => execFileSync("openssl", line.split(" "), { cwd: folder, stdio: "pipe" });
  openssl(`${request} -subj /CN=authority -keyout ca.key -out ca.crt`);
  openssl(
    `${request} -subj /CN=localhost -CA ca.crt -CAkey ca.key -keyout key -out crt ` +
      "-addext subjectAltName=DNS:localhost -addext basicConstraints=CA:false",
  );
  const read = (name: string) => Deno.readTextFileSync(`${folder}/${name}`);
  using postgres = new Postgres({
    files: { key: read("key"), crt: read("crt"), ca: read("ca.crt") },
    settings: ["ssl=on", "ssl_cert_file='../crt'", "ssl_key_file='../key'"],
  });
  Deno.removeSync(folder, { recursive: true });
  const env = postgresEnv(postgres);
  const url = `${env.ATELIER_DATABASE_URL.replace("127.0.0.1", "localhost")}?sslmode=verify-full`;
  await assert.rejects(open({ ...env, ATELIER_DATABASE_URL: url }), /certificate is not trusted/);
  await using store = await open({
    ...env,
    ATELIER_DATABASE_URL: `${url}&sslrootcert=${postgres.folder}/ca`,
  });
  await store.db.set(["a"], 1);
  const query = "select bool_and(ssl) from pg_stat_ssl join pg_stat_activity using (pid) " +
    "where application_name = 'atelier'";
  assert.equal(postgres.sql(query), "t");
});

test("two servers on one PostgreSQL share jobs and assets, before and after a crash of it", async () => {
  await using world = await startWorld({ postgres: true });
  const key = await world.accessKey();
  const [first, second] = [
    await world.connect({ key }),
    await world.connect({ key, server: await world.spawn() }),
  ];
  for (const description of ["a knight", "a wizard"]) {
    const { jobId } = await first.call("create_character", {
      description,
      mode: "standard",
      wait_seconds: 0,
    });
    assert.equal((await second.finish(jobId)).state, "done");
    if (description === "a wizard") break;
    sharedPostgres().stop();
    sharedPostgres().start();
  }
  assert.equal((await second.call("list_assets")).assets.length, 2);
  assert.ok(!world.logs.some((line) => JSON.stringify(line).includes("the-database-password")));
});
