import assert from "node:assert/strict";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import process from "node:process";
import { pathToFileURL } from "node:url";
import { unzipSync } from "fflate";
import manifest from "../../deno.json" with { type: "json" };
import { cards } from "../../widgets/dist/cards.ts";
import { connectStdio, type Launch } from "../../dev/harness/client.ts";
import { NODE, skipNode } from "../../dev/harness/node.ts";
import { OUTSIDE_CONFIG } from "../../dev/harness/outside.ts";
import { ROOT } from "../../dev/harness/process.ts";
import { killWorkers, workerLog } from "../../dev/harness/workers.ts";
import { startWorld } from "../../dev/harness/world.ts";
import { checkNativeFiles } from "../../dev/pack/desktop.ts";
import { nodeEnv, run } from "./_support.ts";

const DENO = Deno.execPath();
const HERE = { os: process.platform, cpu: process.arch };

const DROPPED_TOOL = `import { z } from "zod";
import { anyone } from "./_access.ts";
import { defineTool } from "./_tool.ts";
export default defineTool({
  name: "dropped_in", title: "Dropped in", description: "Call to be greeted.", access: anyone,
  input: z.object({}), output: z.object({ greeting: z.string() }),
  hints: { readOnly: true, destructive: false, idempotent: true, openWorld: false },
  run: () => Promise.resolve({ greeting: "hello" }),
});`;

/** A repository that holds the work tree as it is now, committed or not, and one more tool file. */
async function commitWorkTree(repository: string): Promise<void> {
  const files = await run(ROOT, ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
  for (const file of files.split("\0").filter((file) => file && existsSync(ROOT + file))) {
    if (!/^(tests|docs)\//.test(file)) cpSync(ROOT + file, join(repository, file));
  }
  writeFileSync(join(repository, "tools/dropped_in.ts"), DROPPED_TOOL);
  const settings = ["user.name=Test", "user.email=test@example.com", "commit.gpgsign=false"];
  await run(repository, ["git", "init"]);
  await run(repository, ["git", "add", "."]);
  await run(repository, ["git", ...settings.flatMap((setting) => ["-c", setting]), "commit", "-qm", "Copy"]);
}

function unpack(files: Record<string, Uint8Array>, into: string, prefix = ""): void {
  for (const [path, bytes] of Object.entries(files).filter(([path]) => path.startsWith(prefix))) {
    mkdirSync(dirname(join(into, path)), { recursive: true });
    writeFileSync(join(into, path), bytes);
  }
}

Deno.test("each kind of install does the main job over stdio, from an empty folder", async (t) => {
  await using world = await startWorld();
  const repository = join(world.folder, "repository");
  await commitWorkTree(repository);
  await run(repository, [DENO, "task", "pack", `${HERE.os}-${HERE.cpu}`]);
  const bundle = unzipSync(readFileSync(join(repository, `dist/atelier-${HERE.os}-${HERE.cpu}.mcpb`)));
  const source = await world.local();
  const [expected, { prompts }] = [await source.tools(), await source.sdk.listPrompts()];
  const request = { name: "concept_to_character", arguments: { character: "a knight" } };
  const prompt = await source.sdk.getPrompt(request);

  /** Returns the data folder. */
  async function doMainJob(name: string, install: (into: string) => Promise<Launch>): Promise<string> {
    const [into = "", cwd = "", data = ""] = ["installed here", "empty", "data"].map((part) => {
      mkdirSync(join(world.folder, name, part), { recursive: true });
      return join(world.folder, name, part);
    });
    const { command, args, env } = await install(into);
    const settings = { ...nodeEnv(), ...world.env, ...env, ATELIER_DATA_DIR: data };
    const client = await connectStdio({ command, args, env: settings, cwd }, "sdk1");
    try {
      assert.equal(client.sdk.getServerVersion()?.version, manifest.version);
      assert.deepEqual((await client.tools()).filter(({ name }) => name !== "dropped_in"), expected);
      assert.deepEqual([(await client.sdk.listPrompts()).prompts, await client.sdk.getPrompt(request)], [
        prompts,
        prompt,
      ]);
      assert.deepEqual(await client.call("dropped_in"), { greeting: "hello" });
      for (const card of Object.keys(cards)) {
        const { contents } = await client.sdk.readResource({ uri: `ui://widget/${card}.html` });
        assert.match(contents[0].text, /<script type="module">/);
      }
      const photo = `${ROOT}tests/library/red_and_blue.heic`;
      const { images } = await client.call("generate_images", {
        prompt: "a fox",
        size: "1K",
        images: [photo],
      });
      assert.ok(statSync(images[0].path).size > 0);
      const { id } = await client.call("create_character", { description: "a knight" });
      const { folder } = await client.call("export_asset", { id });
      assert.ok(readdirSync(folder).some((name) => name.endsWith(".png")));
      assert.deepEqual(readdirSync(cwd), []);
    } finally {
      await client.close();
      await killWorkers(data);
    }
    return data;
  }
  const usedWorker = (data: string) => workerLog(data).some(({ event }) => event === "worker_started");

  /** As Claude Desktop does, with the keys typed into its form and the other fields left empty. */
  function launchBundle(into: string): Launch {
    unpack(bundle, into);
    const { server, user_config: form } = JSON.parse(readFileSync(join(into, "manifest.json"), "utf8"));
    const fill = (text: string) =>
      text.replace("${__dirname}", into)
        .replace(/\$\{user_config\.(\w+)\}/, (_, id) => world.env[id.toUpperCase()] ?? form[id].default);
    assert.ok(form.pixellab_api_keys.sensitive && form.ark_api_key.sensitive);
    const env = Object.entries<string>(server.mcp_config.env).map(([name, text]) => [name, fill(text)]);
    return { command: NODE, args: server.mcp_config.args.map(fill), env: Object.fromEntries(env) };
  }

  await t.step("a clone, under Deno", async () => {
    const data = await doMainJob("clone", async (into) => {
      await run(into, ["git", "clone", "-q", pathToFileURL(repository).href, "."]);
      const args = ["run", "--cached-only", "--frozen", "-P=atelier", join(into, "main.ts"), "--stdio"];
      return { command: DENO, args, env: {} };
    });
    assert.ok(usedWorker(data));
  });

  await t.step({
    name: "the tarball, through npx",
    ignore: skipNode,
    async fn() {
      const data = await doMainJob("tarball", async (into) => {
        // With its dependencies in place already, npm needs no registry.
        unpack(bundle, into, "node_modules/");
        await run(into, ["npm", "rebuild", "--ignore-scripts", "--prefix", into]);
        const tarball = join(repository, "dist/atelier.tgz");
        await run(into, ["npm", "install", "--offline", "--no-audit", "--prefix", into, tarball]);
        return { command: "npx", args: ["--offline", "--prefix", into, "atelier", "--stdio"], env: {} };
      });
      assert.ok(usedWorker(data));
    },
  });

  await t.step({
    name: "the desktop bundle, which mcpb accepts",
    ignore: skipNode,
    async fn() {
      const data = await doMainJob("bundle", async (into) => {
        const launch = launchBundle(into);
        const mcpb = [DENO, "run", "-A", "--cached-only", OUTSIDE_CONFIG, "@anthropic-ai/mcpb"];
        assert.match(await run(into, [...mcpb, "validate", "manifest.json"]), /validation passes/);
        return launch;
      });
      assert.ok(usedWorker(data));
    },
  });

  await t.step({
    name: "the desktop bundle, in a Node that is built into the app and can start no worker",
    ignore: skipNode,
    async fn() {
      const data = await doMainJob("built in", (into) => {
        const { args, ...launch } = launchBundle(into);
        const asElectron = "--import=data:text/javascript,process.versions.electron='40.0.0'";
        return Promise.resolve({ ...launch, args: [asElectron, ...args] });
      });
      assert.ok(!usedWorker(data));
    },
  });

  await t.step("a bundle with missing or foreign native files is refused", () => {
    const otherCpu = { ...HERE, cpu: HERE.cpu === "x64" ? "arm64" : "x64" };
    assert.throws(() => checkNativeFiles(bundle, otherCpu), /is for .*, not /);
    const withoutLibvips = Object.entries(bundle).filter(([path]) => !path.includes("libvips-cpp"));
    assert.throws(() => checkNativeFiles(Object.fromEntries(withoutLibvips), HERE), /lacks/);
  });

  await t.step("what is bundled has its notice, and the LGPL code stays a package of its own", () => {
    const text = (path: string) => new TextDecoder().decode(bundle[path]);
    for (const name of ["zod", "hono", "pg", "undici", "@modelcontextprotocol/server"]) {
      assert.match(text("NOTICES.txt"), new RegExp(`^${name} \\d.*\\n\\n[^=]*(Permission|Apache)`, "m"));
    }
    assert.match(text("node_modules/libheif-js/package.json"), /"license": "LGPL/);
    const withDecoder = Object.keys(bundle).filter((path) => /\.m?js$/.test(path))
      .filter((path) => text(path).includes("heif_context_alloc"));
    assert.deepEqual(new Set(withDecoder.map((path) => path.split("/")[1])), new Set(["libheif-js"]));
  });
});
