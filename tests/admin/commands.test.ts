import assert from "node:assert/strict";
import { join } from "node:path";
import { CLIENT_NAMES, configuration } from "../../server/admin/configurations.ts";
import { runCommandLine } from "../../cli/program.ts";
import { VERSION } from "../../server/version.ts";
import { connectStdio, type Loose } from "../../dev/harness/client.ts";
import { atelier, baseEnv } from "../../dev/harness/process.ts";
import { startWorld } from "../../dev/harness/world.ts";

Deno.test("help and the version need no valid settings, and wrong usage exits with 2", async () => {
  const env = { PORT: "not a port" };
  const [help, version, wrong] = await Promise.all(
    ["--help", "--version --json", "keys ad --json"].map((line) => atelier(env, line)),
  );
  assert.deepEqual([help?.code, version?.code, wrong?.code], [0, 0, 2]);
  assert.match(help?.stdout ?? "", /access-keys create NAME/);
  assert.equal(version?.json().version, VERSION);
  assert.match(wrong?.json().error.message, /keys add/);
});

Deno.test("a command takes only what its usage line shows, and a refusal repeats no key", async () => {
  const refusals: [string, RegExp][] = [
    ["--stido", /Unknown option '--stido'/],
    ["--json", /needs a command/],
    ["keys remove", /Usage: keys remove ID/],
    ["access-keys create a --ark-limit=", /--ark-limit needs a value/],
    ["access-keys create a --workspace --client=cursor", /--workspace needs a value/],
    ["access-keys create a --workspace", /--workspace needs a value/],
    ["jobs --stdio", /--stdio does not go with/],
    ["0123456789abcdef", /no such command/],
    ["keys 0123456789abcdef", /no such command. Use keys list/],
    ["keys add ark --key=0123456789abcdef", /--key does not go with/],
    ["keys refresh id 0123456789abcdef", /Usage: keys refresh ID/],
    ["doctor now", /Usage: doctor/],
    ["access-keys create a --limit 5", /--limit does not go with.*--ark-limit/],
    ["keys add ark 0123456789abcdef", /out of the shell's history/],
  ];
  for (const [line, message] of refusals) {
    const failure = await runCommandLine(line.split(" ")).catch((error) => error);
    assert.equal(failure.code, "invalid_arguments", line);
    assert.match(failure.message, message);
    assert.doesNotMatch(failure.message, /0123456789abcdef/);
  }
});

Deno.test("keys add takes one key of any form, and says how to write one in a list", async () => {
  await using world = await startWorld();
  const [alone, listed] = ["pl_live_0a1b2c3d4e5f", "a1b2c3d4:e5f6a7b8c9d0"].map((key) =>
    world.pixellab.addAccount({ key }).key
  );
  const add = (text: string) => atelier(world.env, "keys add pixellab", text);
  assert.match((await add(`${alone}\r\n`)).stdout, / added /);
  const { stdout } = await add(`${world.pixellabAccount.key}\n${listed}\n`);
  assert.match(stdout, /skipped .*Line 2: .* write its line as PIXELLAB_API_KEY=<the key>/);
  assert.match((await add(`PIXELLAB_API_KEY=${listed}`)).stdout, / added /);
});

Deno.test("commands set up a running server, from provider key to revoked access key", async () => {
  await using world = await startWorld({ env: { ARK_API_KEY: "" } });
  const added = await atelier(
    world.env,
    "keys add ark",
    `\ufeff${world.arkKey}\r\n${crypto.randomUUID()}\r\n`,
  );
  assert.equal(added.code, 1);
  assert.match(added.stdout, /added .*\n.* rejected /);
  assert.ok(!added.stdout.includes(world.arkKey));

  const created = await atelier(world.env, "access-keys create laptop --ark-limit 3 --expires 30");
  const client = await world.connect({ key: created.stdout.trim() });
  await client.call("generate_images", { prompt: "a bay" });
  const listed = await atelier(world.env, "access-keys");
  const [id] = listed.stdout.match(/^\w{16}(?= +laptop +active .* 1 of 3 )/m) ?? [];
  assert.equal((await atelier(world.env, `access-keys revoke ${id} --json`)).json().state, "revoked");
  await assert.rejects(client.raw("list_images"));
  const { items } = (await atelier(world.env, "audit --json")).json();
  assert.deepEqual(items.map(({ via }: Loose) => via), ["command", "command", "command"]);
});

Deno.test("the printed configurations connect, over stdio from any folder and over HTTP", async () => {
  await using world = await startWorld();
  const local = (await atelier(world.env, "config claude-desktop")).json().mcpServers.atelier;
  const { ATELIER_DATA_DIR: _, ...settings } = world.env;
  const env = { ...baseEnv(), ...settings, ...local.env };
  const overStdio = await connectStdio({ ...local, env, cwd: world.folder }, "sdk1");
  await overStdio.call("list_images").finally(() => overStdio.close());

  const file = join(world.folder, "key.txt");
  await Deno.writeTextFile(file, `${await world.accessKey()}\r\n`);
  const remote = await atelier(world.env, `config VSCode --url ${world.server.url} --file ${file}`);
  const { url, headers } = remote.json().servers.atelier;
  await (await world.connect({ path: url, headers })).call("list_images");
});

Deno.test("an awkward path stays one argument in every client's format", async () => {
  const path = `/home/o'neil/my "apps"/$HOME\\main.ts`;
  for (const client of CLIENT_NAMES) {
    const { language, text } = configuration(client, { command: "deno", args: ["run", path] });
    if (language !== "shell") assert.ok(text.includes(JSON.stringify(path)), client);
    else if (Deno.build.os !== "windows") {
      const { stdout } = await new Deno.Command("sh", { args: ["-c", `printf '%s\\n' ${text}`] }).output();
      assert.equal(new TextDecoder().decode(stdout).trim().split("\n").at(-1), path);
    }
  }
});

Deno.test("doctor passes a sound set-up for free, and gives each fault its fix", async () => {
  await using world = await startWorld();
  const sound = await atelier({ ...world.env, PUBLIC_HOST: world.server.url }, "doctor --json");
  assert.deepEqual(sound.json().checks.filter(({ status }: Loose) => status !== "ok"), []);
  assert.deepEqual([sound.code, sound.json().checks.length], [0, 10]);
  assert.deepEqual([world.pixellab.ledger, world.ark.ledger, world.ark.chats, world.studio.ledger()], [
    [],
    [],
    [],
    [],
  ]);

  world.pixellabAccount.revoked = true;
  const faults = {
    DREAMBOOTH_API_URL: world.ark.network.url,
    HOST: "0.0.0.0",
    ATELIER_BUCKET_URL: `${world.ark.network.url}/pictures`,
    ATELIER_SECRET: "quite-another-secret",
    ARK_API_KEY: "",
    ARK_API_KEYS: "under-the-wrong-name",
  };
  const [broken, invalid, deployed] = await Promise.all([
    atelier({ ...world.env, ...faults }, "doctor"),
    atelier({ ...world.env, PORT: "eighty" }, "doctor"),
    atelier({ ...world.env, DENO_DEPLOY: "true", DENO_KV_REQUIRES_DISTRIBUTED_DATABASE: "error" }, "doctor"),
  ]);
  assert.deepEqual([broken.code, invalid.code], [1, 1]);
  assert.match(broken.stdout, /failed +secret: .*\n +Fix: Restore the earlier secret/);
  assert.match(broken.stdout, /warning +hosts: .*\n +Fix: .*PUBLIC_HOST/);
  assert.match(broken.stdout, /failed +studio: .*\n +Fix: Check DREAMBOOTH_API_URL/);
  assert.match(broken.stdout, /failed +PixelLab key .*\n +Fix: .*PIXELLAB_API_KEYS/);
  assert.match(broken.stdout, /failed +bucket: .*ATELIER_BUCKET_URL/);
  assert.match(
    broken.stdout,
    /warning +settings: ARK_API_KEYS is not read.\n +Fix: Rename it to ARK_API_KEY\./,
  );
  assert.match(invalid.stdout, /failed +settings: PORT must be/);
  assert.match(deployed.stdout, /warning +kept images: .*Deploy has no lasting disk.*ATELIER_BUCKET_URL/);
});
