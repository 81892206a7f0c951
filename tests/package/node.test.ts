/** What is different under Node, tried on the packed build. */
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { connectHttp, connectStdio, type Loose } from "../../dev/harness/client.ts";
import { NODE, skipNode } from "../../dev/harness/node.ts";
import { Postgres, postgresEnv, skipPostgres } from "../../dev/harness/postgres.ts";
import { launch, ROOT, spawnServer } from "../../dev/harness/process.ts";
import { isRunning, runningWorkers } from "../../dev/harness/workers.ts";
import { eventually, startWorld, World } from "../../dev/harness/world.ts";
import { buildPackage } from "../../dev/pack/build.ts";
import { ARK_ROUTES } from "../../dev/simulators/ark/mod.ts";
import { cert, key, ROOT_CERTIFICATE } from "../clients/_certificates.ts";
import { dataUrl, largePng } from "../seedream/support.ts";
import { attempt, nodeEnv, run } from "./_support.ts";

const folder = Deno.makeTempDirSync({ prefix: "atelier-node-" });
addEventListener("unload", () => rmSync(folder, { recursive: true }));
// Below the packages that it was built from, so that it finds the separate ones among them.
const BIN = join(folder, "package/dist/atelier.js");
let built: Promise<void> | undefined;

const LAKE = { prompt: "a lake", size: "1K" };

function nodeTest(name: string, test: () => Promise<void>, ignore = false): void {
  Deno.test(`Node: ${name}`, { ignore: skipNode || ignore }, async () => {
    await (built ??= buildPackage(join(folder, "package"), folder));
    await test();
  });
}

function packed(world: World, args: string[] = [], env = {}) {
  return {
    command: NODE,
    args: [BIN, ...args],
    env: { ...nodeEnv(), ...world.env, ...env },
    cwd: world.folder,
  };
}

async function command(world: World, line: string, env = {}): Promise<Loose> {
  return JSON.parse(
    await run(world.folder, [NODE, BIN, ...line.split(" "), "--json"], { ...world.env, ...env }),
  );
}

nodeTest("a request with a large image states its length, and arrives whole", async () => {
  await using world = await startWorld();
  const server = await spawnServer(packed(world));
  try {
    const client = await world.connect({ server, key: await world.accessKey() });
    const image = dataUrl(await largePng());
    await client.call("generate_images", { ...LAKE, images: [image] });
    const [{ headers, body }]: Loose = world.ark.network.seen(ARK_ROUTES.generate);
    assert.deepEqual([headers["content-length"], body.includes(image)], [String(body.length), true]);
  } finally {
    await server.kill();
  }
});

nodeTest("it serves HTTP on the data folder that a Deno server has open", async () => {
  await using world = await startWorld();
  const key = await world.accessKey();
  const server = await spawnServer(packed(world));
  try {
    const onDeno = await world.connect({ key });
    const onNode = await Promise.all(
      (["modern", "sdk1", "sse"] as const).map((kind) => world.connect({ server, key, kind })),
    );
    const made = await Promise.all(
      [onDeno, ...onNode].map((client, index) =>
        client.call("generate_images", { ...LAKE, prompt: `lake ${index}` })
      ),
    );
    for (const client of [onDeno, ...onNode]) {
      assert.equal((await client.call("list_assets")).assets.length, 4);
    }
    assert.equal(world.ark.ledger.length, 4);
    assert.ok((await (await fetch(made[1].images[0].url)).bytes()).length > 0);
    assert.match(await (await fetch(`${server.url}/admin`)).text(), /<script/);
    const second = await attempt(world.folder, [NODE, BIN], { ...world.env, PORT: new URL(server.url).port });
    assert.match(second.stderr, /it is in use/);
    // A connection that never sends a request must not hold up the stop.
    await once(
      connect(Number(new URL(server.url).port), "127.0.0.1").on("error", () => {}).resume(),
      "connect",
    );
  } finally {
    assert.equal(await server.kill("SIGTERM"), 0);
  }
  assert.doesNotMatch(server.stderr(), /Warning|internal_error/);
});

nodeTest("images under way are saved after the stdio server is killed", async () => {
  await using world = await startWorld();
  const hold = world.ark.network.hold(ARK_ROUTES.generate);
  const { command, args, env } = packed(world, ["--stdio"]);
  const server = spawn(command, args, { env, detached: true });
  const params = { name: "generate_images", arguments: LAKE };
  server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params })}\n`);
  await Promise.race([hold.reached, once(server, "exit")]);
  const [worker] = runningWorkers(join(world.folder, "data"));
  assert.ok(server.pid && worker);
  Deno.kill(-server.pid, "SIGKILL");
  await Promise.all([text(server.stdout), text(server.stderr), once(server, "exit")]);
  hold.release();
  await eventually(() => !isRunning(worker), "the worker to end");
  assert.equal(readdirSync(join(world.folder, "output")).filter((name) => name.endsWith(".jpeg")).length, 1);
});

nodeTest("commands read .env, and a stdio server only the file that config names", async () => {
  await using world = await startWorld({ env: { ARK_API_KEY: "" } });
  const { ARK_API_KEY: _, ...env } = packed(world).env as Loose;
  writeFileSync(
    join(world.folder, ".env"),
    `\uFEFFARK_API_KEY="${world.arkKey}"\r\nATELIER_TOOLSETS=seedream\r\n`,
  );
  assert.match(await run(world.folder, [NODE, BIN, "keys", "list"], env), /\bark\b/);

  writeFileSync(join(world.folder, "wide.env"), `\uFEFFARK_API_KEY=${world.arkKey}\r\n`, "utf16le");
  const doctor = await attempt(world.folder, [NODE, BIN, "doctor"], { ...env, ATELIER_ENV_FILE: "wide.env" });
  assert.match(doctor.stdout, /warning settings: wide.env is not UTF-8/);

  const stray = await connectStdio({ ...packed(world, ["--stdio"]), env }, "modern");
  assert.ok(
    (await stray.tools().finally(() => stray.close())).some(({ name }) => name === "create_character"),
  );

  const printed =
    JSON.parse(await run(world.folder, [NODE, BIN, "config", "cursor"], env)).mcpServers.atelier;
  const client = await connectStdio({ ...printed, env: { ...env, ...printed.env }, cwd: folder }, "sdk1");
  try {
    assert.ok(!(await client.tools()).some(({ name }) => name === "create_character"));
    assert.equal((await client.call("generate_images", LAKE)).images.length, 1);
  } finally {
    await client.close();
  }
});

nodeTest("a folder of format 1 is left alone until the Deno command that it names has run", async () => {
  await using world = new World({});
  const data = join(world.folder, "data");
  mkdirSync(data);
  const file = join(data, "atelier.sqlite");
  writeFileSync(join(data, "secret"), "the-secret-of-the-older-release");
  {
    using old = await Deno.openKv(file);
    await old.set(["format"], { version: 1 });
  }
  const before = [readdirSync(data), readFileSync(file)];
  const refused = await attempt(world.folder, [NODE, BIN, "--stdio"], world.env);
  assert.deepEqual([refused.code, readdirSync(data), readFileSync(file)], [1, ...before]);
  const named = /`deno task atelier (.*?)`/.exec(refused.stderr)?.[1];
  assert.ok(named, refused.stderr);
  const { command: deno, args, env } = launch("main.ts", named.split(" "), world.env);
  await run(world.folder, [deno, ...args], env);
  await command(world, "access-keys create Sam");
  assert.equal((await command(world, "access-keys list")).items.length, 1);
});

nodeTest("a request that never left is told from one whose reply was lost", async () => {
  await using world = await startWorld();
  const forward = (request: Request) => fetch(world.studio.url + request.url.replace(/^.*?\/\/[^/]*/, ""));
  await using proxy = Deno.serve({ hostname: "127.0.0.1", port: 0, cert, key, onListen() {} }, forward);
  const closed = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, forward);
  await closed.shutdown();
  async function studioAt(url: string, more = {}) {
    const env = { ...world.env, ATELIER_TOOLSETS: "studio", DREAMBOOTH_API_URL: url, ...more };
    const { stdout } = await attempt(world.folder, [NODE, BIN, "doctor", "--json"], env);
    return JSON.parse(stdout).checks.find(({ name }: Loose) => name === "studio");
  }
  const secure = `https://127.0.0.1:${proxy.addr.port}`;
  writeFileSync(join(world.folder, "root.pem"), ROOT_CERTIFICATE);
  assert.match(
    (await studioAt(`http://127.0.0.1:${closed.addr.port}`)).detail,
    /not be reached.*nothing was sent/,
  );
  assert.match((await studioAt(secure)).detail, /not trusted.*DENO_CERT/);
  assert.equal((await studioAt(secure, { DENO_CERT: "root.pem" })).status, "ok");

  world.ark.network.inject(ARK_ROUTES.generate, { kind: "lose-reply" });
  const client = await connectStdio(packed(world, ["--stdio"]), "sdk1");
  const result = await client.raw("generate_images", LAKE).finally(() => client.close());
  assert.match(JSON.stringify(result), /outcome_unknown/);
  assert.equal(world.ark.ledger.length, 1);
});

nodeTest("the demo makes a character with no account", async () => {
  const demo = spawn(NODE, [BIN, "demo"], { env: { ...nodeEnv(), PORT: "0" } });
  const ended = once(demo, "close");
  let printed = "";
  demo.stdout.on("data", (text) => printed += text);
  try {
    const line = await eventually(() => /^ *(\{"mcpServers.*"url".*)\n/m.exec(printed)?.[1], "the demo");
    const { url, headers } = JSON.parse(line).mcpServers["atelier-demo"];
    const client = await connectHttp(new URL(url), "modern", headers);
    const job = await client.call("create_character", { description: "a knight", wait_seconds: 0 });
    await client.close();
    assert.ok(job.id);
  } finally {
    if (demo.pid) Deno.kill(demo.pid, "SIGTERM");
  }
  assert.deepEqual(await ended, [0, null]);
});

nodeTest(
  "the container's commands: ready while PostgreSQL is, and a drain that keeps a paid image",
  async () => {
    using postgres = new Postgres();
    await using world = await startWorld({ env: postgresEnv(postgres) });
    const [check = [], start = []] = [...readFileSync(`${ROOT}Dockerfile`, "utf8").matchAll(/CMD (\[.*\])/g)]
      .map(([, words = ""]): string[] => JSON.parse(words));
    const { bin } = JSON.parse(readFileSync(join(folder, "package/package.json"), "utf8"));
    // As in compose.yaml, where the password is not in the URL.
    const url = new URL(world.env.ATELIER_DATABASE_URL ?? "");
    const settings = {
      PGPASSWORD: url.password,
      ATELIER_DATABASE_URL: url.href.replace(`:${url.password}`, ""),
    };
    const executable = join(folder, "package", bin[start[0] ?? ""]);
    const server = await spawnServer({
      ...packed(world, [], settings),
      command: executable,
      args: start.slice(1),
    });
    const isHealthy = async () =>
      (await attempt(world.folder, check, { PORT: new URL(server.url).port })).code === 0;
    try {
      assert.ok(await isHealthy());
      postgres.stop();
      assert.ok(!await isHealthy());
      postgres.start();
      await eventually(isHealthy);

      const key = await world.accessKey();
      const hold = world.ark.network.hold(ARK_ROUTES.generate);
      const waiting = (await world.connect({ server, key })).call("generate_images", LAKE);
      await hold.reached;
      const stopped = server.kill("SIGTERM");
      const { jobId } = await waiting;
      assert.ok(!await isHealthy());
      hold.release();
      assert.equal(await stopped, 0);
      assert.equal((await (await world.connect({ key })).finish(jobId)).state, "done");
      assert.equal(world.ark.ledger.length, 1);
    } finally {
      await server.kill();
    }
  },
  skipPostgres,
);
