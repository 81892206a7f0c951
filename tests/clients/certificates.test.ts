import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import manifest from "../../deno.json" with { type: "json" };
import { connectStdio, type Loose } from "../../dev/harness/client.ts";
import { baseEnv, ROOT } from "../../dev/harness/process.ts";
import { eventually, startWorld } from "../../dev/harness/world.ts";
import { cert, key, ROOT_CERTIFICATE } from "./_certificates.ts";

const SEARCH = ["search_docs", { query: "printer" }] as const;

Deno.test("behind a proxy that opens TLS, the error names the setting, and the setting works", async (t) => {
  await using world = await startWorld();
  let requests = 0;
  await using proxy = Deno.serve({ hostname: "127.0.0.1", port: 0, cert, key, onListen() {} }, (request) => {
    requests++;
    return fetch(world.studio.url + new URL(request.url).pathname + new URL(request.url).search);
  });
  const url = `https://127.0.0.1:${proxy.addr.port}`;
  const env = { ...baseEnv(), ...world.env, DREAMBOOTH_API_URL: url, ATELIER_TOOLSETS: "studio" };
  // A copy, because the .env file must lie in the project's folder.
  const cwd = join(world.folder, "atelier");
  for (const name of manifest.publish.include) cpSync(ROOT + name, join(cwd, name), { recursive: true });
  writeFileSync(join(cwd, "proxy.pem"), ROOT_CERTIFICATE);

  async function atelier(line: string, more = {}): Promise<Loose> {
    const args = ["task", "atelier", ...line.split(" ")];
    const { stdout } = await new Deno.Command(Deno.execPath(), {
      args,
      cwd,
      env: { ...env, ...more },
      clearEnv: true,
    }).output();
    return JSON.parse(new TextDecoder().decode(stdout));
  }
  const studioCheck = async (more = {}) =>
    (await atelier("doctor --json", more)).checks.find(({ name }: Loose) => name === "studio");
  async function searchThrough({ mcpServers: { atelier: printed } }: Loose) {
    const client = await connectStdio(
      { ...printed, env: { ...env, ...printed.env }, cwd: world.folder },
      "sdk1",
    );
    await client.call(...SEARCH).finally(() => client.close());
  }

  await t.step("a call and doctor both say what to set, and nothing is sent", async () => {
    const client = await world.local({ DREAMBOOTH_API_URL: url, ARK_BASE_URL: url });
    const { code, message, meta } = await client.fail(...SEARCH);
    assert.deepEqual([code, meta.retryable], ["certificate_untrusted", false]);
    assert.match(message, /not trusted.*nothing was sent.*DENO_CERT/);
    assert.equal((await studioCheck()).detail, message);
    assert.match(
      JSON.stringify(await client.raw("generate_images", { prompt: "a bay" })),
      /certificate_untrusted/,
    );
    assert.match((await studioCheck({ DENO_CERT: "missing.pem" })).detail, /could not be loaded.*DENO_CERT/);
    assert.equal(requests, 0);
  });

  await t.step("the printed configuration carries it from the shell", async () => {
    await searchThrough(await atelier("config claude-desktop", { DENO_CERT: "proxy.pem" }));
  });

  await t.step("the operating system's store works too", async () => {
    const system = { DENO_TLS_CA_STORE: "system", SSL_CERT_FILE: join(cwd, "proxy.pem") };
    assert.equal((await studioCheck(system)).status, "ok");
  });

  await t.step("in .env, it reaches deno task dev and a configuration printed earlier", async () => {
    const printed = await atelier("config claude-desktop");
    writeFileSync(join(cwd, ".env"), `DENO_CERT='${join(cwd, "proxy.pem")}'\n`);
    await searchThrough(printed);

    const task = spawn(Deno.execPath(), ["task", "dev"], { cwd, env, stdio: ["ignore", "ignore", "pipe"] });
    const exited = once(task, "close");
    let log = "";
    task.stderr.on("data", (text) => log += text);
    try {
      const server = { url: await eventually(() => log.match(/listening on (\S+)\n/)?.[1]) };
      await (await world.connect({ server })).call(...SEARCH);
    } finally {
      task.kill();
      await exited;
    }
  });
});
