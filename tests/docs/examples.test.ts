/** Runs the manual's examples as they stand, each page on a server of its own. */
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { readSettings } from "../../common/settings.ts";
import type { Args, Loose, TestClient } from "../../dev/harness/client.ts";
import { launchAtelier, ROOT } from "../../dev/harness/process.ts";
import { startWorld, type World } from "../../dev/harness/world.ts";
import { loadTools } from "../../server/catalogue/load.ts";
import { startHttp } from "../../server/start.ts";
import { phonePhoto, put } from "../library/support.ts";
import { blocksOf, PAGES } from "./manual.ts";

/** These update files in place, which only a local caller may. */
const LOCAL_PAGES = ["docs/export.md"];

const AsyncFunction = (async () => {}).constructor;

/** Each tool is a function, and `// → value` is what the last call must have returned, at least. */
async function runCalls(client: TestClient, script: string): Promise<void> {
  const tools = new Map((await client.tools()).map((tool) => [tool.name, tool]));
  let last: Loose;
  async function call(name: string, args?: Args): Promise<Loose> {
    if (!tools.get(name)?.outputSchema) return assert.ok(!(await client.raw(name, args)).isError, name);
    last = await client.call(name, args);
    assert.ok(![last.state, last.status].some((state) => /failed|unknown/.test(state)), JSON.stringify(last));
    if (last.upload_url) await put(last.upload_url, await phonePhoto());
    return last;
  }
  const body = script
    .replace(/\b(\w+)\(/g, (text, name) => tools.has(name) ? `await call("${name}", ` : text)
    .replace(/^\/\/ → (.*)/gm, "shows($1);");
  await AsyncFunction("call", "shows", body)(
    call,
    (shown: Args) => assert.partialDeepStrictEqual(last, shown),
  );
}

/** In bash, with `~` in the world's folder and `deno task atelier` on the world's settings. */
async function runCommands(world: World, script: string, manifest = ""): Promise<void> {
  const home = join(world.folder, "home");
  fs.mkdirSync(join(home, "game"), { recursive: true });
  fs.writeFileSync(join(home, "game/art.yaml"), manifest);
  fs.writeFileSync(join(home, "keys.txt"), world.pixellab.addAccount().key);
  const { command, args, env } = launchAtelier([], world.env);
  const prelude = `
    set -e; atelier=("$@"); real_home=$HOME; HOME=$PWD
    deno() { [ "$1 $2" = "task atelier" ] && HOME=$real_home command "\${atelier[@]}" "\${@:3}"; }
  `;
  await promisify(execFile)("bash", ["-c", prelude + script, "bash", command, ...args], { env, cwd: home })
    .catch(({ stdout, stderr }) => assert.fail(stdout + stderr));
}

for (const [path, page] of PAGES) {
  const blocks = blocksOf(page);
  const codeOf = (label: string) => blocks.filter((block) => block.label === label).map(({ code }) => code);
  const [calls, commands] = [codeOf("js run").join(""), codeOf("sh run").join("")];

  if (calls) {
    Deno.test(`the calls in ${path} give what it shows`, async () => {
      await using world = await startWorld();
      const client = LOCAL_PAGES.includes(path)
        ? await world.local()
        : await world.connect({ key: await world.accessKey(), bearer: world.studio.issueToken("write") });
      await runCalls(client, calls);
    });
  }
  if (commands) {
    Deno.test(`the commands in ${path} succeed`, { ignore: Deno.build.os === "windows" }, async () => {
      await using world = await startWorld();
      await runCommands(world, commands, codeOf("yaml")[0]);
    });
  }
}

Deno.test("the tool in docs/architecture.md is served and answers", async () => {
  await using world = await startWorld();
  const [example] = blocksOf(PAGES.get("docs/architecture.md") ?? "");
  const folder = pathToFileURL(`${ROOT}tools/studio/`);
  const file = join(world.folder, "get_plan.ts");
  fs.writeFileSync(
    file,
    example?.code.replace(/(?<=from ")\.[^"]+/g, (to) => new URL(to, folder).href) ?? "",
  );
  const { default: tool } = await import(pathToFileURL(file).href);
  const tools = [...await loadTools(), { tool, toolset: "studio" as const }];
  const server = await startHttp(readSettings(world.env), tools, { log() {} });
  try {
    const client = await world.connect({ server, bearer: world.studio.issueToken() });
    const { plan } = await client.call("get_credits");
    assert.ok(plan);
    assert.deepEqual(await client.call("get_plan"), { plan });
  } finally {
    await server.stop();
  }
});
